"""Any other metric. All that we can do is call it, so the bootstrap resamples the rows."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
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
FEWEST_ROWS = 20
MOST_BUNDLES = 100
MOST_UNDEFINED = 0.01


@dataclass
class AnyFunction(Estimate):
    value: float
    on_rows: Callable[[Indices], float]

    def interval(self, request: Request) -> Uncertainty:
        """Efron's bias-corrected and accelerated (BCa) interval."""
        stretch, freedom = _small_sample(request.units)
        scores = _bootstrap(self.on_rows, request)
        same = np.isclose(scores, self.value, rtol=1e-12, atol=0)
        below = np.mean((scores < self.value) & ~same)
        if not below or not np.any((scores > self.value) & ~same):
            raise UnsoundError(
                "No resample of the rows scores on the other side of it, as happens with a perfect "
                "score or a maximum, so a bootstrap cannot tell how far off it is. The package's "
                "own metrics of labels have intervals even when perfect."
            )
        bias = special.ndtri(below + same.mean() / 2)
        z = bias + stretch * critical(request.level, freedom) * np.array([-1, 1])
        slowing = np.maximum(1 - self._acceleration(request) * z, 1e-9)
        low, high = np.quantile(scores, special.ndtr(bias + z / slowing), method="weibull")
        return Uncertainty(low, high, "BCa bootstrap")

    def _acceleration(self, request: Request) -> float:
        """From the skew of the scores with one bundle of units left out at a time."""
        units = request.units
        bundles = np.random.default_rng(request.seed).permutation(units.count) % MOST_BUNDLES
        of_row = bundles if units.codes is None else bundles[units.codes]
        count = min(units.count, MOST_BUNDLES)
        scores = _scores(self.on_rows, (np.flatnonzero(of_row != n) for n in range(count)), count)
        pull = scores.mean() - scores
        return float(np.sum(pull**3) / (6 * np.sum(pull**2) ** 1.5)) if pull.any() else 0

    def minus(self, other: Self, request: Request) -> Uncertainty:
        stretch, freedom = _small_sample(request.units)
        gaps = _bootstrap(lambda rows: self.on_rows(rows) - other.on_rows(rows), request)
        gap = self.value - other.value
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


def _bootstrap(on_rows: Callable[[Indices], float], request: Request) -> Floats:
    return _scores(on_rows, _resamples(request.units, request.seed), RESAMPLES)


def _resamples(units: Units, seed: int) -> Iterator[Indices]:
    random, count = np.random.default_rng(seed), units.count
    for _ in range(RESAMPLES):
        drawn = random.integers(count, size=count)
        if units.codes is None:
            yield drawn
        else:
            yield np.arange(units.rows).repeat(np.bincount(drawn, minlength=count)[units.codes])


def _scores(on_rows: Callable[[Indices], float], samples: Iterable[Indices], count: int) -> Floats:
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
    if (~finite).mean() > MOST_UNDEFINED:
        raise UnsoundError(
            f"The metric has no value on {(~finite).mean():.0%} of the resamples, as happens when "
            "a class has only a few rows. Test on more."
        )
    return scores.compress(finite)
