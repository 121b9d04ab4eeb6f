"""A quick, seeded run of `python -m benchmarks.coverage`."""

import math
from functools import partial

import numpy as np
import pytest

import evalhelpers as eh
from benchmarks import coverage
from benchmarks.coverage import Cell, simulate


def rates(line, test_sets):
    cells = line.cells[:: 1 + len(line.cells) // 6]
    rounds = math.ceil(test_sets * line.effort / len(cells))
    return np.mean([simulate(line.metric, cell, rounds) for cell in cells], axis=0)


@pytest.mark.parametrize("line", list(coverage.lines()), ids=lambda line: line.name)
def test_intervals_cover_and_equal_models_are_seldom_told_apart(line):
    covered, alarms, declined = rates(line, 600)
    assert 0.91 < covered < 0.99
    assert 0.005 < alarms < 0.075
    assert declined < 0.1


@pytest.mark.parametrize(
    "metric",
    [eh.balanced_accuracy, eh.mcc, *(partial(m, average="macro") for m in (eh.f1, eh.precision))],
    ids=["balanced accuracy", "MCC", "macro F1", "macro precision"],
)
def test_many_small_classes(metric):
    cell = Cell("20 classes of 5", partial(coverage.many_classes, 20, 0.8, 1), 100, "quotas")
    covered, alarms, _ = simulate(metric, cell, 300)
    assert 0.91 < covered < 0.99
    assert 0.02 < alarms < 0.08


def test_macro_f1_on_three_rows_of_each_class_seldom_tells_equal_models_apart():
    cell = Cell(
        "50 classes of 3, accuracy 0.6", partial(coverage.many_classes, 50, 0.6, 1), 150, "quotas"
    )
    assert simulate(partial(eh.f1, average="macro"), cell, 500).false_alarms < 0.075


def test_macro_precision_on_three_rows_of_each_class():
    cell = Cell("50 classes of 3", partial(coverage.many_classes, 50, 0.9, 1), 150, "quotas")
    assert simulate(partial(eh.precision, average="macro"), cell, 150).covered > 0.92


@pytest.mark.parametrize(
    ("metric", "world"),
    [
        (eh.balanced_accuracy, partial(coverage.rare_class, 0.2, 0.05)),
        (eh.mcc, partial(coverage.rare_class, 0.2, 0.05)),
        (eh.roc_auc, partial(coverage.two_classes, 1 / 101, 0.75, "probability")),
        (eh.average_precision, partial(coverage.two_classes, 1 / 101, 0.75, "probability")),
    ],
)
def test_few_positives(metric, world):
    assert simulate(metric, Cell("10 of 1,010", world, 1010, "quotas"), 400).covered > 0.93


def test_with_a_rare_class_balanced_accuracy_is_about_as_unsure_as_its_recall():
    y, said = np.arange(1010) < 10, (np.arange(1010) - 9) % 1010 < 51
    recall, balanced = (eh.interval(each, y, said) for each in (eh.recall, eh.balanced_accuracy))
    assert balanced.high == pytest.approx((recall.high + 0.95) / 2, abs=0.02)


@pytest.mark.parametrize(
    ("metric", "world"),
    [
        (eh.accuracy, partial(coverage.two_classes, 0.5, 0.8, "labels")),
        (eh.mae, coverage.offsets),
    ],
)
@pytest.mark.parametrize("carried", [0.5, 0.95])
def test_drift(metric, world, carried):
    covered, alarms, declined = simulate(metric, Cell("110 days", world, 110, "time", carried), 300)
    assert covered > 0.91
    assert alarms < 0.075
    assert declined < 0.02


@pytest.mark.parametrize("carried", [0.99, 0.999])
def test_under_drift_that_outlasts_the_series_the_results_hold_for_the_next_period(carried):
    held, overturned = coverage.outlook(carried, 300)
    assert held > 0.9
    assert overturned < 0.04


def test_a_series_with_no_drift_pays_under_double_for_the_caution(random):
    rows = [Cell("", coverage.offsets, 110, "time", 0).draw(random) for _ in range(50)]
    pairs = [
        [eh.interval(eh.mae, y, a, time=t) for t in (None, at["time"])] for (y, a, _), at in rows
    ]
    assert 1 < np.median([(b.high - b.low) / (a.high - a.low) for a, b in pairs]) < 2


def test_drift_that_hides_under_each_rows_own_noise():
    world = partial(coverage.two_classes, 0.5, 0.8, "probability")
    assert simulate(eh.roc_auc, Cell("hidden", world, 550, "time", 0.95, 5), 300).covered > 0.91


def test_drift_widens_a_comparison_by_your_own_function_as_it_does_ours(random):
    rows, time = Cell("", coverage.offsets, 400, "time", 0.95).draw(random)
    ours, own = (eh.compare(each, *rows, **time) for each in (eh.mae, coverage.mean_miss))
    assert own.high - own.low == pytest.approx(ours.high - ours.low, rel=0.25)


@pytest.mark.parametrize("metric", [eh.mse, eh.r2, eh.mape])
def test_a_long_tail(metric):
    covered, _, declined = simulate(metric, Cell("20 houses", coverage.house_prices, 20), 400)
    assert 0.91 < covered < 0.995
    assert declined == 0


def test_normal_misses_pay_little_for_the_room_left_for_a_long_tail(random):
    found = [eh.interval(eh.rmse, np.zeros(100), random.normal(size=100)) for _ in range(200)]
    exact = 1.160 - 0.879  # The chi-squared interval, which assumes normal misses.
    assert exact < np.median([each.high - each.low for each in found]) < 1.3 * exact
