"""Scores made of a loss for each row. Only the losses are needed, not the metric."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from evalhelpers.inference.estimate import Estimate, Request, Uncertainty
from evalhelpers.inference.formulas import critical, wilson
from evalhelpers.inference.units import Units, UnsoundError
from evalhelpers.inputs.vectors import Floats

RESAMPLES = 1_999
FEWEST_ROWS = 10
FEWEST_LOSSES = 4
MOST_BUNDLES = 500
DRAWS_AT_ONCE = 30_000


@dataclass
class MeanLoss(Estimate):
    """The score is `offset` + `factor` × (Σ losses / Σ sizes) ** `power`.

    `sizes` is 1 for each row, except in R², where it is the baseline's loss.
    """

    value: float
    losses: Floats
    sizes: Floats
    factor: float = 1
    power: float = 1
    offset: float = 0

    def interval(self, request: Request) -> Uncertainty:
        """Student's t on a log scale, with room at the top for losses that these rows lack."""
        units, size = request.units, self.sizes.sum()
        _need_rows(units)
        ratio = self.losses.sum() / size
        excess = self.losses - ratio * self.sizes
        variance, freedom = units.variance(excess / size, np.ones(units.rows))
        if not units.dependent:
            variance, freedom = variance * units.rows / (units.rows - 1), units.rows - 1
        error = math.sqrt(variance)
        if error <= 1e-12 * ratio:
            raise UnsoundError(
                "Every row adds the same to the score, so these rows do not show how far it can "
                "vary. If the predictions are perfect, look for a leak."
            )
        if np.count_nonzero(self.losses > 1e-9 * self.losses.max()) < FEWEST_LOSSES:
            raise UnsoundError(
                "Nearly all of the loss comes from a few rows, so these rows set no limit on it. "
                "Test on more."
            )
        t = critical(request.level, freedom)
        ends = ratio * np.exp(np.minimum(np.array([-t, t]) * error / ratio, 100))
        room = (t / critical(0.95, freedom)) ** 2 / size
        if self._against_baseline():  # Its losses have a tail too, so the two ends share the room.
            room /= 2
            ends[0] /= 1 + room * _unseen(self.sizes, -excess, units) / ratio
        ends[1] += room * _unseen(self.losses, excess, units)
        low, high = sorted(self.offset + self.factor * ends**self.power)
        return Uncertainty(low, high, "log-scale t, with room for a long tail")

    def _against_baseline(self) -> bool:
        return bool(np.any(self.sizes != 1))

    def fixed(self) -> bool:
        """The baseline itself, which always loses as much as the baseline."""
        return self._constant() and math.isclose(self.losses.sum(), self.sizes.sum())

    def _constant(self) -> bool:
        """A constant misses each row as the baseline does, give or take its gap to the baseline."""
        apart = (np.sqrt(self.losses) - np.sqrt(self.sizes)) ** 2
        squared_gap = np.mean(self.losses - self.sizes) + 1e-12 * self.sizes.mean()
        return self._against_baseline() and bool(apart.max() <= 1.001 * squared_gap)

    def minus(self, other: Self, request: Request) -> Uncertainty:
        found = super().minus(other, request)
        if self._constant() == other._constant() or self.fixed() or other.fixed():
            return found
        if self._constant():
            return -other.minus(self, request)
        # Any other constant scores nearly the same on any rows, so a win must pass both tests.
        own = self.beyond(other.value, request)
        low, high = min(found.low, own.low), max(found.high, own.high)
        return Uncertainty(low, high, found.method, max(found.p_value, own.p_value))

    def _influence(self) -> Floats:
        """What each row adds to the score, times the number of rows."""
        ratio = self.losses.sum() / self.sizes.sum()
        slope = self.factor * self.power * ratio ** (self.power - 1) if ratio else 0
        return np.asarray(slope * (self.losses - ratio * self.sizes) / self.sizes.mean())

    def paired(self, other: Self, request: Request) -> Uncertainty:
        # Testing the losses themselves gives MSE, RMSE and R² one p-value, as they have one winner.
        gap, paired = self.value - other.value, self.losses - other.losses
        rounding = 1e-13 * (self.losses.mean() + other.losses.mean())
        error, t = _symmetric_pivots(paired, request)
        if error <= rounding:
            raise UnsoundError(
                "The two models differ by the same amount everywhere, so these rows do not show "
                "how far the difference can vary."
            )
        p_value = (1 + int(np.count_nonzero(t >= abs(paired.mean()) / error))) / (1 + RESAMPLES)
        if (self.factor, self.power) != (1, 1):
            error, t = _symmetric_pivots(self._influence() - other._influence(), request)
        reach = t[-1 - _tail_place(1 - request.level)] * error
        if not reach < 1e9 * error:
            raise UnsoundError(
                "The two models differ on only a few rows, which set no limit on the difference. "
                "Test on more."
            )
        found = Uncertainty(gap - reach, gap + reach, "paired studentised bootstrap", p_value)
        return found.agreeing(gap, request.level)


class BoundedLoss(MeanLoss):
    """Losses from 0 to 1 vary no more than a proportion does, so Wilson's limits always hold."""

    def interval(self, request: Request) -> Uncertainty:
        units = request.units
        worth = units.effective(self.sizes)
        z = critical(request.level, worth - 1 if units.dependent else math.inf)
        worth /= units.carry_over(units.totals(self.losses - self.value))
        low, high = wilson(self.value, worth, z)
        try:
            found = super().interval(request)
        except UnsoundError:
            return Uncertainty(low, high, "Wilson")
        return found._replace(high=min(found.high, high))


def _unseen(losses: Floats, excess: Floats, units: Units) -> float:
    """The loss to allow for beyond these rows: more rows, or a unit, as bad as the worst.

    A sample that lacks the rare, huge losses looks surest just when it is most wrong. Its only
    clue is a spread above 2, that of squared normal errors. The numbers were set by simulation.
    """
    spread = min(losses.var() / losses.mean() ** 2, 4)
    rows = max(1, spread**2 * max(9 / math.sqrt(len(losses)), 90 / len(losses)))
    return float(max(rows * excess.max(), units.totals(excess).max()))


def _symmetric_pivots(values: Floats, request: Request) -> tuple[float, Floats]:
    """The mean's standard error, and the sorted |t| of its resamples.

    Ignoring the sign holds the false-alarm rate when a few rows carry the difference.
    """
    units = request.units
    _need_rows(units)
    totals, sizes = units.totals(values), units.totals(np.ones(units.rows))
    centre, error = _ratio_and_error(totals, sizes)
    means, errors = _resample(totals, sizes, request.seed)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(np.abs(means - centre) / errors, posinf=np.inf)
    stretch = math.sqrt(units.carry_over(totals - centre * sizes))
    return stretch * float(error), np.sort(t)


def _tail_place(tail: float) -> int:
    """The place of the last resample within a tail of this size."""
    place = math.floor(round(tail * (1 + RESAMPLES), 6)) - 1
    if place < 0:
        raise UnsoundError(f"{RESAMPLES:,} resamples cannot reach so high a level. Use 0.999.")
    return place


def _need_rows(units: Units) -> None:
    if units.rows < FEWEST_ROWS:
        raise UnsoundError(
            f"It takes {FEWEST_ROWS} rows to show how the losses vary, and there are "
            f"{units.rows}. Test on more."
        )
    units.effective(np.ones(units.rows))


def _ratio_and_error(losses: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Σ losses / Σ sizes along the last axis, and its standard error."""
    size = sizes.sum(axis=-1)
    ratio = losses.sum(axis=-1) / size
    residuals = losses - ratio[..., np.newaxis] * sizes
    return ratio, np.sqrt(np.vecdot(residuals, residuals)) / size


def _resample(losses: Floats, sizes: Floats, seed: int) -> Floats:
    """Two lines: the ratio in each resample, and its standard error."""
    random = np.random.default_rng(seed)
    if len(losses) > MOST_BUNDLES:
        # Random bundles of units are independent too, and their sum has the same skew.
        bundles = random.permutation(len(losses)) % MOST_BUNDLES
        losses, sizes = (np.asarray(np.bincount(bundles, each), float) for each in (losses, sizes))
    count, found = len(losses), []
    batch = DRAWS_AT_ONCE // count
    for start in range(0, RESAMPLES, batch):
        drawn = random.integers(count, size=(min(batch, RESAMPLES - start), count))
        with np.errstate(divide="ignore", invalid="ignore"):
            found.append(_ratio_and_error(losses.take(drawn), sizes.take(drawn)))
    return np.concatenate(found, axis=1)
