"""Cheaper ways to the very fits that a search needs. Tests hold each to GridSearchCV's scores."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalhelpers.inputs.estimators import Model
from evalhelpers.inputs.options import is_whole
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Array

# A smaller ensemble is the start of a larger one, tree for tree, given the same seed. For each
# kind: the setting that is its size, and what it learns for each member.
_ENSEMBLES = {
    getattr(ensemble, f"{kind}{task}"): facts
    for kind, facts in {
        "RandomForest": ("n_estimators", ["estimators_"]),
        "ExtraTrees": ("n_estimators", ["estimators_"]),
        "GradientBoosting": ("n_estimators", ["estimators_"]),
        "AdaBoost": ("n_estimators", ["estimators_", "estimator_weights_"]),
        "HistGradientBoosting": ("max_iter", ["_predictors"]),
    }.items()
    for task in ("Classifier", "Regressor")
}
MOST_TARGET_CELLS = 10_000_000


def shared_setting(model: Model) -> str | None:
    """The setting for all of whose values one fit will do, if the model has one."""
    if type(model) in _ENSEMBLES:
        size = getattr(model, name := _ENSEMBLES[type(model)][0])
        return name if is_whole(size) and size > 0 else None
    if type(model) is Ridge and model.solver in ("auto", "cholesky", "svd") and not model.positive:
        return (
            "alpha" if isinstance(model.alpha, int | float) and 0 < model.alpha < np.inf else None
        )
    return None


def fit_for_each(unfitted: Model, values: Sequence[Any], X: Table, y: Array) -> dict[Any, Model]:
    """A fitted model for values of `shared_setting`: for the first, and more if they are free."""
    model = copy.deepcopy(unfitted)
    if len(values) > 1 and type(model) in _ENSEMBLES:
        name, learned = _ENSEMBLES[type(model)]
        model.set_params(**{name: max(values)}).fit(X, y)
        return {n: _with(model, {a: getattr(model, a)[:n] for a in learned}) for n in values}
    if len(values) > 1 and len(values) * len(y) <= MOST_TARGET_CELLS:
        # Ridge takes a penalty for each of several targets, and here they are all the same one.
        model.set_params(alpha=np.array(values, float)).fit(X, np.tile(y, (len(values), 1)).T)
        intercepts = np.broadcast_to(model.intercept_, len(values))
        lines = zip(values, model.coef_, intercepts, strict=True)
        return {value: _with(model, {"coef_": w, "intercept_": b}) for value, w, b in lines}
    is_tree = type(model) in (DecisionTreeClassifier, DecisionTreeRegressor)
    if is_tree and (ready := _for_a_tree(X)) is not None:
        return {values[0]: _QuickTree(model.fit(ready, y, check_input=False))}
    model.fit(X, y)
    return {values[0]: model}


def _with(model: Model, learned: dict[str, Any]) -> Model:
    changed = copy.copy(model)
    vars(changed).update(learned)
    return changed


def _for_a_tree(X: Table) -> Array | None:
    """X as a tree would convert it, unless it needs a closer look than that."""
    if type(X) is not np.ndarray or X.ndim != 2 or X.dtype.kind not in "iuf":
        return None
    return X.astype(np.float32) if np.abs(X).max() < 1e38 else None


class _QuickTree:
    """On a few hundred rows, scikit-learn's checks of X take a fifth of a tree's time."""

    def __init__(self, tree: Model) -> None:
        self._tree = tree

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._tree, name)
        return partial(self._ask, found) if name in ("predict", "predict_proba") else found

    @staticmethod
    def _ask(method: Any, X: Table) -> Any:
        ready = _for_a_tree(X)
        return method(X) if ready is None else method(ready, check_input=False)
