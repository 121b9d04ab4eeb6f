"""Training and validation scores as a model grows more complex, or gets more rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError, UndefinedMetricWarning, warn
from evalhelpers.inputs.labels import Label, labels
from evalhelpers.inputs.options import row_count, value_list
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Floats, Indices
from evalhelpers.results import Result
from evalhelpers.selection.contest import Contest, hold_contest
from evalhelpers.selection.estimators import Model
from evalhelpers.selection.folds import FoldsLike
from evalhelpers.selection.loop import Loop, Trial
from evalhelpers.selection.named_metrics import Metric, MetricLike
from evalhelpers.selection.parts import Part
from evalhelpers.selection.steps import candidates
from evalhelpers.selection.study import Study

DEFAULT_SHARES = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)


@dataclass(frozen=True, eq=False, repr=False)
class ComplexityCurve(Contest, Result):
    """`train` and `validation` hold the mean over the folds for each of `values`."""

    hyperparameter: str
    train: Floats

    @property
    def values(self) -> list[Any]:
        return [settings[self.hyperparameter] for settings in self.candidates]

    @property
    def validation(self) -> Floats:
        return self.means

    @property
    def best_value(self) -> Any:
        return self.best_params[self.hyperparameter]

    def frame(self) -> pd.DataFrame:
        index = pd.Index(self.values, name=self.hyperparameter, dtype=object, tupleize_cols=False)
        return pd.DataFrame({"train": self.train, "validation": self.validation}, index=index)


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve(Result):
    """`train` and `validation` hold the mean over the folds for each of `sizes`.

    `scores[i, j]` is the validation score of fold i at size j.
    """

    sizes: list[int]
    train: Floats
    scores: Floats
    metric: Metric
    method: str

    @property
    def validation(self) -> Floats:
        return np.asarray(self.scores.mean(axis=0))

    def frame(self) -> pd.DataFrame:
        index = pd.Index(self.sizes, name="training rows")
        return pd.DataFrame({"train": self.train, "validation": self.validation}, index=index)

    def summary(self) -> list[str]:
        return [f"Scored by {self.metric.name} on {self.method}."]


def complexity_curve(
    model: Model,
    hyperparameter: str,
    values: Iterable[Any],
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
) -> ComplexityCurve:
    """The training and validation score at each value of one hyperparameter.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> X, y = cars.X[["horsepower"]], cars.y
    >>> complexity_curve(eh.polynomial_regression(), "degree", [1, 2], X, y).train.round()
    array([24., 19.])
    """
    study = Study(
        model, X, y, metric, folds, validation, groups, time, positive, higher_is_better, seed
    )
    if not isinstance(hyperparameter, str):
        raise InputError(f"hyperparameter must be a name such as 'degree', not {hyperparameter!r}.")
    grid = [{hyperparameter: value} for value in value_list(values, "values")]
    contest, train = hold_contest(study, grid, jobs, score_training=True)
    return ComplexityCurve(**vars(contest), hyperparameter=hyperparameter, train=train.mean(axis=1))


def learning_curve(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    sizes: Iterable[float] | None = None,
    metric: MetricLike | None = None,
    folds: FoldsLike = None,
    validation: Part | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    positive: Label | None = None,
    higher_is_better: bool | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> LearningCurve:
    """The training and validation score when only some of the training rows are used.

    `sizes` are numbers of rows, or shares of the training rows up to 1.0. Each sample is random,
    keeps the classes' proportions, and contains the smaller ones.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> learning_curve(eh.polynomial_regression(), cars.X, cars.y, sizes=[20, 1.0]).sizes
    [20, 313]
    """
    study = Study(
        model, X, y, metric, folds, validation, groups, time, positive, higher_is_better, seed
    )
    counts = _row_counts(sizes, study)
    only = candidates(model, [{}], study.seed)

    def trials() -> Iterator[Trial]:
        random = np.random.RandomState(study.seed)
        for train, held_out, rows in study.parts():
            order = _sampling_order(study, rows, random)
            yield from (Trial(train.take(order[:count]), held_out, only) for count in counts)

    scores, train_scores = np.empty((2, study.folds.count, len(counts)))
    undefined = []
    for outcome in Loop(study.scorer, jobs, score_training=True).run(
        trials(), scores.size, "Sizes"
    ):
        fold, step = divmod(outcome.trial, len(counts))
        where = f"on {counts[step]:,} training rows of fold {fold + 1}"
        outcome.raise_failure(f"{where} (if that is too few for it, raise sizes)")
        scores[fold, step], train_scores[fold, step] = outcome.score, outcome.train_score
        if outcome.why_undefined:
            undefined.append(f"The curve has a gap: fitted {where}, {outcome.why_undefined}")
    if undefined:
        warn(undefined[0], UndefinedMetricWarning)
    return LearningCurve(
        counts, train_scores.mean(axis=0), scores, study.scorer.metric, study.folds.method
    )


def _row_counts(sizes: Iterable[float] | None, study: Study) -> list[int]:
    available = min(len(train) for train, _ in study.folds.pairs())
    counts = [
        available if isinstance(size, float) and size == 1 else row_count(size, "sizes", available)
        for size in value_list(DEFAULT_SHARES if sizes is None else sizes, "sizes")
    ]
    if sizes is None:
        least = min(available, max(5, len(study.classes)))
        return sorted({max(count, least) for count in counts})
    if max(counts) > available:
        raise InputError(
            f"sizes asks for {max(counts):,} rows, but only {available:,} are left to train on "
            "once some are held out. Use that as the largest size, or 1.0 for all."
        )
    return counts


def _sampling_order(study: Study, rows: Indices, random: np.random.RandomState) -> Indices:
    """An order of a fold's training rows in which the first n are a fair sample, for every n."""
    if study.ties.time is not None:
        return np.argsort(-study.ties.time[rows], kind="stable")  # The latest rows matter most.
    order = random.permutation(len(rows))
    if not study.classifying:
        return order
    classes = pd.Series(labels(study.data.y[rows[order]], "y").codes)
    progress = classes.groupby(classes).cumcount() / classes.groupby(classes).transform("size")
    return order[np.argsort(progress.to_numpy(), kind="stable")]
