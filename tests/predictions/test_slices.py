import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fairlearn.metrics import MetricFrame
from scipy import special
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from statsmodels.stats.proportion import proportion_confint

import evalhelpers as eh


@pytest.fixture
def people(random):
    table = pd.DataFrame(
        {
            "region": random.choice(["north", "south", "west"], 600),
            "sex": random.choice(["F", "M"], 600),
            "age": random.integers(18, 80, 600),
            "x": random.normal(size=600),
        },
        index=random.permutation(600) + 1000,
    )
    table["p"] = special.expit(table["x"])
    return table.assign(y=random.binomial(1, table["p"]), said=1 * (table["p"] >= 0.5))


@pytest.mark.parametrize("by", [["region"], ["region", "sex"]])
@pytest.mark.parametrize(
    ("column", "ours", "theirs"),
    [
        ("said", [eh.recall, eh.precision], [metrics.recall_score, metrics.precision_score]),
        (
            "said",
            [eh.mcc, "f1_macro"],
            [metrics.matthews_corrcoef, partial(metrics.f1_score, average="macro")],
        ),
        ("p", [eh.roc_auc, eh.logistic_loss], [metrics.roc_auc_score, metrics.log_loss]),
    ],
)
def test_slices_agree_with_fairlearn(people, by, column, ours, theirs):
    found = eh.scores(eh.Predictions(people.y, y_score=people.p), ours, by=people[by]).frame()
    expected = MetricFrame(
        metrics=dict(zip("ab", theirs, strict=True)),
        y_true=people.y,
        y_pred=people[column],
        sensitive_features=people[by],
    ).by_group
    assert list(found) == ["slice", "metric", "rows", "estimate", "low", "high"]
    assert found["estimate"].tolist() == pytest.approx(expected.to_numpy().ravel())
    assert found["slice"][::2].tolist() == [", ".join(np.ravel(each)) for each in expected.index]
    assert found["rows"][::2].tolist() == people.groupby(by).size().tolist()


def test_each_slice_has_the_interval_of_its_own_rows(people):
    look = eh.Predictions(people.y, people.said)
    found = eh.scores(look, eh.recall, by=people.sex, level=0.9).frame().set_index("slice")
    for sex, rows in people[people.y == 1].groupby("sex"):
        expected = proportion_confint(rows.said.sum(), len(rows), 0.1, "wilson")
        assert found.loc[sex, ["low", "high"]].tolist() == pytest.approx(expected)
    assert eh.scores(look).frame()[["slice", "rows"]].to_numpy().tolist() == [["all", 600]]


def test_a_sealed_test_set_is_sliced_by_name_or_by_any_column_that_lines_up(people):
    model = make_pipeline(make_column_transformer(("passthrough", ["x"])), LogisticRegression())
    parts = eh.split(people[["region", "x"]], people.y)
    own = people.region.iloc
    looks = (
        parts.test.predict(model.fit(parts.train.X, parts.train.y)),
        eh.cross_validate(model, parts.train).predictions,
    )
    for look, rows in zip(looks, (own[looks[0].row], parts.train.X.region), strict=True):
        expected = pd.Series(look.y_true == look.y_pred).groupby(rows.to_numpy()).mean().tolist()
        whole = people.region
        for by in (
            "region",
            ["region"],
            whole,
            whole.sort_index(),
            whole.tolist(),
            pl.Series(whole.tolist()),
            list(rows),
        ):
            assert eh.scores(look, by=by).frame()["estimate"].tolist() == pytest.approx(expected)
    assert parts.test.status.startswith("sealed")


def test_numbers_are_cut_at_their_quartiles_and_blanks_are_a_slice(people):
    look = eh.Predictions(people.y, people.said)
    age = people.age.where(people.x < 1)
    found = eh.scores(look, by=age)
    assert (found.slices[-1], found.rows[-1]) == ("(missing)", age.isna().sum())
    for name, rows in zip(found.slices[:4], found.rows, strict=False):
        assert (
            age.between(*map(int, name.split(" to "))).sum()
            == rows
            == pytest.approx(age.count() / 4, rel=0.1)
        )
    assert eh.scores(look, by=people.age // 20).slices == [0, 1, 2, 3]
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(people.age, "D")
    assert eh.scores(look, by=days).slices[0].startswith("2020-01-19 to 2020-02")


def test_an_undefined_slice_gives_one_warning_with_its_reason():
    look = eh.Predictions([1, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 0])
    with pytest.warns(eh.UndefinedMetricWarning, match="2 of 3.*'b'.*no row is actually") as caught:
        found = eh.scores(look, eh.recall, by=list("aabbcc"))
    assert len(caught) == 1
    assert found.frame()["estimate"].isna().tolist() == [False, True, True]
    assert eh.plot(found).png()


def sliced(random, metric, count, rows, worse=1.0):
    by = random.choice(count, rows, p=np.arange(1, count + 1) / (count * (count + 1) / 2))
    noise = random.normal(size=rows) * np.where(by == count - 1, worse, 1)
    y = 1 * (random.random(rows) < 0.3)
    if metric.needs == "values":
        look = eh.Predictions(y + 0.5, y + 0.5 + noise)
    else:
        look = eh.Predictions(y, y_score=special.expit(3 * y - 1.5 + noise))
    with warnings.catch_warnings(action="ignore", category=eh.UndefinedMetricWarning):
        return eh.scores(look, metric, by=by.astype(str))


@pytest.mark.parametrize("metric", [eh.accuracy, eh.f1, eh.roc_auc, eh.mse])
def test_luck_is_seldom_called_a_difference_and_a_real_one_is_found(metric, random):
    for count, rows in (2, 300), (30, 1500):
        assert sum(bool(sliced(random, metric, count, rows).differing) for _ in range(60)) <= 7
    assert ("7", metric.name) in sliced(random, metric, 8, 3000, worse=2).differing


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("region", "no table"),
        ([1, 2], "by has 2 rows"),
        ([], "empty"),
        (pd.Series(range(600)), "index"),
    ],
)
def test_bad_slices(people, by, cause):
    with pytest.raises(eh.InputError, match=cause):
        eh.scores(eh.Predictions(people.y, people.said), by=by)


def test_the_summary_says_when_codes_were_taken_for_quantities():
    look, shop = eh.Predictions([0, 1] * 200, [0, 1, 1, 1] * 100), np.arange(400) // 10
    binned, whole = (eh.scores(look, eh.accuracy, by={"shop": s}) for s in (shop, shop.astype(str)))
    assert (len(binned.slices), len(whole.slices)) == (4, 40)
    assert "shop were cut into quarters" in str(binned)
    assert "quarters" not in str(whole)
