"""How far predicted numbers fall from the true ones."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from evalhelpers.errors import undefined
from evalhelpers.inputs.options import real_number
from evalhelpers.inputs.vectors import Floats, NumberPair, number_pair, numbers
from evalhelpers.metrics.definition import metric
from evalhelpers.metrics.uncertainty import MeanOfLosses, NoInterval


def _squared(y: Floats, y_hat: Floats, **_: object) -> Floats:
    return (y_hat - y) ** 2


def _squared_from_mean(y: Floats, _: Floats) -> Floats:
    return np.asarray((y.mean() - y) ** 2)


def _absolute(y: Floats, y_hat: Floats) -> Floats:
    return abs(y_hat - y)


def _relative(y: Floats, y_hat: Floats) -> Floats:
    return abs((y_hat - y) / y)


def _midrange(y: Floats) -> float:
    return float(y.min() + y.max()) / 2


def _weighted_median(y: Floats) -> float:
    return float(np.quantile(y, 0.5, weights=1 / np.maximum(abs(y), 1e-100), method="inverted_cdf"))


@metric(
    "MSE",
    higher_is_better=False,
    range=(0, math.inf),
    interval=MeanOfLosses(_squared),
    aliases=("neg_mean_squared_error",),
)
def mse(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean squared error: (1/m) Σ (ŷ − y)².

    >>> import evalhelpers as eh
    >>> eh.mse([1, 2], [2, 5])
    5.0
    """
    rows = NumberPair(y_true, y_pred)
    return rows.mean(lambda y, y_hat: (y_hat - y) ** 2)


@metric(
    "cost J",
    higher_is_better=False,
    range=(0, math.inf),
    interval=MeanOfLosses(_squared, factor=0.5),
)
def squared_error_cost(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """J = (1/2m) Σ (ŷ − y)², with no penalty: J_train or J_test, according to the rows.

    >>> import evalhelpers as eh
    >>> eh.squared_error_cost([1, 2], [2, 5])
    2.5
    """
    return mse(y_true, y_pred) / 2


@metric(
    "regularized cost",
    higher_is_better=False,
    range=(0, math.inf),
    interval=MeanOfLosses(_squared, factor=0.5),
)
def regularized_cost(
    y_true: ArrayLike, y_pred: ArrayLike, *, weights: ArrayLike, lam: float
) -> float:
    """What fitting minimises: (1/2m) Σ (ŷ − y)² + (λ/2m) Σ w². Leave b out of `weights`.

    >>> import evalhelpers as eh
    >>> eh.regularized_cost([1, 2], [2, 5], weights=[3, 1], lam=2)
    7.5
    """
    y, y_hat = number_pair(y_true, y_pred)
    w = numbers(np.ravel(weights), "weights") if np.size(weights) else np.zeros(1)
    lam = real_number(lam, "lam")
    return squared_error_cost(y, y_hat) + lam / (2 * len(y)) * float(np.sum(w**2))


@metric(
    "RMSE",
    higher_is_better=False,
    range=(0, math.inf),
    interval=MeanOfLosses(_squared, power=0.5),
    aliases=("neg_root_mean_squared_error",),
)
def rmse(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Root mean squared error: √MSE, in the units of y.

    >>> import evalhelpers as eh
    >>> eh.rmse([0, 0], [1, 7])
    5.0
    """
    return float(np.sqrt(mse(y_true, y_pred)))


@metric(
    "MAE",
    higher_is_better=False,
    range=(0, math.inf),
    interval=MeanOfLosses(_absolute),
    best_constant=np.median,
    aliases=("neg_mean_absolute_error",),
)
def mae(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean absolute error: (1/m) Σ |ŷ − y|.

    >>> import evalhelpers as eh
    >>> eh.mae([0, 0], [1, 7])
    4.0
    """
    rows = NumberPair(y_true, y_pred)
    return rows.mean(lambda y, y_hat: abs(y_hat - y))


@metric(
    "max error",
    higher_is_better=False,
    range=(0, math.inf),
    interval=NoInterval(
        "The worst error keeps growing with the number of rows, and these rows say nothing "
        "of a worse one. Use eh.rmse, which also weighs large errors heavily."
    ),
    best_constant=_midrange,
    aliases=("neg_max_error",),
)
def max_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The worst error: max |ŷ − y|.

    >>> import evalhelpers as eh
    >>> eh.max_error([0, 0], [1, 7])
    7.0
    """
    rows = NumberPair(y_true, y_pred)
    return rows.max(lambda y, y_hat: abs(y_hat - y))


@metric(
    "MAPE",
    higher_is_better=False,
    range=(0, math.inf),
    interval=MeanOfLosses(_relative),
    best_constant=_weighted_median,
    aliases=("neg_mean_absolute_percentage_error",),
)
def mape(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Mean absolute percentage error, as a fraction: (1/m) Σ |ŷ − y| / |y|.

    >>> import evalhelpers as eh
    >>> eh.mape([100, 200], [150, 200])
    0.25
    """
    rows = NumberPair(y_true, y_pred)
    share = rows.mean(lambda y, y_hat: abs((y_hat - y) / y))
    if not math.isfinite(share):
        return undefined(
            f"MAPE is undefined: it divides by y_true, which is 0 at position "
            f"{abs(rows.y).argmin()}. MAE has no such limit."
        )
    return share


@metric(
    "R²",
    higher_is_better=True,
    range=(-math.inf, 1),
    interval=MeanOfLosses(_squared, size=_squared_from_mean, factor=-1),
)
def r2(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """R² = 1 − Σ (ŷ − y)² / Σ (ȳ − y)²: 1 is perfect, and 0 is no better than the mean ȳ.

    >>> import evalhelpers as eh
    >>> eh.r2([1, 3], [1, 2])
    0.5
    """
    rows = NumberPair(y_true, y_pred)
    error, y = rows.mean(lambda y, y_hat: (y_hat - y) ** 2), rows.y
    rounding = 2 * np.spacing(abs(y[0]))
    if abs(y[-1] - y[0]) <= rounding and np.ptp(y) <= rounding:
        return undefined(
            f"R² is undefined: y_true is constant (always {y[0]:g}), so there is no variation to "
            "explain. MAE and RMSE have no such limit."
        )
    y_bar = y.mean()
    return float(1 - np.divide(error, rows.mean(lambda y, _: (y_bar - y) ** 2)))
