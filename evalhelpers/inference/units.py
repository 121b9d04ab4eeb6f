"""Which rows are independent of each other: all of them, whole groups, or blocks of time."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError
from evalhelpers.inputs.tables import ranks, time_ranks
from evalhelpers.inputs.vectors import Array, Floats, Indices, same_rows, vector

FEWEST_UNITS = 4
FEWEST_BLOCKS = 8
FEWEST_TIMES = 2 * FEWEST_BLOCKS


class UnsoundError(Exception):
    """No interval can be trusted here. The message says why, and reaches the user as a warning."""


@dataclass(frozen=True)
class Units:
    """`codes` numbers each row's unit, and is None where every row is its own."""

    rows: int
    codes: Indices | None = None
    name: str = "rows"

    @property
    def count(self) -> int:
        return self.rows if self.codes is None else int(self.codes.max()) + 1

    @property
    def dependent(self) -> bool:
        return self.codes is not None

    def totals(self, values: Array) -> Floats:
        summed = values if self.codes is None else np.bincount(self.codes, values)
        return np.asarray(summed, dtype=float)

    def effective(self, deciding: Array) -> float:
        """How many equal units the rows that decide a score are worth (Kish's formula)."""
        if self.name == "blocks of time" and self.count < FEWEST_BLOCKS:
            raise UnsoundError(
                f"time has fewer than {FEWEST_TIMES} distinct values, too few to show how far the "
                "score drifts. Test on a longer period."
            )
        sizes = self.totals(deciding)
        worth = float(sizes.sum() ** 2 / (sizes @ sizes))
        if self.dependent and worth < FEWEST_UNITS:
            raise UnsoundError(
                f"Allowing for their sizes, the rows that decide this score fill only {worth:.2g} "
                f"{self.name}, and it takes {FEWEST_UNITS} to show how much those differ. Test "
                "on more of them."
            )
        return worth

    def variance(self, influence: Floats, deciding: Array) -> tuple[float, float]:
        """A score's variance from each row's influence on it, and its degrees of freedom."""
        if not self.dependent:
            return float(influence @ influence), math.inf
        worth, totals = self.effective(deciding), self.totals(influence - influence.mean())
        return float(totals @ totals) * worth / (worth - 1), worth - 1


def units_of(y_true: ArrayLike, groups: ArrayLike | None, time: ArrayLike | None) -> Units:
    rows = len(vector(y_true, "y_true"))
    if groups is not None and time is not None:
        raise InputError(
            "groups= and time= tie the rows together in different ways. Pass the one that you "
            "split by."
        )
    if groups is not None:
        codes = ranks(groups, "groups")
        same_rows(y_true=(y_true, rows), groups=(groups, len(codes)))
        return Units(rows, codes, "groups")
    if time is not None:
        moments = time_ranks(time)
        same_rows(y_true=(y_true, rows), time=(time, len(moments)))
        return Units(rows, _blocks(moments), "blocks of time")
    return Units(rows)


def _blocks(moments: Indices) -> Indices:
    """Few, long blocks, so that little of one carries over into the next."""
    times = int(moments.max()) + 1
    count = min(max(FEWEST_BLOCKS, round(math.cbrt(times))), max(times // 2, 1))
    return moments * count // times
