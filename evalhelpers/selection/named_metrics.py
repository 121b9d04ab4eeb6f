"""Any way of naming a metric becomes one `Metric`."""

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
    # A scorer has no public way to give up its function, which is what pooling needs.
    needs: dict[object, Needs] = {"predict": "values", "predict_proba": "probability"}
    return Metric(
        scorer._score_func,
        scorer._kwargs,
        name.removeprefix("neg_").replace("_", " "),
        scorer._sign > 0,
        needs.get(scorer._response_method, "score"),
    )


def _from_function(metric: Callable[..., float]) -> Metric:
    if not callable(metric) or hasattr(metric, "_score_func"):
        raise InputError(
            f"metric must be a function of (y_true, y_pred) such as eh.f1, or a name such as "
            f"'f1', not {metric!r}. Pass the function itself, without calling it."
        )
    function, options = metric, {}
    if isinstance(metric, partial) and not metric.args:
        function, options = metric.func, metric.keywords
    name = getattr(function, "name", getattr(function, "__name__", "score"))
    if function is classification.fbeta and "beta" in options:
        name = f"F{show_setting(options['beta'])}"
    return Metric(
        function,
        options,
        f"{options['average']} {name}" if options.get("average") else name,
        getattr(function, "higher_is_better", None),
        getattr(function, "needs", "values"),
    )
