"""When two models count as one: the same class and settings, whatever they have learned."""

import inspect
from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

import joblib
import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from evalhelpers.inputs.estimators import Model, last_step
from evalhelpers.models.polynomial import PolynomialRegression

COUNT_OR_SHARE = ("max_", "min_", "n_")


def without_threshold(model: Model) -> tuple[Model, Hashable]:
    """The model that gives the scores, and the threshold that has been put on it, if any."""
    if isinstance(model, FrozenEstimator):
        return without_threshold(model.estimator)
    if isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV):
        threshold = getattr(model, "best_threshold_", getattr(model, "threshold", None))
        return without_threshold(model.estimator)[0], threshold
    if type(model) is Pipeline:  # make_pipeline names the last step after its wrapper.
        last, threshold = without_threshold(model.steps[-1][1])
        return Pipeline([*model.steps[:-1], ("last", last)]), threshold
    return model, None


def is_baseline(model: Model) -> bool:
    """Whether the model ignores X, so that scoring it reveals nothing to choose by."""
    model = last_step(model)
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
