"""What a metric knows about itself."""

from collections.abc import Callable
from typing import Literal, TypeAlias, TypeVar, get_args

from evalhelpers.inputs.options import one_of

Needs: TypeAlias = Literal["values", "labels", "probability", "score"]
Function = TypeVar("Function", bound=Callable[..., float])


def metric(
    name: str, *, higher_is_better: bool, needs: Needs = "values"
) -> Callable[[Function], Function]:
    """Give a function of (y_true, y_pred) its name, its direction and what it needs from a model.

    "values" and "labels" come from `predict`. A "probability" is that of the positive class, and
    a "score" is any number that is higher for it.

    >>> @metric("worst overestimate", higher_is_better=False)
    ... def overestimate(y_true, y_pred):
    ...     return max(y_pred - y_true)
    >>> overestimate.higher_is_better
    False
    """
    one_of(needs, "value for needs", get_args(Needs))

    def describe(function: Function) -> Function:
        vars(function).update(name=name, higher_is_better=higher_is_better, needs=needs)
        return function

    return describe
