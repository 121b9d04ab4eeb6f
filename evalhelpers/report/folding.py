"""Folds for a report, which must make do with few groups, few dates and rare classes."""

import numpy as np

from evalhelpers.errors import InputError
from evalhelpers.splitting.folds import FoldsLike, Pair, make_folds
from evalhelpers.splitting.parts import Part


def usable_folds(count: int, train: Part, classes: int, seed: int) -> FoldsLike:
    """`count`, or fewer if the groups or times allow no more, less any that lack a class."""
    if (codes := train._dependence.codes) is None:
        return count
    kind, distinct = "groups" if train.time is None else "times", len(np.unique(codes))
    count = min(count, distinct - (kind == "times"))
    if count < 2:
        raise InputError(
            f"The training rows have only {distinct} distinct {kind} once the test rows are set "
            f"aside, too few to cross-validate. Collect more {kind}."
        )
    pairs = list(make_folds(count, train, classifying=bool(classes), seed=seed).pairs())
    kept = _with_both_classes(pairs, train, classes)
    if len(kept) < 2:
        raise InputError(
            f"One class is confined to so few {kind} that fewer than two folds have it on both "
            "sides. Collect more rows of it."
        )
    return count if len(kept) == count else kept


def late_folds(count: int, train: Part, classes: int) -> list[Pair] | None:
    """Folds within the latest third: a learning curve stops at its smallest training fold."""
    if (time := train._dependence.time) is None or len(np.unique(time)) <= 3 * count:
        return None
    pairs = list(make_folds(3 * count, train, classifying=False, seed=0).pairs())
    kept = _with_both_classes(pairs[-count:], train, classes)
    return kept if len(kept) >= 2 else None


def _with_both_classes(pairs: list[Pair], train: Part, classes: int) -> list[Pair]:
    if classes != 2:
        return pairs
    return [pair for pair in pairs if all(len(np.unique(train.y[rows])) == 2 for rows in pair)]
