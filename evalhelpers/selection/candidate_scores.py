"""Candidates scored on the same folds: which of them win, tie, or are barred."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import joblib
import numpy as np
from sklearn.exceptions import FitFailedWarning

from evalhelpers.errors import InputError, UndefinedMetricWarning, warn
from evalhelpers.fitting.candidates import Candidate, FoldFitter, candidates
from evalhelpers.fitting.experiment import Experiment
from evalhelpers.fitting.loop import Batch, Failure, check_jobs, run
from evalhelpers.fitting.scorers import FoldScores, Scorers
from evalhelpers.inputs.vectors import Floats
from evalhelpers.metrics.definition import Metric
from evalhelpers.predictions.from_model import predict
from evalhelpers.results import show, show_settings
from evalhelpers.selection.grids import Settings


@dataclass(frozen=True, eq=False, repr=False)
class CandidateScores:
    """`scores[i, j]` is the score of `candidates[i]` on fold j. `barred` says who cannot win.

    `other_means` has each candidate's mean by every metric after the first.
    """

    candidates: list[Settings]
    scores: Floats
    barred: dict[int, str]
    metric: Metric
    method: str
    resolution: float
    other_means: dict[str, Floats]

    @property
    def means(self) -> Floats:
        return np.asarray(self.scores.mean(axis=1))

    @property
    def leaders(self) -> list[int]:
        """The candidates with the best mean, as listed. Rounding noise does not break a tie."""
        gains = self.metric.gain(self.means)
        gains[list(self.barred)] = -np.inf
        return leaders(gains, self.resolution)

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


def leaders(gains: Floats, resolution: float) -> list[int]:
    return np.flatnonzero(np.isclose(gains, gains.max(), rtol=1e-12, atol=resolution)).tolist()


def _barred_sentence(found: CandidateScores) -> str:
    settings, why = found.failed[0]
    return (
        f"{len(found.barred):,} of {len(found.candidates):,} candidates cannot win. "
        f"With {show_settings(settings)}: {why}"
    )


def score_candidates(
    experiment: Experiment,
    scorers: Scorers,
    grid: list[Settings],
    *,
    jobs: int,
    score_training: bool = False,
) -> tuple[CandidateScores, Floats]:
    """Also the mean score on the training rows, by candidate and metric (NaN unless asked for)."""
    scorers.refuse_no_direction()
    check_jobs(jobs)
    models, folds = [experiment.fresh(settings) for settings in grid], experiment.folds.count
    unfitted = candidates(models, grid)
    order = sorted(range(len(grid)), key=lambda place: unfitted[place].turn)
    # Several batches per worker keep all of them busy; larger ones share more of their fits.
    size = (
        len(grid) if jobs == 1 else math.ceil(len(grid) * folds / 2 / joblib.effective_n_jobs(jobs))
    )

    def batches() -> Iterator[Batch[list[FoldScores]]]:
        for fold in experiment.each_fold(models, scorers.needs):
            for start in range(0, len(grid), size):
                fitter = FoldFitter(*fold, keep_train=score_training, seed=experiment.seed)
                some = order[start : start + size]
                yield [partial(_try, fitter, unfitted[place], scorers) for place in some]

    scores = np.full((2, len(grid), folds, len(scorers.each)), np.nan)
    barred: dict[int, str] = {}
    failure = None
    results = run(batches(), len(grid) * folds, jobs=jobs, seed=experiment.seed, title="Candidates")
    for (fold, place), result in zip(product(range(folds), order), list(results), strict=True):
        if isinstance(result, Failure):
            failure, why = failure or result, result.description
        else:
            scores[: len(result), place, fold] = [side.scores for side in result]
            why = result[0].reasons[0] or ""
        if why:
            barred.setdefault(place, f"{why} (fold {fold + 1})")
    means = scores.mean(axis=2)
    found = CandidateScores(
        grid,
        scores[0, :, :, 0],
        dict(sorted(barred.items())),
        scorers.metrics[0],
        experiment.folds.method,
        scorers.each[0].resolution(experiment.data.y),
        {each.name: means[0, :, n] for n, each in enumerate(scorers.metrics) if n},
    )
    if len(barred) == len(grid):
        hint = "" if failure else " Use fewer, larger folds, or see .pooled from eh.cross_validate."
        cause = failure.error if failure else None
        raise InputError(f"There is no winner: {_barred_sentence(found)}{hint}") from cause
    if barred:
        category = FitFailedWarning if failure else UndefinedMetricWarning
        warn(f"{_barred_sentence(found)} See .failed for all of them.", category)
    return found, means[1]


def _try(fitter: FoldFitter, candidate: Candidate, scorers: Scorers) -> list[FoldScores]:
    """Its scores on the held-out rows and, if those are kept, on the training rows."""
    if "model" in scorers.needs:  # Such a scorer may look inside it, so it gets the real thing.
        model, transformed = fitter.fit_whole(candidate)
    else:
        model, transformed = fitter.fit(candidate)
    sides = (transformed.held_out, fitter.held_out), (transformed.train, fitter.train)
    return [
        scorers.score(predict(model, X, rows.truth, scorers.needs, spare=False), model, rows)
        for X, rows in sides
        if X is not None
    ]
