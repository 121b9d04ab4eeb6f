import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder

import evalhelpers as eh

NEAREST = KNeighborsClassifier(1)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_every_row_twice(two_classes, kind):
    X, y = (np.repeat(each, 2, axis=0) for each in two_classes)
    with pytest.warns(eh.LeakageWarning, match="60 of the 120 rows"):
        assert eh.cross_validate(NEAREST, kind(X), y, folds=120).mean == 1


def test_a_small_table_of_whole_numbers_twice():
    X, y = np.arange(6).repeat(2).reshape(-1, 1), np.tile([0, 0, 1, 1], 3)
    with pytest.warns(eh.LeakageWarning, match="6 of the 12 rows"):
        eh.cross_validate(NEAREST, X, y, folds=12)


@pytest.mark.parametrize(
    "use",
    [
        eh.split,
        lambda X, y: eh.grid_search(NEAREST, {"n_neighbors": [1]}, X, y),
        lambda X, y: eh.learning_curve(NEAREST, X, y),
        lambda X, y: eh.bias_variance(NEAREST, X, y, rounds=2),
        lambda X, y: eh.cross_validate(NEAREST, X[:60], y[:60], validation=eh.Part(X[60:], y[60:])),
    ],
)
def test_some_rows_copied(two_classes, use):
    X, y = (np.concatenate([each, each[:20]]) for each in two_classes)
    with pytest.warns(eh.LeakageWarning, match="20 of the 80 rows"):
        use(X, y)


def test_copies_that_are_kept_together_do_not_leak(two_classes):
    X, y = (np.repeat(each, 2, axis=0) for each in two_classes)
    assert eh.cross_validate(NEAREST, X, y, groups=np.arange(60).repeat(2)).mean < 1


def natural_repeats():
    random = np.random.default_rng(0)
    answers, age = random.integers(0, 3, (400, 4)), random.integers(18, 80, (500, 1))
    level = random.integers(1, 11, (100, 1))
    yield answers, answers.sum(axis=1) > 4
    yield age, age[:, 0] > 50
    yield level ** [1, 2, 3], random.integers(0, 2, 100)
    yield np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (5, 1)), [0, 1, 1, 0] * 5
    yield np.column_stack([age, age**2, np.log(age)]), random.integers(0, 2, 500)
    yield sparse.csr_matrix(answers), random.integers(0, 2, 400)
    mood = random.normal(3, 1, (500, 1))
    yield (mood + random.normal(0, 0.5, (500, 8))).round().clip(1, 5), mood[:, 0] > 3
    yield [f"town {n}" for n in random.integers(0, 60, 100)], random.integers(0, 2, 100)
    yield np.arange(10).repeat(5).reshape(-1, 1), np.arange(10).repeat(5) > 5
    for name in "auto", "houses", "tumours":
        data = eh.load(name)
        yield from ((data.X[[column]], data.y) for column in data.X)
    yield load_iris(return_X_y=True)
    for name, columns in (
        ("auto", ["horsepower"]),
        ("houses", ["size"]),
        ("houses", ["size", "bedrooms"]),
    ):
        data = eh.load(name)
        yield data.X[columns], data.y
    for name in "auto", "digits", "fraud", "fraud_scores", "houses", "spam", "tumours":
        data = eh.load(name)
        yield data.X, data.y


def test_natural_repeats_raise_no_alarm():
    for X, y in natural_repeats():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            eh.split(X, y)
        assert not caught, np.shape(X)


def test_heavy_and_uneven_copying(two_classes, random):
    for X, y in two_classes, load_iris(return_X_y=True):
        rows = random.integers(len(y), size=5 * len(y))
        with pytest.warns(eh.LeakageWarning):
            eh.split(X[rows], y[rows])


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("kind", ["wide", "wide answers", "words", "one-hot"])
def test_copies_in_wide_and_sparse_tables(kind, rows, random):
    X = {
        "wide": lambda: pd.DataFrame(random.normal(size=(rows, 100))),
        "wide answers": lambda: random.integers(2, size=(rows, 150)),
        "words": lambda: sparse.random_array((rows, 3000), density=0.01, rng=random, format="csr"),
        "one-hot": lambda: OneHotEncoder().fit_transform(random.integers(30, size=(rows, 9))),
    }[kind]()
    y, again = random.integers(2, size=rows), np.arange(rows + 20) % rows
    eh.split(X, y)
    with pytest.warns(eh.LeakageWarning, match="20 of the"):
        eh.split(X.iloc[again] if kind == "wide" else X[again], y[again])


@pytest.mark.parametrize("rows", [500, 40_000])
@pytest.mark.parametrize("categories", [1, 3, 5])
def test_one_hot_rows_that_repeat_by_chance_raise_no_alarm(rows, categories, random):
    X = OneHotEncoder().fit_transform(random.geometric(0.15, (rows, categories)))
    with warnings.catch_warnings(record=True, action="always") as caught:
        eh.split(X, random.integers(2, size=rows))
    assert not caught
