"""Probabilities and scores: one column for the positive class, or a column for each class."""

from typing import Any, Literal

import numpy as np

from evalhelpers.errors import InputError, warn
from evalhelpers.inputs.labels import Label, Labels, labels, listing, positive_class
from evalhelpers.inputs.vectors import Floats, numbers, plain_array, probabilities, same_rows

ROUNDED = 0.02  # How far from 1 a row of probabilities may add up to, once saved as text.


def class_scores(
    y_true: object, given: object, kind: Literal["probability", "score"], positive: Label | None
) -> tuple[Labels, Floats]:
    """The truth, and the positive class's column: all columns if, of many classes, none is."""
    actual = labels(y_true, "y_true")
    scores = score_columns(given, kind, actual.classes, are_probabilities=kind == "probability")
    same_rows(y_true=(y_true, len(actual.codes)), **{kind: (given, len(scores))})
    if scores.ndim == 2 and (positive is not None or len(actual.classes) == 2):
        scores = scores[:, actual.classes.index(positive_class(actual.classes, positive))]
    if kind == "score" and actual is not y_true:  # Rows that come checked have had their warning.
        warn_if_labels(scores, actual.classes, kind)
    return actual, scores


def score_columns(
    given: Any, name: str, classes: tuple[Label, ...], *, are_probabilities: bool
) -> Floats:
    """One column, or one for each of the sorted classes. Named columns may come in any order."""
    check = probabilities if are_probabilities else numbers
    array = given if isinstance(given, np.ndarray) else plain_array(given, name)
    if array.ndim != 2 or array.shape[1] < 2:
        return check(array, name)
    named = [str(column) for column in getattr(given, "columns", [])]
    if sorted(named) == sorted(map(str, classes)):
        array = array[:, [named.index(str(label)) for label in classes]]
    table = np.column_stack([check(column, name) for column in array.T])
    if table.shape[1] != len(classes):
        why = f"the classes are {listing(classes)}"
    elif (are_probabilities or len(classes) == 2) and np.ptp(table.sum(axis=1)) > 2 * ROUNDED:
        why = "its rows do not add up to 1"
    else:
        return table
    raise InputError(
        f"{name} should have a column for each class, but its shape is {table.shape} and {why}. "
        "Pass all of predict_proba's columns, or one column and its class as positive=."
    )


def warn_if_labels(scores: Floats, classes: tuple[Label, ...], name: str) -> None:
    ends = scores.min(), scores.max()
    if ends in ((0, 1), (-1, 1), classes) and np.isin(scores, ends).all():
        warn(
            f"{name} holds predicted labels, which hide how the model ranks the rows, so this "
            "result is probably wrong. Pass a column of predict_proba, or decision_function.",
            UserWarning,
        )
