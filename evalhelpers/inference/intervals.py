"""How far a score on these rows may be from the score on all such rows."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError, undefined
from evalhelpers.inference.arguments import given_predictions, units_in
from evalhelpers.inference.estimate import Estimate, Request, Uncertainty
from evalhelpers.inference.methods import estimator
from evalhelpers.inference.units import Units, UnsoundError
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.options import answers_scikit_learn, confidence_level, random_seed
from evalhelpers.metrics.definition import Metric
from evalhelpers.metrics.lookup import MetricLike, resolve
from evalhelpers.predictions.dependence import Column
from evalhelpers.predictions.table import Predictions
from evalhelpers.results import Result, show


@dataclass(frozen=True, eq=False, repr=False)
class Bounds(Result):
    """Where no interval is sound, `low` and `high` are NaN and `why_none` gives the reason."""

    low: float
    high: float
    method: str
    why_none: str | None
    level: float
    metric: Metric

    @property
    def name(self) -> str:
        return f"{100 * self.level:.6g}% interval"

    def describe(self) -> str:
        if self.why_none:
            return f"There is no sound interval. {self.why_none}"
        return f"{self.name}: {show(self.low)} to {show(self.high)} ({self.method})."


@dataclass(frozen=True, eq=False, repr=False)
class Interval(Bounds):
    estimate: float

    def frame(self) -> pd.DataFrame:
        columns = {"estimate": self.estimate, "low": self.low, "high": self.high}
        return pd.DataFrame(columns, index=[self.metric.name])

    def summary(self) -> list[str]:
        return [self.describe()]


@answers_scikit_learn
def interval(
    metric: MetricLike,
    y_true: ArrayLike | Predictions,
    y_pred: ArrayLike | None = None,
    *,
    level: float = 0.95,
    positive: Label | None = None,
    groups: Column = None,
    time: Column = None,
    seed: int = 0,
) -> Interval:
    """A score, and the range of true scores that could well have given it on this many rows.

    Pass `Predictions`, or the truth and what the metric takes: labels, quantities, probabilities
    or scores. Pass `groups` or `time` if rows that carry neither are not independent.

    >>> import evalhelpers as eh
    >>> found = eh.interval("accuracy", [1, 0] * 5, [1, 0] * 5)
    >>> round(found.low, 4), found.high, found.method
    (0.7225, 1.0, 'Wilson')
    """
    level, seed, known = confidence_level(level), random_seed(seed), resolve(metric)
    if isinstance(y_true, Predictions) != (y_pred is None):
        raise InputError("Pass either y_true and y_pred, or what part.predict(model) returns.")
    if isinstance(y_true, Predictions):
        look = y_true
    else:
        look = given_predictions(known, y_true, y_pred, "y_pred", positive)
    request = Request(level, units_in(look, groups, time), seed)
    [scorer] = look.scorers(known, positive)
    return interval_of(estimator(scorer, look.answers)(look.answers), known, request)


def interval_of(estimate: Estimate, metric: Metric, request: Request) -> Interval:
    found, why_none = attempt(
        lambda: estimate.interval(request), estimate.value, metric.range, metric, request.units
    )
    return Interval(*found[:3], why_none, request.level, metric, estimate.value)


def attempt(
    find: Callable[[], Uncertainty],
    value: float,
    limits: tuple[float, float],
    metric: Metric,
    units: Units | None = None,
) -> tuple[Uncertainty, str | None]:
    """A finding that holds `value` and keeps within `limits`, or the reason why there is none."""
    nothing = Uncertainty(math.nan, math.nan, "none")
    if not math.isfinite(value):  # The metric has said why.
        return nothing, f"{metric.name} has no finite value on these rows."
    try:
        low, high, method, p_value = find()
    except UnsoundError as error:
        undefined(f"There is no sound interval for {metric.name}. {error}")
        return nothing, str(error)
    if units and units.dependent:
        method += f", over {units.count:,} {units.name}"
    low, high = max(min(low, value), limits[0]), min(max(high, value), limits[1])
    return Uncertainty(float(low), float(high), method, p_value), None
