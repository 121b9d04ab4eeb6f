"""Memory must follow what is stored, and not the longest text or the number of cells."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

import evalhelpers as eh

TEXTS = [f"text {number}" for number in range(5_000)] + ["long " * 20_000]


def peak_megabytes(work):
    work()  # Imports are not counted.
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "kind", [list, tuple, pd.Series, pl.Series, lambda texts: [[t, 1] for t in texts]]
)
def test_one_long_text_does_not_widen_the_rest(kind):
    X, y = kind(TEXTS), np.arange(len(TEXTS)) % 2
    assert peak_megabytes(lambda: eh.find_leaks(eh.split(X, y))) < 10


def test_nor_does_a_long_label_or_group():
    y = [TEXTS[-1], "short"] * 2_000
    X = np.arange(len(y)).reshape(-1, 1)
    assert (
        peak_megabytes(
            lambda: eh.cross_validate(DecisionTreeClassifier(), X, y, groups=TEXTS[-4_000:])
        )
        < 10
    )


@pytest.mark.parametrize("categories", [1, 2, 4])
def test_sparse_rows_stay_sparse(categories, random):
    rows, width = 100_000, 200 // categories
    columns = random.integers(width, size=(rows, categories)) + width * np.arange(categories)
    starts = categories * np.arange(rows + 1)
    X = sparse.csr_array((np.ones(columns.size), columns.ravel(), starts), shape=(rows, 200))
    y = random.integers(2, size=rows)
    assert peak_megabytes(lambda: eh.split(X, y)) < 35  # Dense, it would take 160.
