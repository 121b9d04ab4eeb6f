"""A part's groups or times hold for whatever is done with it next."""

import gc
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import evalhelpers as eh
from evalhelpers.predictions import provenance

NEAREST = KNeighborsClassifier(3)


@pytest.fixture
def patients(random):
    """A coin flip for each of 150 patients, whose six visits look alike."""
    who = random.permutation(np.arange(150).repeat(6))
    traits = random.normal(size=(150, 3))[who] + random.normal(0, 0.01, (900, 3))
    X = pd.DataFrame(traits, columns=list("abc")).assign(patient=who)
    return X, pd.Series(random.integers(2, size=150)[who])


FORMS = {
    "the part": lambda part: (part,),
    "X and y": lambda part: (part.X, part.y),
    "some columns": lambda part: (part.X.drop(columns="patient"), part.y),
    "arrays": lambda part: (part.X.to_numpy() * 2, part.y.to_numpy()),
    "a recoded target": lambda part: (part.X[["a", "b"]], part.y == 1),
    "some rows": lambda part: (part.X[part.X.a > -1], part.y[part.X.a > -1]),
    "sorted rows": lambda part: (part.X.sort_index(), part.y.sort_index()),
    "a new index": lambda part: (part.X.reset_index(drop=True), part.y.reset_index(drop=True)),
    "take": lambda part: (part.take(np.arange(500)),),
    "a second split": lambda part: (eh.split(part.X, part.y, test=0.1).train,),
    "a new part": lambda part: (eh.Part(part.X[["a", "b"]], part.y),),
}


@pytest.mark.parametrize("form", FORMS)
def test_coin_flips_stay_coin_flips(patients, form):
    train = eh.split(*patients, groups="patient").train
    cv = eh.cross_validate(NEAREST, *FORMS[form](train), metric=eh.roc_auc)
    assert cv.mean < 0.65
    assert pd.Series(cv.predictions.fold).groupby(cv.predictions.groups).nunique().max() == 1


@pytest.mark.parametrize("kind", [np.asarray, lambda X: pl.DataFrame(X.to_numpy())])
def test_x_and_y_outlive_their_split(patients, kind):
    X, y = patients
    parts = eh.split(kind(X), y.to_numpy(), groups=X["patient"])
    rows, known = (parts.train.X, parts.train.y), len(provenance._records)
    del parts
    gc.collect()
    assert eh.cross_validate(NEAREST, *rows).method.endswith("whole groups")
    del rows
    gc.collect()
    assert len(provenance._records) <= known - 2


def test_other_rows_inherit_nothing(patients):
    X, y = patients
    kept = eh.split(X, y, groups="patient"), eh.Part(X, y, groups="patient")
    assert eh.cross_validate(NEAREST, X, y, metric=eh.roc_auc).mean > 0.9
    assert eh.cross_validate(NEAREST, kept[0].train, groups=False, metric=eh.roc_auc).mean > 0.9
    assert eh.cross_validate(NEAREST, kept[1].X, kept[1].y, metric=eh.roc_auc).mean < 0.65


def test_every_function_goes_forward_in_time(random):
    X = pd.DataFrame({"day": random.permutation(200)})
    y = random.normal(size=200).cumsum()[X["day"]]
    train, model = eh.split(X, y, time="day").train, KNeighborsRegressor(1)
    grid = {"n_neighbors": [1, 2]}
    for found in (
        eh.cross_validate(model, train.X, train.y),
        eh.grid_search(model, grid, train),
        eh.random_search(model, grid, train.X, train.y),
        eh.complexity_curve(model, "n_neighbors", [1, 2], train),
        eh.learning_curve(model, train),
        eh.nested_cross_validate(model, grid, train, inner_folds=2),
        eh.compare_models({"a": model, "b": KNeighborsRegressor(3)}, train).results["a"],
        eh.evaluate(model, train).cv,
        eh.evaluate(model, X, y, time="day").cv,
    ):
        assert "forward in time" in found.method
    assert train.time.tolist() == train.X["day"].tolist()


def test_intervals_count_the_groups(patients):
    parts = eh.split(*patients, groups="patient")
    look = parts.test.predict(KNeighborsClassifier(3).fit(parts.train.X, parts.train.y))
    expected = eh.interval(eh.accuracy, list(look.y_true), look.y_pred, groups=look.groups)
    assert expected.method.endswith("45 groups")
    for found in (
        eh.interval(eh.accuracy, look),
        eh.interval(eh.accuracy, look, groups="patient"),
        eh.interval(eh.accuracy, look.y_true, look.y_pred),
        eh.scores(look).intervals["accuracy"][0],
    ):
        assert (found.low, found.high) == (expected.low, expected.high)
    assert eh.compare(eh.accuracy, look, look.at(0.2)).method.endswith("45 groups")


def test_folds_of_your_own_get_the_groups_or_a_warning(patients):
    train = eh.split(*patients, groups="patient").train
    assert eh.cross_validate(NEAREST, train, folds=GroupKFold(3)).mean < 0.65
    with pytest.warns(eh.LeakageWarning, match="split by groups.*groups=False"):
        assert eh.cross_validate(NEAREST, train, folds=KFold(3)).mean > 0.8


@pytest.mark.parametrize("pair", [(7, "7"), ("7", "007"), ("Ann", "ann "), (7.0, "7")])
def test_one_group_spelled_two_ways_is_refused(pair):
    with pytest.raises(eh.InputError, match="written two ways"):
        eh.split(np.eye(6), np.arange(6), groups=[*pair, "x", "y", "z", "w"])


def test_a_misspelt_column_is_named(patients):
    with pytest.raises(eh.InputError, match="Did you mean 'patient'"):
        eh.cross_validate(NEAREST, *patients, groups="Patient")


@pytest.mark.parametrize(("rare", "validation"), [([4], None), ([2], None), ([3, 3], 0.2)])
def test_every_part_gets_a_group_of_every_class(rare, validation):
    groups = np.arange(20).repeat(np.arange(20) % 4 + 3)
    y = np.repeat([*range(1, len(rare) + 1), 0], [*rare, 20 - sum(rare)])[groups]
    tests = set()
    for seed in range(40):
        parts = eh.split(groups[:, None], y, groups=groups, validation=validation, seed=seed)
        each = [p for p in (parts.train, parts.validation, parts.test.unseal("to check")) if p]
        assert all(len(set(part.y)) == len(rare) + 1 for part in each)
        assert sum(len(set(part.groups)) for part in each) == 20
        assert 0.2 < len(each[-1]) / len(y) < 0.4
        tests.add(frozenset(each[-1].groups))
    assert len(tests) > 30


def test_a_class_in_one_group_is_named():
    groups = np.arange(10).repeat(3)
    with pytest.raises(eh.InputError, match="Class True is in only 1 of the groups"):
        eh.split(groups[:, None], groups == 0, groups=groups)


@pytest.mark.parametrize(("count", "classes"), [(15, 2), (60, 3), (400, 2), (400, 5)])
def test_grouped_folds_balance_classes_as_well_as_scikit_learns(count, classes):
    def imbalance(seed):
        random = np.random.default_rng(seed)
        groups = np.arange(count).repeat(random.geometric(0.1, count))
        y = random.geometric(0.6, count)[groups] + random.binomial(1, 0.3, len(groups))
        y, X = y % classes, random.normal(size=(len(y), 1))
        theirs = np.empty(len(y), int)
        splitter = StratifiedGroupKFold(3, shuffle=True, random_state=seed)
        for number, (_, rows) in enumerate(splitter.split(X, y, groups)):
            theirs[rows] = number
        ours = eh.cross_validate(NEAREST, X, y, groups=groups, folds=3, seed=seed).predictions.fold
        return [pd.crosstab(fold, y, normalize="columns").std().mean() for fold in (ours, theirs)]

    ours, theirs = np.mean([imbalance(seed) for seed in range(5)], axis=0)
    assert ours < 1.1 * theirs + 0.001


def test_groups_survive_pickling_and_rejoining(patients):
    parts = pickle.loads(pickle.dumps(eh.split(*patients, groups="patient")))
    assert eh.cross_validate(NEAREST, parts.train.X, parts.train.y).mean < 0.65
    parts = eh.split(*patients, groups="patient", validation=0.2, seed=1)
    both = parts.train, parts.validation
    for join in pd.concat, np.concatenate:
        X, y = join([each.X for each in both]), join([each.y for each in both])
        assert eh.cross_validate(NEAREST, X, y).mean < 0.65
