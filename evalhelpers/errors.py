"""The errors and warnings that the package raises."""

import inspect
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class InputError(ValueError):
    """An argument cannot be used. The message names it, the cause and the remedy."""


class GoldenRuleError(RuntimeError):
    """The test set was about to take part in a decision about the model."""

    def _render_traceback_(self) -> list[str]:
        # In a notebook, the rule would otherwise come after a page of our own frames.
        return [f"GoldenRuleError: {self}"]


class UndefinedMetricWarning(UserWarning):
    """A score has no finite value on these rows."""


class LeakageWarning(UserWarning):
    """The held-out rows are not new to the model, so its score will flatter it."""


_reasons: ContextVar[list[str] | None] = ContextVar("reasons", default=None)


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's line, however deep in the package the cause was found."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("evalhelpers."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def undefined(reason: str, value: float = math.nan) -> float:
    """Say why a score has no finite value, and return what stands in for it."""
    reasons = _reasons.get()
    if reasons is None:
        warn(reason, UndefinedMetricWarning)
    else:
        reasons.append(reason)
    return value


@contextmanager
def collecting_reasons() -> Iterator[list[str]]:
    """Gather the reasons for undefined scores, so that many folds give one warning."""
    reasons: list[str] = []
    token = _reasons.set(reasons)
    try:
        yield reasons
    finally:
        _reasons.reset(token)
