"""What a student hands in: predictions for the future's rows, and a claim about them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalhelpers.errors import InputError
from evalhelpers.inputs.options import real_number
from evalhelpers.inputs.vectors import Floats, is_number, numbers, probabilities
from evalhelpers.metrics.classification import accuracy
from evalhelpers.metrics.lookup import MetricLike, resolve
from evalhelpers.metrics.probability import average_precision, roc_auc

LEVEL = 0.9
WORKED = {("garage", 1), ("garage", 2)}  # The lesson makes these claims, and not the student.
AUC = resolve(roc_auc).name
METRICS = {resolve(each).name: resolve(each) for each in (roc_auc, average_precision, accuracy)}


@dataclass(frozen=True)
class Claim:
    metric: str
    low: float
    high: float
    ship: bool

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def holds(self, achieved: float) -> bool:
        return self.low <= achieved <= self.high

    def answers(self, risk: Floats) -> Any:
        """What the metric reads: the risks themselves, or the labels that they give at 0.5."""
        return risk if METRICS[self.metric].reads_scores else (risk >= 0.5).astype(int)

    def score(self, y: Any, risk: Floats) -> float:
        return METRICS[self.metric].function(y, self.answers(risk))

    def __str__(self) -> str:
        decision = "ship it" if self.ship else "do not ship it"
        return f"{self.metric} from {self.low:.2f} to {self.high:.2f}, and {decision}"


def as_kept(brief: str, attempt: int, claim: Claim, achieved: float) -> str:
    """A first claim, as a name in the progress file."""
    return f"claim:{brief}:{attempt}:{json.dumps([*astuple(claim), achieved])}"


def kept_claims(done: Iterable[str]) -> dict[tuple[str, int], tuple[Claim, float]]:
    """The first claim on each brief and attempt, and what the future gave."""
    kept = {}
    for name in sorted(each for each in done if each.startswith("claim:")):
        with suppress(ValueError, TypeError):  # A damaged entry must not stop a lesson.
            _, brief, attempt, rest = name.split(":", 3)
            metric, low, high, ship, achieved = json.loads(rest)
            kept[brief, int(attempt)] = (
                Claim(metric, float(low), float(high), ship),
                float(achieved),
            )
    return kept


def read_claim(metric: MetricLike, low: Any, high: Any, ship: Any) -> Claim:
    if str(getattr(metric, "__module__", "")).startswith("sklearn.metrics"):
        metric = getattr(metric, "__name__", "").removesuffix("_score") or metric
    name = resolve(metric).name
    if name not in METRICS:
        raise InputError(
            f"A claim cannot be made in {name}. Use eh.roc_auc, eh.average_precision or "
            "eh.accuracy, whichever answers the client's question."
        )
    if any(is_number(end) and 2 < end <= 100 for end in (low, high)):
        raise InputError("low and high look like percentages. Give shares: 0.75, and not 75.")
    low, high = real_number(low, "low", most=1), real_number(high, "high", most=1)
    if low > high:
        raise InputError(f"low ({low:g}) is above high ({high:g}). Swap them.")
    if not isinstance(ship, bool | np.bool_):
        raise InputError(f"ship must be True or False, without quotes, not {ship!r}.")
    return Claim(name, low, high, bool(ship))


def read_risk(given: Any, future: pd.DataFrame, claim: Claim) -> Floats:
    """A score for each row of `future`, from the scores themselves or from a fitted model."""
    if hasattr(given, "predict"):
        given = _asked_of(given, future)
    if getattr(given, "shape", ())[1:] == (2,):
        raise InputError(
            "predictions has two columns. Pass that of class 1: predict_proba(X)[:, 1]."
        )
    if np.any(pd.isna(given)):
        raise InputError(
            "Some predictions are missing. Fill in the blanks of .future, and predict."
        )
    read = numbers if METRICS[claim.metric].reads_scores else probabilities
    risk = read(given, "predictions")
    if len(risk) != len(future):
        raise InputError(
            f"There are {len(risk):,} predictions for the {len(future):,} rows of .future. Predict "
            "every one of them, in order. Fill in missing values, and do not drop their rows."
        )
    if hasattr(given, "iloc") and not given.index.equals(future.index):
        raise InputError(
            "The predictions have the index of .future in another order. Put them back with "
            "predictions.sort_index()."
            if set(given.index) == set(future.index)
            else "The predictions do not have the index of .future. If they are still in the "
            "order of its rows, pass predictions.to_numpy()."
        )
    if np.ptp(risk) == 0:
        raise InputError(
            "The predictions are all the same, so they rank nothing. Pass your best model's "
            "predict_proba(X)[:, 1]. If you find that it is of no use, say so with ship=False."
        )
    if np.isin(risk, (0, 1)).all():
        raise InputError(
            "The predictions are all 0 or 1. Pass predict_proba(X)[:, 1], not predict(X), even for "
            "accuracy: they are cut at 0.5 for that, and the decision to ship is judged by their "
            "AUC. If a single tree gave these as probabilities, limit its depth."
        )
    if pd.Series(risk).is_monotonic_increasing or pd.Series(risk).is_monotonic_decreasing:
        raise InputError(
            "The predictions are in order of size. Did you sort them? Give them in the order of "
            "the rows of .future."
        )
    return risk


def _asked_of(model: Any, future: pd.DataFrame) -> Any:
    method = next(
        name for name in ("predict_proba", "decision_function", "predict") if hasattr(model, name)
    )
    try:
        found = getattr(model, method)(future[list(getattr(model, "feature_names_in_", future))])
    except Exception as error:
        raise InputError(
            f"The model could not predict the rows of .future: {str(error).partition(chr(10))[0]}\n"
            "Check that it is fitted, on a DataFrame of columns that .future has. If you prepared "
            "the columns yourself, prepare .future in the same way, and pass "
            "model.predict_proba(prepared)[:, 1] in place of the model."
        ) from error
    return np.asarray(found)[:, -1] if method == "predict_proba" else found
