import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

import evalhelpers as eh
from evalhelpers.datasets.catalogue import CATALOGUE


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_clean_sets_raise_no_alarm(name):
    data = eh.load(name)
    X = data.X.drop(columns=["casual", "registered"], errors="ignore")
    parts = eh.split(X, data.y, groups=data.groups, time=data.time)
    assert eh.find_leaks(parts).found == []
    assert "not yet used" in parts.test.status


def test_a_strong_honest_feature_raises_none_either():
    assert not eh.find_leaks(eh.split(*load_iris(return_X_y=True)))


def test_a_name_for_each_row_is_no_giveaway(random):
    names = pd.DataFrame({"name": [f"person {row}" for row in range(300)]})
    assert not eh.find_leaks(eh.split(names, random.integers(0, 2, 300)))


def test_a_giveaway_of_small_counts(random):
    visits, parts = random.geometric(0.6, 900), random.integers(0, 4, (900, 3)) * 1.0
    total = parts.sum(axis=1)
    parts[:3, 0] = np.nan
    for X, y in (np.column_stack([40 * visits, random.random(900)]), visits), (parts, total):
        assert [leak.kind for leak in eh.find_leaks(eh.split(X, y))] == ["target leakage"]


def test_copied_rows(quantities):
    with pytest.warns(eh.LeakageWarning):
        parts = eh.split(*(np.concatenate([each, each]) for each in quantities))
    [leak] = eh.find_leaks(parts)
    assert (leak.kind, leak.count) == (
        "copied rows",
        np.isin(parts.test.unseal("test").y, parts.train.y).sum(),
    )


def test_groups_and_time_that_the_split_ignored(quantities):
    X = pd.DataFrame(quantities[0], columns=list("abc")).assign(day=range(60))
    parts = eh.split(X, quantities[1])
    shared, future = eh.find_leaks(parts, groups=[0, 1] * 30, time="day")
    assert (shared.kind, shared.count) == ("shared groups", 18)
    assert future.count == (parts.train.X["day"] > parts.test.unseal("test").X["day"].min()).sum()


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, random: np.where(y == "malignant", "treated", "sent home"),
        lambda y, random: np.where(y == "malignant", random.normal(size=len(y)), np.nan),
        lambda y, random: (y == "malignant") + random.normal(0, 0.1, len(y)),
    ],
)
def test_a_feature_that_gives_a_class_away(leak, random):
    data = eh.load("tumours")
    [found] = eh.find_leaks(eh.split(data.X.assign(later=leak(data.y, random)), data.y))
    assert found.finding.startswith("'later' alone")


def test_features_that_give_a_quantity_away():
    houses, bikes = eh.load("houses"), eh.load("bikes")
    [tax] = eh.find_leaks(eh.split(houses.X.assign(tax=np.log(houses.y)), houses.y))
    [total] = eh.find_leaks(eh.split(bikes.X, bikes.y, time=bikes.time))
    assert "'tax' alone" in tax.finding
    assert "'casual' and 'registered'" in total.finding


def test_nested_cross_validation_is_a_search_inside_each_fold(quantities):
    grid, folds = {"alpha": [0.1, 3, 30]}, KFold(5, shuffle=True, random_state=0)
    expected = cross_val_score(GridSearchCV(Ridge(), grid, cv=folds), *quantities, cv=folds)
    found = eh.nested_cross_validate(Ridge(), grid, *quantities, metric=eh.r2)
    assert found.scores == pytest.approx(expected)
    assert len(found.frame()["chosen"]) == 5


def test_the_inner_folds_respect_groups_too(random):
    groups = np.arange(40).repeat(5)
    X, y = (groups + random.normal(0, 0.01, 200))[:, None], random.normal(size=40)[groups]
    found = eh.nested_cross_validate(
        KNeighborsRegressor(), {"n_neighbors": [1, 60]}, X, y, groups=groups
    )
    assert found.chosen == [{"n_neighbors": 60}] * 5
