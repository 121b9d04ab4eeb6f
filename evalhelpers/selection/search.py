"""Grid search: try every combination of hyperparameters and refit the best."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.options import value_list
from evalhelpers.inputs.tables import Table, copy_of
from evalhelpers.progress_bar import progress_bar
from evalhelpers.results import Result, show_setting
from evalhelpers.selection.contest import Contest, Settings, hold_contest
from evalhelpers.selection.estimators import Model, configured
from evalhelpers.selection.folds import FoldsLike
from evalhelpers.selection.named_metrics import MetricLike
from evalhelpers.selection.parts import Part
from evalhelpers.selection.study import Study

Grid: TypeAlias = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Iterable[Any]]]

MOST_CANDIDATES = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Search(Contest, Result):
    """`best_model` is the winner, refitted on all of X and y.

    `best_score` was used to choose, so it flatters the winner. Report the test set's score.
    """

    best_model: Model

    def frame(self) -> pd.DataFrame:
        table = pd.DataFrame(self.candidates, dtype=object)
        table[self.metric.name] = self.means
        if self.scores.shape[1] > 1:
            table["lowest fold"] = self.scores.min(axis=1)
            table["highest fold"] = self.scores.max(axis=1)
        first, *tied = self.leaders
        notes = {first: "best"} | dict.fromkeys(tied, "tie") | self.barred
        table["note"] = [notes.get(place, "") for place in table.index]
        return table

    def _shown_frame(self) -> pd.DataFrame:
        table = self.frame()
        for name in {name for settings in self.candidates for name in settings}:
            table[name] = [show_setting(settings.get(name, "")) for settings in self.candidates]
        table.loc[list(self.barred), "note"] = "cannot win"
        return table


def grid_search(
    model: Model,
    grid: Grid,
    X: Table,
    y: ArrayLike,
    *,
    metric: MetricLike | None = None,
    folds: FoldsLike = None,
    validation: Part | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    positive: Label | None = None,
    higher_is_better: bool | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> Search:
    """Cross-validate every combination in `grid` on the same folds. Ties go to the first listed.

    `grid` maps each hyperparameter to its values. A list of such grids tries each in turn.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> X, y = cars.X[["horsepower"]], cars.y
    >>> grid_search(eh.polynomial_regression(), {"degree": [1, 2]}, X, y).best_params
    {'degree': 2}
    """
    study = Study(
        model, X, y, metric, folds, validation, groups, time, positive, higher_is_better, seed
    )
    contest, _ = hold_contest(study, combinations(grid), jobs)
    best_model = configured(model, contest.best_params, study.seed)
    with progress_bar(1, "Refitting the best"):
        best_model.fit(copy_of(study.data.X), study.data.y.copy())
    return Search(**vars(contest), best_model=best_model)


def combinations(grid: Grid) -> list[Settings]:
    grids: Sequence[Any] = grid if isinstance(grid, list | tuple) else [grid]
    if not grids or not all(isinstance(each, Mapping) and each for each in grids):
        raise InputError(
            'grid must map at least one hyperparameter to its values, as in {"degree": [1, 2]}. '
            "It comes second, before X and y."
        )
    axes = [
        {str(name): value_list(each[name], f"grid[{name!r}]") for name in each} for each in grids
    ]
    count = sum(math.prod(map(len, each.values())) for each in axes)
    if count > MOST_CANDIDATES:
        raise InputError(
            f"grid has {count:,} combinations, and the limit is {MOST_CANDIDATES:,}. "
            "Search a coarse grid first, then a finer one around its best cell."
        )
    return [
        dict(zip(each, values, strict=True)) for each in axes for values in product(*each.values())
    ]
