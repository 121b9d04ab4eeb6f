"""What the package needs to know about a user's model."""

import inspect
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any, TypeAlias

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline

from evalhelpers.errors import InputError
from evalhelpers.inputs.options import one_of
from evalhelpers.models.polynomial import PolynomialRegression

# A scikit-learn estimator, or anything that behaves like one.
Model: TypeAlias = Any

COUNT_OR_SHARE = ("max_", "min_", "n_")


def check_predicts(model: Model) -> None:
    if hasattr(model, "best_model"):
        raise InputError("model is the result of a search. Pass its .best_model.")
    if isinstance(model, type) or (inspect.isfunction(model) and not hasattr(model, "needs")):
        raise InputError(f"model is {model.__name__} itself. Call it, as in {model.__name__}().")
    if not hasattr(model, "predict"):
        raise InputError(
            f"model must be something with a predict method, not a {type(model).__name__}. "
            "Check the order of the arguments: the model comes first."
        )


def check_refittable(model: Model) -> None:
    check_predicts(model)
    if not hasattr(model, "__sklearn_tags__"):
        raise InputError(
            f"model is a {type(model).__name__}, of which no fresh copy can be made for each fit. "
            "Have it inherit from scikit-learn's RegressorMixin or ClassifierMixin, and then "
            "BaseEstimator."
        )


def configured(model: Model, settings: Mapping[str, Any], seed: int) -> Model:
    """An unfitted copy with these settings, and with `seed` as every unset random_state."""
    fresh = clone(model)
    known = fresh.get_params()
    # A pipeline's step must be replaced before that step's own settings are looked up.
    for name in sorted(settings, key=lambda name: name.count("__")):
        one_of(name, f"hyperparameter of {type(model).__name__}", known)
        known[name] = clone(settings[name], safe=False)
        owner, _, own_name = name.rpartition("__")
        known.get(owner, fresh).set_params(**{own_name: known[name]})
        if not np.isscalar(known[name]):
            known = fresh.get_params()
    for name, value in known.items():
        owner, _, own_name = name.rpartition("__")
        if value is None and own_name == "random_state":
            known.get(owner, fresh).set_params(random_state=seed)
        elif hasattr(value, "get_n_splits") and getattr(value, "random_state", seed) is None:
            value.random_state = seed  # The model's own folds, as in LassoCV(cv=KFold(...)).
    return fresh


def is_baseline(model: Model) -> bool:
    """Whether the model ignores X, so that scoring it reveals nothing to choose by."""
    while isinstance(model, Pipeline):
        model = model[-1]
    flat = isinstance(model, PolynomialRegression) and model.degree == 0
    return flat or isinstance(model, DummyClassifier | DummyRegressor)


def identity(value: Any) -> Hashable:
    """Equal for models of one class with equal settings, whatever they have learned."""
    if value is None or isinstance(value, str | int | float | np.number):
        return value if value == value else "nan"
    if isinstance(value, Mapping):
        return frozenset(
            # max_features=1 is one feature and max_features=1.0 is all of them.
            (key, identity(item), isinstance(item, float) and str(key).startswith(COUNT_OR_SHARE))
            for key, item in value.items()
        )
    if isinstance(value, list | tuple):
        return tuple(map(identity, value))
    if isinstance(value, partial):
        return identity([value.func, value.args, value.keywords])
    if inspect.isfunction(value):  # By content: running its cell again makes a new object.
        reads = inspect.getclosurevars(value)
        enclosed = {name: item for name, item in reads.nonlocals.items() if item is not value}
        enclosed |= {name: item for name, item in reads.globals.items() if np.isscalar(item)}
        return identity([value.__code__, value.__defaults__, enclosed])
    if inspect.iscode(value):
        return identity([value.co_code.hex(), value.co_names, value.co_consts])
    if isinstance(value, type):
        return (value.__module__, value.__qualname__)
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return "random"  # Fitting advances it.
    if hasattr(value, "get_params"):
        return identity([type(value), value.get_params(deep=False)])
    if hasattr(value, "predict"):
        settings = inspect.signature(type(value)).parameters
        return identity([type(value), {name: getattr(value, name, None) for name in settings}])
    return str(joblib.hash(value))
