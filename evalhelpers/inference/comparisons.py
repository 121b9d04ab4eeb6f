"""Whether one model really beats another, on the same rows or the same folds."""

from dataclasses import dataclass

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError
from evalhelpers.inference.estimate import Request, Uncertainty, t_test
from evalhelpers.inference.intervals import Bounds, attempt
from evalhelpers.inference.methods import estimates, score_range
from evalhelpers.inference.units import UnsoundError, units_of
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.options import confidence_level, random_seed
from evalhelpers.results import show
from evalhelpers.selection.cross_validation import CrossValidation
from evalhelpers.selection.named_metrics import Metric, MetricLike, resolve


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Bounds):
    """`difference` is `score_a` − `score_b`. `low` and `high` bound it. `p_value` is two-sided."""

    score_a: float
    score_b: float
    p_value: float

    @property
    def difference(self) -> float:
        return self.score_a - self.score_b

    @property
    def verdict(self) -> str:
        if not self.p_value < 1 - self.level:
            return f"These rows cannot tell A from B by {self.metric.name}"
        if self.metric.higher_is_better is None:
            return f"{'A' if self.difference > 0 else 'B'} has the higher {self.metric.name}"
        a_wins = (self.difference > 0) == self.metric.higher_is_better
        return f"{'A beats B' if a_wins else 'B beats A'} on {self.metric.name}"

    def frame(self) -> pd.DataFrame:
        columns = {
            "A": self.score_a,
            "B": self.score_b,
            "A − B": self.difference,
            "low": self.low,
            "high": self.high,
            "p-value": self.p_value,
        }
        return pd.DataFrame(columns, index=[self.metric.name])

    def summary(self) -> list[str]:
        return [f"{self.verdict}.", f"A − B is {show(self.difference)}. {self.describe()}"]


def compare(
    metric: MetricLike,
    y_true: ArrayLike,
    pred_a: ArrayLike,
    pred_b: ArrayLike,
    *,
    level: float = 0.95,
    positive: Label | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    seed: int = 0,
) -> Comparison:
    """A's score minus B's on the same rows, with an interval and a p-value. Options as `interval`.

    >>> found = compare("accuracy", [1] * 12, [1] * 11 + [0], [0] * 11 + [1])
    >>> round(found.p_value, 4), found.method
    (0.0063, 'exact McNemar')
    """
    request = Request(confidence_level(level), units_of(y_true, groups, time), random_seed(seed))
    a, b = estimates(metric, y_true, positive, pred_a=pred_a, pred_b=pred_b)
    known, gap = resolve(metric), a.value - b.value
    found, why_none = attempt(
        lambda: a.minus(b, request), gap, _gap_range(known), known, request.units
    )
    p_value = 1.0 if gap == 0 else found.p_value
    return Comparison(*found[:3], why_none, request.level, known, a.value, b.value, p_value)


def compare_folds(
    cv_a: CrossValidation, cv_b: CrossValidation, *, level: float = 0.95
) -> Comparison:
    """A's mean score minus B's on the same folds, by Nadeau and Bengio's corrected t-test.

    Folds share training rows, so the variance of the mean of k differences is taken as
    (1/k + held-out rows / training rows) times theirs, and not 1/k times.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> flat, line = (eh.polynomial_regression(degree) for degree in (0, 1))
    >>> compare_folds(*(eh.cross_validate(each, cars.X, cars.y) for each in (flat, line))).verdict
    'B beats A on MSE'
    """
    level = confidence_level(level)
    _refuse_unpaired(cv_a, cv_b)
    gap, count = cv_a.mean - cv_b.mean, len(cv_a.scores)

    def corrected() -> Uncertainty:
        spread = float(np.std(cv_a.scores - cv_b.scores, ddof=1))
        if spread <= 1e-13 * (abs(cv_a.mean) + abs(cv_b.mean)):
            raise UnsoundError(
                "The two models differ by the same amount in every fold, so the folds do not show "
                "how far the difference can vary. Repeat them, as with RepeatedKFold."
            )
        variance = spread**2 * (1 / count + cv_a.rows.sum() / cv_a.train_rows.sum())
        return t_test(gap, variance, count - 1, level, "corrected t-test")

    found, why_none = attempt(corrected, gap, _gap_range(cv_a.metric), cv_a.metric)
    p_value = 1.0 if gap == 0 else found.p_value
    return Comparison(*found[:3], why_none, level, cv_a.metric, cv_a.mean, cv_b.mean, p_value)


def _gap_range(metric: Metric) -> tuple[float, float]:
    lowest, highest = score_range(metric)
    return lowest - highest, highest - lowest


def _refuse_unpaired(cv_a: CrossValidation, cv_b: CrossValidation) -> None:
    for name, given in {"cv_a": cv_a, "cv_b": cv_b}.items():
        if not isinstance(given, CrossValidation):
            raise InputError(
                f"{name} must be what eh.cross_validate returned, not {type(given).__name__}: the "
                "test needs the folds' sizes as well as their scores."
            )
    if cv_a.fingerprint != cv_b.fingerprint:
        raise InputError(
            "cv_a and cv_b come from different folds or different rows, so their scores cannot be "
            "paired. Give both calls to eh.cross_validate the same y, folds and seed."
        )
    if _measure(cv_a) != _measure(cv_b):
        names = cv_a.metric.name, cv_b.metric.name
        how = " and ".join(names) if names[0] != names[1] else f"two versions of {names[0]}"
        raise InputError(
            f"cv_a and cv_b were scored by different metrics, {how}. Give both calls to "
            "eh.cross_validate the same metric and positive class."
        )
    if len(cv_a.scores) < 2:
        raise InputError(
            "cv_a and cv_b have one fold each, which shows no spread. Use more folds, or pass the "
            "two models' predictions to eh.compare."
        )


def _measure(cv: CrossValidation) -> tuple[object, ...]:
    options = {name: value for name, value in cv.metric.options.items() if name != "positive"}
    return cv.metric.function, joblib.hash(options), cv.positive
