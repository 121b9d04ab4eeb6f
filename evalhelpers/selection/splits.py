"""One split into training, validation and sealed test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import train_test_split

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Labels, labels
from evalhelpers.inputs.options import random_seed, row_count
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Array, Indices, is_number, numbers, same_rows, vector
from evalhelpers.results import Result
from evalhelpers.selection.copies import Copies
from evalhelpers.selection.layout import Layout, layout, refuse_rare_class
from evalhelpers.selection.parts import Part
from evalhelpers.selection.sealed import SealedPart

MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True, eq=False, repr=False)
class Split(Result):
    """`validation` is None unless it was asked for. `method` says how the rows were dealt."""

    train: Part
    validation: Part | None
    test: SealedPart
    method: str
    _dealt: tuple[Part, dict[str, Indices], Layout]

    def frame(self) -> pd.DataFrame:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        rows = pd.Series({name: len(part) for name, part in parts.items() if part is not None})
        return pd.DataFrame({"rows": rows, "share": rows / rows.sum()})

    def summary(self) -> list[str]:
        return [f"The rows were {self.method}.", f"The test set is {self.test.status}."]


def split(
    X: Table,
    y: ArrayLike,
    *,
    test: float = 0.3,
    validation: float | None = None,
    stratify: bool | ArrayLike | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    seed: int = 0,
) -> Split:
    """Shuffle the rows and hold some out. Sizes are shares of all rows, or numbers of rows.

    Classes keep their proportions in every part. y counts as classes if it is text, has two
    values, or has up to 20 whole numbers that each fill a row of every part; `stratify` overrules
    that. `groups` keeps each group in one part, and `time` holds out the latest rows.

    >>> split([[n] for n in range(10)], ["a", "b"] * 5, test=0.2)
    The rows were shuffled (seed 0) and stratified by class.
    The test set is sealed, and not yet used.
           rows   share
    train     8  0.8000
     test     2  0.2000
    """
    data, seed = Part(X, y), random_seed(seed)
    ties = layout(data.X, y, groups, time)
    sizes = {"test": row_count(test, "test", len(data))}
    if validation is not None:
        sizes["validation"] = row_count(validation, "validation", len(data))
    if sum(sizes.values()) >= len(data):
        raise InputError(
            f"{' and '.join(sizes)} would take {sum(sizes.values()):,} of the {len(data):,} rows, "
            "leaving none to train on. Hold out fewer, or collect more rows."
        )
    rows, method = deal(data, sizes, stratify, ties, seed)
    copies = Copies([data])
    for name in sizes:
        copies.watch(rows["train"], rows[name])
    copies.report()
    parts = {name: data.take(chosen) for name, chosen in rows.items()}
    return Split(
        parts["train"],
        parts.get("validation"),
        SealedPart(parts["test"]),
        method,
        (data, rows, ties),
    )


def deal(
    data: Part, sizes: dict[str, int], stratify: bool | ArrayLike | None, ties: Layout, seed: int
) -> tuple[dict[str, Indices], str]:
    """The rows of each part, and a description of how they were chosen."""
    strata = _strata(data, stratify, sizes)
    if ties.groups is None and ties.time is None:
        how = "and stratified by class" if strata else "and not stratified"
        return _shuffled(len(data), sizes, strata, seed), f"shuffled (seed {seed}) {how}"
    if stratify is not None and stratify is not False:
        raise InputError("stratify cannot be kept together with groups= or time=. Leave it out.")
    if ties.groups is not None:
        order = np.random.RandomState(seed).permutation(ties.groups.max() + 1)
        return _in_blocks(order[ties.groups], sizes, "groups"), f"shuffled by group (seed {seed})"
    assert ties.time is not None
    return _in_blocks(ties.time, sizes, "time"), "split by time, with the latest held out"


def _strata(data: Part, stratify: bool | ArrayLike | None, sizes: dict[str, int]) -> Labels | None:
    if not isinstance(stratify, bool | np.bool_ | None):
        given = labels(stratify, "stratify")
        same_rows(
            X=(data.X, len(data)), y=(data.y, len(data)), stratify=(stratify, len(given.codes))
        )
        return given
    y = vector(data.y, "y")
    if stratify or not is_number(y[0]):
        classes = labels(y, "y")
        return classes if stratify is None or stratify else None
    if not looks_like_classes(y) or stratify is not None:
        return None
    values, counts = np.unique(y, return_counts=True)
    smallest = min(*sizes.values(), len(y) - sum(sizes.values()))
    fills_every_part = counts.min() * smallest >= len(y)
    return labels(y, "y") if len(values) == 2 or fills_every_part else None


def looks_like_classes(y: Array) -> bool:
    """Text, or a few whole numbers. Prices are whole numbers too, but there are many."""
    if not is_number(y[0]):
        return True
    values = pd.unique(numbers(y, "y"))
    return len(values) <= MOST_NUMBERED_CLASSES and not np.any(values % 1)


def _shuffled(
    count: int, sizes: dict[str, int], strata: Labels | None, seed: int
) -> dict[str, Indices]:
    need = (
        "for every part to get one. Collect more, or give eh.split stratify=False or larger parts."
    )
    rows = {"train": np.arange(count)}
    if strata:
        refuse_rare_class(strata, len(sizes) + 1, need)
    for name, size in sizes.items():
        codes = strata.codes[rows["train"]] if strata else None
        try:
            rows["train"], rows[name] = train_test_split(
                rows["train"], test_size=size, stratify=codes, random_state=seed
            )
        except ValueError:  # There are more classes than a part has rows.
            rows[name] = np.empty(0, np.intp)
    for chosen in rows.values():
        if strata and len(np.unique(strata.codes[chosen])) < len(strata.classes):
            refuse_rare_class(strata, count + 1, need)
    return rows


def _in_blocks(block: Indices, sizes: dict[str, int], name: str) -> dict[str, Indices]:
    """Give each part whole blocks, from the last one down, as near to its size as they allow."""
    rows_before = np.concatenate([[0], np.bincount(block).cumsum()])
    end, rows = len(rows_before) - 1, {}
    if end <= len(sizes):
        raise InputError(
            f"{name} has {end} distinct value{'s' * (end > 1)}, too few to fill "
            f"{len(sizes) + 1} parts. Each part needs one of its own."
        )
    for reserved, (part, size) in zip(range(len(sizes), 0, -1), sizes.items(), strict=True):
        misses = np.abs(rows_before[end] - rows_before[reserved:end] - size)
        start = reserved + int(misses.argmin())
        rows[part], end = np.flatnonzero((start <= block) & (block < end)), start
    return {"train": np.flatnonzero(block < end), **rows}
