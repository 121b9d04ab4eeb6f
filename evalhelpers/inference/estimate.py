"""One model's score on some rows, with what it takes to say how sure that score is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

from scipy import optimize

from evalhelpers.inference.formulas import critical, two_sided
from evalhelpers.inference.units import Units, UnsoundError
from evalhelpers.inputs.vectors import Array, Floats

BLOCKS_TO_A_SPELL = 4  # How long a run of luck is taken to last, where the rows cannot show it.
SMALLEST_P = 1e-12


class Request(NamedTuple):
    level: float
    units: Units
    seed: int


class Uncertainty(NamedTuple):
    low: float
    high: float
    method: str
    p_value: float = math.nan

    def __neg__(self) -> "Uncertainty":
        return self._replace(low=-self.high, high=-self.low)

    def agreeing(self, gap: float, level: float) -> "Uncertainty":
        """Where the interval and the test come from different formulas, the test rules on 0."""
        if self.p_value >= 1 - level:
            return self._replace(low=min(self.low, 0), high=max(self.high, 0))
        if gap > 0:
            return self._replace(low=max(self.low, 0))
        return self._replace(high=min(self.high, 0))


class Estimate(ABC):
    """Either method raises `UnsoundError` where it has no answer that can be trusted."""

    value: float

    @abstractmethod
    def interval(self, request: Request) -> Uncertainty: ...

    def fixed(self) -> bool:
        """Whether any rows would give this score, as constant scores give an AUC of 0.5."""
        return False

    def minus(self, other: Self, request: Request) -> Uncertainty:
        """An interval and a p-value for the gap to another model's score on the same rows."""
        if self.fixed() != other.fixed():
            return (
                self.beyond(other.value, request) if other.fixed() else -other.minus(self, request)
            )
        found = self.paired(other, request)
        if self.fixed():
            return found
        try:
            a, b = self.interval(request), other.interval(request)
        except UnsoundError:
            return found
        # A gap cannot pass the best case for one model less the worst case for the other.
        low, high = max(found.low, a.low - b.high), min(found.high, a.high - b.low)
        if found.p_value >= 1 - request.level and not low <= 0 <= high:
            found = found._replace(p_value=_level_reaching(partial(_overlap, self, other, request)))
        return found._replace(low=low, high=high).agreeing(self.value - other.value, request.level)

    def paired(self, other: Self, request: Request) -> Uncertainty:
        """The gap between two scores that both depend on the luck of the rows."""
        raise UnsoundError("There is no method that compares two of these scores.")

    def beyond(self, mark: float, request: Request) -> Uncertainty:
        """The gap to a known number. The p-value is 1 − the level that just reaches it."""

        def holds(level: float) -> bool:
            low, high, *_ = self.interval(request._replace(level=level))
            return min(low, self.value) <= mark <= max(high, self.value)

        low, high, method, _ = self.interval(request)
        return Uncertainty(low - mark, high - mark, method, _level_reaching(holds))


def _overlap(a: Estimate, b: Estimate, request: Request, level: float) -> bool:
    first, second = (each.interval(request._replace(level=level)) for each in (a, b))
    return first.low <= second.high and second.low <= first.high


def _level_reaching(holds: Callable[[float], bool]) -> float:
    """A p-value: 1 − the lowest level at which intervals are wide enough for something to hold."""

    def side(log_p: float) -> int:
        return 1 if holds(1 - math.exp(log_p)) else -1

    least, most = math.log(SMALLEST_P), math.log(0.999)
    if side(least) == side(most):
        return 1.0 if side(most) > 0 else SMALLEST_P
    return math.exp(optimize.bisect(side, least, most, xtol=1e-6))


class ClosedForm(Estimate):
    """A score whose variance follows from how far each row moves it (the delta method)."""

    @abstractmethod
    def influence(self) -> Floats:
        """How much each row adds to the score. The squares add up to its variance."""

    @abstractmethod
    def deciding(self) -> Array:
        """Marks the rows that the score mostly rests on, such as the positives for recall."""

    @abstractmethod
    def grain(self) -> float:
        """About how far one more mistake would move the score."""

    def allowance(self, request: Request, *, extreme: bool) -> tuple[float, float]:
        """The design effect (how many rows are worth one independent row) and critical value."""
        units = request.units
        if not units.dependent:
            return 1, critical(request.level)
        influence, deciding = self.influence(), self.deciding()
        tied, freedom = units.variance(influence, deciding)
        if extreme or not influence.any():
            # Nothing shows whether mistakes come singly or a unit at a time, so assume the worse.
            spells = units.effective(deciding) / (BLOCKS_TO_A_SPELL if units.in_time else 1)
            inflation = deciding.sum() / spells
        else:
            inflation = tied / (influence @ influence)
        return max(1, float(inflation)), critical(request.level, freedom)

    def paired(self, other: Self, request: Request) -> Uncertainty:
        variance, freedom = self.paired_variance(other, request.units)
        # One imagined disagreement each way keeps a few real ones from looking like certainty.
        variance += self.grain() ** 2 + other.grain() ** 2
        gap = self.value - other.value
        return t_test(gap, variance, freedom, request.level, "paired delta method")

    def paired_variance(self, other: Self, units: Units) -> tuple[float, float]:
        deciding = self.deciding() | other.deciding()
        return units.variance(self.influence() - other.influence(), deciding)


def t_test(gap: float, variance: float, freedom: float, level: float, method: str) -> Uncertainty:
    error = math.sqrt(variance)
    reach = critical(level, freedom) * error
    return Uncertainty(gap - reach, gap + reach, method, two_sided(gap / error, freedom))
