"""Your own data."""

from typing import Any

import numpy as np

from evalhelpers.coursework.exercise import Choice, Function, Mistake, Option, Question, Unit

CHOOSE_THE_SPLIT = Choice(
    name="choose-the-split",
    title="a table from the library",
    section="Four questions first",
    question="A library has a row for each loan: the reader, the book, the day it went out, the "
    "number of reminders sent, and whether it came back late. It wants to predict lateness at the "
    "desk, for next year's loans to much the same readers. Which plan fits?",
    options=[
        Option(
            "Use every column, and shuffle the rows.",
            "Reminders are sent because a book is late, so at the desk there are none yet.",
            mistake="uses a feature from after the event",
        ),
        Option(
            "Drop the reminders, and hold out the latest loans.",
            "The reminders come after the moment of predicting, and what is new is next year.",
            right=True,
        ),
        Option(
            "Drop the reminders, and hold out whole readers.",
            "That tests the model on strangers, and it will mostly meet readers whom it knows.",
            mistake="splits by group where time is what is new",
        ),
        Option(
            "Keep the reminders, and hold out the latest loans.",
            "The split is right, but no split can repair a column that is filled in afterwards.",
            mistake="trusts a split to repair a giveaway feature",
        ),
    ],
    hints=(
        "Stand at the desk as the book goes out. Which columns have a value yet?",
        "One column is a consequence of the target. And are next year's readers new, or its days?",
    ),
    why="Use only what is known at the desk, and make the test set new as next year will be.",
)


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

READ_THE_VERDICT = Choice(
    name="read-the-verdict",
    title="too good to be true",
    section="The whole course, in one call",
    question="A report on loan defaults begins: \"Possible leak: 'collection_fee' alone predicts "
    'the target almost perfectly." It goes on to give a ROC AUC of 0.999, with an interval of '
    "0.997 to 1. What do you do?",
    options=[
        Option(
            "Report 0.999, since the interval is narrow.",
            "An interval measures the luck of the sample. It knows nothing of leaks.",
            mistake="takes a narrow interval for proof",
        ),
        Option(
            "Collect more rows, to see if the score holds.",
            "It will hold, because every new row will carry the same column.",
            mistake="answers a leak with more data",
        ),
        Option(
            "Find out when that column is filled in.",
            "A fee for collecting a debt is probably charged after the default. If so, drop it.",
            right=True,
        ),
    ],
    hints=(
        "Go back to the first of the four questions.",
        "Would the bank know this fee on the day that it decides on the loan?",
    ),
    why="Only knowledge of how the table was made can tell a superb feature from a leak.",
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

SECOND_ATTEMPT = Choice(
    name="second-attempt",
    title="an afternoon's work",
    section="What no report can see",
    question="A colleague calls `eh.evaluate` 30 times, each with different features, and sends "
    "you the best report. It finds no leak, and its interval excludes the baseline. What is wrong?",
    options=[
        Option(
            "The 30 test scores chose the features, so the best is flattered.",
            "Each report was honest alone. Picking one made the test rows into validation rows.",
            right=True,
        ),
        Option(
            "Nothing, since each call kept its test set sealed.",
            "A seal lasts for one split. Your colleague carried what each call showed to the next.",
            mistake="tunes on the test set",
        ),
        Option(
            "Each call should have had a different seed.",
            "Then the best report would also have the luckiest split, which flatters it more.",
            mistake="picks a lucky seed",
        ),
    ],
    hints=(
        "Which numbers did your colleague look at in order to choose?",
        "Think of the room full of coin tossers in lesson 8.",
    ),
    why="The golden rule covers every decision, even one made between two runs of a program.",
)

QUIZ = [
    Question(
        "A column of prices is read as text, because one cell says “ask Jo”. What is best?",
        [
            Option("One-hot encode it.", "Each price would be a category, with no order or size."),
            Option("Correct or empty that cell.", "The column is then numbers again.", right=True),
            Option("Drop the column.", "That throws away a feature for the sake of one cell."),
        ],
    ),
    Question(
        "Why leave a customer number out of the features?",
        [
            Option("It is too large.", "Scaling would see to that."),
            Option("It is often missing.", "It seldom is, and missing values can be filled."),
            Option("It can only be memorised.", "It says nothing of a new customer.", right=True),
        ],
    ),
    Question(
        "A report cannot tell the model from the baseline. What follows?",
        [
            Option("The test rows are too few to say.", "Or the gain is small.", right=True),
            Option("The model is useless.", "Not shown: the interval may include a large gain."),
            Option(
                "The seed should be changed.", "Trying seeds until one passes is choosing luck."
            ),
        ],
    ),
    Question(
        "The leak checks find nothing. What does that show?",
        [
            Option(
                "The score will hold in use.", "The rows may still differ from those met in use."
            ),
            Option("A few known leaks are absent.", "A subtler one may remain.", right=True),
            Option("No feature comes from after the event.", "Only a near-perfect one is noticed."),
        ],
    ),
    Question(
        "Where does a pipeline get the median that fills a test row's missing value?",
        [
            Option("From the test rows.", "In real use there may be only one new row."),
            Option("From all the rows.", "Then the test rows would have shaped the model."),
            Option("From the training rows.", "It is learned like any parameter.", right=True),
        ],
    ),
]

UNIT = Unit(
    14,
    "your-own-data",
    [CHOOSE_THE_SPLIT, FILL_THE_GAPS, READ_THE_VERDICT, VERDICT_FROM_INTERVAL, SECOND_ATTEMPT],
    QUIZ,
)
