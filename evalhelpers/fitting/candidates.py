"""Fitting a search's candidates on one fold, without doing twice what they have in common."""

import copy
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sklearn import config_context
from sklearn.pipeline import Pipeline

from evalhelpers.fitting.experiment import Rows
from evalhelpers.fitting.loop import reseed
from evalhelpers.fitting.shortcuts import fit_for_each, shared_setting
from evalhelpers.inputs.estimators import Model
from evalhelpers.inputs.tables import Table, copy_of


@dataclass
class Candidate:
    """An unfitted model as its steps. Two with equal `keys[:n]` have the same first n steps.

    Two with the same `keys` and `family` differ only in the `value` of a setting such as a
    forest's size, and one fit serves all of the family's `values`.
    """

    whole: Model
    keys: tuple[int, ...]
    transformers: tuple[Model, ...]
    predictor: Model
    family: int
    value: Any
    values: list[Any]
    has_fitted: bool = False

    @property
    def turn(self) -> tuple[Any, ...]:
        """In this order, each can use what the one before has fitted."""
        return self.keys, self.family


def candidates(models: Sequence[Model], grid: Sequence[Mapping[str, Any]]) -> list[Candidate]:
    """`models` have the settings in `grid`."""
    numbering: dict[Hashable, int] = {}
    found, families = [], defaultdict[Hashable, list[Any]](list)
    for place, (model, settings) in enumerate(zip(models, grid, strict=True)):
        # A subclass, such as one that resamples, may do more than run its steps in order.
        in_steps = type(model) is Pipeline
        *leading, (last, predictor) = model.steps if in_steps else [("", model)]
        active = [(name, step) for name, step in leading if step not in (None, "passthrough")]
        keys: list[Hashable] = [
            (name, *((key, id(value)) for key, value in settings.items() if _affects(key, name)))
            for name, _ in active
        ]
        shared = shared_setting(predictor)
        setting = f"{last}__{shared}" if in_steps else shared
        others = frozenset((key, id(value)) for key, value in settings.items() if key != setting)
        keys.append(others if shared else place)
        *numbers, family = (numbering.setdefault(key, len(numbering)) for key in keys)
        value, steps = shared and getattr(predictor, shared), tuple(step for _, step in active)
        families[family].append(value)
        found.append(
            Candidate(model, tuple(numbers), steps, predictor, family, value, families[family])
        )
    return found


def _affects(setting: str, step: str) -> bool:
    return setting in ("steps", step) or setting.startswith(f"{step}__")


class Transformed(NamedTuple):
    """The rows as they leave a step. `fit_on` and `train` differ after a cross-fitted encoder."""

    key: int
    fit_on: Table
    train: Table | None
    held_out: Table


class FoldFitter:
    """Remembers the latest candidate's steps only, so give it candidates in their `turn`."""

    def __init__(self, train: Rows, held_out: Rows, *, keep_train: bool, seed: int) -> None:
        self.train, self.held_out, self._seed = train, held_out, seed
        self._chain = [Transformed(-1, train.X, train.X if keep_train else None, held_out.X)]
        self._family: int | None = None
        self._fitted: dict[Any, Model] = {}

    def fit_whole(self, candidate: Candidate) -> tuple[Model, Transformed]:
        """The fitted model itself, with nothing shared, and the rows as they came."""
        model, rows = copy.deepcopy(candidate.whole), self._chain[0]
        model.fit(copy_of(rows.fit_on), self.train.y.copy())
        return model, rows

    def fit(self, candidate: Candidate) -> tuple[Model, Transformed]:
        """The fitted last step, and the rows as it takes them."""
        # Settings that scikit-learn has accepted on one fold need no check on the next.
        with config_context(skip_parameter_validation=candidate.has_fitted):
            fitted = self._fit(candidate)
        candidate.has_fitted = True
        return fitted

    def _fit(self, candidate: Candidate) -> tuple[Model, Transformed]:
        for depth, key in enumerate(candidate.keys, start=1):
            if depth == len(self._chain) or self._chain[depth].key != key:
                del self._chain[depth:]
                self._chain.append(self._transform(key, candidate.transformers[depth - 1]))
        rows = self._chain[len(candidate.keys)]
        if candidate.family != self._family or candidate.value not in self._fitted:
            self._fitted, self._family = {}, candidate.family
            values = list(dict.fromkeys([candidate.value, *candidate.values]))
            # Every step gets copies, since some overwrite their input (copy=False).
            X, y = copy_of(rows.fit_on), self.train.y.copy()
            self._fitted = fit_for_each(candidate.predictor, values, X, y)
        return self._fitted[candidate.value], rows

    def _transform(self, key: int, unfitted: Model) -> Transformed:
        rows, step = self._chain[-1], copy.deepcopy(unfitted)
        X, y = copy_of(rows.fit_on), self.train.y.copy()
        if hasattr(step, "fit_transform"):
            fit_on = step.fit_transform(X, y)
        else:
            fit_on = step.fit(X, y).transform(copy_of(rows.fit_on))
        train = None if rows.train is None else step.transform(copy_of(rows.train))
        held_out = step.transform(copy_of(rows.held_out))
        reseed(self._seed)  # The next step draws the same, whether this one was shared or not.
        return Transformed(key, fit_on, train, held_out)
