"""Nested cross-validation: the score of a whole search, on rows that took no part in it."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import LeakageWarning
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.options import whole_number
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Floats
from evalhelpers.results import show, show_settings
from evalhelpers.selection.contest import Contest, Settings, hold_contest
from evalhelpers.selection.cross_validation import CrossValidation, score_folds
from evalhelpers.selection.estimators import Model
from evalhelpers.selection.folds import FoldsLike
from evalhelpers.selection.loop import Trial
from evalhelpers.selection.named_metrics import MetricLike
from evalhelpers.selection.search import Grid, combinations
from evalhelpers.selection.steps import candidates
from evalhelpers.selection.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Nested(CrossValidation):
    """For each outer fold, `chosen` has its search's winner and `inner_scores` its best score."""

    chosen: list[Settings]
    inner_scores: Floats

    def frame(self) -> pd.DataFrame:
        table = super().frame()
        table["the search's best"] = self.inner_scores
        table["chosen"] = list(map(show_settings, self.chosen))
        return table

    def summary(self) -> list[str]:
        winners = len(Counter(map(show_settings, self.chosen)))
        return [
            *super().summary(),
            f"The searches' own best scores average {show(float(self.inner_scores.mean()))}, "
            f"and they picked {winners} different winner{'s' * (winners > 1)}.",
        ]


def nested_cross_validate(
    model: Model,
    grid: Grid,
    X: Table,
    y: ArrayLike,
    *,
    metric: MetricLike | None = None,
    folds: FoldsLike = None,
    inner_folds: FoldsLike = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    positive: Label | None = None,
    higher_is_better: bool | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> Nested:
    """In each fold, search `grid` on the training rows alone, and score the winner on the rest.

    `inner_folds` is a number (5 if not given) or a splitter.

    >>> import evalhelpers as eh
    >>> cars, grid = eh.load("auto"), {"degree": [1, 2]}
    >>> nested_cross_validate(eh.polynomial_regression(), grid, cars.X, cars.y).chosen[0]
    {'degree': 2}
    """
    study = Study(model, X, y, metric, folds, None, groups, time, positive, higher_is_better, seed)
    if inner_folds is not None and not hasattr(inner_folds, "get_n_splits"):
        whole_number(inner_folds, "inner_folds", least=2)
    settings, contests = combinations(grid), list[Contest]()

    def trials() -> Iterator[Trial]:
        for train, held_out, rows in study.parts():
            ties = (None if tie is None else tie[rows] for tie in study.ties)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", LeakageWarning)  # The outer folds report it once.
                inner = Study(
                    model,
                    train.X,
                    train.y,
                    metric,
                    inner_folds,
                    None,
                    next(ties),
                    next(ties),
                    positive,
                    higher_is_better,
                    seed,
                )
                contests.append(hold_contest(inner, settings, jobs)[0])
            yield Trial(train, held_out, candidates(model, [contests[-1].best_params], study.seed))

    outer = score_folds(study, trials(), jobs=1)
    best_scores = np.array([contest.best_score for contest in contests])
    return Nested(
        **vars(outer), chosen=[each.best_params for each in contests], inner_scores=best_scores
    )
