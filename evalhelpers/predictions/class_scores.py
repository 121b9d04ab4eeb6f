"""How strongly a classifier favours each class, row by row."""

from typing import NamedTuple

import numpy as np
from scipy import special

from evalhelpers.inputs.labels import Label
from evalhelpers.inputs.vectors import Floats, Indices


class ClassScores(NamedTuple):
    """Probabilities, a decision function or both, with a column for each of `classes`."""

    classes: tuple[Label, ...]
    probability: Floats | None = None
    decision: Floats | None = None

    def take(self, rows: Indices) -> "ClassScores":
        return ClassScores(self.classes, *(None if t is None else t[rows] for t in self[1:]))

    @property
    def ranking(self) -> Floats:
        """The one table that every curve, threshold and area is made from."""
        found = self.decision if self.probability is None else self.probability
        assert found is not None
        return found

    def logits(self, column: int) -> Floats:
        """log(p / (1 − p)): the model's own where it has them, as p rounds to 1 beyond about 37."""
        p = self.ranking[:, column]
        if self.decision is not None and len(self.classes) == 2:
            own = self.decision[:, column]
            if np.abs(special.expit(own) - p).max() <= 1e-6:
                return own
        rest = np.delete(self.ranking, column, 1).sum(axis=1) if len(self.classes) > 1 else 1 - p
        with np.errstate(divide="ignore"):  # `untied` moves a 0 by less than 1e-300.
            return np.asarray(np.log(p * (p > 1e-300)) - np.log(rest * (rest > 1e-300)))


def untied(probability: Floats, decision: Floats) -> Floats:
    """Probabilities that rank the rows as the decision function does.

    A confident model's round to exactly 0 or 1, and those ties would lower its AUC. Each is moved
    to a neighbouring float, which changes nothing before about the tenth decimal.
    """
    if probability.min() > 1e-4 and probability.max() < 1 - 1e-4:
        return probability
    _, first, place = np.unique(decision, return_index=True, return_inverse=True)
    if np.diff(probability[first]).min(initial=0) < -1e-12:
        return probability  # The two disagree, so the probabilities stand alone.
    # Counting up through the bits of a positive float passes each float in turn.
    bits, steps = np.abs(probability[first]).view(np.int64), np.arange(len(first))
    highest = np.float64(1).view(np.int64) - steps[-1]
    rising = np.minimum(np.maximum.accumulate(bits - steps), highest) + steps
    return np.asarray(rising.view(np.float64)[place])
