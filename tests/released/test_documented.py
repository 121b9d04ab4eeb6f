"""The released examples, names, arguments and attributes, reached through `eh` alone."""

import doctest
import functools
import inspect
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import KFold

import evalhelpers as eh

NAMES = (Path(__file__).parent / "fixtures/names.txt").read_text("utf-8").split()

pytestmark = pytest.mark.filterwarnings("ignore")

PAIR = "y_true y_pred"
SEARCH = "folds groups time metric positive higher_is_better seed jobs"
UNITS = "level positive groups time seed"
# Arguments in their order, then after the star those that are given by name.
ARGUMENTS = {
    "load": "name",
    "read_table": "path * encoding sheet decimal day_first as_text",
    "make_points": "rows * boundary noise",
    "polynomial_regression": "degree * lam",
    "polynomial_classifier": "degree * lam",
    **dict.fromkeys(["mse", "rmse", "mae", "max_error", "squared_error_cost", "mape", "r2"], PAIR),
    **dict.fromkeys(["accuracy", "misclassification_rate", "balanced_accuracy", "mcc"], PAIR),
    **dict.fromkeys(["precision", "recall", "f1"], f"{PAIR} * positive average"),
    "fbeta": f"{PAIR} * beta positive average",
    "specificity": f"{PAIR} * positive",
    "regularized_cost": f"{PAIR} * weights lam",
    "logistic_loss": "y_true probability * positive logits",
    "brier": "y_true probability * positive",
    **dict.fromkeys(["roc_auc", "average_precision", "thresholds"], "y_true score * positive"),
    "calibration": "y_true probability * bins positive",
    "classify": "probability * threshold labels",
    "confusion": f"{PAIR} * positive",
    "ConfusionMatrix.from_counts": "* tp fn fp tn",
    "metric": "name * higher_is_better needs",
    "split": "X y * test validation stratify groups time seed",
    "Part": "X y",
    "find_leaks": "parts * groups time",
    "cross_validate": f"model X y * validation {SEARCH}",
    "grid_search": f"model grid X y * validation {SEARCH}",
    "complexity_curve": f"model hyperparameter values X y * validation {SEARCH}",
    "learning_curve": f"model X y * sizes validation {SEARCH}",
    "nested_cross_validate": f"model grid X y * inner_folds {SEARCH}",
    "bias_variance": "model X y * rounds validation truth seed",
    "interval": f"metric {PAIR} * {UNITS}",
    "compare": f"metric y_true pred_a pred_b * {UNITS}",
    "compare_folds": "cv_a cv_b * level",
    "evaluate": "model X y * grid test metric positive groups time seed",
    "plot": "result ax * title alt",
    "explore.degree": "X y",
    "explore.split_luck": "model X y * metric positive",
    "explore.folds": "model X y * k metric positive",
    "check": "name answer",
    "hint": "name",
    "solution": "name",
    "quiz": "name * answers",
}

COMPARISON = "difference low high p_value method score_a score_b verdict why_none frame"
# An expression, and the attributes of its value.
ATTRIBUTES = {
    "eh.load('auto')": "X y positive groups time",
    "eh.make_points(20, boundary='parabola', noise=0.1)": "X y",
    "line.fit(X, y)": "coef_ predict get_params",
    "classifier.fit(X, labels)": "coef_ predict predict_proba get_params",
    "eh.f1": "name higher_is_better needs",
    "cost": "name higher_is_better needs",
    "eh.thresholds(labels, p)": "roc precision_recall frame",
    "eh.thresholds(labels, p).best(fn_cost=5, fp_cost=1)": "threshold cost matrix ties",
    "eh.calibration(labels, p, bins=3)": "counts predicted observed gap frame",
    "eh.confusion(labels, said)": "counts classes tp fn fp tn fbeta frame accuracy precision "
    "recall specificity f1 mcc balanced_accuracy misclassification_rate",
    "parts": "train validation test.score test.predict test.unseal frame",
    "parts.train.take([0, 1])": "X y __len__ take score predict",
    "eh.split(X, y).test.unseal(reason='to look')": "X y __len__ take score predict",
    "eh.Part(X, labels).predict(classifier.fit(X, labels))": "y_true y_pred y_score",
    "eh.find_leaks(parts, groups=groups, time=time)": "found frame",
    "eh.cross_validate(line, X, y, groups=groups)": "scores mean pooled frame",
    "eh.grid_search(line, grid, X, y, time=time)": "best_params best_score best_model means ties "
    "failed frame",
    "eh.complexity_curve(line, 'degree', [1, 2], X, y)": "train validation best_value ties failed "
    "frame",
    "eh.learning_curve(line, X, y, sizes=[20, 40])": "sizes train validation frame",
    "eh.nested_cross_validate(line, grid, X, y, inner_folds=2)": "scores mean pooled chosen "
    "inner_scores frame",
    "eh.bias_variance(line, X, y, rounds=5)": "error bias_plus_noise variance frame",
    "eh.bias_variance(line, X, y, rounds=5, truth=lambda X: X[:, 0])": "bias noise",
    "eh.bias_variance(classifier, X, labels, rounds=5)": "harmful_variance helpful_variance",
    "eh.interval(eh.f1, labels, said, level=0.9)": "estimate low high method why_none frame",
    "eh.interval(eh.max_error, y, p)": "low high method why_none",
    "eh.compare(eh.accuracy, labels, said, 1 - said)": COMPARISON,
    "eh.compare_folds(*(eh.cross_validate(line, Z, y) for Z in (X, X[:, :1])))": COMPARISON,
    "eh.evaluate(line, X, y, grid=grid)": "save to_dict score frame summary verdicts model parts "
    "leaks search cv curve look",
    "eh.plot(eh.confusion(labels, said), title='A title', alt='Four counts.')": "savefig",
    "eh.plot(eh.thresholds(labels, p).roc, ax=Figure().subplots())": "savefig",
    "eh.plot(eh.thresholds(labels, p).precision_recall)": "savefig",
    "eh.explore.degree().frame(degree=4)": "picture numbers",
    "eh.explore.degree(X[:, :1], y)": "frame",
    "eh.explore.split_luck(classifier, X, labels, metric=eh.f1, positive=1)": "frame",
    "eh.explore.folds(classifier, X, labels, k=3, metric=eh.f1, positive=1)": "frame",
}
# The forms that an option may take.
OPTIONS = [
    "metric=functools.partial(eh.fbeta, beta=2)",
    "metric=functools.partial(eh.f1, average='weighted')",
    "metric='neg_log_loss'",
    "metric=cohen_kappa_score, higher_is_better=True",
    "metric=cost",
    "folds=KFold(3)",
    "folds=[(range(30), range(30, 60))]",
    "folds=len(y)",
    "validation=parts.validation",
]


@pytest.fixture
def scope(quantities):
    X, y = quantities
    labels, p = (y > 0).astype(int), 1 / (1 + np.exp(X[:, 1]))

    @eh.metric("cost", higher_is_better=False, needs="labels")
    def cost(y_true, y_pred):
        return np.sum(y_true != y_pred)

    return {
        "eh": eh,
        "functools": functools,
        "cohen_kappa_score": cohen_kappa_score,
        "Figure": Figure,
        "KFold": KFold,
        "X": X,
        "y": y,
        "labels": labels,
        "p": p,
        "said": eh.classify(p),
        "groups": np.arange(60) // 5,
        "time": np.arange(60),
        "parts": eh.split(X, labels, test=0.3, validation=0.2),
        "line": eh.polynomial_regression(),
        "classifier": eh.polynomial_classifier(),
        "grid": {"degree": [1, 2]},
        "cost": cost,
    }


def test_an_example_prints_what_it_did(example):
    name, text = example
    # A docstring takes its own name for granted, and a page imports what it needs.
    own = name.partition(".")[0]
    names = {own: getattr(eh, own)} if own in NAMES else {}
    test = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    said = []
    failed, attempted = runner.run(test, out=said.append)
    assert attempted
    assert not failed, "".join(said)


def test_every_public_name_is_there():
    attrgetter(*NAMES)(eh)
    assert issubclass(eh.InputError, ValueError)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_documented_arguments_are_accepted(name):
    ordered, _, named = (part.split() for part in ARGUMENTS[name].partition("*"))
    signature = inspect.signature(attrgetter(name)(eh))
    assert list(signature.parameters)[: len(ordered)] == ordered
    signature.bind(*ordered, **dict.fromkeys(named))
    signature.bind(**dict.fromkeys(ordered + named))


@pytest.mark.parametrize("expression", ATTRIBUTES)
def test_a_result_has_its_documented_attributes(expression, scope):
    attrgetter(*ATTRIBUTES[expression].split())(eval(expression, scope))


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_takes_its_documented_forms(option, scope):
    assert np.isfinite(eval(f"eh.cross_validate(classifier, X, labels, {option}).mean", scope))
