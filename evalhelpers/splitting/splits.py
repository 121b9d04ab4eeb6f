"""One split into training, validation and sealed test rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Labels, labels, looks_like_classes
from evalhelpers.inputs.options import answers_scikit_learn, random_seed, row_count
from evalhelpers.inputs.tables import Table, named_column, snapshot, take
from evalhelpers.inputs.vectors import Indices, is_number, same_rows, vector
from evalhelpers.leaks.copies import Copies
from evalhelpers.predictions.dependence import Column
from evalhelpers.predictions.provenance import Origin, remember
from evalhelpers.results import Result
from evalhelpers.splitting.dealing import Sizes, deal
from evalhelpers.splitting.parts import HeldOutPart, Part, rows_of
from evalhelpers.splitting.sealed import SealedPart


@dataclass(frozen=True, eq=False, repr=False)
class Split(Result):
    """`validation` is None unless it was asked for. `method` says how the rows were dealt."""

    train: Part
    validation: Part | None
    test: SealedPart
    method: str
    _dealt: tuple[Part, dict[str, Indices]]
    _rejoined: object  # Training and validation targets, which are remembered while this lives.

    def __getitem__(self, _: object) -> NoReturn:
        """Reached by unpacking it, as one would the result of train_test_split."""
        raise InputError(
            "This is a whole split. Its parts are .train, .validation and .test, as in "
            "model.fit(parts.train.X, parts.train.y) and parts.test.predict(model)."
        )

    def frame(self) -> pd.DataFrame:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        rows = pd.Series({name: len(part) for name, part in parts.items() if part is not None})
        return pd.DataFrame({"rows": rows, "share": rows / rows.sum()})

    def summary(self) -> list[str]:
        return [f"The rows were {self.method}.", f"The test set is {self.test.status}."]


@answers_scikit_learn
def split(
    X: Table,
    y: ArrayLike | None = None,
    *,
    test: float = 0.3,
    validation: float | None = None,
    stratify: bool | ArrayLike | None = None,
    groups: Column = None,
    time: Column = None,
    seed: int = 0,
) -> Split:
    """Shuffle the rows and hold some out. Sizes are shares of all rows, or numbers of rows.

    Classes keep their proportions in every part. y counts as classes if it is text, has two
    values, or has up to 20 whole numbers that each fill a row of every part; `stratify` overrules
    that. `groups` keeps each group in one part, and `time` holds out the latest rows. Either is a
    value for each row or a column's name, and stays with the parts.

    >>> import evalhelpers as eh
    >>> eh.split([[n] for n in range(10)], ["a", "b"] * 5, test=0.2)
    The rows were shuffled (seed 0) and stratified by class.
    The test set is sealed, and not yet used.
           rows   share
    train     8  0.8000
     test     2  0.2000
    """
    data, seed = rows_of(X, y, groups, time), random_seed(seed)
    sizes = {"test": row_count(test, "test", len(data))}
    if validation is not None:
        sizes["validation"] = row_count(validation, "validation", len(data))
    if sum(sizes.values()) >= len(data):
        raise InputError(
            f"{' and '.join(sizes)} would take {sum(sizes.values()):,} of the {len(data):,} rows, "
            "leaving none to train on. Hold out fewer, or collect more rows."
        )
    rows, method = deal(len(data), sizes, _strata(data, stratify, sizes), data._dependence, seed)
    copies = Copies((data.X, data.y))
    for name in sizes:
        copies.watch(rows["train"], rows[name])
    copies.report()
    not_test = np.concatenate([chosen for name, chosen in rows.items() if name != "test"])
    rejoined = take(data.y, not_test) if validation is not None else None
    if rejoined is not None:  # They are often put together again, for the last fit.
        remember(
            Origin(data._dependence.take(not_test), "train", not_test, len(data)), None, rejoined
        )
    parts = {name: _part(data, name, chosen) for name, chosen in rows.items()}
    train = rows["train"]
    if hasattr(data.X, "iloc"):
        data.X = snapshot(data.X)
    return Split(
        parts["train"],
        HeldOutPart(parts["validation"], data.X, train, train) if "validation" in parts else None,
        SealedPart(HeldOutPart(parts["test"], data.X, train, not_test)),
        method,
        (data, rows),
        rejoined,
    )


def _part(data: Part, name: str, rows: Indices) -> Part:
    part = data._rows(rows)
    part._origin = Origin(part._dependence, name, rows, len(data))
    remember(part._origin, part.X, part.y)
    return part


def _strata(data: Part, stratify: bool | ArrayLike | None, sizes: Sizes) -> Labels | None:
    if data._dependence.kind == "time" and stratify is not None and stratify is not False:
        raise InputError("stratify cannot be kept together with time=. Leave it out.")
    if not isinstance(stratify, bool | np.bool_ | None):
        column = named_column(data.X, stratify, "stratify")
        given = labels(column, "stratify")
        same_rows(X=(data.X, len(data)), y=(data.y, len(data)), stratify=(column, len(given.codes)))
        return given
    y = vector(data.y, "y")
    if stratify or not is_number(y[0]):
        classes = labels(y, "y")
        return classes if stratify is None or stratify else None
    if not looks_like_classes(y) or stratify is not None:
        return None
    classes = labels(y, "y")
    smallest = min(*sizes.values(), len(y) - sum(sizes.values()))
    fills_every_part = classes.counts().min() * smallest >= len(y)
    return classes if len(classes.classes) == 2 or fills_every_part else None
