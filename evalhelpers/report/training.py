"""What a report does with the training rows alone: choosing a model, and cross-validating it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evalhelpers.errors import InputError
from evalhelpers.fitting.experiment import Experiment
from evalhelpers.inputs.estimators import Model
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Floats
from evalhelpers.predictions.scoring import Scorer
from evalhelpers.report.constants import best_constant
from evalhelpers.report.folding import late_folds, usable_folds
from evalhelpers.report.task import Task
from evalhelpers.selection.cross_validation import cross_validate
from evalhelpers.selection.curves import LearningCurve, learning_curve
from evalhelpers.selection.fold_results import CrossValidation
from evalhelpers.selection.grids import Grid
from evalhelpers.selection.search import grid_search
from evalhelpers.splitting.folds import Pair, make_folds
from evalhelpers.splitting.parts import Part, rows_of
from evalhelpers.splitting.splits import split

SIZES = (0.125, 0.25, 0.5, 1.0)


class Plan(NamedTuple):
    """`names` are words for the grid's candidates, where we chose them."""

    model: Model
    grid: Grid | None = None
    test: float = 0.3
    folds: int = 5
    jobs: int = 1
    names: Sequence[str] = ()


class Scale(NamedTuple):
    """The scores of perfect predictions, and of the best constant on training and held-out rows."""

    perfect: float
    train: float
    validation: float

    def share(self, scores: Any, baseline: float) -> Any:
        """Scores as a share of a baseline's error: 0 is perfect, and 1 is no better than it."""
        return (scores - self.perfect) / (baseline - self.perfect or np.nan)


class Training:
    """`rows` are the positions in `data` of the training rows."""

    def __init__(self, data: Part, task: Task, plan: Plan) -> None:
        self.data, self.task, self.plan, seed = data, task, plan, task.seed
        stratify = bool(task.classes) and data.time is None
        self.parts = split(data, test=plan.test, stratify=stratify, seed=seed)
        self.rows = self.parts._dealt[1]["train"]
        if len(task.classes) == 2:
            self._refuse_one_sided()
        self.train = rows_of(self.parts.train, None)
        folds = usable_folds(plan.folds, self.train, len(task.classes), seed)
        self.folds = make_folds(folds, self.train, classifying=bool(task.classes), seed=seed)
        self._options: dict[str, Any] = {"metric": task.in_folds, "positive": task.positive}
        self._options |= {"seed": seed, "jobs": plan.jobs, "folds": self.folds}
        self.search = None
        if plan.grid is not None:
            self.search = grid_search(plan.model, plan.grid, self.train, **self._options)
        self.experiment = Experiment(
            plan.model, rows_of(self.train, None), self.folds, None, seed=seed
        )
        self.chosen = self.experiment.fresh(self.search.best_params if self.search else {})
        self.cv = cross_validate(self.chosen, self.train, **self._options)
        scorer = Scorer(task.metric, task.classes, usual=task.positive)
        self.constant = best_constant(scorer, self.train.y)

    def _refuse_one_sided(self) -> None:
        for name, chosen in self.parts._dealt[1].items():
            if missing := [
                label for label in self.task.classes if label not in self.data.y[chosen]
            ]:
                raise InputError(
                    f"The rows were {self.parts.method}, and the {name} rows hold no "
                    f"{missing[0]!r} at all, so no score would mean anything. Collect more rows "
                    "of that class."
                )

    def final_model(self) -> Model:
        if self.search:
            return self.search.best_model
        return self.experiment.refit(self.experiment.fresh())

    def cross_validated(
        self, folds: Sequence[Pair] | None = None, X: Table = None
    ) -> CrossValidation:
        """The chosen model, on other folds or with other features."""
        rows = rows_of(self.train, None)
        rows.X = rows.X if X is None else X
        options = self._options if folds is None else self._options | {"folds": folds}
        return cross_validate(self.chosen, rows, **options)

    @cached_property
    def constant_scores(self) -> Floats:
        options: dict[str, Any] = self._options | {"metric": self.task.metric, "jobs": 1}
        return cross_validate(self.constant, self.train, **options).scores

    @cached_property
    def has_signal(self) -> bool:
        """Whether the folds put the model ahead of a constant by two standard errors."""
        gains = self.task.gain(self.cv.scores - self.constant_scores)
        return bool(gains.mean() > 2 * gains.std(ddof=1) * np.sqrt(1 / len(gains) + 1 / 8))

    @cached_property
    def _curve_options(self) -> dict[str, Any]:
        late = late_folds(self.plan.folds, self.train, len(self.task.classes))
        return self._options | {"folds": late or self.folds}

    @cached_property
    def scale(self) -> Scale:
        """On the very rows of the learning curve's last point, to compare like with like."""
        options: dict[str, Any] = self._curve_options | {"metric": self.task.metric, "jobs": 1}
        curve = learning_curve(self.constant, self.train, sizes=[1.0], **options)
        return Scale(self.task.perfect(self.train.y), curve.train[0], curve.validation[0])

    def curve(self) -> LearningCurve:
        """The smallest sizes are dropped if they are too few rows for the model."""
        for first in range(len(SIZES) - 1):
            try:
                return learning_curve(
                    self.chosen, self.train, sizes=SIZES[first:], **self._curve_options
                )
            except InputError:
                continue
        return learning_curve(self.chosen, self.train, sizes=SIZES[-1:], **self._curve_options)
