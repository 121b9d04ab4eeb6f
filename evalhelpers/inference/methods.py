"""Which method suits which metric. Checks the rows, scores them, and picks an `Estimate`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from evalhelpers.errors import InputError
from evalhelpers.inference.estimate import Estimate, Request, Uncertainty
from evalhelpers.inference.of_functions import AnyFunction
from evalhelpers.inference.of_labels import F1, CountFormula, Precision, SharedProportion
from evalhelpers.inference.of_losses import BoundedLoss, MeanLoss
from evalhelpers.inference.of_rankings import AveragePrecision, RocAuc
from evalhelpers.inference.units import UnsoundError
from evalhelpers.inputs.labels import Label, joint_classes, labels, positive_rows
from evalhelpers.inputs.tables import number_table
from evalhelpers.inputs.vectors import (
    Array,
    numbers,
    plain_array,
    probabilities,
    same_rows,
    vector,
)
from evalhelpers.metrics import classification, probability, regression
from evalhelpers.metrics.counts import ClassCounts, class_counts
from evalhelpers.selection.named_metrics import Metric, MetricLike, resolve
from evalhelpers.selection.parts import target
from evalhelpers.selection.scoring import Scorer

RANKINGS = {probability.roc_auc: RocAuc, probability.average_precision: AveragePrecision}


@dataclass
class NoMethod(Estimate):
    value: float
    reason: str

    def interval(self, request: Request) -> Uncertainty:
        raise UnsoundError(self.reason)

    def minus(self, other: Self, request: Request) -> Uncertainty:
        raise UnsoundError(self.reason)


def score_range(metric: Metric) -> tuple[float, float]:
    if not metric.built_in:
        return -math.inf, math.inf
    if metric.function is regression.r2:
        return -math.inf, 1
    if metric.needs == "values" or metric.function is probability.logistic_loss:
        return 0, math.inf
    return -1 if metric.function is classification.mcc else 0, 1


def estimates(
    metric: MetricLike, y_true: ArrayLike, positive: Label | None, **predictions: ArrayLike
) -> list[Estimate]:
    """One for each named set of predictions."""
    found, rows = resolve(metric), len(vector(y_true, "y_true"))
    for name, given in predictions.items():
        is_table = found.needs in ("probability", "score") and plain_array(given, name).ndim == 2
        length = len(plain_array(given, name) if is_table else vector(given, name))
        same_rows(y_true=(y_true, rows), **{name: (given, length)})
    same_rows(**{name: (given, rows) for name, given in predictions.items()})
    if found.built_in and found.needs == "labels":
        return _of_labels(metric, y_true, positive, predictions)
    build = (
        _of_function
        if not found.built_in
        else _of_quantities
        if found.needs == "values"
        else _of_scores
    )
    return [build(metric, y_true, positive, given, name) for name, given in predictions.items()]


def _settled(scorer: Scorer) -> Callable[..., float]:
    """One of our metrics, with its options and its positive class filled in."""
    options = {**scorer.metric.options}
    if scorer.positive is not None:
        options["positive"] = scorer.positive
    return partial(scorer.metric.function, **options)


def _of_labels(
    metric: MetricLike,
    y_true: ArrayLike,
    positive: Label | None,
    predictions: Mapping[str, ArrayLike],
) -> list[Estimate]:
    truth = labels(y_true, "y_true")
    said = {name: labels(given, name) for name, given in predictions.items()}
    own = [joint_classes(y_true=truth.classes, **{name: said[name].classes}) for name in said]
    scorer = Scorer(metric, tuple(sorted(set().union(*own))), positive)
    found = []
    for classes, each in zip(own, said.values(), strict=True):
        if scorer.positive is not None and scorer.positive not in classes:
            classes = (*classes, scorer.positive)
        actual, predicted = truth.among(classes), each.among(classes)
        counted = replace(
            class_counts(actual, predicted, tuple(range(len(classes)))), classes=classes
        )
        found.append(_of_tally(scorer, counted, actual, predicted))
    return found


def _of_tally(scorer: Scorer, counted: ClassCounts, actual: Array, predicted: Array) -> Estimate:
    function, options, formula = scorer.metric.function, scorer.metric.options, _settled(scorer)
    value, right, average = formula(counted), actual == predicted, options.get("average")
    if function is classification.misclassification_rate:
        return SharedProportion(value, ~right, np.ones(len(right), bool))
    if (
        function is classification.accuracy
        or (average == "micro" and function is not classification.specificity)
        or (average == "weighted" and function is classification.recall)
    ):  # All of these are accuracy.
        return SharedProportion(value, right, np.ones(len(right), bool))
    chosen = None if scorer.positive is None else counted.classes.index(scorer.positive)
    if chosen is not None and function in (classification.recall, classification.specificity):
        among = (actual == chosen) == (function is classification.recall)
        hits = among & ((predicted == chosen) == (actual == chosen))
        return SharedProportion(value, hits, among, constant=bool(np.ptp(1 * predicted) == 0))
    if len(counted.classes) == 1:  # A mistake would need another class to fall in.
        rows = np.append(counted.actual, 0)
        counted = ClassCounts((*counted.classes, "another class"), rows, rows, rows, None)
    kind = CountFormula
    if chosen is not None and function is classification.precision:
        kind = Precision
    elif chosen is not None and options.get("beta", 1) == 1:
        kind = F1
    return kind(value, formula, counted, actual, predicted, chosen, score_range(scorer.metric)[0])


def _of_quantities(
    metric: MetricLike, y_true: ArrayLike, positive: Label | None, given: ArrayLike, name: str
) -> Estimate:
    scorer = Scorer(metric, (), positive)
    function, y, y_hat = scorer.metric.function, numbers(y_true, "y_true"), numbers(given, name)
    value, misses, ones = _settled(scorer)(y, y_hat), np.abs(y_hat - y), np.ones(len(y))
    match function:
        case regression.max_error:
            return NoMethod(
                value,
                "The worst miss keeps growing with the number of rows, and these rows say nothing "
                "of a worse one. Use eh.rmse, which also weighs large misses heavily.",
            )
        case regression.mae:
            return MeanLoss(value, misses, ones)
        case regression.mape:
            return MeanLoss(value, misses / np.where(y == 0, np.nan, np.abs(y)), ones)
        case regression.mse:
            return MeanLoss(value, misses**2, ones)
        case regression.rmse:
            return MeanLoss(value, misses**2, ones, power=0.5)
        case regression.r2:
            return MeanLoss(value, misses**2, (y - y.mean()) ** 2, factor=-1, offset=1)
        case regression.squared_error_cost | regression.regularized_cost:
            penalty = value - regression.squared_error_cost(y, y_hat)
            return MeanLoss(value, misses**2, ones, factor=0.5, offset=penalty)
    return _of_function(metric, y_true, positive, given, name)


def _of_scores(
    metric: MetricLike, y_true: ArrayLike, positive: Label | None, given: ArrayLike, name: str
) -> Estimate:
    truth = labels(y_true, "y_true")
    scorer = Scorer(metric, truth.classes, positive)
    function, options = scorer.metric.function, scorer.metric.options
    if function is probability.logistic_loss and scorer.positive is None and np.ndim(given) == 2:
        # With many classes, only the probability given to the true one matters.
        table = _columns(given, name, len(truth.classes))
        given = table[np.arange(len(table)), truth.codes.astype(int)]
        y = np.ones(len(table), bool)
    else:
        y = positive_rows(y_true, scorer.positive)
    if function in RANKINGS:
        scores = numbers(given, name)
        return RANKINGS[function](_settled(scorer)(y_true, scores), y, scores)
    logits, ones = options.get("logits", False), np.ones(len(y))
    p = numbers(given, name, allow_infinite=True) if logits else probabilities(given, name)
    if function is probability.brier:
        return BoundedLoss(probability.brier(y, p), (p - y) ** 2, ones)
    if function is probability.logistic_loss:
        z = p if logits else special.logit(p)
        value = probability.logistic_loss(y, p, logits=logits)
        return MeanLoss(value, np.logaddexp(0, np.where(y, -z, z)), ones)
    return _of_function(metric, y_true, positive, given, name)


def _columns(given: ArrayLike, name: str, classes: int) -> Array:
    table = number_table(given, name)
    if table.shape[1] != classes:
        raise InputError(
            f"{name} has {table.shape[1]} columns, but y_true has {classes} classes. Pass a column "
            "for each, in sorted order, or one column and its class as positive=."
        )
    return table


def _of_function(
    metric: MetricLike, y_true: ArrayLike, positive: Label | None, given: ArrayLike, name: str
) -> Estimate:
    needs = resolve(metric).needs
    try:
        y, classes = target(y_true, classifying=True, name="y_true")
    except InputError:
        if needs != "values" or vector(y_true, "y_true").dtype.kind != "f":
            raise
        y, classes = target(y_true, classifying=False, name="y_true")
    if needs in ("probability", "score"):
        many = np.ndim(given) == 2 and len(classes) > 2 and positive is None
        check = probabilities if needs == "probability" else numbers
        response = _columns(given, name, len(classes)) if many else check(given, name)
    elif needs == "labels" or y.dtype.kind == "U":
        response, said = target(given, classifying=True, name=name)
        classes = joint_classes(y_true=classes, **{name: said})
    else:
        checked, response = numbers(given, name), vector(given, name)
        response = response if response.dtype.kind in "bi" else checked
    scorer = Scorer(metric, classes, positive)
    return AnyFunction(scorer(y, response), lambda rows: scorer(y[rows], response[rows]))
