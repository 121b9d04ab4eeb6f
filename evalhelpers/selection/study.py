"""A model, its data, a metric and some folds, checked together before anything is fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from evalhelpers.errors import GoldenRuleError, InputError
from evalhelpers.inputs.labels import Label, joint_classes, labels
from evalhelpers.inputs.options import random_seed
from evalhelpers.inputs.tables import Table, refuse_flat_numbers, refuse_other_columns
from evalhelpers.inputs.vectors import Indices
from evalhelpers.selection.copies import Copies
from evalhelpers.selection.estimators import Model, check_refittable
from evalhelpers.selection.folds import Folds, FoldsLike, make_folds
from evalhelpers.selection.layout import layout
from evalhelpers.selection.named_metrics import MetricLike
from evalhelpers.selection.parts import Part, target
from evalhelpers.selection.scoring import Scorer
from evalhelpers.selection.sealed import RULE, WAY_OUT, SealedPart


class Study:
    def __init__(
        self,
        model: Model,
        X: Table,
        y: ArrayLike,
        metric: MetricLike | None,
        folds: FoldsLike,
        validation: Part | None,
        groups: ArrayLike | None,
        time: ArrayLike | None,
        positive: Label | None,
        higher_is_better: bool | None,
        seed: int,
    ) -> None:
        check_refittable(model)
        self.model, self.seed, self.data = model, random_seed(seed), Part(X, y)
        refuse_flat_numbers(self.data.X)
        self.classifying = is_classifier(model)
        self.ties = layout(self.data.X, y, groups, time)
        self.data.y, classes = target(y, classifying=self.classifying)
        self._validation = None
        if validation is None:
            self.folds = make_folds(
                folds, self.data, self.ties, classifying=self.classifying, seed=self.seed
            )
        else:
            self._validation = self._checked_validation(validation, folds)
            if self.classifying:
                held_out = labels(self._validation.y, "validation.y").classes
                classes = joint_classes(y=classes, validation=held_out)
            # The validation rows are numbered after the training rows.
            rows = np.arange(len(self.data) + len(self._validation))
            pair = rows[: len(self.data)], rows[len(self.data) :]
            self.folds = Folds(lambda: iter([pair]), 1, "the validation part")
        self.classes = classes
        self.scorer = Scorer(metric, classes, positive, higher_is_better)
        self.scorer.rehearse(self.data.y)

    def _checked_validation(self, validation: Any, folds: FoldsLike) -> Part:
        if isinstance(validation, SealedPart):
            raise GoldenRuleError(
                f"validation is the sealed test set. {RULE} Pass parts.validation, from "
                f"eh.split(X, y, validation=0.2), or use folds. {WAY_OUT}"
            )
        if not isinstance(validation, Part):
            raise InputError(
                f"validation must be a part, not {type(validation).__name__}. Pass "
                "parts.validation, from eh.split(X, y, validation=0.2), or eh.Part(X_val, y_val)."
            )
        if folds is not None or any(tie is not None for tie in self.ties):
            raise InputError(
                "validation= already says which rows are held out. Leave out folds=, groups= and "
                "time=, and give the last two to eh.split instead."
            )
        refuse_other_columns(self.data.X, validation.X, "validation.X")
        y, _ = target(validation.y, classifying=self.classifying, name="validation.y")
        return Part(validation.X, y)

    def parts(self) -> Iterator[tuple[Part, Part, Indices]]:
        """Each fold's training part, its held-out part, and the positions of the training rows."""
        copies = Copies([self.data] if self._validation is None else [self.data, self._validation])
        for train, held_out in self.folds.pairs():
            copies.watch(train, held_out)
            yield self.data.take(train), self._validation or self.data.take(held_out), train
        copies.report()
