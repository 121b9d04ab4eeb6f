"""The arithmetic that splits an error into bias and variance."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import Label, label_pair, labels
from evalhelpers.inputs.options import one_of
from evalhelpers.inputs.vectors import Floats, number_pair, numbers
from evalhelpers.results import Result

Loss: TypeAlias = Literal["squared", "0-1"]


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance(Result):
    """`error` = `bias_plus_noise` + `variance`, where bias means bias² under squared loss.

    A known truth splits the first term into `bias` and `noise`. Under 0-1 loss, varying harms
    rows whose usual prediction is right and helps the others, and `variance` is the difference.
    """

    loss: Loss
    rounds: int
    error: float
    bias_plus_noise: float
    variance: float
    bias: float | None = None
    noise: float | None = None
    harmful_variance: float | None = None
    helpful_variance: float | None = None

    @staticmethod
    def from_predictions(
        y_true: ArrayLike, predictions: Iterable[ArrayLike], *, loss: Loss = "squared"
    ) -> "BiasVariance":
        """The decomposition of predictions that you made: one row of them for each round.

        >>> import evalhelpers as eh
        >>> eh.BiasVariance.from_predictions([10], [[11], [15]])
        Mean squared error over 2 refits.
                        error
        bias² + noise   9.000
             variance   4.000
                total   13.00
        """
        one_of(loss, "loss", ["squared", "0-1"])
        rounds = list(np.asarray(predictions) if hasattr(predictions, "shape") else predictions)
        if not rounds:
            raise InputError("predictions is empty. Pass one row of predictions for each round.")
        return (
            decompose_squared(y_true, rounds)
            if loss == "squared"
            else decompose_zero_one(y_true, rounds)
        )

    def terms(self) -> dict[str, float]:
        """The named amounts that add up to `error`."""
        if self.bias is not None and self.noise is not None:
            return {"bias²": self.bias, "variance": self.variance, "noise": self.noise}
        if self.harmful_variance is None or self.helpful_variance is None:
            return {"bias² + noise": self.bias_plus_noise, "variance": self.variance}
        return {
            "bias + noise": self.bias_plus_noise,
            "variance that harms": self.harmful_variance,
            "variance that helps": 0 - self.helpful_variance,
        }

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({"error": self.terms() | {"total": self.error}})

    @property
    def error_name(self) -> str:
        return "Mean squared error" if self.loss == "squared" else "Misclassification rate"

    def summary(self) -> list[str]:
        return [f"{self.error_name} over {self.rounds:,} refits."]


def decompose_squared(y_true: ArrayLike, predictions: Iterable[ArrayLike]) -> BiasVariance:
    y = numbers(y_true, "y_true")
    mean, squares = np.zeros((2, len(y)))
    error, rounds = 0.0, 0
    for rounds, y_pred in enumerate(predictions, start=1):
        _, predicted = number_pair(y_true, y_pred)
        error += float(np.mean((predicted - y) ** 2))
        step = predicted - mean  # Welford's update, so that no round need be kept.
        mean += step / rounds
        squares += step * (predicted - mean)
    bias, variance = float(np.mean((mean - y) ** 2)), float(squares.mean()) / rounds
    return BiasVariance("squared", rounds, error / rounds, bias, variance)


def decompose_zero_one(y_true: ArrayLike, predictions: Iterable[ArrayLike]) -> BiasVariance:
    """Domingos' decomposition, in which a row's usual prediction is its commonest one."""
    actual = labels(y_true, "y_true")
    votes: dict[Label, Floats] = {label: np.zeros(len(actual.codes)) for label in actual.classes}
    rounds = 0
    for y_pred in predictions:
        classes, _, predicted = label_pair(y_true, y_pred)
        for place, label in enumerate(classes):
            votes[label] = votes.get(label, 0) + (predicted == place).astype(float)
        rounds += 1
    shares = np.array(list(votes.values())) / rounds
    right = shares[actual.codes.astype(int), np.arange(len(actual.codes))]
    biased = shares.argmax(axis=0) != actual.codes
    harm, help_ = float(np.mean((1 - right) * ~biased)), float(np.mean(right * biased))
    error, bias = float(np.mean(1 - right)), float(biased.mean())
    return BiasVariance("0-1", rounds, error, bias, harm - help_, None, None, harm, help_)
