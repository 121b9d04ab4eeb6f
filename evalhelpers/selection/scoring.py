"""A metric joined to one task: what to ask a model for, and how to score the answer."""

import inspect
from typing import Any

import numpy as np
from scipy import special

from evalhelpers.errors import InputError, collecting_reasons
from evalhelpers.inputs.labels import Label, labels, positive_class, usual_pair
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Array
from evalhelpers.metrics.classification import accuracy
from evalhelpers.metrics.counts import class_counts
from evalhelpers.metrics.probability import logistic_loss
from evalhelpers.metrics.regression import mse
from evalhelpers.selection import responses
from evalhelpers.selection.estimators import Model
from evalhelpers.selection.named_metrics import MetricLike, resolve


class Scorer:
    """Settles the classes and the positive one once, so that every fold means the same by them.

    `classes` is empty for regression.
    """

    def __init__(
        self,
        metric: MetricLike | None,
        classes: tuple[Label, ...],
        positive: Label | None = None,
        higher_is_better: bool | None = None,
    ) -> None:
        default = accuracy if classes else mse
        self.metric = resolve(default if metric is None else metric, higher_is_better)
        self._classes = classes
        self._options = dict(self.metric.options)
        self._positive: Label | None = None
        self._recodes = False
        if classes:
            self._settle_positive(positive)
        elif self.metric.needs != "values":
            raise InputError(
                f"metric is {self.metric.name}, which is for classifiers, but the model predicts "
                "quantities. Use a classifier, or a metric such as eh.mse."
            )

    def _settle_positive(self, positive: Label | None) -> None:
        function = self.metric.function
        accepted = inspect.signature(function).parameters
        keyword = next((name for name in ("positive", "pos_label") if name in accepted), "")
        bound = self._options.pop(keyword, None)
        if bound is not None and positive is not None and bound != positive:
            raise InputError(
                f"positive={positive!r}, but the metric is set to {bound!r}. Keep one."
            )
        positive = bound if positive is None else positive
        from_scikit_learn = getattr(function, "__module__", "").startswith("sklearn.")
        if positive is None and keyword and not from_scikit_learn:
            default = accepted[keyword].default  # scikit-learn's default of 1 is only a guess.
            positive = None if default is inspect.Parameter.empty else default
        two = len(self._classes) <= 2
        averaged = self._options.get("average") not in (None, "binary")
        # These take no label, so they are given 1 for the positive class and 0 for the rest.
        self._recodes = self._reads_scores or "likelihood_ratio" in getattr(
            function, "__name__", ""
        )
        about_one_class = (
            (two or not averaged) if self._recodes else (bool(keyword) and not averaged)
        )
        if positive is not None or (about_one_class and two):
            positive = positive_class(self._classes, positive)
        if about_one_class:
            self._positive = positive
            if positive is not None and not self._recodes:
                self._options[keyword] = positive
        elif not (self.metric.built_in or from_scikit_learn or keyword):
            self._refuse_unheard(positive)

    def _refuse_unheard(self, positive: Label | None) -> None:
        usual = usual_pair(self._classes)
        if usual and positive == usual[0]:
            raise InputError(
                f"positive={positive!r} cannot reach metric {self.metric.name}, which would "
                f"probably score class {usual[1]!r}. Give the function an argument named positive."
            )

    @property
    def positive(self) -> Label | None:
        """The class that the score is about, if it is about one."""
        return self._positive

    @property
    def _reads_scores(self) -> bool:
        return self.metric.needs in ("probability", "score")

    def rehearse(self, y: Array) -> None:
        """Score perfect predictions, so that a wrong option fails before anything is fitted."""
        if self.metric.built_in:
            with collecting_reasons():
                shape = (len(y),) if self._positive is not None else (len(y), len(self._classes))
                self(y, np.full(shape, 0.5) if self._reads_scores else y)

    def resolution(self, y: Array) -> float:
        """The change in score that mere rounding in the predictions could cause."""
        if self._classes or not self.metric.built_in:
            return 0
        with collecting_reasons():
            rounding = 1e-13 * np.abs(y).max() + 1e-10 * y.std()
            return float(np.nan_to_num(abs(self(y, y + rounding) - self(y, y))))

    def respond(self, model: Model, X: Table) -> Array:
        if not self._reads_scores:
            return responses.predictions(model, X)
        if self._positive is None and self.metric.needs == "score":
            return np.column_stack(
                [responses.ranking_scores(model, X, each) for each in self._classes]
            )
        if self._positive is None:
            return responses.class_probabilities(model, X, self._classes)
        if self.metric.function is logistic_loss:
            return responses.logits(model, X, self._positive)
        if self.metric.needs == "score":
            return responses.ranking_scores(model, X, self._positive)
        return responses.class_probabilities(model, X, (self._positive,))[:, 0]

    def __call__(self, y: Array, response: Array) -> float:
        function, options = self.metric.function, self._options
        if self.metric.built_in and self.metric.needs == "labels":
            return function(class_counts(y, response, self._classes), **options)
        if self._recodes and self._positive is not None:
            y = (y == self._positive).astype(int)
            response = response if self._reads_scores else (response == self._positive).astype(int)
        elif function is logistic_loss:
            # With many classes, the loss is −log of the probability given to the true one.
            given = response[np.arange(len(y)), labels(y, "y").among(self._classes).astype(int)]
            y, response = np.ones(len(y)), special.logit(given)
        elif self._reads_scores and self.metric.built_in:
            positive_class(self._classes, None)  # Raises the error that asks for one.
        if function is logistic_loss:
            options = {**options, "logits": True}
        elif self.metric.built_in and self.metric.needs == "score":
            response = 2 * response  # Same ranking, but a tree's 0s and 1s do not pass for labels.
        return _one_number(function(y.copy(), response.copy(), **options))


def _one_number(score: Any) -> float:
    if np.ndim(score) != 0 or np.asarray(score).dtype.kind not in "biuf":
        raise InputError(f"metric must return one number, but it returned {score!r}.")
    return float(score)
