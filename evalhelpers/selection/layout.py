"""What ties rows together: shared groups, or an order in time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Labels
from evalhelpers.inputs.tables import Table, ranks, time_ranks
from evalhelpers.inputs.vectors import Indices, same_rows


class Layout(NamedTuple):
    groups: Indices | None
    time: Indices | None

    def refuse_leak(self, train: Indices, held_out: Indices, name: str) -> None:
        if self.groups is not None and np.isin(self.groups[held_out], self.groups[train]).any():
            raise InputError(
                f"{name} has rows of one group on both sides. Give folds as a number, or use a "
                "splitter that respects groups, such as GroupKFold."
            )
        if self.time is not None and self.time[train].max() >= self.time[held_out].min():
            raise InputError(
                f"{name} trains on rows that are no earlier than its held-out rows. Give folds as "
                "a number, which always predicts forward in time."
            )


def layout(X: Table, y: object, groups: ArrayLike | None, time: ArrayLike | None) -> Layout:
    if groups is not None and time is not None:
        raise InputError(
            "groups= and time= ask for different splits. Pass groups= if the model will meet new "
            "groups, or time= if it will meet the same groups later."
        )
    found = Layout(
        None if groups is None else ranks(groups, "groups"),
        None if time is None else time_ranks(time),
    )
    rows = X.shape[0]
    for name, given, checked in zip(found._fields, (groups, time), found, strict=True):
        if checked is not None:
            same_rows(X=(X, rows), y=(y, rows), **{name: (given, len(checked))})
    return found


def refuse_rare_class(classes: Labels, least: int, need: str, name: str = "y") -> None:
    counts = classes.counts()
    if counts.min() < least:
        raise InputError(
            f"Class {classes.classes[counts.argmin()]!r} has only {counts.min()} "
            f"row{'s' * int(counts.min() > 1)} in {name}, too few {need}"
        )
