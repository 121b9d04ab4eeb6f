"""Candidates scored on the same folds: which of them win, tie, or are barred."""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from sklearn.exceptions import FitFailedWarning

from evalhelpers.errors import InputError, UndefinedMetricWarning, warn
from evalhelpers.inputs.vectors import Floats
from evalhelpers.results import show, show_settings
from evalhelpers.selection.loop import Loop, Trial, describe
from evalhelpers.selection.named_metrics import Metric
from evalhelpers.selection.steps import candidates
from evalhelpers.selection.study import Study

Settings: TypeAlias = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    """`scores[i, j]` is the score of `candidates[i]` on fold j. `barred` says who cannot win."""

    candidates: list[Settings]
    scores: Floats
    barred: dict[int, str]
    metric: Metric
    method: str
    resolution: float

    @property
    def means(self) -> Floats:
        return np.asarray(self.scores.mean(axis=1))

    @property
    def leaders(self) -> list[int]:
        """The candidates with the best mean, as listed. Rounding noise does not break a tie."""
        gains = self.means if self.metric.higher_is_better else -self.means
        gains[list(self.barred)] = -np.inf
        return np.flatnonzero(
            np.isclose(gains, gains.max(), rtol=1e-12, atol=self.resolution)
        ).tolist()

    @property
    def best_params(self) -> Settings:
        return dict(self.candidates[self.leaders[0]])

    @property
    def best_score(self) -> float:
        return float(self.means[self.leaders[0]])

    @property
    def ties(self) -> list[Settings]:
        """All the candidates that share the best score, or none if the winner stands alone."""
        leaders = self.leaders
        return [self.candidates[place] for place in leaders] if len(leaders) > 1 else []

    @property
    def failed(self) -> list[tuple[Settings, str]]:
        """The candidates that cannot win, each with the reason."""
        return [(self.candidates[place], why) for place, why in self.barred.items()]

    def summary(self) -> list[str]:
        sentences = [
            f"Scored by {self.metric.name} on {self.method}.",
            f"Best: {show_settings(self.best_params)}, with {show(self.best_score)}.",
        ]
        if ties := self.ties:
            sentences.append(
                f"{len(ties)} candidates tie for best, and the first listed was taken."
            )
        if self.barred:
            sentences.append(_barred_sentence(self))
        return sentences


def _barred_sentence(contest: Contest) -> str:
    settings, why = contest.failed[0]
    return (
        f"{len(contest.barred):,} of {len(contest.candidates):,} candidates cannot win. "
        f"With {show_settings(settings)}: {why}"
    )


def hold_contest(
    study: Study, grid: list[Settings], jobs: int, *, score_training: bool = False
) -> tuple[Contest, Floats]:
    """The contest, and the scores on the training rows (NaN unless asked for)."""
    metric = study.scorer.metric
    if metric.higher_is_better is None:
        raise InputError(
            f"To choose by metric {metric.name}, its direction must be known. Pass "
            "higher_is_better=True for a score, or higher_is_better=False for an error."
        )
    entrants = candidates(study.model, grid, study.seed)
    trials = (Trial(train, held_out, entrants) for train, held_out, _ in study.parts())
    scores, train_scores = np.full((2, len(grid), study.folds.count), np.nan)
    barred: dict[int, str] = {}
    error = None
    for outcome in Loop(study.scorer, jobs, score_training).run(trials, scores.size, "Candidates"):
        place = outcome.candidate, outcome.trial
        scores[place], train_scores[place] = outcome.score, outcome.train_score
        error = error or outcome.error
        if not math.isfinite(outcome.score):
            why = describe(outcome.error) if outcome.error else outcome.why_undefined
            barred.setdefault(outcome.candidate, f"{why} (fold {outcome.trial + 1})")
    contest = Contest(
        grid,
        scores,
        dict(sorted(barred.items())),
        metric,
        study.folds.method,
        study.scorer.resolution(study.data.y),
    )
    if len(barred) == len(grid):
        hint = "" if error else " Use fewer, larger folds, or see .pooled from eh.cross_validate."
        raise InputError(f"There is no winner: {_barred_sentence(contest)}{hint}") from error
    if barred:
        category = FitFailedWarning if error else UndefinedMetricWarning
        warn(f"{_barred_sentence(contest)} See .failed for all of them.", category)
    return contest, train_scores
