"""What must hold for every metric. A new one is picked up by its decorator."""

import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evalhelpers as eh

OPTIONS = {"fbeta": {"beta": 2}, "regularized_cost": {"weights": [1, 2], "lam": 3}}
NAMES = [name for name in eh.__all__ if hasattr(getattr(eh, name), "higher_is_better")]
LABELS, SCORES = [1, 0, 1, 1, 0, 0, 1], [0.9, 0.6, 0.4, 0.8, 0.1, 0.3, 0.7]
EXAMPLES = {
    "values": ([1, 2, 3, 4, 5, 6, 7], [2, 2, 1, 4, 9, 6, 6]),
    "labels": (LABELS, [1, 1, 0, 1, 0, 0, 0]),
    "probability": (LABELS, SCORES),
    "score": (LABELS, SCORES),
}
SECOND = "y_pred|probability|score"


@pytest.fixture(params=NAMES)
def case(request):
    function = getattr(eh, request.param)
    return partial(function, **OPTIONS.get(request.param, {})), *EXAMPLES[function.needs]


@pytest.mark.parametrize(
    "container",
    [
        tuple,
        np.array,
        pd.Series,
        pl.Series,
        pd.DataFrame,
        pd.array,
        pd.Categorical,
        lambda values: pl.DataFrame({"y": values}),
        lambda values: np.array(values, dtype=float),
        lambda values: np.array(values, dtype=object),
        lambda values: np.array(values).reshape(-1, 1),
    ],
)
def test_any_container_gives_the_same_float(case, container):
    metric, y, guess = case
    for result in metric(container(y), guess), metric(y, container(guess)):
        assert type(result) is float
        assert result == pytest.approx(metric(y, guess))


def test_the_order_of_rows_does_not_matter(case):
    metric, y, guess = case
    assert metric(y[::-1], guess[::-1]) == pytest.approx(metric(y, guess))


def test_the_declared_direction_is_right(case):
    metric, y, guess = case
    better = y if metric.func.needs in ("values", "labels") else 0.1 + 0.8 * np.array(y)
    assert (metric(y, better) > metric(y, guess)) == metric.func.higher_is_better


def test_it_can_be_sent_to_a_worker(case):
    metric, y, guess = case
    assert pickle.loads(pickle.dumps(metric))(y, guess) == metric(y, guess)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda values: [], "is empty"),
        (lambda values: None, "one value per row"),
        (lambda values: set(values), "one value per row"),
        (lambda values: values[:-1], "lengths must match"),
        (lambda values: np.column_stack([values, values]), r"shape is \(7, 2\)"),
        (lambda values: [values[:2], values[2:]], "different lengths"),
        (lambda values: [*values[:2], np.nan, *values[3:]], "missing value.*position 2"),
        (lambda values: [*values[:2], None, *values[3:]], "missing value.*position 2"),
        (lambda values: pd.array([*values[:2], None, *values[3:]]), "missing value.*position 2"),
        (lambda values: np.ma.array(values, mask=np.arange(7) == 2), "missing value.*position 2"),
        (lambda values: [*values[:2], np.inf, *values[3:]], "infinite at position 2"),
        (lambda values: [*values[:2], "1", *values[3:]], "position 2"),
    ],
)
def test_bad_input_names_the_argument_and_the_cause(case, spoil, cause):
    metric, y, guess = case
    with pytest.raises(eh.InputError, match=f"y_true.*{cause}"):
        metric(spoil(y), guess)
    with pytest.raises(eh.InputError, match=f"({SECOND}).*{cause}"):
        metric(y, spoil(guess))


def test_series_that_do_not_line_up_are_refused(case):
    metric, y, guess = case
    with pytest.raises(eh.InputError, match="index"):
        metric(pd.Series(y), pd.Series(guess)[::-1])


def test_a_metric_imports_only_numpy():
    program = (
        "import sys, evalhelpers as eh\n"
        "eh.f1([1], [1]); eh.confusion([1], [1]).tp; eh.mse([1], [1])\n"
        "print(list({'pandas', 'sklearn', 'scipy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
