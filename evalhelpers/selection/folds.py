"""Any way of naming folds becomes checked pairs of training and held-out rows."""

import copy
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
)

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import labels
from evalhelpers.inputs.options import whole_number
from evalhelpers.inputs.vectors import Indices, vector
from evalhelpers.selection.layout import Layout, refuse_rare_class
from evalhelpers.selection.parts import Part

# A number, a scikit-learn splitter, or pairs of (training, held-out) row positions.
FoldsLike: TypeAlias = Any
Pair: TypeAlias = tuple[Indices, Indices]

DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Folds:
    """Pairs are made as they are needed: leave-one-out's would fill rows² of memory."""

    pairs: Callable[[], Iterator[Pair]]
    count: int
    method: str


def make_folds(
    folds: FoldsLike, data: Part, ties: Layout, *, classifying: bool, seed: int
) -> Folds:
    folds = DEFAULT_FOLDS if folds is None else folds
    if isinstance(folds, type):
        raise InputError(f"folds is {folds.__name__} itself. Call it, as in {folds.__name__}().")
    if hasattr(folds, "get_n_splits"):
        unchecked = _from_splitter(folds, data, ties, seed, f"{type(folds).__name__}'s folds")
    elif isinstance(folds, Iterable) and not isinstance(folds, str):
        listed = list(folds)
        unchecked = Folds(lambda: iter(listed), len(listed), "the folds given")
    else:
        count = whole_number(folds, "folds", least=2)
        unchecked = _from_count(count, data, ties, classifying, seed)

    if not unchecked.count:
        raise InputError("folds is empty. It must give at least one (train, held-out) pair.")

    def pairs() -> Iterator[Pair]:
        for number, pair in enumerate(unchecked.pairs(), start=1):
            yield _checked(pair, len(data), ties, f"Fold {number} of folds")

    return Folds(pairs, unchecked.count, unchecked.method)


def _from_count(count: int, data: Part, ties: Layout, classifying: bool, seed: int) -> Folds:
    if ties.time is not None:
        return _forward_in_time(count, ties.time)
    units, unit = (len(data), "rows") if ties.groups is None else (ties.groups.max() + 1, "groups")
    if count > units:
        raise InputError(f"folds={count} is more than the {units:,} {unit}. Use fewer folds.")
    if ties.groups is None and count == len(data):
        return _from_splitter(LeaveOneOut(), data, ties, seed, "leave-one-out")
    plain, stratified = (
        (KFold, StratifiedKFold) if ties.groups is None else (GroupKFold, StratifiedGroupKFold)
    )
    splitter = (stratified if classifying else plain)(count, shuffle=True, random_state=seed)
    method = f"{count} shuffled{', stratified' * classifying} folds"
    return _from_splitter(
        splitter, data, ties, seed, method + " of whole groups" * (unit == "groups")
    )


def _forward_in_time(count: int, time: Indices) -> Folds:
    moments = np.arange(time.max() + 1)
    if count >= len(moments):
        raise InputError(
            f"folds={count} needs {count + 1} distinct times, and time has {len(moments)}. "
            "Use fewer folds."
        )

    def pairs() -> Iterator[Pair]:
        for earlier, later in TimeSeriesSplit(count).split(moments):
            yield np.flatnonzero(np.isin(time, earlier)), np.flatnonzero(np.isin(time, later))

    return Folds(pairs, count, f"{count} folds, forward in time")


def _from_splitter(splitter: Any, data: Part, ties: Layout, seed: int, method: str) -> Folds:
    if isinstance(splitter, StratifiedKFold | StratifiedGroupKFold):
        count = splitter.n_splits
        need = f"for each of {count} folds to get one. Use fewer folds, or collect more of it."
        refuse_rare_class(labels(data.y, "y"), count, need)
    seeded = copy.deepcopy(splitter)
    if getattr(seeded, "random_state", seed) is None:
        seeded.random_state = seed

    def unusable(error: ValueError) -> InputError:
        return InputError(f"folds cannot split these rows. {error}")

    def pairs() -> Iterator[Pair]:
        try:
            # The copy makes every pass the same, even if random_state is a generator.
            yield from copy.deepcopy(seeded).split(data.X, data.y, ties.groups)
        except ValueError as error:
            raise unusable(error) from error

    try:
        return Folds(pairs, seeded.get_n_splits(data.X, data.y, ties.groups), method)
    except ValueError as error:
        raise unusable(error) from error


def _checked(pair: Any, rows: int, ties: Layout, name: str) -> Pair:
    if not hasattr(pair, "__len__") or len(pair) != 2:
        raise InputError(f"{name} must be a pair: the training rows, then the held-out rows.")
    train, held_out = (_positions(side, rows, name) for side in pair)
    in_training = np.zeros(rows, bool)
    in_training[train] = True
    if in_training[held_out].any():
        raise InputError(
            f"{name} both trains on and holds out row {held_out[in_training[held_out]][0]}, so "
            "the model would be scored on a row that it has seen. Make the two sides disjoint."
        )
    ties.refuse_leak(train, held_out, name)
    return train, held_out


def _positions(side: object, rows: int, name: str) -> Indices:
    given = vector(side, f"One side of {name.lower()}")
    if given.dtype == bool and len(given) == rows:
        return _positions(np.flatnonzero(given), rows, name)
    if given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= rows:
        raise InputError(f"{name} must list rows by position, from 0 to {rows - 1}.")
    return given.astype(np.intp, copy=False)
