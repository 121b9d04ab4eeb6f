"""Fit candidates on one fold, fitting the leading steps that pipelines share only once."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sklearn import config_context
from sklearn.pipeline import Pipeline

from evalhelpers.inputs.tables import Table, copy_of
from evalhelpers.selection.estimators import Model, configured
from evalhelpers.selection.parts import Part


@dataclass
class Candidate:
    """An unfitted model as its steps. Two with equal `keys[:n]` have the same first n steps."""

    keys: tuple[int, ...]
    transformers: tuple[Model, ...]
    predictor: Model
    has_fitted: bool = False


def candidates(model: Model, grid: Sequence[Mapping[str, Any]], seed: int) -> list[Candidate]:
    numbering: dict[Hashable, int] = {}
    found = []
    for settings in grid:
        fresh = configured(model, settings, seed)
        # A subclass, such as one that resamples, may do more than run its steps in order.
        *leading, (_, predictor) = fresh.steps if type(fresh) is Pipeline else [("", fresh)]
        active = [(name, step) for name, step in leading if step not in (None, "passthrough")]
        keys = [
            (name, *((key, id(value)) for key, value in settings.items() if _affects(key, name)))
            for name, _ in active
        ]
        numbers = tuple(numbering.setdefault(key, len(numbering)) for key in keys)
        found.append(Candidate(numbers, tuple(step for _, step in active), predictor))
    return found


def _affects(setting: str, step: str) -> bool:
    return setting in ("steps", step) or setting.startswith(f"{step}__")


class Fitted(NamedTuple):
    """The rows as they leave a step. `fit_on` and `train` differ after a cross-fitted encoder."""

    key: int
    fit_on: Table
    train: Table | None
    held_out: Table


class FoldFitter:
    """Remembers the latest candidate's steps only, so give it candidates sorted by `keys`."""

    def __init__(self, train: Part, held_out: Part, *, keep_train: bool) -> None:
        self._y = train.y
        self._chain = [Fitted(-1, train.X, train.X if keep_train else None, held_out.X)]

    def fit(self, candidate: Candidate) -> tuple[Model, Fitted]:
        """The fitted last step, and the rows as it takes them."""
        # Settings that scikit-learn has accepted on one fold need no check on the next.
        with config_context(skip_parameter_validation=candidate.has_fitted):
            fitted = self._fit(candidate)
        candidate.has_fitted = True
        return fitted

    def _fit(self, candidate: Candidate) -> tuple[Model, Fitted]:
        for depth, key in enumerate(candidate.keys, start=1):
            if depth == len(self._chain) or self._chain[depth].key != key:
                del self._chain[depth:]
                self._chain.append(self._transform(key, candidate.transformers[depth - 1]))
        rows = self._chain[len(candidate.keys)]
        predictor = copy.deepcopy(candidate.predictor)
        # Every step gets copies, since some overwrite their input (copy=False).
        predictor.fit(copy_of(rows.fit_on), self._y.copy())
        return predictor, rows

    def _transform(self, key: int, unfitted: Model) -> Fitted:
        rows, step = self._chain[-1], copy.deepcopy(unfitted)
        X, y = copy_of(rows.fit_on), self._y.copy()
        if hasattr(step, "fit_transform"):
            fit_on = step.fit_transform(X, y)
        else:
            fit_on = step.fit(X, y).transform(copy_of(rows.fit_on))
        train = None if rows.train is None else step.transform(copy_of(rows.train))
        return Fitted(key, fit_on, train, step.transform(copy_of(rows.held_out)))
