"""A score for a claimed interval, which neither a boast nor a hedge can improve."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def interval_score(
    low: ArrayLike, high: ArrayLike, achieved: ArrayLike, *, level: float = 0.9
) -> NDArray[np.float64]:
    """Winkler's score: the width, plus 2 / (1 - level) times the distance by which it missed.

    Lower is better. On average it is lowest for the interval that leaves (1 - level) / 2 of the
    chance on each side, so it pays to say what you believe. The arguments broadcast.

    >>> interval_score(0.70, 0.80, [0.75, 0.65]).round(2).tolist()
    [0.1, 1.1]
    """
    low, high, achieved = (np.asarray(each, dtype=float) for each in (low, high, achieved))
    missed_by = np.maximum(low - achieved, 0) + np.maximum(achieved - high, 0)
    return np.asarray(high - low + 2 / (1 - level) * missed_by)
