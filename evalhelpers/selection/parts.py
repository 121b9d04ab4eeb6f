"""Rows that a model can be fitted on or scored on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Label, joint_classes, labels, positive_class, usual_pair
from evalhelpers.inputs.tables import Table, table, take
from evalhelpers.inputs.vectors import Array, Floats, Indices, numbers, same_rows, vector
from evalhelpers.results import Result
from evalhelpers.selection import responses
from evalhelpers.selection.estimators import Model, check_predicts
from evalhelpers.selection.named_metrics import MetricLike
from evalhelpers.selection.scoring import Scorer


def target(y: object, *, classifying: bool, name: str = "y") -> tuple[Array, tuple[Label, ...]]:
    """The checked target and, for a classifier, its classes."""
    if not classifying:
        return numbers(y, name), ()
    found = labels(y, name)
    return found.decoded(), found.classes


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Result):
    """One model's answers beside the truth. `classes` is empty for regression."""

    y_true: Array
    y_pred: Array
    classes: tuple[Label, ...]
    positive: Label | None
    _scores: dict[Label, Floats]

    @property
    def y_score(self) -> Floats | None:
        """The positive class's probability or, from a model with none, its decision function.

        With many classes and no positive one, a column for each. None for regression.
        """
        if not self._scores:
            return None
        if self.positive is None and len(self.classes) > 2:
            return np.column_stack(list(self._scores.values()))
        return self._scores[positive_class(self.classes, self.positive)]

    @property
    def ranking(self) -> Floats | None:
        """`y_score` in the same order, but such that a tree's 0s and 1s do not pass for labels."""
        return None if self.y_score is None else 2 * self.y_score

    def frame(self) -> pd.DataFrame:
        columns = {"y_true": self.y_true, "y_pred": self.y_pred}
        if self.positive in self._scores:
            columns["y_score"] = self._scores[self.positive]
        return pd.DataFrame(columns)

    def _shown_frame(self) -> pd.DataFrame:
        return self.frame().head()

    def summary(self) -> list[str]:
        return [f"Predictions for {len(self.y_true):,} rows. The first few:"]


class Part:
    """Some rows of `X` and `y`. `eh.split` makes these, or make one from rows held out earlier.

    >>> len(Part([[1], [2], [3]], [10, 20, 30]))
    3
    """

    def __init__(self, X: Table, y: Any) -> None:
        self.X = table(X)
        self.y: Any = y if isinstance(y, pd.Series) else vector(y, "y")
        same_rows(X=(X, self.X.shape[0]), y=(y, len(vector(y, "y"))))

    def take(self, rows: Indices) -> "Part":
        part = object.__new__(Part)  # These rows have been checked already.
        part.X, part.y = take(self.X, rows), take(self.y, rows)
        return part

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<{len(self):,} rows, in .X and .y>"

    def score(
        self, model: Model, metric: MetricLike | None = None, *, positive: Label | None = None
    ) -> float:
        """A fitted model's score on these rows: accuracy or MSE unless a metric is given."""
        y, classes = self._target_for(model)
        scorer = Scorer(metric, classes, positive)
        return scorer(y, scorer.respond(model, self.X))

    def predict(self, model: Model, *, positive: Label | None = None) -> Predictions:
        """A fitted model's predictions for these rows, beside the truth."""
        y, classes = self._target_for(model)
        scores = {}
        if classes and hasattr(model, "predict_proba"):
            columns = responses.class_probabilities(model, self.X, classes).T
            scores = dict(zip(classes, columns, strict=True))
        elif classes and hasattr(model, "decision_function"):
            scores = {label: responses.ranking_scores(model, self.X, label) for label in classes}
        if classes and (positive is not None or usual_pair(classes)):
            positive = positive_class(classes, positive)
        return Predictions(
            y.copy(), responses.predictions(model, self.X), classes, positive, scores
        )

    def _target_for(self, model: Model) -> tuple[Array, tuple[Label, ...]]:
        check_predicts(model)
        fitted_on = getattr(model, "n_features_in_", None)
        if len(self.X.shape) == 2 and fitted_on not in (None, self.X.shape[1]):
            raise InputError(
                f"model was fitted on {fitted_on} columns, but X has {self.X.shape[1]}. Pick the "
                "columns before you split, or in the first step of a pipeline."
            )
        sample = responses.predictions(model, take(self.X, np.arange(1)))
        if hasattr(model, "__sklearn_tags__"):
            classifying = is_classifier(model)
        else:
            classifying = hasattr(model, "classes_") or sample.dtype.kind != "f"
        y, classes = target(self.y, classifying=classifying)
        if not classifying:
            return y, ()
        known = labels(getattr(model, "classes_", sample), "model.classes_").classes
        return y, joint_classes(y=classes, model=known)
