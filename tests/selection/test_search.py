import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

import evalhelpers as eh

FOLDS = KFold(4, shuffle=True, random_state=0)
STEPS = Pipeline(
    [
        ("scale", StandardScaler(copy=False)),
        ("terms", PolynomialFeatures()),
        ("fit", Ridge(copy_X=False)),
    ]
)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "grid",
    [
        {"fit__alpha": [0.1, 10], "terms__degree": [1, 2, 3]},
        {"scale": [MinMaxScaler(), "passthrough", PCA(2)], "terms__degree": [1, 2]},
        [
            {"fit": [KNeighborsRegressor()], "fit__n_neighbors": [1, 3]},
            {"fit__alpha": [1, 2], "scale__with_mean": [True, False]},
        ],
    ],
)
def test_shared_steps_give_grid_search_cvs_scores(quantities, grid, jobs):
    X, y = quantities
    found = eh.grid_search(STEPS, grid, X, y, metric=eh.r2, folds=4, jobs=jobs)
    expected = GridSearchCV(STEPS, grid, cv=FOLDS).fit(X.copy(), y)
    assert found.means == pytest.approx(expected.cv_results_["mean_test_score"])
    assert found.best_score == pytest.approx(expected.best_score_)
    assert found.best_model.predict(X.copy()) == pytest.approx(expected.predict(X.copy()))


def test_an_unchanged_step_is_fitted_once_per_fold(quantities):
    fitted_on = []

    class Counting(StandardScaler):
        def fit(self, X, y=None):
            fitted_on.append(len(X))
            return super().fit(X)

    model = Pipeline([("scale", Counting()), ("fit", Ridge())])
    eh.grid_search(model, {"fit__alpha": [1, 2, 3]}, *quantities, folds=4)
    assert fitted_on == [45, 45, 45, 45, 60]


def test_an_error_is_minimised(quantities):
    found = eh.grid_search(Ridge(), {"alpha": np.array([1000.0, 1.0])}, *quantities, metric=eh.mse)
    assert found.best_params == {"alpha": 1.0}
    assert found.best_score > 0
    assert found.ties == found.failed == []


def test_your_own_metric_needs_a_direction(quantities):
    def worst(y_true, y_pred):
        return np.abs(y_true - y_pred).max()

    arguments = Ridge(), {"alpha": [1000, 1]}, *quantities
    with pytest.raises(eh.InputError, match="higher_is_better"):
        eh.grid_search(*arguments, metric=worst)
    assert eh.grid_search(*arguments, metric=worst, higher_is_better=False).best_params == {
        "alpha": 1
    }
    declared = eh.metric("worst", higher_is_better=True)(worst)
    assert eh.grid_search(*arguments, metric=declared).best_params == {"alpha": 1000}


@pytest.fixture
def two_clusters():
    return np.array([0, 1, 2, 3, 100, 101, 102, 103]).reshape(-1, 1), [0] * 4 + [1] * 4


def test_ties_are_reported_and_go_to_the_first_listed(two_clusters):
    found = eh.grid_search(KNeighborsClassifier(), {"n_neighbors": [3, 1]}, *two_clusters, folds=2)
    assert found.best_params == {"n_neighbors": 3}
    assert found.ties == [{"n_neighbors": 3}, {"n_neighbors": 1}]
    assert "2 candidates tie" in repr(found)


def test_failed_candidates_are_listed_and_cannot_win(two_clusters):
    with pytest.warns(FitFailedWarning, match="n_neighbors=6"):
        found = eh.grid_search(
            KNeighborsClassifier(), {"n_neighbors": [6, 1]}, *two_clusters, folds=2
        )
    assert found.best_params == {"n_neighbors": 1}
    [(settings, reason)] = found.failed
    assert settings == {"n_neighbors": 6}
    assert "n_samples_fit" in reason


def test_when_all_fail_the_cause_is_raised(two_clusters):
    with pytest.raises(eh.InputError, match=r"no winner.*n_samples_fit"):
        eh.grid_search(KNeighborsClassifier(), {"n_neighbors": [6, 7]}, *two_clusters, folds=2)


def test_an_undefined_score_bars_a_candidate(two_classes):
    options = {"metric": eh.precision, "positive": "ill", "folds": 3}
    with pytest.warns(eh.UndefinedMetricWarning, match="n_neighbors=40"):
        found = eh.grid_search(
            KNeighborsClassifier(), {"n_neighbors": [40, 3]}, *two_classes, **options
        )
    assert found.best_params == {"n_neighbors": 3}


def test_a_validation_part_replaces_the_folds(quantities):
    parts = eh.split(pd.DataFrame(quantities[0]), quantities[1], validation=0.2)
    found = eh.grid_search(
        Ridge(), {"alpha": [1, 50]}, parts.train.X, parts.train.y, validation=parts.validation
    )
    assert found.best_score == pytest.approx(parts.validation.score(found.best_model, eh.mse))


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({}, "grid must map"),
        ({"ridge__alpha": []}, "is empty"),
        ({"ridge__alpha": 1}, "list of values"),
        ({"ridge__solver": "svd"}, "list of values"),
        ({"alpha": [1]}, "Did you mean 'ridge__alpha'"),
        ({"ridge__alpha": range(1000), "ridge__tol": range(1000)}, "1,000,000 combinations"),
    ],
)
def test_bad_grids(quantities, grid, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.grid_search(make_pipeline(StandardScaler(), Ridge()), grid, *quantities)


def test_rounding_noise_does_not_pick_the_winner():
    x = np.arange(10)
    found = eh.grid_search(eh.polynomial_regression(), {"degree": [1, 2, 3]}, x[:, None], 2 * x + 1)
    assert (found.best_params, len(found.ties)) == ({"degree": 1}, 3)
