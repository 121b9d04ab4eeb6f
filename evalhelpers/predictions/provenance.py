"""Recognising rows that the package handed out, when they come back as a plain X and y.

`parts.train.X` is an ordinary table with nowhere to keep its groups, so they are kept here for as
long as that X or y exists.
"""

import itertools
import weakref
from typing import Any, NamedTuple

import numpy as np

from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Array, Indices, vector
from evalhelpers.predictions.dependence import INDEPENDENT, Dependence

# Fewer equal targets than this could be a coincidence.
ENOUGH_TO_RECOGNISE = 20


class Origin(NamedTuple):
    """Some rows' groups or times and, after a split, their part and their places in its table."""

    dependence: Dependence = INDEPENDENT
    part: str | None = None
    rows: Indices | None = None
    table_rows: int = 0

    def take(self, chosen: Indices) -> "Origin":
        rows = None if self.rows is None else self.rows[chosen]
        return Origin(self.dependence.take(chosen), self.part, rows, self.table_rows)


class _Record(NamedTuple):
    origin: Origin
    objects: list[weakref.ref[Any]]
    y: Array
    index: Any


_records: dict[int, _Record] = {}
_numbers = itertools.count()


def remember(origin: Origin, X: Table, y: Any) -> None:
    """`X`, which may be None, and `y` must be the package's own objects and not the user's."""
    number = next(_numbers)

    def forget(_: object, records: dict[int, _Record] = _records) -> None:
        if number in records and all(each() is None for each in records[number].objects):
            del records[number]

    objects = [weakref.ref(each, forget) for each in (X, y) if each is not None]
    _records[number] = _Record(origin, objects, np.array(y), index_of(X, y))


def index_of(X: Table, y: Any) -> Any:
    """The rows' pandas index, if they have one."""
    return next((each.index for each in (X, y) if hasattr(each, "iloc")), None)


def recall(X: Table, y: Any) -> Origin:
    """Where these rows came from.

    Picking columns, scaling X or recoding y keeps them recognisable, and so does filtering or
    sorting a pandas table.
    """
    latest_first, index = list(_records.values())[::-1], index_of(X, y)
    target = vector(y, "y") if latest_first else np.empty(0)
    for record in latest_first:
        if any(each() is given for each in record.objects for given in (X, y) if given is not None):
            if (found := _by_index(record, index)) is not None:  # They may be sorted in place.
                return record.origin.take(found)
            if len(target) == len(record.y):
                return record.origin
    for record in latest_first if X is not None else ():
        if not record.origin.part or len(target) > len(record.y):
            continue
        if index is not None and record.index is not None and index.is_(record.index):
            return record.origin
        if len(target) >= ENOUGH_TO_RECOGNISE:
            found = _by_index(record, index)
            if found is not None and np.array_equal(target, record.y[found]):
                return record.origin.take(found)
            if np.array_equal(target, record.y):
                return record.origin
    return Origin()


def _by_index(record: _Record, index: Any) -> Indices | None:
    if index is None or record.index is None or not record.index.is_unique:
        return None
    if index.nlevels != record.index.nlevels or index[0] not in record.index:
        return None
    found: Indices = record.index.get_indexer(index)
    return found if found.min() >= 0 else None
