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
# A sparse table with more columns than this is compared by whole rows, like text.
NARROW = 200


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

    @property
    def leaked_rows(self) -> int:
        return int(self._leaked.sum())

    def repeats(self) -> Indices:
        """The rows that copy an earlier one."""
        return np.flatnonzero((self._kinds >= 0) & pd.Series(self._kinds).duplicated().to_numpy())

    def report(self) -> None:
        if self._leaked.any():
            warn(
                f"{len(self.repeats()):,} of the {len(self._kinds):,} rows are "
                f"exact copies of another, and so {self.leaked_rows:,} held-out rows were also "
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
    expected, richest = _twins_by_chance((column[first] for column in _columns(parts)), rows)
    times = np.gcd.reduce(repeats)
    if times > 1 and richest > 2 * times:
        return kinds  # The whole table was repeated, which chance never does so evenly.
    rare, repeated = expected < RARE, repeats > 1
    by_chance = RELATED * expected[rare].sum() / 2
    # Where most repeats are natural, the few that look odd are the tail of the same thing.
    allowed = by_chance + 4 * math.sqrt(by_chance) + np.sum(repeated & ~rare) / 4
    if np.sum(rare & repeated) <= allowed:
        return nothing
    return np.where((rare & repeated)[kinds], kinds, -1)


def _twins_by_chance(distinct_columns: Iterator[Array], rows: int) -> tuple[Floats, int]:
    """How many others should equal each distinct row, and the most values that a column has."""
    found: dict[bytes, tuple[Indices, Floats]] = {}
    for values in distinct_columns:
        codes = _codes(values)
        chance = _chance_of_value(values, codes, rows)
        # Columns that sort the rows alike, such as age and log(age), count as one.
        numeric = values.dtype.kind in "iuf"
        order = (np.unique(values, return_inverse=True)[1] if numeric else codes).tobytes()
        found[order] = codes, np.maximum(chance, found.get(order, (codes, chance))[1])
    expected = (rows - 1) * math.prod(chance for _, chance in found.values())
    # If columns are related, the better guide is how many rows differ in one column only.
    salts = np.random.default_rng(0).integers(2**62, size=len(found))
    row_hash = sum(salt * codes for salt, (codes, _) in zip(salts, found.values(), strict=True))
    for salt, (codes, chance) in zip(salts, found.values(), strict=True):
        others = _codes(row_hash - salt * codes)
        expected = np.maximum(expected, (np.bincount(others)[others] - 1) * chance)
    return np.asarray(expected), max(int(codes.max()) + 1 for codes, _ in found.values())


def _codes(column: Array) -> Indices:
    try:
        return pd.factorize(column, use_na_sentinel=False)[0]
    except TypeError:  # Cells that cannot be hashed, such as the dicts of a DictVectorizer.
        return _codes(np.array([repr(cell) for cell in column], dtype=object))


def _chance_of_value(values: Array, codes: Indices, rows: int) -> Floats:
    """For each distinct row, the chance that another row has its value in this column."""
    counts = np.bincount(codes)
    # Good and Turing: values seen twice show how readily a value seen once comes again.
    again = min(1, 2 * np.sum(counts == 2) / max(np.sum(counts == 1), 1))
    possible = len(counts) if len(counts) <= rows / 4 else math.inf
    if values.dtype.kind in "iuf":
        steps = np.diff(np.unique(values[np.isfinite(values)].astype(float)))
        possible = steps.sum() / steps.min() + 1 if len(steps) else 1
    return np.maximum(np.maximum(counts[codes] - 1, again) / len(codes), 1 / possible)


def _columns(parts: Sequence[Part]) -> Iterator[Array]:
    for pieces in zip(*map(_part_columns, parts), strict=True):
        yield np.concatenate(pieces)


def _part_columns(part: Part) -> Iterator[Array]:
    if sparse.issparse(part.X) and part.X.shape[1] <= NARROW:
        X = part.X.tocsc()
        yield from (X[:, [column]].toarray().ravel() for column in range(X.shape[1]))
    elif sparse.issparse(part.X):
        X = part.X.sorted_indices()
        rows = [X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr)]
        yield np.array(rows, dtype=object)
    else:
        yield from columns(part.X)
    yield np.asarray(part.y)
