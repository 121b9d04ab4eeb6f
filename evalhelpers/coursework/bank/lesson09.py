"""Grid search."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import evalhelpers as eh
from evalhelpers.coursework.exercise import Function, Mistake, Value


def scale_held_out(X_train: Any, X_held_out: Any) -> Any:
    return (X_held_out - X_train.mean(axis=0)) / X_train.std(axis=0)


def _tables() -> Iterator[tuple[Any, Any]]:
    yield np.array([[1.0], [5.0]]), np.array([[7.0], [13.0]])
    random = np.random.default_rng(0)
    for rows, columns in ((3, 2), (4, 2), (6, 3), (10, 2)):
        X = random.integers(1, 30, (rows + 3, columns)) * 10.0 ** np.arange(columns)
        yield X[:rows], X[rows:]


SCALE_BY_HAND = Function(
    name="scale-by-hand",
    title="what the pipeline does",
    section="Two hyperparameters: a grid",
    question="Do the scaler's job for one round. `X_train` and `X_held_out` are arrays with a "
    "column for each feature. Return the held-out rows, scaled as the pipeline would scale them. "
    "A column's spread is its `np.std`, and `axis=0` gives a result for each column.",
    reference=scale_held_out,
    cases=_tables,
    mistakes=[
        Mistake(
            "preprocesses before splitting",
            lambda train, held_out: scale_held_out(np.vstack([train, held_out]), held_out),
            "Your means and spreads come from all the rows together, so the held-out rows have "
            "had a part in the fitting.",
        ),
        Mistake(
            "refits the scaler on held-out rows",
            lambda _, held_out: scale_held_out(held_out, held_out),
            "You scaled the held-out rows by their own means and spreads, so a number no longer "
            "means what it meant in training.",
        ),
        Mistake(
            "scales all features together",
            lambda train, held_out: scale_held_out(train.ravel(), held_out),
            "You used one mean and one spread for the whole table. Each feature needs its own.",
        ),
        Mistake(
            "divides by the variance",
            lambda train, held_out: scale_held_out(train, held_out) / train.std(axis=0),
            "You divided by the square of the spread.",
        ),
        Mistake(
            "returns the training rows",
            lambda train, _: scale_held_out(train, train),
            "Those are the training rows, scaled. The question asks for the held-out ones.",
        ),
    ],
    hints=(
        "A scaler is fitted, like a model. Which rows may it learn from?",
        "Take `mean(axis=0)` and `std(axis=0)` of `X_train`, and apply them to `X_held_out`.",
    ),
    why="Held-out rows are measured with the training rows' ruler, as rows in real use will be.",
)


def _fits() -> int:
    return 6 * 4 * 3 * 5


COUNT_THE_FITS = Value(
    name="count-the-fits",
    title="before you press run",
    section="Two hyperparameters: a grid",
    question="You plan to tune a random forest over 6 depths, 4 numbers of trees and 3 sizes of "
    "leaf, with 5 folds. How many forests must be fitted to score the whole grid?",
    reference=_fits,
    mistakes=[
        Mistake(
            "forgets the folds",
            lambda: 6 * 4 * 3,
            "That is the number of candidates. One fit is not enough to cross-validate each.",
        ),
        Mistake(
            "adds the grid's sides",
            lambda: (6 + 4 + 3) * 5,
            "That would tune each setting by itself. A grid tries every combination.",
        ),
        Mistake(
            "fits once for each training fold",
            lambda: 6 * 4 * 3 * 4,
            "Each fit uses four of the folds, but that is not the number of rounds.",
        ),
        Mistake(
            "counts the final refit",
            lambda: _fits() + 1,
            "The winner is indeed refitted, but that comes after the grid has been scored.",
        ),
    ],
    hints=(
        "Count the combinations first, as if the loops stood one inside another.",
        "Multiply the three numbers of values. Each combination is then fitted once for each fold.",
    ),
    why="72 candidates take five fits each. At a minute for each fit, that is six hours.",
)


def tuned_error(model: Any, grid: Any, train: Any, test: Any) -> Any:
    result = eh.grid_search(model, grid, train.X, train.y, metric=eh.mse, folds=3)
    return test.score(result.best_model, eh.mse)


def _searches() -> Iterator[tuple[Any, ...]]:
    # With these seeds the folds and the test rows prefer different candidates.
    grids = ({"degree": [1, 3]}, {"degree": [1, 2, 3]}, {"lam": [10, 0.1]})
    for seed, grid in zip((0, 1, 7), grids, strict=True):
        random = np.random.default_rng(seed)
        X = random.uniform(-1, 1, (21, 1))
        y = 10 * np.sin(2.5 * X[:, 0]) + random.normal(0, 5, len(X))
        yield eh.polynomial_regression(3), grid, eh.Part(X[:15], y[:15]), eh.Part(X[15:], y[15:])


def _search(model: Any, grid: Any, part: Any, **held_out: Any) -> Any:
    return eh.grid_search(model, grid, part.X, part.y, metric=eh.mse, **(held_out or {"folds": 3}))


def _on_all_rows(model: Any, grid: Any, train: Any, test: Any) -> Any:
    everything = eh.Part(np.vstack([train.X, test.X]), np.append(train.y, test.y))
    return tuned_error(model, grid, everything, test)


TUNE_AND_REPORT = Function(
    name="tune-and-report",
    title="from grid to report",
    section="Refit the winner, and test it once",
    question="Tune the regression `model` over `grid` with `eh.grid_search`, by MSE and with 3 "
    "folds. Return the MSE that belongs in your report. `train` and `test` are parts, and `test` "
    "is not sealed.",
    reference=tuned_error,
    cases=_searches,
    mistakes=[
        Mistake(
            "reports the search's best score",
            lambda model, grid, train, _: _search(model, grid, train).best_score,
            "That score won the search, so it was picked partly for its luck.",
        ),
        Mistake(
            "tunes on the test set",
            lambda model, grid, train, test: (
                _search(model, grid, train, validation=test).best_score
            ),
            "That is the lowest test error of any candidate, so the test rows chose the winner.",
        ),
        Mistake(
            "scores on training rows",
            lambda model, grid, train, _: tuned_error(model, grid, train, train),
            "You scored the winner on the rows that it was refitted to.",
        ),
        Mistake(
            "searches before splitting",
            _on_all_rows,
            "The test rows were in your search, so the winner was chosen and fitted with them.",
        ),
        Mistake(
            "fits on test rows",
            lambda model, grid, _, test: tuned_error(model, grid, test, test),
            "You ran the search on the test rows, and then scored its winner on them.",
        ),
    ],
    hints=(
        "The search should see only one of the parts. The other is used once, afterwards.",
        "Search on `train.X` and `train.y`, and pass the result's `.best_model` to `test.score`.",
    ),
    why="The folds chose the winner, and rows with no say in that choice graded it.",
)


def winner_and_mse(depths: Any, scores: Any) -> Any:
    best = np.argmax(scores)
    return depths[best], -scores[best]


def _negated_errors() -> Iterator[tuple[Any, Any]]:
    yield [2, 4], np.array([-9.0, -5.0])
    yield [3, 5, 8], np.array([-2.5, -4.0, -7.5])
    yield [2, 4, 8, 16], np.array([-31.0, -22.5, -19.5, -26.0])
    yield [2, 3, 6, 9], np.array([-0.9, -0.4, -0.4, -0.7])


MINUS_SIGN = Function(
    name="minus-sign",
    title="scikit-learn's minus sign",
    section="The same in plain scikit-learn",
    question="`GridSearchCV` always takes the highest score, so for a regression you ask it for "
    '`"neg_mean_squared_error"`. The array `scores` holds its mean score for each of the tree '
    "`depths`, which are listed simplest first. Return the winning depth and its MSE.",
    reference=winner_and_mse,
    cases=_negated_errors,
    mistakes=[
        Mistake(
            "keeps a negated error",
            lambda depths, scores: (depths[np.argmax(scores)], scores.max()),
            "You have the right depth, but its MSE is below zero, which no mean of squares can be.",
        ),
        Mistake(
            "maximises an error",
            lambda depths, scores: (depths[np.argmin(scores)], -scores.min()),
            "You chose the depth with the largest MSE. The minus sign has turned the order round.",
        ),
        Mistake(
            "minimises a negated error",
            lambda depths, scores: (depths[np.argmin(scores)], scores.min()),
            "You took the scores for MSEs. The lowest is the worst, and no MSE is below zero.",
        ),
        Mistake(
            "gives the position for the value",
            lambda _, scores: (np.argmax(scores), -scores.max()),
            "Your first number is the winner's position in the list, and not its depth.",
        ),
        Mistake(
            "breaks a tie towards the flexible",
            lambda depths, scores: winner_and_mse(depths[::-1], scores[::-1]),
            "When two depths tie, you take the deeper tree, which has gained nothing by it.",
        ),
    ],
    hints=(
        "A score of −5 stands for an MSE of 5. Is that better or worse than a score of −9?",
        "`np.argmax(scores)` finds the first of the best. Change the sign of that score.",
    ),
    why="The minus sign is only there so that higher is better. Take it off before you report.",
)
