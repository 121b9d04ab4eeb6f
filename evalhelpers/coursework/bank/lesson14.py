"""Your own data."""

from typing import Any

import numpy as np

from evalhelpers.coursework.exercise import Function, Mistake


def filled(train: Any, held_out: Any) -> Any:
    return np.where(np.isnan(held_out), np.nanmedian(train), held_out)


def _filled_with(value: Any, held_out: Any) -> Any:
    return np.where(np.isnan(held_out), value, held_out)


FILL_THE_GAPS = Function(
    name="fill-the-gaps",
    title="what the imputer does",
    section="Prepare inside the folds",
    question="`train` and `held_out` are arrays with one feature's values in one round, and both "
    "may hold `np.nan`. Return `held_out` with its missing values filled as the pipeline would.",
    reference=filled,
    cases=lambda: [
        (np.array([1.0, 2, 9]), np.array([np.nan, 20])),
        (np.array([4.0, np.nan, 6, 20]), np.array([30, np.nan, 50])),
        (np.array([3.0, 5, 13]), np.array([7.0, 8])),
        (np.array([10.0, np.nan, 11, 12, 40]), np.array([np.nan, 1, 2, np.nan, 0])),
        (np.array([-3.0, -1, 7, np.nan]), np.array([np.nan, 4, 6])),
    ],
    mistakes=[
        Mistake(
            "learns from held-out rows",
            lambda train, held_out: _filled_with(np.nanmedian(held_out), held_out),
            "You learned the filling from the held-out rows, which must not teach anything.",
        ),
        Mistake(
            "preprocesses before splitting",
            lambda train, held_out: _filled_with(np.nanmedian([*train, *held_out]), held_out),
            "You took the median of all the rows together, so the held-out ones had a say in it.",
        ),
        Mistake(
            "fills with the mean",
            lambda train, held_out: _filled_with(np.nanmean(train), held_out),
            "Those are the right rows to learn from, but this pipeline does not use their mean.",
        ),
        Mistake(
            "lets a gap spoil the median",
            lambda train, held_out: _filled_with(np.median(train), held_out),
            "One `nan` in the training rows makes your median `nan`. Skip the missing values.",
        ),
    ],
    hints=(
        "Which of the two arrays is the pipeline allowed to learn from?",
        "Take `np.nanmedian` of that one, and put it wherever `np.isnan(held_out)` is true.",
    ),
    why="The filling is learned from the training rows alone, as it would have to be in real use.",
)


def verdict(low: float, high: float, higher_is_better: bool) -> str:
    if low <= 0 <= high:
        return "cannot tell"
    return "better" if (low > 0) == higher_is_better else "worse"


VERDICT_FROM_INTERVAL = Function(
    name="verdict-from-interval",
    title="the verdict",
    section="When the data cannot tell",
    question="`low` and `high` are the ends of an interval for the model's score *minus* the "
    'baseline\'s. Return `"better"`, `"worse"` or `"cannot tell"`. The score may be an error, so '
    "you are also told whether `higher_is_better`.",
    reference=verdict,
    cases=lambda: [
        (low, high, higher)
        for low, high in ((1, 3), (-3, -1), (-1, 3), (-3, 1), (-0.2, 9))
        for higher in (True, False)
    ],
    mistakes=[
        Mistake(
            "maximises an error",
            lambda low, high, higher: verdict(low, high, True),
            "For an error, a model that scores above the baseline is the worse one.",
        ),
        Mistake(
            "ignores the interval",
            lambda low, high, higher: "better" if (low + high > 0) == higher else "worse",
            "You went by the middle of the interval, even where zero lies inside it.",
        ),
        Mistake(
            "takes doubt for defeat",
            lambda low, high, higher: verdict(low, high, higher).replace("cannot tell", "worse"),
            "An interval that includes zero does not show that the model is worse, either.",
        ),
    ],
    hints=(
        "First deal with the case in which the interval includes zero.",
        "Otherwise the sign of `low` is the sign of the difference. Is that the good direction?",
    ),
    why="A verdict needs the whole interval on one side of zero, and the metric's direction.",
)
