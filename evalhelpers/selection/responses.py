"""What a fitted model says about some rows: predictions, probabilities, scores or logits."""

import numpy as np
from scipy import special
from sklearn.exceptions import NotFittedError

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.tables import Table, copy_of
from evalhelpers.inputs.vectors import Array, Floats
from evalhelpers.selection.estimators import Model


def predictions(model: Model, X: Table) -> Array:
    try:
        return np.asarray(model.predict(copy_of(X)))
    except NotFittedError:
        raise InputError(
            "model has not been fitted. Call model.fit(parts.train.X, parts.train.y) first."
        ) from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"model cannot predict these rows of X. {error}") from error


def class_probabilities(model: Model, X: Table, classes: tuple[Label, ...]) -> Floats:
    """A column for each of `classes`. A class that the model never saw has probability 0."""
    if not hasattr(model, "predict_proba"):
        raise InputError(
            f"The metric needs probabilities, and {type(model).__name__} has no predict_proba. "
            "Choose a metric of labels, or wrap the model in CalibratedClassifierCV."
        )
    given = dict(zip(model.classes_, np.asarray(model.predict_proba(copy_of(X))).T, strict=True))
    return np.column_stack([given.get(label, np.zeros(X.shape[0])) for label in classes])


def ranking_scores(model: Model, X: Table, positive: Label) -> Floats:
    """Numbers that are higher for the positive class: logits first, as they never tie at 1."""
    known = list(model.classes_)
    if hasattr(model, "decision_function") and positive in known:
        decision = np.asarray(model.decision_function(copy_of(X)), dtype=float)
        if decision.ndim == 1:
            return decision if positive == known[1] else -decision
        if not hasattr(model, "predict_proba"):
            settings = model.get_params().values() if hasattr(model, "get_params") else ()
            if any(isinstance(value, str) and value == "ovo" for value in settings):
                raise InputError(
                    "model scores pairs of classes, not classes. Set decision_function_shape='ovr'."
                )
            return decision[:, known.index(positive)]
    return class_probabilities(model, X, (positive,))[:, 0]


def logits(model: Model, X: Table, positive: Label) -> Floats:
    """log(p / (1 − p)): the model's own where it has them, as p rounds to 1 beyond about 37."""
    others = tuple(label for label in model.classes_ if label != positive)
    p = class_probabilities(model, X, (positive, *others))
    if hasattr(model, "decision_function"):
        decision = ranking_scores(model, X, positive)
        if len(others) == 1 and np.allclose(special.expit(decision), p[:, 0], rtol=0, atol=1e-6):
            return decision
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(p[:, 0]) - np.log(p[:, 1:].sum(axis=1)))
