"""Rows that are not independent: they share a group, or follow one another in time."""

from typing import Any, NamedTuple

import numpy as np

from evalhelpers.errors import InputError
from evalhelpers.inputs.tables import Table, named_column, ranks, time_ranks
from evalhelpers.inputs.vectors import Array, Indices, same_rows, vector

# A value for each row, the name of a column of X, or False to ignore what a part carries.
Column = Any


class Dependence(NamedTuple):
    """At most one of `groups` and `time` holds each row's place among the sorted `values`."""

    groups: Indices | None = None
    time: Indices | None = None
    values: Array | None = None

    @property
    def codes(self) -> Indices | None:
        return self.time if self.groups is None else self.groups

    @property
    def kind(self) -> str | None:
        return None if self.codes is None else "time" if self.groups is None else "groups"

    def decoded(self, kind: str) -> Array | None:
        """The groups or times as the user gave them."""
        return self.values[self.codes] if kind == self.kind and self.values is not None else None

    def take(self, rows: Indices) -> "Dependence":
        if self.codes is None:
            return self
        return self._replace(**{str(self.kind): self.codes[rows]})

    def renumbered(self) -> "Dependence":
        """With no gaps in the codes, as there are once some rows have been taken."""
        if self.codes is None or self.values is None:
            return self
        kept, codes = np.unique(self.codes, return_inverse=True)
        return self._replace(**{str(self.kind): codes}, values=self.values[kept])

    def leak(self, train: Indices, held_out: Indices) -> str | None:
        """How training on some rows would give others away, if it would."""
        if self.groups is not None and np.isin(self.groups[held_out], self.groups[train]).any():
            return (
                "has rows of one group on both sides. Give folds as a number, or use a splitter "
                "that respects groups, such as GroupKFold."
            )
        if self.time is not None and self.time[train].max() >= self.time[held_out].min():
            return (
                "trains on rows that are no earlier than its held-out rows. Give folds as a "
                "number, which always predicts forward in time."
            )
        return None


INDEPENDENT = Dependence()


def dependence_of(
    groups: Column, time: Column, X: Table, y: Any, carried: Dependence
) -> Dependence:
    """What `groups` or `time` says and, if neither is given, what the rows have `carried`."""
    asked = {"groups": groups, "time": time}
    given = {kind: each for kind, each in asked.items() if each is not None and each is not False}
    if not given:
        return INDEPENDENT if carried.kind and asked[carried.kind] is False else carried
    if len(given) > 1:
        raise InputError(
            "groups= and time= ask for different splits. Pass the one that fits: groups= if the "
            "model will meet new groups, or time= if it will meet the same groups later."
        )
    [(kind, column)] = given.items()
    column = named_column(X, column, kind)
    codes = ranks(column, kind) if kind == "groups" else time_ranks(column)
    rows = {"y_true": (y, len(y))} if X is None else {"X": (X, len(y)), "y": (y, len(y))}
    same_rows(**rows, **{kind: (column, len(codes))})
    some_row = np.empty(codes.max() + 1, np.intp)
    some_row[codes] = np.arange(len(codes))
    return Dependence(**{kind: codes}, values=vector(column, kind)[some_row])
