"""The kinds of interval that a metric can declare. `inference/` has the method for each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from evalhelpers.inputs.vectors import Floats


@dataclass(frozen=True, kw_only=True)
class OfCounts:
    """Any formula of the confusion counts. It equals accuracy under the `accuracy_if` averages."""

    accuracy_if: tuple[str, ...] = ()


@dataclass(frozen=True)
class Share(OfCounts):
    """The share `of` some rows `among` others, or a rising function of it, `then`.

    Rows are named by their cells, as in "tp fn", or as "right" and "wrong".
    """

    of: str
    among: str
    then: Callable[[float], float] | None = None


@dataclass(frozen=True)
class MeanOfLosses:
    """A constant + `factor` × (Σ loss / Σ size) ** `power`. Without `size`, each row's is 1.

    `loss` and `size` take the metric's own arguments, and return a number for each row.
    """

    loss: Callable[..., Floats]
    size: Callable[..., Floats] | None = None
    factor: float = 1
    power: float = 1


@dataclass(frozen=True)
class AreaUnder:
    """The area under the "ROC" or the "precision-recall" curve."""

    curve: str


@dataclass(frozen=True)
class NoInterval:
    reason: str


IntervalKind: TypeAlias = OfCounts | MeanOfLosses | AreaUnder | NoInterval

ACCURACY = Share("right", among="right wrong")
