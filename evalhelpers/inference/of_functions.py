"""Any other metric. All that we can do is call it, so the bootstrap resamples the rows."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from scipy import special

from evalhelpers.errors import collecting_reasons
from evalhelpers.inference.estimate import Estimate, Request, Uncertainty
from evalhelpers.inference.formulas import critical, two_sided
from evalhelpers.inference.units import Units, UnsoundError
from evalhelpers.inputs.vectors import Floats, Indices
from evalhelpers.progress_bar import progress_bar

RESAMPLES = 999
TRIALS = 30
FEWEST_ROWS = 20
MOST_BUNDLES = 100
MOST_UNDEFINED = 0.01


@dataclass
class AnyFunction(Estimate):
    value: float
    on_rows: Callable[[Indices], float]

    def interval(self, request: Request) -> Uncertainty:
        return self.beyond(0, request)._replace(p_value=math.nan)

    def beyond(self, mark: float, request: Request) -> Uncertainty:
        """Efron's bias-corrected and accelerated (BCa) interval, less the mark."""
        stretch, freedom = _small_sample(request.units)
        scores = self._bootstrap(request)
        same = np.isclose(scores, self.value, rtol=1e-12, atol=0)
        below = np.mean((scores < self.value) & ~same)
        if not below or not np.any((scores > self.value) & ~same):
            raise UnsoundError(
                "The score is as high or as low as these rows allow, as a perfect score or a "
                "maximum is, so drawing them again cannot show how far off it is. Metrics such as "
                "eh.accuracy have an interval even when every row is right."
            )
        bias = special.ndtri(below + same.mean() / 2)
        falls = self._jackknife(request)
        acceleration = np.sum(falls**3) / (6 * np.sum(falls**2) ** 1.5) if falls.any() else 0
        z = bias + stretch * critical(request.level, freedom) * np.array([-1, 1])
        slowing = np.maximum(1 - acceleration * z, 1e-9)
        low, high = np.quantile(scores, special.ndtr(bias + z / slowing), method="weibull")
        # The same steps backwards, from the place of the mark among the scores.
        place = np.interp(mark, np.sort(scores), np.arange(1, len(scores) + 1) / (len(scores) + 1))
        shifted = special.ndtri(place) - bias
        p_value = two_sided((shifted / (1 + acceleration * shifted) - bias) / stretch, freedom)
        alpha = 1 - request.level  # Ties, and the last resample, can put the two a little apart.
        p_value = max(p_value, alpha) if low <= mark <= high else min(p_value, 0.999 * alpha)
        return Uncertainty(low - mark, high - mark, "BCa bootstrap", p_value)

    def _bootstrap(self, request: Request) -> Floats:
        """The scores of the resamples, spread further apart if the units drift."""
        units = request.units
        scores = _scores(self.on_rows, _resamples(units, request.seed), RESAMPLES)
        carried = units.carry_over(self._jackknife(request)) if units.in_time else 1
        return scores + (math.sqrt(carried) - 1) * (scores - self.value)

    def _jackknife(self, request: Request) -> Floats:
        """How far the score falls with one bundle of units left out at a time."""
        units = request.units
        bundles = np.arange(units.count)
        if units.count > MOST_BUNDLES:
            bundles = np.random.default_rng(request.seed).permutation(bundles) % MOST_BUNDLES
        of_row = bundles if units.codes is None else bundles[units.codes]
        count = min(units.count, MOST_BUNDLES)
        scores = _scores(self.on_rows, (np.flatnonzero(of_row != n) for n in range(count)), count)
        return np.asarray(scores.mean() - scores)

    def _unmoved(self, request: Request) -> bool:
        """Stands in for `fixed`, since only trying other rows can tell."""
        trials = islice(_resamples(request.units, request.seed), TRIALS)
        scores = _scores(self.on_rows, trials, TRIALS, most_undefined=1)
        return np.allclose(scores, self.value, rtol=1e-12, atol=0)

    def minus(self, other: Self, request: Request) -> Uncertainty:
        stretch, freedom = _small_sample(request.units)
        match self._unmoved(request), other._unmoved(request):
            case False, True:
                return self.beyond(other.value, request)
            case True, False:
                return -other.beyond(self.value, request)
        gap = self.value - other.value
        both = AnyFunction(gap, lambda rows: self.on_rows(rows) - other.on_rows(rows))
        gaps = both._bootstrap(request)
        if np.isclose(gaps, gap, rtol=1e-12, atol=0).mean() > 0.5 or np.ptp(gaps) == 0:
            raise UnsoundError(
                "Most resamples of the rows give the very same difference, as happens when it "
                "rests on a row or two, so a bootstrap cannot tell how far off it is."
            )
        tail = special.ndtr(-stretch * critical(request.level, freedom))
        low, high = np.quantile(gaps, [tail, 1 - tail], method="weibull")
        beyond = (1 + min(np.sum(gaps <= 0), np.sum(gaps >= 0))) / (1 + len(gaps))
        p_value = two_sided(special.ndtri(min(beyond, 0.5)) / stretch, freedom)
        return Uncertainty(low, high, "paired bootstrap", p_value)


def _small_sample(units: Units) -> tuple[float, float]:
    """How much too narrow a bootstrap of so few units is, and their degrees of freedom."""
    if units.rows < FEWEST_ROWS:
        raise UnsoundError(
            f"A bootstrap of this metric takes {FEWEST_ROWS} rows, and there are {units.rows}. "
            "Test on more."
        )
    worth = units.effective(np.ones(units.rows))
    return math.sqrt(worth / (worth - 1)), worth - 1


def _resamples(units: Units, seed: int) -> Iterator[Indices]:
    random, count = np.random.default_rng(seed), units.count
    for _ in range(RESAMPLES):
        drawn = random.integers(count, size=count)
        if units.codes is None:
            yield drawn
        else:
            yield np.arange(units.rows).repeat(np.bincount(drawn, minlength=count)[units.codes])


def _scores(
    on_rows: Callable[[Indices], float],
    samples: Iterable[Indices],
    count: int,
    most_undefined: float = MOST_UNDEFINED,
) -> Floats:
    """The finite scores. The metric has already given its warnings, on the real rows."""
    scores = np.full(count, np.nan)
    with (
        collecting_reasons(),
        warnings.catch_warnings(action="ignore"),
        progress_bar(count, "Resamples") as advance,
    ):
        for number, rows in enumerate(samples):
            with suppress(ValueError, ArithmeticError):  # A resample may lack a class.
                scores[number] = on_rows(rows)
            advance()
    finite = np.isfinite(scores)
    if (~finite).mean() > most_undefined:
        raise UnsoundError(
            f"The metric has no value on {(~finite).mean():.0%} of the resamples, as happens when "
            "a class has only a few rows. Test on more."
        )
    return scores.compress(finite)
