"""Scores of predicted labels. All are functions of a few counts, so none needs resampling."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from evalhelpers.inference.estimate import ClosedForm, Request, Uncertainty
from evalhelpers.inference.formulas import critical, mcnemar, wilson
from evalhelpers.inputs.vectors import Array, Floats
from evalhelpers.metrics.counts import ClassCounts

# Metrics take whole counts, so a slope is measured by adding 1 to counts that are this much larger.
MAGNIFIED = 10_000
IMAGINED = 0.5


@dataclass
class CountFormula(ClosedForm):
    """Any formula of a tally. `actual` and `predicted` are each row's place among its classes."""

    value: float
    formula: Callable[[ClassCounts], float]
    counted: ClassCounts
    actual: Array
    predicted: Array
    chosen: int | None
    lowest: float

    @cached_property
    def _present(self) -> Array:
        return (self.counted.actual > 0) | (len(self.counted.classes) == 2)

    @cached_property
    def _smoothed(self) -> ClassCounts:
        """With half a hit and half a miss added to each class, so that no count is at an edge."""
        extra = IMAGINED * self._present
        strays = (extra.sum() - extra) / (len(extra) - 1)
        added = {"actual": 2 * extra, "predicted": extra + strays, "correct": extra}
        counts = {
            name: np.rint(MAGNIFIED * (getattr(self.counted, name) + more)).astype(np.int64)
            for name, more in added.items()
        }
        return replace(self.counted, **counts)

    @cached_property
    def _slopes(self) -> Floats:
        """The score's change for one more actual, predicted or correct row of each class."""
        smoothed, base = self._smoothed, self.formula(self._smoothed)
        slopes = np.zeros((3, len(smoothed.classes)))
        for row, counts in enumerate((smoothed.actual, smoothed.predicted, smoothed.correct)):
            for place in np.flatnonzero(counts):
                counts[place] += 1
                slopes[row, place] = (self.formula(smoothed) - base) * MAGNIFIED
                counts[place] -= 1
        return slopes

    def _hit_and_miss(self) -> tuple[Floats, Floats]:
        """The influence of a right row, and of a typical wrong row, of each class."""
        actual, predicted, correct = self._slopes
        miss = actual + (predicted.sum() - predicted) / (len(predicted) - 1)
        return (actual + predicted + correct)[self._present], miss[self._present]

    def influence(self) -> Floats:
        actual, predicted, correct = self._slopes
        right = self.actual == self.predicted
        moved = actual.take(self.actual) + predicted.take(self.predicted)
        return np.asarray(moved + right * correct.take(self.actual))

    def deciding(self) -> Array:
        if self.chosen is None and len(self.counted.classes) > 2:
            return np.ones(len(self.actual), bool)
        place = self.counted.actual.argmin() if self.chosen is None else self.chosen
        return np.asarray((self.actual == place) | (self.predicted == place))

    def grain(self) -> float:
        hit, miss = self._hit_and_miss()
        return math.sqrt(np.mean((hit - miss) ** 2))

    def interval(self, request: Request) -> Uncertainty:
        """Wilson's interval, for as many rows as would give a plain share this variance."""
        span, influence, (hit, miss) = 1 - self.lowest, self.influence(), self._hit_and_miss()
        variance = float(influence @ influence + IMAGINED * (hit @ hit + miss @ miss)) / span**2
        share = min(1, max(0, (self.value - self.lowest) / span))
        smoothed = (self.formula(self._smoothed) - self.lowest) / span
        inflation, z = self.allowance(request, extreme=share in (0, 1))
        low, high = wilson(share, smoothed * (1 - smoothed) / variance / inflation, z)
        return Uncertainty(
            self.lowest + span * low, self.lowest + span * high, "Wilson, on effective rows"
        )


@dataclass
class Proportion(ClosedForm):
    """The share of the rows in `among` that are `hits`, which lie within them."""

    value: float
    hits: Array
    among: Array

    def influence(self) -> Floats:
        rows = np.count_nonzero(self.among)
        return np.asarray((self.hits - self.value * self.among) / rows)

    def deciding(self) -> Array:
        return self.among

    def grain(self) -> float:
        return 1 / int(np.count_nonzero(self.among))

    def interval(self, request: Request) -> Uncertainty:
        inflation, z = self.allowance(request, extreme=self.value in (0, 1))
        rows = int(np.count_nonzero(self.among))
        return Uncertainty(*wilson(self.value, rows / inflation, z), "Wilson")


class SharedProportion(Proportion):
    """A proportion of rows that the truth alone picks out, and so the same for every model."""

    def minus(self, other: Self, request: Request) -> Uncertainty:
        if request.units.dependent:
            return super().minus(other, request)
        only_a = int(np.count_nonzero(self.hits & ~other.hits))
        only_b = int(np.count_nonzero(other.hits & ~self.hits))
        p_value = mcnemar(only_a, only_b)
        # Bonett and Price's interval: the usual one, after adding a disagreement each way.
        rows = int(np.count_nonzero(self.among)) + 2
        gap = (only_a - only_b) / rows
        error = math.sqrt(((only_a + only_b + 2) / rows - gap**2) / rows)
        reach = critical(request.level) * error
        return Uncertainty(gap - reach, gap + reach, "exact McNemar", p_value).agreeing(
            gap, request.level
        )


class Precision(CountFormula):
    def interval(self, request: Request) -> Uncertainty:
        called = self.predicted == self.chosen
        hits = called & (self.actual == self.chosen)
        return Proportion(self.value, hits, called).interval(request)


class F1(CountFormula):
    def interval(self, request: Request) -> Uncertainty:
        """J = TP / (TP + FN + FP) is a plain proportion, and F1 = 2J / (1 + J)."""
        involved = self.deciding()
        overlap = self.value / (2 - self.value)
        found = Proportion(overlap, involved & (self.actual == self.predicted), involved)
        low, high = (2 * j / (1 + j) for j in found.interval(request)[:2])
        return Uncertainty(low, high, "Wilson, on TP / (TP + FN + FP)")
