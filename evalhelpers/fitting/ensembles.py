"""A smaller forest or booster is the start of a larger one, tree for tree, given the same seed."""

import copy

from sklearn import ensemble

from evalhelpers.inputs.estimators import Model
from evalhelpers.inputs.options import is_whole

# The setting that is its size, and what it learns for each member.
_SIZED = {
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


def size_of(model: Model) -> tuple[str, int] | None:
    """The name and value of the model's size, if it has one that can be cut down."""
    if type(model) not in _SIZED:
        return None
    name = _SIZED[type(model)][0]
    return (name, size) if is_whole(size := getattr(model, name)) and size > 0 else None


def cut_down(fitted: Model, size: int) -> Model:
    name, learned = _SIZED[type(fitted)]
    smaller = copy.copy(fitted)
    vars(smaller).update({each: getattr(fitted, each)[:size] for each in learned}, **{name: size})
    return smaller
