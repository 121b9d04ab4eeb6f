import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import train_test_split

import evalhelpers as eh


def numbered(rows):
    return np.arange(rows).reshape(-1, 1)


def opened(parts):
    return [part for part in (parts.train, parts.validation, parts.test.unseal("test")) if part]


@given(st.integers(10, 200), st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_the_parts_hold_each_row_once_with_its_own_target(rows, test, validation, seed):
    y = np.arange(rows) + 0.5
    parts = opened(eh.split(numbered(rows), y, test=test, validation=validation, seed=seed))
    assert [len(part) for part in parts] == [rows - test - validation, validation, test]
    assert sorted(np.concatenate([part.X[:, 0] for part in parts])) == list(range(rows))
    assert all((part.y == part.X[:, 0] + 0.5).all() for part in parts)


def test_the_rows_are_scikit_learns(two_classes):
    X, y = two_classes
    expected, _ = train_test_split(X, test_size=0.3, stratify=y, random_state=7)
    assert eh.split(X, y, seed=7).train.X.tolist() == expected.tolist()


def test_a_share_is_not_rounded_up_by_float_error():
    assert len(eh.split(numbered(100), np.arange(100.5, 200), test=0.07).test) == 7


@pytest.mark.parametrize(
    ("y", "stratified"),
    [
        (["a", "b"] * 20, True),
        ([True] * 8 + [False] * 32, True),
        ([0.0, 1.0, 2.0, 3.0] * 10, True),
        (np.arange(40) * 1000, False),
        ([0.5, 1.5] * 20, False),
        ([2] * 20 + [3] * 19 + [9], False),
    ],
)
def test_what_counts_as_classes(y, stratified):
    assert ("and stratified" in repr(eh.split(numbered(40), y))) == stratified


def test_every_part_gets_its_share_of_a_rare_class():
    parts = eh.split(numbered(100), [1] * 10 + [0] * 90, test=0.2, validation=0.2)
    assert [part.y.sum() for part in opened(parts)] == [6, 2, 2]


@pytest.mark.parametrize("rare", [1, 2])
def test_a_class_too_rare_for_the_test_set_is_named(rare):
    y = ["fraud"] * rare + ["good"] * (100 - rare)
    with pytest.raises(eh.InputError, match=f"'fraud' has only {rare} row"):
        eh.split(numbered(100), y, test=0.1)
    assert len(eh.split(numbered(100), y, test=0.1, stratify=False).test) == 10


def test_groups_stay_together():
    groups = np.array(list("abcdefghij")).repeat(5)
    parts = eh.split(numbered(50), np.arange(50), test=0.2, validation=0.2, groups=groups)
    assert [len(set(groups[part.y])) for part in opened(parts)] == [6, 2, 2]


def test_the_latest_rows_are_held_out_and_a_moment_is_never_divided(random):
    days = random.permutation(np.arange(10).repeat(3))
    time = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    parts = eh.split(numbered(30), np.arange(30), test=7, validation=3, time=time)
    assert [set(days[part.y]) for part in opened(parts)] == [set(range(7)), {7}, {8, 9}]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, sparse.csr_matrix])
def test_a_table_keeps_its_kind(kind, quantities):
    X, y = quantities
    assert type(eh.split(kind(X), y).train.X) is kind


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": []}, "X is empty"),
        ({"X": None}, "X must be a table"),
        ({"X": numbered(9)}, "X has 9 rows but y has 10"),
        ({"X": np.full((10, 2), -np.inf)}, "X has an infinite value in row 0"),
        ({"X": sparse.csr_matrix(np.diag([1, 1, np.inf] + [1] * 7))}, "infinite value in row 2"),
        ({"X": pd.DataFrame(numbered(10)), "y": pd.Series(range(10))[::-1]}, "index"),
        ({"y": [*range(9), np.nan]}, "y has a missing value.*position 9"),
        ({"y": [*"ababababa", None], "stratify": False}, "y has a missing value.*position 9"),
        ({"test": 0}, "test must be"),
        ({"test": 1.0}, "test must be"),
        ({"test": 30}, "none to train on"),
        ({"test": 0.5, "validation": 0.5}, "none to train on"),
        ({"seed": None}, "seed"),
        ({"groups": [1] * 10}, "groups has 1 distinct value"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"time": ["9/01"] * 10}, "time holds text"),
        ({"time": range(10), "groups": range(10)}, "different splits"),
    ],
)
def test_bad_input(change, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.split(**{"X": numbered(10), "y": np.arange(10)} | change)


def test_parts_and_predictions_do_not_follow_later_edits(quantities):
    X, y = pd.DataFrame(quantities[0]).add_prefix("x"), pd.Series(quantities[1])
    part, parts = eh.Part(X, y), eh.split(X, y)
    look = part.predict(eh.polynomial_regression(1).fit(X, y))
    before = y.tolist(), eh.scores(look, eh.mse, by="x0").frame()
    X.iloc[:], y.iloc[:] = 0.0, 0.0
    assert part.y.tolist() == before[0]
    assert eh.scores(look, eh.mse, by="x0").frame().equals(before[1])
    assert not eh.find_leaks(parts)  # Rows of zeros would all be copies of each other.
