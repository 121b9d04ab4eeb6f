"""`eh.evaluate`: the whole course in one call."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from evalhelpers.errors import InputError, LeakageWarning, collecting_reasons
from evalhelpers.fitting.experiment import Experiment
from evalhelpers.inference.comparisons import compare
from evalhelpers.inference.intervals import interval
from evalhelpers.inputs.estimators import Model, check_refittable, takes_kernel
from evalhelpers.inputs.labels import Label, labels, positive_class
from evalhelpers.inputs.options import whole_number, without_sample_weights
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Indices, numbers
from evalhelpers.leaks.copies import Copies
from evalhelpers.metrics import classification, probability, regression
from evalhelpers.metrics.definition import Metric
from evalhelpers.metrics.lookup import MetricsLike, resolve, resolve_all
from evalhelpers.predictions.dependence import Column
from evalhelpers.predictions.table import Predictions
from evalhelpers.report.baselines import baseline_for, perfect_score
from evalhelpers.report.evaluation import Evaluation, TestScore
from evalhelpers.report.findings import COPIED, Scale, left_out
from evalhelpers.report.folding import late_folds, usable_folds
from evalhelpers.selection.cross_validation import cross_validate
from evalhelpers.selection.curves import LearningCurve, learning_curve
from evalhelpers.selection.grids import Grid
from evalhelpers.selection.search import grid_search
from evalhelpers.splitting.leak_checks import find_leaks
from evalhelpers.splitting.parts import Part, rows_of
from evalhelpers.splitting.splits import Split, split

LEAST_ROWS = 30
SIZES = (0.125, 0.25, 0.5, 1.0)


@without_sample_weights
def evaluate(
    model: Model,
    X: Table,
    y: ArrayLike | None = None,
    *,
    metric: MetricsLike | None = None,
    grid: Grid | None = None,
    test: float = 0.3,
    folds: int = 5,
    groups: Column = None,
    time: Column = None,
    positive: Label | None = None,
    higher_is_better: bool | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> Evaluation:
    """Split, check for leaks, cross-validate beside a baseline, test once, and say what it means.

    `metric` is what the model is chosen and judged by: unless given, RMSE for quantities, ROC AUC
    for two classes and balanced accuracy for more. With `grid`, its best setting is the one tested.

    >>> import evalhelpers as eh
    >>> cars = eh.load("auto")
    >>> eh.evaluate(eh.polynomial_regression(), cars.X, cars.y).verdicts["baseline"]
    'better'
    """
    check_refittable(model)
    whole_number(folds, "folds", least=2)
    data, classes, copies = _distinct_rows(model, rows_of(X, y, groups, time))
    if len(classes) == 2 or (classes and positive is not None):
        positive = positive_class(classes, positive)
    metrics = _reported_metrics(metric, higher_is_better, model, classes, positive)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LeakageWarning)  # The report has a section for leaks.
        parts = split(data, test=test, stratify=bool(classes) and data.time is None, seed=seed)
        if len(classes) == 2:
            _refuse_one_sided(parts, classes)
        train, search = rows_of(parts.train, None), None
        options: dict[str, Any] = {"metric": metrics[0], "positive": positive, "seed": seed}
        options |= {"folds": usable_folds(folds, train, len(classes), seed), "jobs": jobs}
        if grid is not None:
            search = grid_search(model, grid, train, **options)
        experiment = Experiment(model, rows_of(train, None), options["folds"], None, seed=seed)
        chosen = experiment.fresh(search.best_params if search else {})
        cv = cross_validate(chosen, train, **options)
        curve_folds = late_folds(folds, train, len(classes)) or options["folds"]
        curve = _curve(chosen, train, options | {"folds": curve_folds})
    final = search.best_model if search else experiment.refit(chosen)
    look = parts.test.predict(final, positive=positive)
    scorers = look.scorers(metrics)
    baselines = [baseline_for(each, train, positive, classifying=bool(classes)) for each in scorers]
    guesses = [parts.test.predict(each, positive=positive) for each in baselines]
    with collecting_reasons():
        on_training = train.score(baselines[0], metrics[0], positive=positive)
        scale = Scale(perfect_score(scorers[0], train), on_training)
        against_baseline = compare(metrics[0], look, guesses[0], seed=seed)
    return Evaluation(
        model=final,
        metric=metrics[0],
        parts=parts,
        leaks=find_leaks(parts),
        search=search,
        cv=cv,
        curve=curve,
        scale=scale,
        look=look,
        scores=[_test_score(*each, look, seed) for each in zip(metrics, guesses, strict=True)],
        against_baseline=None if against_baseline.why_none else against_baseline,
        copies=copies,
        left_out=[left_out(copies.tolist(), "position", COPIED)] if len(copies) else [],
    )


def _distinct_rows(model: Model, data: Part) -> tuple[Part, tuple[Label, ...], Indices]:
    """The checked rows without their copies, which would otherwise flatter every score."""
    if takes_kernel(model):
        raise InputError(
            "A report needs features, and this model takes a precomputed kernel. Use "
            "eh.cross_validate."
        )
    found = labels(data.y, "y") if is_classifier(model) else None
    data.y, classes = (found.decoded(), found.classes) if found else (numbers(data.y, "y"), ())
    if len(classes) == 1 or (not classes and np.ptp(data.y) == 0):
        raise InputError(f"y is always {data.y[:1].tolist()[0]!r}, so there is nothing to predict.")
    # Within a group or at another time, an equal row is a separate observation.
    copies = np.empty(0, int) if data._dependence.kind else Copies((data.X, data.y)).repeats()
    data = data._rows(np.delete(np.arange(len(data)), copies))
    if len(data) < LEAST_ROWS:
        raise InputError(
            f"X has {len(data)} distinct rows, and a test set needs {LEAST_ROWS} to be worth "
            "holding out. Collect more, or use eh.cross_validate."
        )
    return data, classes, copies


def _refuse_one_sided(parts: Split, classes: tuple[Label, ...]) -> None:
    data, rows = parts._dealt
    for name, chosen in rows.items():
        if missing := [label for label in classes if label not in data.y[chosen]]:
            raise InputError(
                f"The rows were {parts.method}, and the {name} rows hold no {missing[0]!r} at all, "
                "so no score would mean anything. Collect more rows of that class."
            )


def _reported_metrics(
    asked: MetricsLike | None,
    higher_is_better: bool | None,
    model: Model,
    classes: tuple[Label, ...],
    positive: Label | None,
) -> list[Metric]:
    """The ones asked for, of which the first judges, and then the usual ones."""
    usual = list(map(resolve, _usual_metrics(model, classes, positive)))
    metrics = resolve_all(usual[0] if asked is None else asked, higher_is_better)
    for each in metrics:
        if each.higher_is_better is None:
            raise InputError(f"metric {each.name} needs a direction. Pass higher_is_better=.")
        if each.needs == "model":
            raise InputError(
                f"metric {each.name} takes a model. A report needs one of (y_true, y_pred)."
            )
        if classes and each.built_in and each.needs == "values":
            raise InputError(
                f"metric {each.name} is for quantities, but y is being taken as classes. Use a "
                "regression model (--task regression), or a metric of classes."
            )
    return metrics + [each for each in usual if each.name not in [m.name for m in metrics]]


def _usual_metrics(model: Model, classes: tuple[Label, ...], positive: Label | None) -> list[Any]:
    """The scores that suit the task, the default one first."""
    if not classes:
        return [regression.rmse, regression.mae, regression.r2]
    of_labels: list[Any] = [classification.balanced_accuracy, classification.accuracy]
    if positive is None:
        return [*of_labels, "f1_macro"]
    of_labels += [classification.precision, classification.recall, classification.f1]
    ranks = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    if ranks and len(classes) == 2:
        return [probability.roc_auc, probability.average_precision, *of_labels]
    return of_labels


def _curve(model: Model, train: Part, options: dict[str, Any]) -> LearningCurve:
    """The smallest sizes are dropped if they are too few rows for the model."""
    for first in range(len(SIZES) - 1):
        try:
            return learning_curve(model, train, sizes=SIZES[first:], **options)
        except InputError:
            continue
    return learning_curve(model, train, sizes=SIZES[-1:], **options)


def _test_score(metric: Metric, guess: Predictions, look: Predictions, seed: int) -> TestScore:
    with collecting_reasons() as reasons:
        found, baseline = interval(metric, look, seed=seed), guess.score(metric)
    why = reasons[0] if np.isnan(found.estimate) and reasons else found.why_none or ""
    return TestScore(metric.name, found.estimate, None if found.why_none else found, baseline, why)
