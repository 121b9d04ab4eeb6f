"""How far a score on these rows may be from the score on all such rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import undefined
from evalhelpers.inference.estimate import Request, Uncertainty
from evalhelpers.inference.methods import estimates, score_range
from evalhelpers.inference.units import Units, UnsoundError, units_of
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.options import confidence_level, random_seed
from evalhelpers.results import Result, show
from evalhelpers.selection.named_metrics import Metric, MetricLike, resolve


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


def interval(
    metric: MetricLike,
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    level: float = 0.95,
    positive: Label | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    seed: int = 0,
) -> Interval:
    """A score, and the range of true scores that could well have given it on this many rows.

    `y_pred` is what the metric takes: labels, quantities, probabilities or scores. Pass `groups`
    or `time` if the rows are not independent of each other.

    >>> found = interval("accuracy", [1, 0] * 5, [1, 0] * 5)
    >>> round(found.low, 4), found.high, found.method
    (0.7225, 1.0, 'Wilson')
    """
    request = Request(confidence_level(level), units_of(y_true, groups, time), random_seed(seed))
    (estimate,) = estimates(metric, y_true, positive, y_pred=y_pred)
    known = resolve(metric)
    found, why_none = attempt(
        lambda: estimate.interval(request), estimate.value, score_range(known), known, request.units
    )
    return Interval(*found[:3], why_none, request.level, known, estimate.value)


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
