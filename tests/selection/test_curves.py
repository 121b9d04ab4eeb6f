import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, learning_curve, validation_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalhelpers as eh

FOLDS = KFold(5, shuffle=True, random_state=0)


class Rounding(StandardScaler):
    """Like a target encoder, it transforms its training rows differently while being fitted."""

    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X).round()


def test_a_complexity_curve_is_a_validation_curve(quantities):
    model, (X, y) = make_pipeline(Rounding(), Ridge()), quantities
    values = [0.1, 10, 1000]
    curve = eh.complexity_curve(model, "ridge__alpha", values, X, y, metric=eh.r2)
    train, held_out = validation_curve(
        model, X, y, param_name="ridge__alpha", param_range=values, cv=FOLDS
    )
    assert curve.train == pytest.approx(train.mean(axis=1))
    assert curve.validation == pytest.approx(held_out.mean(axis=1))
    assert curve.best_value == values[held_out.mean(axis=1).argmax()]


def test_a_learning_curve_is_scikit_learns(quantities):
    curve = eh.learning_curve(Ridge(), *quantities, metric=eh.r2, sizes=[10, 0.5, 1.0])
    sizes, train, held_out = learning_curve(
        Ridge(), *quantities, train_sizes=[10, 24, 48], cv=FOLDS, shuffle=True, random_state=0
    )
    assert curve.sizes == sizes.tolist()
    assert curve.train == pytest.approx(train.mean(axis=1))
    assert curve.validation == pytest.approx(held_out.mean(axis=1))


def test_small_samples_of_sorted_rows_keep_the_classes_in_proportion():
    X, y = np.arange(100).reshape(-1, 1), [0] * 75 + [1] * 25
    assert eh.learning_curve(DummyClassifier(), X, y, sizes=[2, 8]).train.tolist() == [0.5, 0.75]


def test_with_time_the_latest_rows_are_used():
    x = np.arange(60)
    curve = eh.learning_curve(
        KNeighborsRegressor(1), x[:, None], x, time=x, metric=eh.mae, sizes=[2]
    )
    assert curve.validation == pytest.approx([5.5])


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [([], "empty"), ([49], "only 48"), ([0], "sizes must be"), ([2], "on 2 training rows")],
)
def test_bad_sizes(quantities, sizes, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.learning_curve(KNeighborsRegressor(), *quantities, sizes=sizes)
