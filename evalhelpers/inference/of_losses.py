"""Scores made of a loss for each row. The bootstrap resamples the losses, not the metric."""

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
        losses, sizes = _totals(self.losses, self.sizes, request.units)
        ratio, error = map(float, _ratio_and_error(losses, sizes))
        if error <= 1e-12 * ratio:
            raise UnsoundError(
                "Every row adds the same to the score, so these rows do not show how far it can "
                "vary. If the predictions are perfect, look for a leak."
            )
        centre, ratios, errors = _resample(losses, sizes, request.seed)
        place = _tail_place((1 - request.level) / 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.sort((ratios - centre) / errors)
            # The lower end is found on a log scale, which keeps it above 0.
            t_log = np.sort(np.nan_to_num(np.log(ratios / centre) * ratios / errors, nan=-np.inf))
        ends = np.array(
            [ratio * np.exp(-t_log[-1 - place] * error / ratio), ratio - t[place] * error]
        )
        if not ends[1] < 1e9 * ratio:  # Many resamples had no spread, rounding aside.
            raise UnsoundError(
                "Nearly all of the loss comes from a few rows, so these rows set no limit on it. "
                "Test on more."
            )
        # A bootstrap cannot draw a loss that the rows lack, so allow for one more of the worst.
        ends[1] += np.max(losses - ratio * sizes) / sizes.sum()
        low, high = sorted(self.offset + self.factor * ends**self.power)
        return Uncertainty(low, high, "studentised bootstrap")

    def _influence(self) -> Floats:
        """What each row adds to the score, times the number of rows."""
        ratio = self.losses.sum() / self.sizes.sum()
        slope = self.factor * self.power * ratio ** (self.power - 1) if ratio else 0
        return np.asarray(slope * (self.losses - ratio * self.sizes) / self.sizes.mean())

    def minus(self, other: Self, request: Request) -> Uncertainty:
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
        try:
            return super().interval(request)
        except UnsoundError:
            worth = request.units.effective(self.sizes)
            z = critical(request.level, worth - 1 if request.units.dependent else math.inf)
            return Uncertainty(*wilson(self.value, worth, z), "Wilson")


def _symmetric_pivots(values: Floats, request: Request) -> tuple[float, Floats]:
    """The mean's standard error, and the sorted |t| of its resamples.

    Ignoring the sign holds the false-alarm rate when a few rows carry the difference.
    """
    totals, sizes = _totals(values, np.ones(len(values)), request.units)
    centre, means, errors = _resample(totals, sizes, request.seed)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(np.abs(means - centre) / errors, posinf=np.inf)
    return float(_ratio_and_error(totals, sizes)[1]), np.sort(t)


def _tail_place(tail: float) -> int:
    """The place of the last resample within a tail of this size."""
    place = math.floor(round(tail * (1 + RESAMPLES), 6)) - 1
    if place < 0:
        raise UnsoundError(f"{RESAMPLES:,} resamples cannot reach so high a level. Use 0.999.")
    return place


def _totals(losses: Floats, sizes: Floats, units: Units) -> tuple[Floats, Floats]:
    if units.rows < FEWEST_ROWS:
        raise UnsoundError(
            f"It takes {FEWEST_ROWS} rows to show how the losses vary, and there are "
            f"{units.rows}. Test on more."
        )
    units.effective(np.ones(units.rows))
    return units.totals(losses), units.totals(sizes)


def _ratio_and_error(losses: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Σ losses / Σ sizes along the last axis, and its standard error."""
    size = sizes.sum(axis=-1)
    ratio = losses.sum(axis=-1) / size
    residuals = losses - ratio[..., np.newaxis] * sizes
    return ratio, np.sqrt(np.vecdot(residuals, residuals)) / size


def _resample(losses: Floats, sizes: Floats, seed: int) -> tuple[float, Floats, Floats]:
    """The ratio, then the ratio and its standard error in each resample."""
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
    ratios, errors = np.concatenate(found, axis=1)
    return float(losses.sum() / sizes.sum()), ratios, errors
