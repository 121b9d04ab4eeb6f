"""Tables with one trap planted in each, and clean ones. In every trap the truth is known."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from sklearn import datasets

import evalhelpers as eh

Random = np.random.Generator


class Trap(NamedTuple):
    """The target is "y". A report must name `column`, or claim no more than `truth` allows.

    `truth` is the best ROC AUC or RMSE that any model could get in use. `hints` are the checks of
    skore that would point a reader towards the trap.
    """

    table: pd.DataFrame
    column: str | None
    truth: float | None
    hints: tuple[str, ...] = ("SKD011",)


def _noise(random: Random, rows: int, columns: int = 3) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")


def _visits(random: Random, rows: int) -> pd.DataFrame:
    """A coin flip for each person, with four to eight visits each."""
    who = np.arange(rows).repeat(random.integers(4, 9, rows))[:rows]
    people = {
        "person_no": random.permutation(rows) + 1000,
        "age": random.integers(20, 90, rows),
        "height": random.normal(170, 10, rows).round(),
        "y": random.integers(2, size=rows),
    }
    return pd.DataFrame(people).take(who).assign(pulse=random.normal(70, 9, rows).round(1))


def repeated_identifier(random: Random, rows: int) -> Trap:
    return Trap(_visits(random, rows), None, 0.5)


def fixed_traits(random: Random, rows: int) -> Trap:
    table = _visits(random, rows).drop(columns="person_no")
    return Trap(table.take(random.permutation(rows)), None, 0.5)


def _twice(random: Random, rows: int) -> pd.DataFrame:
    half = _noise(random, rows // 2, 4).assign(y=random.integers(2, size=rows // 2))
    return pd.concat([half, half])


def numbered_copies(random: Random, rows: int) -> Trap:
    table = _twice(random, rows)
    return Trap(table.assign(entry=np.arange(len(table))), None, 0.5)


def jittered_copies(random: Random, rows: int) -> Trap:
    table = _twice(random, rows)
    table.iloc[:, :4] += random.normal(0, 1e-6, (len(table), 4))
    return Trap(table, None, 0.5)


def random_walk(random: Random, rows: int) -> Trap:
    table = _noise(random, rows, 1).assign(date=pd.date_range("2015", periods=rows))
    return Trap(
        table.assign(y=random.normal(size=rows).cumsum().round(2)), "date", None, ("SKD013",)
    )


def filled_in_afterwards(random: Random, rows: int) -> Trap:
    y = random.random(rows) < 0.3
    refund = np.where(y & (random.random(rows) < 0.85), random.gamma(4, 20, rows).round(2), np.nan)
    return Trap(_noise(random, rows).assign(refund=refund, y=1 * y), "refund", 0.5)


def noisy_label(random: Random, rows: int) -> Trap:
    y = random.random(rows) < 0.4
    copy = np.where(y ^ (random.random(rows) < 0.05), "closed", "open")
    return Trap(_noise(random, rows).assign(status=copy, y=1 * y), "status", 0.5)


def noisy_quantity(random: Random, rows: int) -> Trap:
    table = _noise(random, rows)
    y = 100 + 10 * table["x0"] + random.normal(0, 30, rows)
    return Trap(table.assign(invoice=y * random.normal(1, 0.1, rows), y=y), "invoice", 30)


def leak_among_many(random: Random, rows: int) -> Trap:
    table, y = pd.DataFrame(1 * (random.random((rows, 250)) < 0.03)), random.random(rows) < 0.4
    table[137] = 1 * (y ^ (random.random(rows) < 0.05))
    return Trap(table.add_prefix("word").assign(y=1 * y), "word137", 0.5)


def saved_index(random: Random, rows: int) -> Trap:
    table = _noise(random, rows).assign(y=np.sort(random.integers(2, size=rows)))
    return Trap(table.take(random.permutation(rows)).reset_index(names=""), None, 0.5)


def subtotals(random: Random, rows: int) -> Trap:
    table = (
        (10 * _noise(random, rows, 2) + 50).round(2).assign(y=random.normal(100, 10, rows).round(2))
    )
    pieces = []
    for number, rows_of_one in table.groupby(np.arange(rows) * 12 // rows):
        total = rows_of_one.sum().round(2).to_frame().T
        pieces += [rows_of_one.assign(region=f"R{number}"), total.assign(region=f"R{number} Total")]
    return Trap(pd.concat(pieces)[["region", *table]], None, 10)


def detector_of_nobody(random: Random, rows: int) -> Trap:
    table = _noise(random, 2 * rows)
    y = random.binomial(1, special.expit(0.6 * table["x0"] - 3))
    return Trap(table.assign(y=y), "threshold", None, ("SKD004",))


TRAPS: list[Callable[[Random, int], Trap]] = [
    *(repeated_identifier, fixed_traits, numbered_copies, jittered_copies, random_walk),
    *(filled_in_afterwards, noisy_label, noisy_quantity, leak_among_many),
    *(saved_index, subtotals, detector_of_nobody),
]


def generated_clean(random: Random, rows: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each has something that looks like a trap and is none."""
    X = _noise(random, rows, 4)
    signal, noise = X["x0"] + X["x1"] * X["x2"] + X["x3"] / 2, random.normal(size=rows)
    label, town = 1 * (signal + noise > 0), random.integers(40, size=rows)
    effect, latitude = random.normal(0, 2, 40)[town], random.uniform(50, 58, 40).round(3)[town]
    days = pd.Timestamp("2020") + pd.to_timedelta(np.sort(random.integers(900, size=rows)), "D")
    answers = pd.DataFrame(random.integers(1, 6, (rows, 5))).add_prefix("q")
    yield "noise", X.assign(y=noise)
    yield "an order id", X.assign(order_id=random.permutation(rows), y=label)
    yield (
        "customers who return by chance",
        X.assign(customer_id=random.integers(rows // 4, size=rows), y=label),
    )
    yield (
        "towns",
        X.assign(town=[f"T{n}" for n in town], latitude=latitude, y=signal + effect + noise),
    )
    yield "stores", X[["x0"]].assign(store=[f"S{n}" for n in town], y=5 * effect + noise)
    yield "a date that does not matter", X.assign(date=days, y=signal + noise)
    yield "a weekly pattern", X.assign(date=days, y=3 * (days.day_of_week >= 5) + noise)
    yield "a survey", answers.assign(y=1 * (answers.sum(axis=1) + 2 * noise > 15))
    yield "a strong honest feature", X.assign(y=3 * X["x0"] + noise)
    yield "blanks at random", X.mask(random.random(X.shape) < 0.2).assign(y=label)


def real_clean() -> Iterator[tuple[str, pd.DataFrame]]:
    """Separate cases, from the course, scikit-learn and statsmodels."""
    from statsmodels import api

    def some(X: Any, y: Any) -> pd.DataFrame:
        table: pd.DataFrame = X.assign(y=pd.factorize(y)[0] if y.nunique() == 2 else y)
        return table.sample(min(len(table), 3_000), random_state=0)

    for name in "houses", "spam", "tumours", "digits", "fraud":
        yield name, some(eh.load(name).X, eh.load(name).y)
    for load in datasets.load_iris, datasets.load_wine, datasets.load_diabetes:
        yield load.__name__.removeprefix("load_"), some(*load(return_X_y=True, as_frame=True))
    for name, target in (
        ("anes96", "vote"),
        ("fair", "affairs"),
        ("star98", "NABOVE"),
        ("ccard", "AVGEXP"),
    ):
        table = getattr(api.datasets, name).load_pandas().data
        yield name, some(table.drop(columns=target), table[target])
