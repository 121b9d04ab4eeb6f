"""What the numbers of an evaluation mean, in plain sentences."""

from typing import NamedTuple

import numpy as np

from evalhelpers.inference.comparisons import Comparison
from evalhelpers.inputs.labels import listing
from evalhelpers.results import show
from evalhelpers.selection.curves import LearningCurve

# Shares of the baseline's error.
WIDE_GAP, NOTICEABLE_GAP = 0.15, 0.05
HARDLY_BETTER = 0.75
WORTHWHILE = 0.02

UNKNOWN = "cannot tell"
COPIED = "an earlier row is exactly the same"
MOST_LISTED = 500


class Finding(NamedTuple):
    verdict: str
    sentence: str


def left_out(rows: list[int], counted_by: str, why: str) -> str:
    were, plural = ("rows were", "s") if len(rows) > 1 else ("row was", "")
    which = f"{counted_by}{plural} {listing(rows, MOST_LISTED)}"
    return f"{len(rows):,} {were} left out, because {why} ({which})."


def against_baseline(found: Comparison | None, name: str, higher_is_better: bool) -> Finding:
    if found is None:
        return Finding(
            UNKNOWN,
            f"The test rows cannot tell whether the model beats the baseline: there is no sound "
            f"interval for the difference in {name}.",
        )
    low, high = (found.low, found.high) if higher_is_better else (-found.high, -found.low)
    if low > 0:
        return Finding(
            "better",
            f"The model beats the baseline: its {name} is "
            f"better by between {show(low)} and {show(high)}.",
        )
    if high < 0:
        return Finding(
            "worse",
            f"The model is worse than the baseline: its {name} is "
            f"behind by between {show(-high)} and {show(-low)}.",
        )
    return Finding(
        UNKNOWN,
        f"The test rows cannot tell the model from the baseline: its {name} could be anything "
        f"from {show(-low)} worse to {show(high)} better.",
    )


class Scale(NamedTuple):
    """The scores of perfect predictions and of the baseline, on the training rows."""

    perfect: float
    baseline: float

    def share(self, scores: np.ndarray) -> np.ndarray:
        """Scores as a share of the baseline's error: 0 is perfect, and 1 is no better than it."""
        return np.asarray((scores - self.perfect) / (self.baseline - self.perfect or np.nan))


def fit(curve: LearningCurve, scale: Scale, by_time: bool) -> Finding:
    scores = np.array([curve.train[-1], curve.validation[-1]])
    train, validation = scale.share(scores)
    both = f"{curve.metric.name} is {show(scores[0])} on its training rows "
    both += f"and {show(scores[1])} on held-out folds"
    gaps = scale.share(curve.scores[:, -1]) - train
    if not np.isfinite(validation - train):
        return Finding(UNKNOWN, f"These data cannot tell whether it overfits: {both}.")
    gap = validation - train
    if (gap > WIDE_GAP or gap > max(NOTICEABLE_GAP, train / 3)) and np.mean(gaps > 0) > 0.5:
        cause = "It overfits, or the pattern changes over time" if by_time else "It overfits"
        return Finding("overfits", f"{cause}: {both}. A simpler model may do better.")
    if train > HARDLY_BETTER:
        return Finding(
            "underfits",
            f"It underfits, or the features say little about the target: {both}, against "
            f"{show(scale.baseline)} for the baseline. Try a more flexible model or new features.",
        )
    return Finding(
        "no gap",
        f"It shows little sign of overfitting: {both}. Only trying a more flexible model can "
        "tell whether it underfits.",
    )


def more_data(curve: LearningCurve, scale: Scale) -> Finding:
    shares = scale.share(curve.scores[:, -2:])
    if len(curve.sizes) < 2 or not np.isfinite(shares).all():
        return Finding(UNKNOWN, "The learning curve cannot tell whether more data would help.")
    gains = shares[:, 0] - shares[:, 1]
    margin = 2 * gains.std(ddof=1) / np.sqrt(len(gains))
    change = (
        f"going from {curve.sizes[-2]:,} to {curve.sizes[-1]:,} training rows took "
        f"{curve.metric.name} from {show(curve.validation[-2])} to {show(curve.validation[-1])}"
    )
    if gains.mean() > max(margin, WORTHWHILE):
        return Finding("would help", f"More data would probably help: {change}.")
    if gains.mean() + margin < WORTHWHILE:
        return Finding("would not help", f"More data would help this model little: {change}.")
    return Finding(
        UNKNOWN, f"These data cannot tell whether more would help: {change}, which may be luck."
    )
