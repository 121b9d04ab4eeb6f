"""What a student hands in: predictions for the future's rows, and a claim about them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalhelpers.errors import InputError
from evalhelpers.inputs.options import real_number
from evalhelpers.inputs.vectors import Floats, is_number, numbers, probabilities, same_rows
from evalhelpers.metrics.classification import accuracy
from evalhelpers.metrics.lookup import MetricLike, resolve
from evalhelpers.metrics.probability import average_precision, roc_auc

LEVEL = 0.9
METRICS = {resolve(each).name: resolve(each) for each in (roc_auc, average_precision, accuracy)}


@dataclass(frozen=True)
class Claim:
    metric: str
    low: float
    high: float
    ship: bool

    def answers(self, risk: Floats) -> Any:
        """What the metric reads: the risks themselves, or the labels that they give at 0.5."""
        return risk if METRICS[self.metric].reads_scores else (risk >= 0.5).astype(int)

    def score(self, y: Any, risk: Floats) -> float:
        return METRICS[self.metric].function(y, self.answers(risk))

    def __str__(self) -> str:
        decision = "ship it" if self.ship else "do not ship it"
        return f"{self.metric} from {self.low:.2f} to {self.high:.2f}, and {decision}"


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
    read = numbers if METRICS[claim.metric].reads_scores else probabilities
    risk = read(given, "predictions")
    if len(risk) != len(future):
        raise InputError(
            f"There are {len(risk):,} predictions for the {len(future):,} rows of .future. Predict "
            "every one of them, in order. Fill in missing values, and do not drop their rows."
        )
    same_rows(future=(future, len(future)), predictions=(given, len(risk)))
    if np.isin(risk, (0, 1)).all():
        raise InputError(
            "The predictions are all 0 or 1, but the client needs the rows in order of risk. Pass "
            "predict_proba(X)[:, 1], not predict(X). If a single tree gave them, limit its depth."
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
