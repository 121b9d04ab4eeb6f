"""How often predicted labels are right, and in which ways they are wrong."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from evalhelpers.errors import undefined
from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.options import positive_number
from evalhelpers.metrics.counts import Average, Truth, binary_counts, class_counts
from evalhelpers.metrics.definition import metric
from evalhelpers.metrics.uncertainty import ACCURACY, OfCounts, Share


@metric("accuracy", higher_is_better=True, needs="labels", range=(0, 1), interval=ACCURACY)
def accuracy(y_true: Truth, y_pred: ArrayLike | None = None) -> float:
    """The fraction of rows that are predicted correctly.

    >>> import evalhelpers as eh
    >>> eh.accuracy([1, 1, 0, 0], [1, 0, 0, 0])
    0.75
    """
    rows = class_counts(y_true, y_pred)
    return int(rows.correct.sum()) / rows.total


@metric(
    "misclassification rate",
    higher_is_better=False,
    needs="labels",
    range=(0, 1),
    interval=Share("wrong", among="right wrong"),
)
def misclassification_rate(y_true: Truth, y_pred: ArrayLike | None = None) -> float:
    """The fraction of rows that are predicted wrongly: 1 − accuracy.

    >>> import evalhelpers as eh
    >>> eh.misclassification_rate([1, 1, 0, 0], [1, 0, 0, 0])
    0.25
    """
    rows = class_counts(y_true, y_pred)
    return (rows.total - int(rows.correct.sum())) / rows.total


@metric(
    "balanced accuracy", higher_is_better=True, needs="labels", range=(0, 1), interval=OfCounts()
)
def balanced_accuracy(y_true: Truth, y_pred: ArrayLike | None = None) -> float:
    """The mean recall of the classes in y_true, so that a rare class counts like a common one.

    >>> import evalhelpers as eh
    >>> eh.balanced_accuracy([1, 0, 0, 0], [0, 0, 0, 0])
    0.5
    """
    rows = class_counts(y_true, y_pred)
    occurs = rows.actual > 0
    if occurs.sum() < 2:
        return undefined("Balanced accuracy is undefined: y_true holds only one class.")
    return float(np.mean(rows.correct[occurs] / rows.actual[occurs]))


@metric(
    "precision",
    higher_is_better=True,
    needs="labels",
    range=(0, 1),
    interval=Share("tp", among="tp fp", accuracy_if=("micro",)),
)
def precision(
    y_true: Truth,
    y_pred: ArrayLike | None = None,
    *,
    positive: Label | None = None,
    average: Average | None = None,
) -> float:
    """TP / (TP + FP): of the rows predicted positive, the fraction that are.

    >>> import evalhelpers as eh
    >>> eh.precision([1, 1, 0, 0], [1, 0, 0, 0])
    1.0
    """
    c = binary_counts(y_true, y_pred, positive, average)
    return c.ratio(c.tp, c.tp + c.fp, if_zero="Precision is undefined: no row was predicted as {}.")


@metric(
    "recall",
    higher_is_better=True,
    needs="labels",
    range=(0, 1),
    interval=Share("tp", among="tp fn", accuracy_if=("micro", "weighted")),
)
def recall(
    y_true: Truth,
    y_pred: ArrayLike | None = None,
    *,
    positive: Label | None = None,
    average: Average | None = None,
) -> float:
    """TP / (TP + FN): of the positive rows, the fraction that are found.

    >>> import evalhelpers as eh
    >>> eh.recall([1, 1, 0, 0], [1, 0, 0, 0])
    0.5
    """
    c = binary_counts(y_true, y_pred, positive, average)
    return c.ratio(c.tp, c.tp + c.fn, if_zero="Recall is undefined: no row is actually {}.")


@metric(
    "specificity",
    higher_is_better=True,
    needs="labels",
    range=(0, 1),
    interval=Share("tn", among="tn fp"),
)
def specificity(
    y_true: Truth,
    y_pred: ArrayLike | None = None,
    *,
    positive: Label | None = None,
    average: Average | None = None,
) -> float:
    """TN / (TN + FP): of the negative rows, the fraction that are left alone.

    >>> import evalhelpers as eh
    >>> eh.specificity([1, 1, 0, 0], [1, 1, 1, 0])
    0.5
    """
    c = binary_counts(y_true, y_pred, positive, average)
    return c.ratio(c.tn, c.tn + c.fp, if_zero="Specificity is undefined: every row is actually {}.")


@metric(
    "F-beta",
    higher_is_better=True,
    needs="labels",
    range=(0, 1),
    interval=OfCounts(accuracy_if=("micro",)),
)
def fbeta(
    y_true: Truth,
    y_pred: ArrayLike | None = None,
    *,
    beta: float,
    positive: Label | None = None,
    average: Average | None = None,
) -> float:
    """(1 + β²) TP / ((1 + β²) TP + β² FN + FP): β above 1 favours recall, below 1 precision.

    >>> import evalhelpers as eh
    >>> round(eh.fbeta([1, 1, 0, 0], [1, 0, 0, 0], beta=2), 4)
    0.5556
    """
    c, beta = binary_counts(y_true, y_pred, positive, average), positive_number(beta, "beta")
    return c.ratio(
        (1 + beta**2) * c.tp,
        (1 + beta**2) * c.tp + beta**2 * c.fn + c.fp,
        if_zero=f"F{beta:g} is undefined: no row is {{0}}, and none was predicted as {{0}}.",
    )


def _f1_of_overlap(overlap: float) -> float:
    return 2 * overlap / (1 + overlap)


@metric(
    "F1",
    higher_is_better=True,
    needs="labels",
    range=(0, 1),
    interval=Share("tp", among="tp fn fp", then=_f1_of_overlap, accuracy_if=("micro",)),
)
def f1(
    y_true: Truth,
    y_pred: ArrayLike | None = None,
    *,
    positive: Label | None = None,
    average: Average | None = None,
) -> float:
    """2 TP / (2 TP + FN + FP): the harmonic mean of precision and recall.

    >>> import evalhelpers as eh
    >>> eh.f1([1, 1, 1, 0], [1, 0, 0, 0])
    0.5
    """
    return fbeta(y_true, y_pred, beta=1, positive=positive, average=average)


@metric(
    "MCC",
    higher_is_better=True,
    needs="labels",
    range=(-1, 1),
    interval=OfCounts(),
    aliases=("matthews_corrcoef",),
)
def mcc(y_true: Truth, y_pred: ArrayLike | None = None) -> float:
    """Matthews' correlation between truth and prediction: 1 is perfect, 0 is guessing.

    For two classes it is (TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN)).

    >>> import evalhelpers as eh
    >>> eh.mcc([1, 1, 0, 0], [1, 0, 1, 0])
    0.0
    """
    rows = class_counts(y_true, y_pred)
    m, actual, predicted = float(rows.total), 1.0 * rows.actual, 1.0 * rows.predicted
    variances = (m**2 - actual @ actual) * (m**2 - predicted @ predicted)
    if variances == 0:
        return undefined("MCC is undefined: y_true or y_pred holds only one class.")
    return float((m * rows.correct.sum() - actual @ predicted) / np.sqrt(variances))
