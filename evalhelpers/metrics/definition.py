"""What a metric declares about itself, so that no other code need ask which metric it holds."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np

from evalhelpers.inputs.options import answers_scikit_learn, one_of
from evalhelpers.inputs.vectors import Floats
from evalhelpers.metrics.uncertainty import IntervalKind

Needs: TypeAlias = Literal["values", "labels", "probability", "score", "decision"]
Function = TypeVar("Function", bound=Callable[..., float])


@dataclass(frozen=True)
class Metric:
    """A function, the options to call it with, and what is known of it. See `metric`.

    A scorer of (model, X, y) needs the "model". `guessed` says that nobody declared `needs`.
    """

    function: Callable[..., float]
    name: str
    higher_is_better: bool | None
    needs: Needs | Literal["model"]
    range: tuple[float, float] = (-math.inf, math.inf)
    interval: IntervalKind | None = None
    best_constant: Callable[[Floats], Any] = np.mean
    aliases: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    guessed: bool = False

    @property
    def built_in(self) -> bool:
        """Whether it checks its own input, and so also takes input that is already checked."""
        return str(getattr(self.function, "__module__", "")).startswith("evalhelpers.metrics.")

    @property
    def reads_scores(self) -> bool:
        return self.needs in ("probability", "score", "decision")

    def gain(self, scores: Floats) -> Floats:
        """The scores with their sign set so that more is better."""
        return scores if self.higher_is_better else -scores


def metric(
    name: str,
    *,
    higher_is_better: bool,
    needs: Needs = "values",
    range: tuple[float, float] = (-math.inf, math.inf),
    interval: IntervalKind | None = None,
    best_constant: Callable[[Floats], Any] = np.mean,
    aliases: tuple[str, ...] = (),
) -> Callable[[Function], Function]:
    """Give a function of (y_true, y_pred) its name, its direction and what it needs from a model.

    "values" and "labels" come from `predict`. A "probability" is that of the positive class, a
    "score" is any number that is higher for it, and a "decision" is `decision_function`'s own.
    Intervals keep within `range`, and come from the bootstrap unless `interval` says otherwise.
    `best_constant` gives, from y, a baseline's answer. `aliases` are scikit-learn's names for it.

    >>> import evalhelpers as eh
    >>> @eh.metric("worst overestimate", higher_is_better=False)
    ... def overestimate(y_true, y_pred):
    ...     return max(y_pred - y_true)
    >>> overestimate.higher_is_better
    False
    """
    one_of(needs, "value for needs", get_args(Needs))
    facts = {"name": name, "higher_is_better": higher_is_better, "needs": needs, "range": range}
    facts |= {"interval": interval, "best_constant": best_constant, "aliases": aliases}

    def declare(function: Function) -> Function:
        declared = answers_scikit_learn(function)
        vars(declared).update(facts, declaration=facts)
        return declared

    return declare
