"""Rows that are copies of one another, as opposed to rows that are equal by chance."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from evalhelpers.errors import LeakageWarning, warn
from evalhelpers.inputs.tables import columns
from evalhelpers.inputs.vectors import Array, Floats, Indices
from evalhelpers.selection.parts import Part

# A row is rare if fewer than this many other rows should equal it by chance.
RARE = 0.01
# Related columns make equal rows commoner than independent ones would, by up to about this factor.
RELATED = 10


class Copies:
    """Watches for held-out rows that have a copy among the training rows.

    Rows are numbered through `parts` in order.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self._kinds = _copied_kinds(parts)
        self._leaked = np.zeros(len(self._kinds), bool)

    def watch(self, train: Indices, held_out: Indices) -> None:
        if len(self._kinds):
            kinds = self._kinds[held_out]
            self._leaked[held_out] |= (kinds >= 0) & np.isin(kinds, self._kinds[train])

    def report(self) -> None:
        if self._leaked.any():
            copied = self._kinds[self._kinds >= 0]
            warn(
                f"{len(copied) - len(np.unique(copied)):,} of the {len(self._kinds):,} rows are "
                f"exact copies of another, and so {self._leaked.sum():,} held-out rows were also "
                "trained on. The score will reward memorising. Drop the copies (pandas' "
                "drop_duplicates), or keep them together with groups=.",
                LeakageWarning,
            )


def _copied_kinds(parts: Sequence[Part]) -> Indices:
    """A number shared by each set of copies and -1 for other rows; empty if nothing is copied."""
    nothing = np.empty(0, np.intp)
    rows = sum(map(len, parts))
    kinds = np.zeros(rows, np.intp)
    for column in _columns(parts):
        kinds, distinct = pd.factorize(kinds * rows + _codes(column))
        if len(distinct) == rows:
            return nothing
    _, first, repeats = np.unique(kinds, return_index=True, return_counts=True)
    chance, richest = np.ones(len(first)), 0
    for column in _columns(parts):
        codes = _codes(column[first])
        chance *= _chance_of_value(column[first], codes)
        richest = max(richest, codes.max() + 1)
    if repeats.min() == repeats.max() and richest > math.sqrt(rows):
        return kinds  # The whole table was repeated, which chance never does so evenly.
    expected = (rows - 1) * chance
    rare = expected < RARE
    copied = rare & (repeats > 1)
    by_chance = RELATED * expected[rare].sum() / 2
    if len(first) < rows / 4 or copied.sum() <= by_chance + 4 * math.sqrt(by_chance):
        return nothing
    return np.where(copied[kinds], kinds, -1)


def _codes(column: Array) -> Indices:
    try:
        return pd.factorize(column, use_na_sentinel=False)[0]
    except TypeError:  # Cells that cannot be hashed, such as the dicts of a DictVectorizer.
        return _codes(np.array([repr(cell) for cell in column], dtype=object))


def _chance_of_value(values: Array, codes: Indices) -> Floats:
    """For each distinct row, the chance that another row has its value in this column."""
    shared = (np.bincount(codes)[codes] - 1) / len(codes)
    # A value seen once is one of however many the column could have held.
    possible = float(len(codes)) ** 3
    if values.dtype.kind in "iuf":
        steps = np.diff(np.unique(values[np.isfinite(values)].astype(float)))
        possible = steps.sum() / steps.min() + 1 if len(steps) else 1
    return np.maximum(shared, 1 / possible)


def _columns(parts: Sequence[Part]) -> Iterator[Array]:
    for pieces in zip(*map(_part_columns, parts), strict=True):
        yield np.concatenate(pieces)


def _part_columns(part: Part) -> Iterator[Array]:
    if sparse.issparse(part.X):
        X = part.X.sorted_indices()
        rows = [X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr)]
        yield np.array(rows, dtype=object)
    else:
        yield from columns(part.X)
    yield np.asarray(part.y)
