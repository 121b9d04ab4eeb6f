import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge
from sklearn.metrics import (
    brier_score_loss,
    f1_score,
    get_scorer_names,
    log_loss,
    make_scorer,
    roc_auc_score,
)
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import evalhelpers as eh

PLAIN = KFold(5, shuffle=True, random_state=0)
STRATIFIED = StratifiedKFold(5, shuffle=True, random_state=0)
SCORERS = [name for name in get_scorer_names() if "samples" not in name]


def test_the_published_leave_one_out_errors_on_auto():
    cars = eh.load("auto")
    X, y = cars.X[["horsepower"]], cars.y
    found = [
        eh.cross_validate(eh.polynomial_regression(d), X, y, folds=392).mean for d in range(1, 6)
    ]
    assert found == pytest.approx([24.2315, 19.2482, 19.3350, 19.4244, 19.0332], abs=5e-5)


@pytest.mark.parametrize("name", SCORERS)
@pytest.mark.filterwarnings("ignore:.*(ill-defined|no finite score)")
def test_a_scorer_name_gives_scikit_learns_score_without_the_minus(name, quantities):
    X, y = quantities
    if any(word in name for word in ("error", "deviance", "variance", "r2")):
        model, y, folds = Ridge(), y + 20, PLAIN
    else:
        cuts = [-1, 1] if "_ov" in name or name == "top_k_accuracy" else [0]
        model, y, folds = LogisticRegression(), np.digitize(y, cuts), STRATIFIED
    expected = cross_val_score(model, X, y, cv=folds, scoring=name)
    cv = eh.cross_validate(model, X, y, metric=name)
    expected = -expected if name.startswith("neg_") else expected
    if name == "positive_likelihood_ratio":  # With no false positive, scikit-learn makes up a 1.
        expected[expected == 1] = np.nan
    assert cv.scores == pytest.approx(expected, nan_ok=True)
    assert cv.metric.higher_is_better == (not name.startswith("neg_"))


def test_logistic_loss_of_many_classes(quantities):
    X, y = quantities[0], np.digitize(quantities[1], [-1, 1])
    expected = cross_val_score(LogisticRegression(), X, y, cv=STRATIFIED, scoring="neg_log_loss")
    found = eh.cross_validate(LogisticRegression(), X, y, metric=eh.logistic_loss)
    assert found.scores == pytest.approx(-expected)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": eh.f1, "positive": "ill"},
        {"metric": "f1", "positive": "ill"},
        {"metric": partial(eh.fbeta, beta=1, positive="ill")},
        {"metric": f1_score, "positive": "ill"},
    ],
)
def test_the_positive_class_reaches_any_metric(two_classes, options):
    X, y = two_classes
    predicted = cross_val_predict(LogisticRegression(), X, y, cv=STRATIFIED)
    cv = eh.cross_validate(LogisticRegression(), X, y, **options)
    assert cv.pooled == pytest.approx(f1_score(y, predicted, pos_label="ill"))


def test_sorted_rows_are_shuffled():
    x = np.arange(12)
    assert eh.cross_validate(KNeighborsRegressor(1), x[:, None], x, metric=eh.r2, folds=3).mean > 0


def test_the_mean_and_the_pooled_score_are_both_given():
    X = [[1], [1], [1], [0], [0], [0], [0], [0], [1], [0]]
    y = [1, 1, 1, 0, 1, 0, 0, 0, 1, 0]
    folds = [([8, 9], range(4)), ([8, 9], range(4, 8))]
    cv = eh.cross_validate(KNeighborsClassifier(1), X, y, metric=eh.f1, folds=folds)
    assert (cv.mean, cv.pooled) == pytest.approx((0.5, 6 / 7))


def test_folds_too_small_for_the_metric_give_one_warning_that_points_to_pooled(quantities):
    with pytest.warns(eh.UndefinedMetricWarning, match=r"60 of 60 folds.*\.pooled") as caught:
        cv = eh.cross_validate(Ridge(), *quantities, metric=eh.r2, folds=60)
    assert len(caught) == 1
    assert math.isnan(cv.mean)
    assert cv.pooled > 0.5


def test_too_few_of_a_class():
    X, y = np.arange(12).reshape(-1, 1), [1, 1] + [0] * 10
    with pytest.raises(eh.InputError, match="Class 1 has only 2 rows"):
        eh.cross_validate(LogisticRegression(), X, y, metric="roc_auc", folds=3)


def test_the_seed_fills_an_unset_random_state_and_no_other(quantities):
    def scores(random_state, seed, **options):
        model = make_pipeline(StandardScaler(), RandomForestRegressor(3, random_state=random_state))
        return eh.cross_validate(
            model, *quantities, folds=PLAIN, seed=seed, **options
        ).scores.tolist()

    assert scores(None, 1) == scores(1, 2) == scores(None, 1, jobs=2) != scores(None, 2)


def test_the_model_and_the_data_are_never_changed(quantities):
    model = make_pipeline(StandardScaler(copy=False), Ridge(copy_X=False))
    validation = eh.Part(quantities[0][:10] + 1, quantities[1][:10])
    before = pickle.dumps((model, quantities, validation))
    eh.cross_validate(model, *quantities, validation=validation)
    found = eh.grid_search(model, {"ridge__alpha": [1, 2]}, *quantities)
    validation.score(found.best_model)
    assert pickle.dumps((model, quantities, validation)) == before


@pytest.mark.parametrize("kind", [np.ndarray.tolist, pd.DataFrame, pl.DataFrame, sparse.coo_array])
def test_any_kind_of_table(quantities, kind):
    X, y = quantities
    model = KNeighborsRegressor()
    assert eh.cross_validate(model, kind(X), y).mean == pytest.approx(
        eh.cross_validate(model, X, y).mean
    )


def test_pipelines_get_text_names_and_missing_values(quantities):
    X, y = quantities
    table = pd.DataFrame({"x": np.where(y > 3, np.nan, X[:, 0]), "town": list("abc") * 20})
    prepare = make_column_transformer((SimpleImputer(), ["x"]), (OneHotEncoder(), ["town"]))
    text = [f"{'dear' if value > 0 else 'cheap'} house {row}" for row, value in enumerate(y)]
    for step, features in (prepare, table), (CountVectorizer(), text):
        model = make_pipeline(step, Ridge())
        expected = cross_val_score(model, features, y, cv=PLAIN, scoring="r2")
        assert eh.cross_validate(model, features, y, metric=eh.r2).scores == pytest.approx(expected)


def test_groups_and_time_keep_a_memoriser_honest():
    x = np.arange(20).repeat(3) + np.tile([0, 0.01, 0.02], 20)
    run = partial(eh.cross_validate, KNeighborsRegressor(1), x[:, None], x, metric=eh.mae)
    assert run(groups=x.astype(int)).scores.min() > 0.9
    assert run(time=x.astype(int)).scores == pytest.approx([1.99] * 5)
    for tie, cause in ("groups", "both sides"), ("time", "no earlier"):
        with pytest.raises(eh.InputError, match=cause):
            run(folds=list(PLAIN.split(x)), **{tie: x.astype(int)})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": Ridge}, r"Ridge\(\)"),
        ({"model": "ridge"}, "model must be"),
        ({"model": Ridge(alpha=-1)}, "model failed on fold 1.*alpha"),
        ({"X": np.arange(10)}, "X has shape"),
        ({"y": list("ababababab")}, "y must hold real numbers"),
        ({"y": [*range(9), np.inf]}, "y is infinite"),
        ({"metric": "mean_squared_error"}, "Did you mean 'neg_mean_squared_error'"),
        ({"metric": 0.5}, "metric must be"),
        ({"metric": eh.f1}, "for classifiers"),
        ({"metric": eh.fbeta}, "beta"),
        ({"folds": KFold}, "Call it"),
        ({"X": np.ma.masked_equal(np.eye(10), 1)}, "masked"),
        ({"metric": lambda y, guess: y - guess}, "one number"),
        ({"metric": eh.mse, "higher_is_better": True}, "wrong way round"),
        ({"folds": 1}, "folds must be"),
        ({"folds": 11}, "more than the 10 rows"),
        ({"folds": KFold(11)}, "folds cannot split"),
        ({"folds": []}, "folds is empty"),
        ({"folds": [([0, 1, 2], [2, 3])]}, "both trains on and holds out row 2"),
        ({"folds": [([0, 1], [])]}, "empty"),
        ({"folds": [([0, 1], [-1])]}, "from 0 to 9"),
        ({"validation": 0.2}, "validation must be a part"),
        ({"validation": eh.Part([[1, 2]], [1])}, "same columns"),
        ({"validation": eh.Part([[1]], [1]), "folds": 3}, "Leave out folds="),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_bad_input(change, cause):
    given = {"model": DummyRegressor(), "X": np.arange(10).reshape(-1, 1), "y": np.arange(10)}
    with pytest.raises(eh.InputError, match=cause):
        eh.cross_validate(**given | change)


def test_scikit_learns_functions_get_the_response_that_they_need(two_classes):
    run = partial(eh.cross_validate, LogisticRegression(), *two_classes, positive="ill")
    assert run(metric=roc_auc_score).scores == pytest.approx(run(metric=eh.roc_auc).scores)
    assert run(metric=log_loss).scores == pytest.approx(run(metric=eh.logistic_loss).scores)


def test_positive_is_honoured_or_refused_by_your_own_function(quantities):
    run = partial(eh.cross_validate, LogisticRegression(), quantities[0], 1 * (quantities[1] > 1))

    def own(y_true, y_pred, positive=0):
        return eh.recall(y_true, y_pred, positive=positive)

    assert run(metric=own).mean == run(metric=eh.specificity).mean
    with pytest.raises(eh.InputError, match="cannot reach"):
        run(metric=lambda y_true, y_pred: eh.recall(y_true, y_pred), positive=0)


def test_the_seed_reaches_a_models_own_folds(quantities):
    model = LassoCV(cv=KFold(3, shuffle=True), alphas=np.geomspace(0.001, 1, 20))
    assert len({eh.cross_validate(model, *quantities, folds=2).mean for _ in range(3)}) == 1


@pytest.mark.parametrize("method", ["predict_proba", ["predict_proba"], ("predict_proba",)])
def test_a_scorer_gets_the_response_that_it_asks_for(quantities, method):
    scorer = make_scorer(brier_score_loss, response_method=method, greater_is_better=False)
    run = partial(eh.cross_validate, LogisticRegression(), quantities[0], quantities[1] > 0)
    assert run(metric=scorer).scores == pytest.approx(run(metric=eh.brier).scores)
