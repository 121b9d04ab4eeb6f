"""`python -m benchmarks.coverage`: how often intervals hold the truth, and comparisons cry wolf.

Each cell draws test sets from a population so large that its score stands for the true one.
"""

import argparse
import math
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import signal, special

import evalhelpers as eh
from evalhelpers.errors import collecting_reasons
from evalhelpers.inputs.vectors import Array

POPULATION = 400_000
SIZES = (50, 200, 1000)
PREVALENCES = (0.05, 0.2, 0.5)
AUCS = (0.75, 0.9, 0.99)
FEWEST_POSITIVES = 5
TIES = ("10 groups", "40 groups", "time")

Metric = Callable[..., float]


class Rows(NamedTuple):
    """The truth, and the answers of two models that are equally good."""

    y: Array
    a: Array
    b: Array


# A world turns three columns of standard normal noise into rows.
World = Callable[[Array], Rows]


def _two_models(noise: Array) -> Array:
    return np.asarray(0.8 * noise[1] + 0.6 * noise[2] * np.array([[1], [-1]]))


def two_classes(prevalence: float, auc: float, needs: str, noise: Array) -> Rows:
    y = (special.ndtr(noise[0]) < prevalence).astype(int)
    gap = math.sqrt(2) * special.ndtri(auc)
    evidence = gap * (_two_models(noise) + gap * (y - 0.5))
    if needs == "labels":
        return Rows(y, *(evidence > 0).astype(int))
    return Rows(y, *special.expit(evidence + special.logit(prevalence)))


def many_classes(classes: int, accuracy: float, ratio: float, noise: Array) -> Rows:
    """The commonest class is `ratio` times the size of the rarest."""
    shares = np.linspace(1, ratio, classes)
    place = special.ndtr(noise[0])
    y = np.searchsorted(shares.cumsum()[:-1] / shares.sum(), place)
    other = (y + 1 + (place * 1e6).astype(int) % (classes - 1)) % classes
    return Rows(y, *np.where(special.ndtr(_two_models(noise)) < accuracy, y, other))


def rare_class(recall: float, false_alarms: float, noise: Array) -> Rows:
    """One row in 101 is positive, and the models seldom raise an alarm."""
    y = (special.ndtr(noise[0]) < 1 / 101).astype(int)
    called = special.ndtr(_two_models(noise)) < np.where(y, recall, false_alarms)
    return Rows(y, *called.astype(int))


def long_tail(misses: str, noise: Array) -> Rows:
    y, normal = 20 + 2 * noise[0], _two_models(noise)
    if misses == "lognormal":
        return Rows(y, *y + np.exp(normal))
    return Rows(y, *y + special.stdtrit(3, special.ndtr(normal)))


def offsets(noise: Array) -> Rows:
    """One model aims high and one low, so their gap drifts as slowly as the noise does."""
    y = 20 + 2 * noise[0]
    return Rows(y, y + noise[1] + 1, y + noise[1] - 1)


def quantities(misses: str, noise: Array) -> Rows:
    y = 20 + 2 * noise[0]
    normal = _two_models(noise)
    return Rows(y, *y + (normal if misses == "normal" else np.expm1(normal / 2) * 2))


@cache
def _houses() -> Rows:
    """Two linear models, each fitted to half of the houses."""
    houses = eh.load("houses")
    X, y = houses.X.to_numpy(), houses.y.to_numpy(dtype=float)
    a, b = (eh.polynomial_regression(1).fit(X[n::2], y[n::2]).predict(X) for n in (0, 1))
    return Rows(y, a, b)


def house_prices(noise: Array) -> Rows:
    """Real misses, with their long tail. Tossing for who is A makes the two models equal."""
    y, a, b = _houses()
    rows = np.minimum((special.ndtr(noise[0]) * len(y)).astype(int), len(y) - 1)
    pair = np.array([a[rows], b[rows]])
    return Rows(y[rows], *np.where(noise[1] > 0, pair, pair[::-1]))


class Cell(NamedTuple):
    name: str
    world: World
    rows: int
    ties: str = ""
    carried: float = 0.8
    rows_a_day: int = 1

    def draw(self, random: np.random.Generator) -> tuple[Rows, dict[str, Any]]:
        """Tied rows share 30% of their noise with their group, or follow on from the day before."""
        noise = random.normal(size=(3, self.rows))
        if self.ties == "quotas":  # Each class gets exactly its share of the rows.
            noise[0] = special.ndtri((np.arange(self.rows) + special.ndtr(noise[0])) / self.rows)
            return self.world(noise), {}
        if self.ties == "time":
            days, fresh = np.arange(self.rows) // self.rows_a_day, math.sqrt(1 - self.carried**2)
            steps = random.normal(size=(3, days[-1] + 1))
            steps[:, 0] /= fresh
            drifting = signal.lfilter([fresh], [1, -self.carried], steps)[:, days]
            own = 0.5 if self.rows_a_day > 1 else 0
            return self.world((1 - own) ** 0.5 * drifting + own**0.5 * noise), {"time": days}
        if self.ties:
            count = int(self.ties.split()[0])
            sizes = np.linspace(1, 3, count)
            groups = random.choice(count, self.rows, p=sizes / sizes.sum())
            shared = random.normal(size=(3, count))[:, groups]
            return self.world(0.3**0.5 * shared + 0.7**0.5 * noise), {"groups": groups}
        return self.world(noise), {}


def _binary_cells(needs: str) -> Iterator[Cell]:
    for rows, prevalence, auc in product(SIZES, PREVALENCES, AUCS):
        if rows * prevalence >= FEWEST_POSITIVES:
            world = partial(two_classes, prevalence, auc, needs)
            yield Cell(f"{rows} rows, {prevalence:.0%} positive, AUC {auc}", world, rows)


def _class_cells() -> Iterator[Cell]:
    for rows, classes, accuracy in product(SIZES, (3, 10), (0.7, 0.95)):
        if rows >= 10 * classes:
            world = partial(many_classes, classes, accuracy, 4)
            yield Cell(f"{rows} rows, {classes} classes, accuracy {accuracy}", world, rows)


def _quantity_cells(sizes: tuple[int, ...] = SIZES) -> Iterator[Cell]:
    worlds: dict[str, World] = {
        "normal misses": partial(quantities, "normal"),
        "skewed misses": partial(quantities, "skewed"),
        "house prices": house_prices,
    }
    for rows, (name, world) in product(sizes, worlds.items()):
        yield Cell(f"{rows} rows, {name}", world, rows)


def _tied_cells(world: World) -> Iterator[Cell]:
    for rows, ties in product(SIZES[1:], TIES):
        yield Cell(f"{rows} rows, {ties}", world, rows, ties)


def _small_class_cells() -> Iterator[Cell]:
    for (classes, each), accuracy in product(((5, 5), (20, 5), (50, 3), (20, 10)), (0.6, 0.9)):
        world = partial(many_classes, classes, accuracy, 1)
        name = f"{classes} classes of {each}, accuracy {accuracy}"
        yield Cell(name, world, classes * each, "quotas")


def _rare_cells(needs: str) -> Iterator[Cell]:
    worlds: dict[str, World] = {
        f"recall {recall}, {alarms:.0%} false alarms": partial(rare_class, recall, alarms)
        for recall, alarms in ((0.1, 0.02), (0.2, 0.05), (0.5, 0.3), (0.85, 0.3))
    }
    if needs != "labels":
        worlds = {
            f"AUC {auc}": partial(two_classes, 1 / 101, auc, needs) for auc in (0.6, 0.75, 0.9)
        }
    for positives, (name, world) in product((5, 10, 20), worlds.items()):
        yield Cell(f"{positives} positives, {name}", world, 101 * positives, "quotas")


def _drifting_cells(world: World) -> Iterator[Cell]:
    for days, carried, each in (
        (110, 0, 1),
        (40, 0.8, 1),
        (110, 0.95, 1),
        (110, 0.95, 5),
        (365, 0.98, 1),
    ):
        name = f"{days} days of {each}, autocorrelation {carried}"
        yield Cell(name, world, days * each, "time", carried, each)


def _long_tail_cells() -> Iterator[Cell]:
    worlds: dict[str, World] = {
        f"{name} misses": partial(long_tail, name) for name in ("lognormal", "t")
    }
    for rows, (name, world) in product(
        (20, 50, 200), (worlds | {"house prices": house_prices}).items()
    ):
        yield Cell(f"{rows} rows, {name}", world, rows)


def mean_miss(y_true: Array, y_pred: Array) -> float:
    """MAE as a user would write it, so that it takes the path of an unknown function."""
    return float(np.abs(y_pred - y_true).sum() / len(y_true))


class Line(NamedTuple):
    """A row of the table. `effort` scales the number of test sets, for the slow methods."""

    name: str
    metric: Metric
    cells: list[Cell]
    effort: float = 1


def lines() -> Iterator[Line]:
    counted: dict[str, Metric] = {
        "accuracy": eh.accuracy,
        "precision": eh.precision,
        "recall": eh.recall,
        "F1": eh.f1,
        "F2": partial(eh.fbeta, beta=2),
        "balanced accuracy": eh.balanced_accuracy,
        "MCC": eh.mcc,
    }
    for name, metric in counted.items():
        yield Line(name, metric, list(_binary_cells("labels")))
    for name, metric in ("F1", eh.f1), ("precision", eh.precision):
        yield Line(f"macro {name}", partial(metric, average="macro"), list(_class_cells()))
    scored = list(_binary_cells("probability"))
    yield Line("ROC AUC", eh.roc_auc, scored)
    yield Line("average precision", eh.average_precision, scored)
    yield Line("logistic loss", eh.logistic_loss, scored, 0.3)
    yield Line("Brier score", eh.brier, scored, 0.3)
    for name, metric in ("MSE", eh.mse), ("MAE", eh.mae), ("R²", eh.r2):
        yield Line(name, metric, list(_quantity_cells()))
    yield Line("your own function (MAE)", mean_miss, list(_quantity_cells(SIZES[:2])), 0.25)
    for name, metric in ("accuracy", eh.accuracy), ("F1", eh.f1), ("ROC AUC", eh.roc_auc):
        world = partial(two_classes, 0.2, 0.9, vars(metric)["needs"])
        yield Line(f"{name}, tied rows", metric, list(_tied_cells(world)))
    yield Line("MSE, tied rows", eh.mse, list(_tied_cells(partial(quantities, "normal"))))


def hard_lines() -> Iterator[Line]:
    """The cases in which the textbook methods fail."""
    either: dict[str, Metric] = {"balanced accuracy": eh.balanced_accuracy, "MCC": eh.mcc}
    macro = {
        f"macro {name}": partial(m, average="macro")
        for name, m in (("F1", eh.f1), ("precision", eh.precision))
    }
    for name, metric in (either | macro).items():
        yield Line(f"{name}, small classes", metric, list(_small_class_cells()))
    for name, metric in (either | {"F2": partial(eh.fbeta, beta=2)}).items():
        yield Line(f"{name}, few positives", metric, list(_rare_cells("labels")))
    for name, metric in ("ROC AUC", eh.roc_auc), ("average precision", eh.average_precision):
        yield Line(f"{name}, few positives", metric, list(_rare_cells("probability")))
    for name, metric in ("accuracy", eh.accuracy), ("F1", eh.f1), ("ROC AUC", eh.roc_auc):
        world = partial(two_classes, 0.5, 0.8, vars(metric)["needs"])
        yield Line(f"{name}, drift", metric, list(_drifting_cells(world)))
    normal = list(_drifting_cells(partial(quantities, "normal")))
    yield Line("MSE, drift", eh.mse, normal)
    yield Line("MAE, drifting offset", eh.mae, list(_drifting_cells(offsets)))
    yield Line("your own function (MAE), drift", mean_miss, normal, 0.25)
    for name, metric in ("MSE", eh.mse), ("R²", eh.r2), ("MAPE", eh.mape):
        yield Line(f"{name}, long tail", metric, list(_long_tail_cells()))


class Rates(NamedTuple):
    """Shares of the test sets that got an answer, and the share that got no interval."""

    covered: float
    false_alarms: float
    declined: float


@cache
def _population() -> Array:
    return np.random.default_rng(0).normal(size=(3, POPULATION))


def simulate(metric: Metric, cell: Cell, rounds: int) -> Rates:
    truth = metric(*cell.world(_population())[:2])
    random = np.random.default_rng(zlib.crc32(cell.name.encode()))
    covered, alarms = [], []
    for seed in range(rounds):
        rows, ties = cell.draw(random)
        with collecting_reasons():
            found = eh.interval(metric, rows.y, rows.a, seed=seed, **ties)
            compared = eh.compare(metric, *rows, seed=seed, **ties)
        if not found.why_none:
            covered.append(found.low <= truth <= found.high)
        if not compared.why_none:
            alarms.append(compared.p_value < 0.05)
    return Rates(float(np.mean(covered)), float(np.mean(alarms)), 1 - len(covered) / rounds)


def report(line: Line, rounds: int) -> str:
    rounds = math.ceil(rounds * line.effort)
    covered, alarms, declined = np.transpose(
        [simulate(line.metric, cell, rounds) for cell in line.cells]
    )
    return (
        f"| {line.name} | {len(line.cells)} × {rounds:,} | {covered.mean():.1%} | "
        f"{covered.min():.1%}: {line.cells[covered.argmin()].name} | {alarms.mean():.1%} | "
        f"{alarms.max():.1%} | {declined.mean():.1%} |"
    )


class Outlook(NamedTuple):
    """Shares of the series: the next period's MAE was in the interval, or the winner lost it."""

    held: float
    overturned: float


def outlook(carried: float, rounds: int, days: int = 110) -> Outlook:
    """Drift that outlasts a series hides the long run, but the period after it can be judged."""
    random, now = np.random.default_rng(0), np.arange(days)
    held, overturned = [], []
    for _ in range(rounds):
        rows, _ = Cell("", offsets, 2 * days, "time", carried).draw(random)
        (y, a, b), (next_y, next_a, next_b) = np.split(np.array(rows), 2, axis=1)
        with collecting_reasons():
            found, gap = eh.interval(eh.mae, y, a, time=now), eh.compare(eh.mae, y, a, b, time=now)
        score_a, score_b = eh.mae(next_y, next_a), eh.mae(next_y, next_b)
        held.append(found.low <= score_a <= found.high)
        overturned.append(gap.p_value < 0.05 and gap.difference * (score_a - score_b) < 0)
    return Outlook(float(np.mean(held)), float(np.mean(overturned)))


def slow_drift(rounds: int) -> Iterator[str]:
    yield "\n| Autocorrelation | Coverage | False alarms | Next period held | Winner overturned |"
    yield "|--:|--:|--:|--:|--:|"
    for carried in (0.95, 0.99, 0.999, 0.99999):
        rates = simulate(eh.mae, Cell("slow drift", offsets, 110, "time", carried), rounds)
        shares = rates.covered, rates.false_alarms, *outlook(carried, rounds)
        yield f"| {carried} | {' | '.join(f'{each:.1%}' for each in shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage")
    parser.add_argument("--rounds", type=int, default=500, help="test sets for each cell")
    parser.add_argument("--only", default="", help="the lines whose name holds this text")
    given = parser.parse_args()
    print(
        "| Metric | Cells × test sets | Coverage | Worst cell | False alarms | Worst | Declined |"
    )
    print("|:--|--:|--:|:--|--:|--:|--:|")
    for line in *lines(), *hard_lines():
        if given.only in line.name:
            print(report(line, given.rounds), flush=True)
    if given.only in "slow drift":
        print(*slow_drift(given.rounds), sep="\n")


if __name__ == "__main__":
    main()
