"""Splits and grouped folds, on tables of several shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedGroupKFold, train_test_split
from sklearn.preprocessing import OneHotEncoder

import evalhelpers as eh
from benchmarks.race import Race, Timing, run


def _grouped_folds(rows: int, count: int, classes: int) -> Race:
    """Ours is a whole cross-validation of a model that does nothing. The peer only makes folds."""
    random = np.random.default_rng(rows)
    sizes = random.lognormal(size=count)
    groups = random.choice(count, rows, p=sizes / sizes.sum())
    y = (random.geometric(0.6, count)[groups] + random.binomial(1, 0.2, rows)) % classes
    X = random.normal(size=(rows, 2))

    def balance(fold: Any) -> float:
        """The least that any fold has of its fair share of any class."""
        cells = np.bincount(fold * classes + y).reshape(5, classes)
        return float((5 * cells / cells.sum(axis=0)).min())

    def ours() -> float:
        fold: Any = eh.cross_validate(DummyClassifier(), X, y, groups=groups).predictions.fold
        return balance(fold - 1)

    def peer() -> float:
        fold, splitter = np.empty(rows, int), StratifiedGroupKFold(5, shuffle=True, random_state=0)
        for number, (_, held_out) in enumerate(splitter.split(X, y, groups)):
            fold[held_out] = number
        return balance(fold)

    name = f"folds, {rows:,} rows, {count:,} groups, {classes} classes"
    return Race(name, ours, peer, target=10, tolerance=0.01)


def _tables() -> Iterator[tuple[str, Any]]:
    random = np.random.default_rng(0)
    yield "300 × 5,000 array", random.normal(size=(300, 5_000))
    yield "2,000 × 5,000 DataFrame", pd.DataFrame(random.normal(size=(2_000, 5_000)))
    yield "2,000 × 5,000 booleans", random.random((2_000, 5_000)) < 0.01
    words = sparse.random_array((20_000, 50_000), density=0.001, rng=random, format="csr")
    yield "20,000 sparse documents", words
    for rows, columns in (50_000, 4), (1_000_000, 1), (1_000_000, 4), (1_000_000, 10):
        categories = random.integers(200 // columns, size=(rows, columns))
        yield f"{rows:,} × 200, {columns} one-hot", OneHotEncoder().fit_transform(categories)


def _split(name: str, X: Any) -> Race:
    y = np.random.default_rng(1).integers(2, size=X.shape[0])
    return Race(
        f"split, {name}",
        lambda: eh.split(X, y).train.y,
        lambda: train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)[2],
        target=0.2,
    )


def timings() -> Iterator[Timing]:
    for shape in (10_000, 2_000, 2), (100_000, 5_000, 5), (100_000, 20_000, 2):
        yield run(_grouped_folds(*shape))
    yield from (run(_split(name, X)) for name, X in _tables())
