"""`eh.evaluate`: the whole course in one call."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from evalhelpers.errors import InputError, LeakageWarning, collecting_reasons
from evalhelpers.inference.comparisons import compare
from evalhelpers.inference.intervals import interval
from evalhelpers.inputs.labels import Label, positive_class
from evalhelpers.inputs.options import whole_number
from evalhelpers.inputs.tables import Table, copy_of
from evalhelpers.inputs.vectors import Indices
from evalhelpers.metrics import classification, probability, regression
from evalhelpers.progress_bar import progress_bar
from evalhelpers.report.baselines import baseline_for, perfect_score
from evalhelpers.report.evaluation import Evaluation, TestScore
from evalhelpers.report.findings import COPIED, Scale, left_out
from evalhelpers.report.folding import late_folds, usable_folds
from evalhelpers.selection.copies import Copies
from evalhelpers.selection.cross_validation import cross_validate
from evalhelpers.selection.curves import LearningCurve, learning_curve
from evalhelpers.selection.estimators import Model, check_refittable, configured
from evalhelpers.selection.layout import Layout, layout
from evalhelpers.selection.leaks import find_leaks
from evalhelpers.selection.named_metrics import MetricLike, resolve
from evalhelpers.selection.parts import Part, Predictions, target
from evalhelpers.selection.scoring import Scorer
from evalhelpers.selection.search import Grid, grid_search
from evalhelpers.selection.splits import Split, split

LEAST_ROWS = 30
SIZES = (0.125, 0.25, 0.5, 1.0)


def evaluate(
    model: Model,
    X: Table,
    y: ArrayLike,
    *,
    metric: MetricLike | None = None,
    grid: Grid | None = None,
    test: float = 0.3,
    folds: int = 5,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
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
    >>> evaluate(eh.polynomial_regression(), cars.X, cars.y).verdicts["baseline"]
    'better'
    """
    check_refittable(model)
    whole_number(folds, "folds", least=2)
    data, ties, classes, copies = _distinct_rows(model, X, y, groups, time)
    if len(classes) == 2 or (classes and positive is not None):
        positive = positive_class(classes, positive)
    metrics = _usual_metrics(model, classes, positive)
    main = metrics[0] if metric is None else metric
    judged_by = resolve(main, higher_is_better)
    if judged_by.higher_is_better is None:
        raise InputError(f"metric {judged_by.name} needs a direction. Pass higher_is_better=.")
    if classes and judged_by.built_in and judged_by.needs == "values":
        raise InputError(
            f"metric {judged_by.name} is for quantities, but y is being taken as classes. Use a "
            "regression model (--task regression), or a metric of classes."
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LeakageWarning)  # The report has a section for leaks.
        tied = any(tie is not None for tie in ties)
        parts = split(
            data.X,
            data.y,
            test=test,
            stratify=bool(classes) and not tied,
            seed=seed,
            **ties._asdict(),
        )
        if len(classes) == 2:
            _refuse_one_sided(parts, classes)
        train, search = parts.train, None
        options: dict[str, Any] = _ties_of(parts, "train")
        ties = layout(train.X, train.y, options.get("groups"), options.get("time"))
        options |= {"metric": main, "folds": usable_folds(folds, train, ties, len(classes), seed)}
        options |= {"positive": positive, "higher_is_better": higher_is_better, "seed": seed}
        if grid is not None:
            search = grid_search(model, grid, train.X, train.y, jobs=jobs, **options)
        chosen = configured(model, search.best_params if search else {}, seed)
        cv = cross_validate(chosen, train.X, train.y, jobs=jobs, **options)
        curve_folds = late_folds(folds, train, ties, len(classes)) or options["folds"]
        curve = _curve(chosen, train, options | {"jobs": jobs, "folds": curve_folds})
    with progress_bar(1, "Fitting the final model"):
        final = search.best_model if search else chosen.fit(copy_of(train.X), train.y.copy())
    reported = [main, *(each for each in metrics if resolve(each).name != judged_by.name)]
    scorers = [Scorer(main, classes, positive, higher_is_better)]
    scorers += [Scorer(each, classes, positive) for each in reported[1:]]
    baselines = [baseline_for(each, train, positive, classifying=bool(classes)) for each in scorers]
    look, guess = (parts.test.predict(each, positive=positive) for each in (final, baselines[0]))
    how = _ties_of(parts, "test") | {"seed": seed}
    scores = [
        _test_score(each, parts, [final, baseline], look, how)
        for each, baseline in zip(reported, baselines, strict=True)
    ]
    with collecting_reasons():
        scale = Scale(
            perfect_score(scorers[0], train), train.score(baselines[0], main, positive=positive)
        )
    return Evaluation(
        model=final,
        metric=judged_by,
        parts=parts,
        leaks=find_leaks(parts),
        search=search,
        cv=cv,
        curve=curve,
        scale=scale,
        look=look,
        scores=scores,
        against_baseline=_soundly(compare, main, look, [look, guess], how)[0],
        copies=copies,
        left_out=[left_out(copies.tolist(), "position", COPIED)] if len(copies) else [],
    )


def _distinct_rows(
    model: Model, X: Table, y: ArrayLike, groups: ArrayLike | None, time: ArrayLike | None
) -> tuple[Part, Layout, tuple[Label, ...], Indices]:
    """The checked rows without their copies, which would otherwise flatter every score."""
    data = Part(X, y)
    ties = layout(data.X, y, groups, time)
    data.y, classes = target(y, classifying=is_classifier(model))
    if len(classes) == 1 or (not classes and np.ptp(data.y) == 0):
        raise InputError(f"y is always {data.y[0].item()!r}, so there is nothing to predict.")
    # Within a group or at another time, an equal row is a separate observation.
    copies = Copies([data]).repeats() if groups is None and time is None else np.empty(0, int)
    data = data.take(np.delete(np.arange(len(data)), copies))
    if len(data) < LEAST_ROWS:
        raise InputError(
            f"X has {len(data)} distinct rows, and a test set needs {LEAST_ROWS} to be worth "
            "holding out. Collect more, or use eh.cross_validate."
        )
    return data, ties, classes, copies


def _refuse_one_sided(parts: Split, classes: tuple[Label, ...]) -> None:
    data, rows, _ = parts._dealt
    for name, chosen in rows.items():
        if missing := [label for label in classes if label not in data.y[chosen]]:
            raise InputError(
                f"The rows were {parts.method}, and the {name} rows hold no {missing[0]!r} at all, "
                "so no score would mean anything. Collect more rows of that class."
            )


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


def _ties_of(parts: Split, name: str) -> dict[str, Any]:
    _, rows, ties = parts._dealt
    return {kind: tie[rows[name]] for kind, tie in ties._asdict().items() if tie is not None}


def _curve(model: Model, train: Part, options: dict[str, Any]) -> LearningCurve:
    """The smallest sizes are dropped if they are too few rows for the model."""
    for first in range(len(SIZES) - 1):
        try:
            return learning_curve(model, train.X, train.y, sizes=SIZES[first:], **options)
        except InputError:
            continue
    return learning_curve(model, train.X, train.y, sizes=SIZES[-1:], **options)


def _test_score(
    metric: MetricLike, parts: Split, models: list[Model], look: Predictions, how: dict[str, Any]
) -> TestScore:
    found, why_not = _soundly(interval, metric, look, [look], how)
    with collecting_reasons() as reasons:
        score, baseline = (
            parts.test.score(each, metric, positive=look.positive) for each in models
        )
    return TestScore(
        resolve(metric).name,
        score,
        found,
        baseline,
        reasons[0] if np.isnan(score) and reasons else why_not,
    )


def _soundly(
    method: Any,
    metric: MetricLike,
    truth: Predictions,
    answers: list[Predictions],
    how: dict[str, Any],
) -> tuple[Any, str]:
    """An interval or a comparison, or None and the reason that there is no sound one."""
    needs = resolve(metric).needs
    responses = [
        each.ranking
        if needs == "score"
        else each.y_score
        if needs == "probability"
        else each.y_pred
        for each in answers
    ]
    try:
        with collecting_reasons():
            found = method(metric, truth.y_true, *responses, positive=truth.positive, **how)
    except InputError as error:
        return None, str(error)
    return (None, found.why_none) if found.why_none else (found, "")
