"""What `interval` and `compare` are given becomes `Predictions`, and the units to resample."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from evalhelpers.errors import InputError
from evalhelpers.inference.units import Units, units_of
from evalhelpers.inputs.labels import Label, category_order
from evalhelpers.inputs.tables import named_column
from evalhelpers.inputs.vectors import is_number, numbers, probabilities, same_rows, vector
from evalhelpers.metrics.definition import Metric
from evalhelpers.predictions.answers import Answers, given_labels, given_quantities, with_scores
from evalhelpers.predictions.dependence import Column, Dependence, dependence_of
from evalhelpers.predictions.table import Predictions, beside_truth


def given_predictions(
    metric: Metric, y_true: Any, given: Any, name: str, positive: Label | None
) -> Predictions:
    """`given` is whatever the metric takes: labels, quantities, probabilities or scores."""
    if isinstance(given, Predictions):
        raise InputError(f"{name} holds its own truth. Leave y_true out.")
    if metric.reads_scores:
        about = metric.options.get("positive", metric.options.get("pos_label", positive))
        answers = _scores(metric, given_labels(y_true, None, name), given, name, about)
        same_rows(y_true=(y_true, len(answers)), **{name: (given, len(answers))})
    elif metric.needs == "labels" or not is_number(vector(y_true, "y_true")[0]):
        is_ours = metric.built_in and metric.needs == "values"
        answers = (given_quantities if is_ours else given_labels)(y_true, given, name)
    else:
        answers = given_quantities(y_true, given, name)
        if not metric.built_in and not np.any(answers.y_true % 1):
            # Whole numbers may be classes, and a function of its own may use them as positions.
            whole = not np.any(answers.y_pred % 1)
            as_given = replace(answers, truth=vector(y_true, "y_true"))
            answers = given_labels(y_true, given, name) if whole else as_given
    return beside_truth(answers, y_true, None, None, None)


def _scores(metric: Metric, truth: Answers, given: Any, name: str, positive: Any) -> Answers:
    logits = metric.options.get("logits")
    shares = special.expit(numbers(given, name, allow_infinite=True)) if logits else given
    found = with_scores(truth, shares, name, positive, warn=metric.needs == "score")
    assert found.scores is not None
    scores = found.scores
    if metric.needs == "probability" and scores.probability is None:
        probabilities(np.ravel(given), name)  # Raises, and says where.
        raise InputError(f"The rows of {name} must add up to 1. Pass predict_proba's output.")
    if logits or (metric.needs == "decision" and np.size(given) == len(found)):
        signs = np.where(np.arange(len(scores.classes)) == found.column_of(positive), 1, -1)
        scores = scores._replace(
            decision=np.outer(numbers(given, name, allow_infinite=True), signs)
        )
    elif metric.needs == "decision":
        scores = scores._replace(decision=scores.ranking)
    return replace(found, scores=scores)


def with_dependence(look: Predictions, groups: Column, time: Column) -> Predictions:
    if groups is None and time is None:
        return look
    groups, time = _lined_up(look, groups, "groups"), _lined_up(look, time, "time")
    return look._with(dependence=dependence_of(groups, time, None, look.row, look.dependence))


def units_in(look: Predictions, groups: Column = None, time: Column = None) -> Units:
    """The rows, groups or stretches of time that were drawn independently of one another."""
    dependence = with_dependence(look, groups, time).dependence
    if dependence.kind is None and look.fold is not None and np.bincount(look.row).max() > 1:
        dependence = Dependence(look.row, values=np.arange(look.row.max() + 1))  # Repeated folds.
    return units_of(len(look), dependence)


def _lined_up(look: Predictions, given: Column, name: str) -> Column:
    if given is None or given is False:
        return given
    values, order = (
        look.source.column(given, name),
        category_order(named_column(look.source.X, given, name)),
    )
    return np.array([order.get(str(each), np.nan) for each in values]) if order else values
