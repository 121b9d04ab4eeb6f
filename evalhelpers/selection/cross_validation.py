"""One model's score on rows that it was not fitted on, fold by fold."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import UndefinedMetricWarning, collecting_reasons, warn
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Floats, Indices
from evalhelpers.results import Result, show
from evalhelpers.selection.estimators import Model
from evalhelpers.selection.folds import FoldsLike
from evalhelpers.selection.loop import Loop, Outcome, Trial
from evalhelpers.selection.named_metrics import Metric, MetricLike
from evalhelpers.selection.parts import Part
from evalhelpers.selection.steps import candidates
from evalhelpers.selection.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """`scores` has one score per fold. `pooled` scores all the held-out predictions at once.

    Two results with the same `fingerprint` come from the same folds of the same target.
    """

    scores: Floats
    pooled: float
    rows: Indices
    metric: Metric
    method: str
    train_rows: Indices
    positive: Label | None
    fingerprint: tuple[int, ...]

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"held-out rows": self.rows, self.metric.name: self.scores},
            index=pd.RangeIndex(1, len(self.scores) + 1, name="fold"),
        )

    def summary(self) -> list[str]:
        return [
            f"Scored by {self.metric.name} on {self.method}.",
            f"Mean of the folds: {show(self.mean)}. All predictions pooled: {show(self.pooled)}.",
        ]


def cross_validate(
    model: Model,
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
) -> CrossValidation:
    """Hold out each fold in turn, fit a fresh copy of the model on the rest, and score it.

    `folds` is a number (5 if not given), a scikit-learn splitter, or a list of (train, held-out)
    row positions. A number shuffles the rows, and stratifies them for a classifier.

    >>> from sklearn.dummy import DummyRegressor
    >>> halves = [([2, 3], [0, 1]), ([0, 1], [2, 3])]
    >>> cross_validate(DummyRegressor(), [[0], [1], [2], [3]], [1, 3, 5, 7], folds=halves).mean
    17.0
    """
    study = Study(
        model, X, y, metric, folds, validation, groups, time, positive, higher_is_better, seed
    )
    only = candidates(model, [{}], study.seed)
    trials = (Trial(train, held_out, only) for train, held_out, _ in study.parts())
    return score_folds(study, trials, jobs)


def score_folds(study: Study, trials: Iterable[Trial], jobs: int) -> CrossValidation:
    """Run one trial, of one candidate, for each of the study's folds."""
    outcomes = []
    for outcome in Loop(study.scorer, jobs, keep_answers=True).run(
        trials, study.folds.count, "Folds"
    ):
        outcome.raise_failure(f"on fold {outcome.trial + 1}")
        outcomes.append(outcome)
    truths, responses = zip(*(each.answers for each in outcomes if each.answers), strict=True)
    pooled_truth = np.concatenate(truths)
    with collecting_reasons() as pooling_reasons:
        pooled = study.scorer(pooled_truth, np.concatenate(responses))
    trained = [(len(train), zlib.crc32(train.tobytes())) for train, _ in study.folds.pairs()]
    train_rows, train_digests = zip(*trained, strict=True)
    result = CrossValidation(
        np.array([outcome.score for outcome in outcomes]),
        pooled,
        np.array([len(truth) for truth in truths]),
        study.scorer.metric,
        study.folds.method,
        np.array(train_rows),
        study.scorer.positive,
        (*train_digests, zlib.crc32(pooled_truth.tobytes())),
    )
    _explain_undefined(result, outcomes, pooling_reasons)
    return result


def _explain_undefined(
    result: CrossValidation, outcomes: list[Outcome], pooling_reasons: list[str]
) -> None:
    undefined = [outcome for outcome in outcomes if outcome.why_undefined]
    if undefined:
        # Scores from different fits are not on one scale, so a pooled ranking would mislead.
        poolable = math.isfinite(result.pooled) and result.metric.needs != "score"
        remedy = (
            f" If the folds are too small for this metric, use .pooled ({show(result.pooled)}), "
            "which scores all the held-out predictions together."
        )
        warn(
            f"{len(undefined):,} of {len(outcomes):,} folds have no finite score, so .mean is "
            f"{result.mean}. In fold {undefined[0].trial + 1}: {undefined[0].why_undefined}"
            + (remedy if poolable else ""),
            UndefinedMetricWarning,
        )
    elif pooling_reasons:
        warn(f".pooled is {result.pooled}. {pooling_reasons[0]}", UndefinedMetricWarning)
