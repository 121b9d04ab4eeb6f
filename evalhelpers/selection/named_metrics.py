"""Any way of naming a metric becomes one `Metric`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from sklearn.metrics import get_scorer, get_scorer_names

from evalhelpers.errors import InputError
from evalhelpers.inputs.options import one_of
from evalhelpers.metrics import classification, probability, regression
from evalhelpers.metrics.definition import Needs
from evalhelpers.results import show_setting

MetricLike: TypeAlias = Callable[..., float] | str

_BUILT_IN: dict[str, Callable[..., float]] = {
    name: function
    for module in (classification, probability, regression)
    for name, function in vars(module).items()
    if hasattr(function, "higher_is_better")
}

# Where scikit-learn has the same metric, its name means ours: never negated, never a false 0.
_BY_NAME: Mapping[str, Any] = (
    _BUILT_IN
    | {
        f"{name}_{average}": partial(_BUILT_IN[name], average=average)
        for name in ("precision", "recall", "f1")
        for average in ("macro", "micro", "weighted")
    }
    | {
        "matthews_corrcoef": classification.mcc,
        "neg_brier_score": probability.brier,
        "neg_log_loss": probability.logistic_loss,
        "neg_max_error": regression.max_error,
        "neg_mean_absolute_error": regression.mae,
        "neg_mean_absolute_percentage_error": regression.mape,
        "neg_mean_squared_error": regression.mse,
        "neg_root_mean_squared_error": regression.rmse,
    }
)


@dataclass(frozen=True)
class Metric:
    function: Callable[..., float]
    options: Mapping[str, Any]
    name: str
    higher_is_better: bool | None
    needs: Needs

    @property
    def built_in(self) -> bool:
        return self.function in _BUILT_IN.values()


def resolve(metric: MetricLike, higher_is_better: bool | None = None) -> Metric:
    found = _from_name(metric) if isinstance(metric, str) else _from_function(metric)
    if higher_is_better is None or higher_is_better == found.higher_is_better:
        return found
    if found.higher_is_better is not None:
        raise InputError(
            f"higher_is_better={higher_is_better!r} is the wrong way round for {found.name}. "
            "Leave it out: this metric knows its own direction."
        )
    if higher_is_better not in (True, False):
        raise InputError(f"higher_is_better must be True or False, not {higher_is_better!r}.")
    return replace(found, higher_is_better=higher_is_better)


def _from_name(name: str) -> Metric:
    if name in _BY_NAME:
        return _from_function(_BY_NAME[name])
    scorer = get_scorer(one_of(name, "metric", [*_BY_NAME, *get_scorer_names()]))
    return replace(_from_scorer(scorer), name=name.removeprefix("neg_").replace("_", " "))


def _from_scorer(scorer: Any) -> Metric:
    # A scorer has no public way to give up its function, which is what pooling needs.
    found = _from_function(partial(scorer._score_func, **scorer._kwargs))
    if found.built_in:
        return found
    needs: dict[object, Needs] = {"predict": "values", "predict_proba": "probability"}
    methods = scorer._response_method  # One name, or several to try in turn.
    given = needs.get(methods if isinstance(methods, str) else methods[0], "score")
    return replace(found, higher_is_better=scorer._sign > 0, needs=given)


def _from_function(metric: Callable[..., float]) -> Metric:
    if hasattr(metric, "_score_func"):
        return _from_scorer(metric)
    if not callable(metric):
        raise InputError(
            f"metric must be one function of (y_true, y_pred), such as eh.f1 without brackets, or "
            f"a name such as 'f1', not {metric!r}."
        )
    function, options = metric, {}
    if isinstance(metric, partial) and not metric.args:
        function, options = metric.func, metric.keywords
    name = getattr(function, "name", getattr(function, "__name__", "score"))
    try:
        _, second, *_ = [*inspect.signature(function).bind(None, None, **options).arguments, ""]
    except TypeError as error:
        raise InputError(
            f"metric {name} cannot be called with (y_true, y_pred): {error}. Set its options "
            "beforehand, as in functools.partial(eh.fbeta, beta=2)."
        ) from None
    if function is classification.fbeta:
        name = f"F{show_setting(options['beta']).removesuffix('.0')}"
    # An undeclared function says what it needs by the name of its second argument.
    guessed = "probability" if "prob" in second else "score" if "score" in second else "values"
    needs: Any = getattr(function, "needs", guessed)
    return Metric(
        function,
        options,
        f"{options['average']} {name}" if options.get("average") else name,
        getattr(function, "higher_is_better", None),
        needs,
    )
