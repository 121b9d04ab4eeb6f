"""Probabilities and scores: judging them, and turning them into labels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError, undefined, warn
from evalhelpers.inputs.labels import Label, positive_class, positive_rows
from evalhelpers.inputs.labels import labels as checked_labels
from evalhelpers.inputs.options import real_number
from evalhelpers.inputs.vectors import Array, Floats, numbers, probabilities, same_rows
from evalhelpers.metrics.definition import metric


def classify(
    probability: ArrayLike, *, threshold: float = 0.5, labels: Sequence[Label] = (0, 1)
) -> Array:
    """`labels[1]` where the probability is at least the threshold, and `labels[0]` elsewhere.

    >>> classify([0.2, 0.5, 0.9], labels=("good", "fraud")).tolist()
    ['good', 'fraud', 'fraud']
    """
    p = probabilities(probability, "probability")
    pair = checked_labels(labels, "labels")
    if len(pair.codes) != 2 or len(pair.classes) != 2:
        raise InputError(f"labels must be two different labels, negative first, not {labels!r}.")
    if threshold != math.inf:  # Which is what eh.thresholds gives for "raise no alarms".
        threshold = real_number(threshold, "threshold", most=1)
    if np.asarray(probability).dtype == np.float32:  # Its 0.7 is a little below Python's.
        threshold = float(np.float32(threshold))
    return pair.decoded().take(p >= threshold)


@metric("logistic loss", higher_is_better=False, needs="probability")
def logistic_loss(
    y_true: ArrayLike,
    probability: ArrayLike,
    *,
    positive: Label | None = None,
    logits: bool = False,
) -> float:
    """The mean of −log p over the positive rows and −log(1 − p) over the others.

    With `logits=True` the second argument is log(p / (1 − p)), which stays exact where p itself
    would round to 0 or 1.

    >>> round(logistic_loss([1, 0], [0.9, 0.2]), 4)
    0.1643
    """
    if logits:
        y = positive_rows(y_true, positive)
        z = numbers(probability, "probability", allow_infinite=True)
        same_rows(y_true=(y_true, len(y)), probability=(probability, len(z)))
        losses = np.logaddexp(0, np.where(y, -z, z))
    else:
        y, p = forecast_rows(y_true, probability, positive)
        with np.errstate(divide="ignore"):
            losses = -np.log(np.where(y, p, 1 - p))
    if np.isinf(losses.max()):
        return undefined(
            f"Logistic loss is infinite: in row {losses.argmax()} the true class was given a "
            "probability of 0. If that came from rounding, pass the model's decision_function "
            "with logits=True.",
            math.inf,
        )
    return float(np.mean(losses))


@metric("Brier score", higher_is_better=False, needs="probability")
def brier(y_true: ArrayLike, probability: ArrayLike, *, positive: Label | None = None) -> float:
    """The mean of (p − y)², with y as 1 for a positive row and 0 for any other.

    >>> brier([1, 0], [0.5, 0.0])
    0.125
    """
    y, p = forecast_rows(y_true, probability, positive)
    return float(np.mean((p - y) ** 2))


@metric("ROC AUC", higher_is_better=True, needs="score")
def roc_auc(y_true: ArrayLike, score: ArrayLike, *, positive: Label | None = None) -> float:
    """The share of (positive, negative) pairs in which the positive scores higher; ties count ½.

    >>> roc_auc([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.75
    """
    positives, negatives = ranked_rows(y_true, score, positive)
    if not len(positives) or not len(negatives):
        return undefined("ROC AUC is undefined: y_true holds only one class.")
    below = negatives.searchsorted(positives, side="left").sum()
    below_or_tied = negatives.searchsorted(positives, side="right").sum()
    return float((below + below_or_tied) / 2 / len(positives) / len(negatives))


@metric("average precision", higher_is_better=True, needs="score")
def average_precision(
    y_true: ArrayLike, score: ArrayLike, *, positive: Label | None = None
) -> float:
    """The mean, over the positive rows, of the precision at the threshold that just catches each.

    >>> average_precision([1, 0, 0, 1], [0.9, 0.6, 0.4, 0.1])
    0.75
    """
    positives, negatives = ranked_rows(y_true, score, positive)
    if not len(positives):
        return undefined("Average precision is undefined: y_true holds no positive row.")
    tp, fp = (len(each) - each.searchsorted(positives) for each in (positives, negatives))
    return float(np.mean(tp / (tp + fp)))


def forecast_rows(
    y_true: ArrayLike, probability: ArrayLike, positive: Label | None
) -> tuple[Array, Floats]:
    """Whether each row is positive, and its probability of being so."""
    y, p = positive_rows(y_true, positive), probabilities(probability, "probability")
    same_rows(y_true=(y_true, len(y)), probability=(probability, len(p)))
    return y, p


def ranked_rows(
    y_true: ArrayLike, score: ArrayLike, positive: Label | None
) -> tuple[Floats, Floats]:
    """The sorted scores of the positive rows, and of the others."""
    actual, s = checked_labels(y_true, "y_true"), numbers(score, "score")
    same_rows(y_true=(y_true, len(actual.codes)), score=(score, len(s)))
    y, ends = actual.matching(positive_class(actual.classes, positive)), (s.min(), s.max())
    if ends in ((0, 1), (-1, 1), actual.classes) and np.isin(s, ends).all():
        warn(
            "score holds predicted labels, which hide how the model ranks the rows, so this "
            "result is probably wrong. Pass a column of predict_proba, or decision_function.",
            UserWarning,
        )
    return np.sort(s.compress(y)), np.sort(s.compress(~y))
