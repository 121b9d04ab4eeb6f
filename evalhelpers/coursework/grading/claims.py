"""The points for the capstone's predictions and for the claim about them, and why."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from evalhelpers.coursework.capstone.interval_score import interval_score
from evalhelpers.coursework.grading.forms import Form, FormError, read_interval, read_predictions
from evalhelpers.coursework.grading.packed_tables import Packed, unpack_table
from evalhelpers.coursework.grading.problem import Judged

LEVEL = 0.9
# The interval scores that earn all of the claim's points, and none.
FULL_AT, NONE_AT = 0.1, 0.4
# The shares of a sound model's gain for full points, and for the claim to count in full.
FULL_GAIN, USEFUL_GAIN = 0.9, 0.5
# A rank correlation with a column that no longer matters. Chance alone gives about 0.03.
LEANS_FROM = 0.2
INTERVAL = Form("interval", parts=["low", "high"], numbers=True)


def expected_auc(predictions: Any, chance: Any) -> float:
    """The AUC with the luck of the outcomes taken out: each row is a 1 by its true `chance`."""
    both = np.repeat([1, 0], len(chance))
    weights = np.concatenate([chance, 1 - chance])
    return float(roc_auc_score(both, np.tile(rankdata(predictions), 2), sample_weight=weights))


class Truth(NamedTuple):
    """`attainable` is a sound model's expected AUC. The last three name columns."""

    future: Packed
    outcomes: Any
    chance: Any
    attainable: float
    late: str
    faded: str
    person: str

    def judge_predictions(self, answers: Mapping[str, Any]) -> Judged:
        ranks = self._ranks(answers)
        share = min(self._gain(ranks) / FULL_GAIN, 1)
        text = (
            f"They achieved an AUC of {roc_auc_score(self.outcomes, ranks):.3f}. Over all the ways "
            f"that the future could have gone, they average {expected_auc(ranks, self.chance):.3f}"
            f", and a sound, simple model {self.attainable:.3f}."
        )
        if share == 1:
            return Judged(1, "right", text)
        mistake, cause = self._flaw(ranks) or (None, "")
        return Judged(share, "mistake" if mistake else "wrong", f"{text} {cause}".strip(), mistake)

    def judge_interval(self, answers: Mapping[str, Any]) -> Judged:
        low, high = read_interval(answers["interval"], INTERVAL)
        try:
            ranks = self._ranks(answers)
        except FormError:
            return Judged(0, "wrong", "There are no predictions to hold this claim against.")
        achieved = float(roc_auc_score(self.outcomes, ranks))
        score = float(interval_score(low, high, achieved, level=LEVEL))
        # The weight depends on neither the claim nor the outcomes, so honesty stays the best plan.
        weight = min(self._gain(ranks) / USEFUL_GAIN, 1)
        share = round(weight * float(np.clip((NONE_AT - score) / (NONE_AT - FULL_AT), 0, 1)), 3)
        text = (
            f"You claimed {low:.3f} to {high:.3f}, and achieved {achieved:.3f}. The interval score "
            f"is {score:.3f}, where {FULL_AT} earns all the points and {NONE_AT} none."
        )
        claim = [low, high, achieved]
        if share == 1:
            return Judged(1, "right", text, claim=claim)
        mistake, cause = self._cause(ranks, low, high, achieved)
        if weight < 1:
            cause += f" The predictions tell so little that the claim counts only {weight:.0%}."
            mistake = "claims for useless predictions" if low <= achieved <= high else mistake
        return Judged(share, "mistake", f"{text} {cause.strip()}", mistake, claim)

    def _ranks(self, answers: Mapping[str, Any]) -> Any:
        form = Form("predictions", example=["future", len(self.outcomes)])
        return rankdata(read_predictions(answers.get("predictions"), form))

    def _gain(self, ranks: Any) -> float:
        """As a share of a sound model's."""
        return max(round(expected_auc(ranks, self.chance) - 0.5, 9), 0) / (self.attainable - 0.5)

    def _cause(self, ranks: Any, low: float, high: float, achieved: float) -> tuple[str, str]:
        if low <= achieved <= high:
            wide = "It held, but a client cannot plan on so wide a range." * (high - low > FULL_AT)
            return "hedges", wide
        if achieved < low and (flaw := self._flaw(ranks)):
            return flaw
        if abs(achieved - (low + high) / 2) < FULL_AT / 2:
            return "too narrow an interval", (
                "Its middle was close, and it left too little room for chance. Your test rows are "
                "a sample, in which one person's rows count for little more than one."
            )
        if achieved > high:
            return "claims too little", (
                "The model did better than you said. Did you test on the first half of the year? "
                f"Then `{self.faded}` swamped everything else, so those months are unlike the "
                "future. Or did you test a weaker model than the one that you handed in?"
            )
        return "tests on people already seen", (
            f"The likeliest cause is that rows with the same `{self.person}` were on both sides of "
            "your split. A flexible model recognises them even without that column, and the future "
            "holds only new people. Scoring on training rows, or reporting the best of many tries, "
            "does the same. See “The same speaker on both sides” in lesson 13."
        )

    def _flaw(self, ranks: Any) -> tuple[str, str] | None:
        """What the predictions themselves give away."""
        if np.ptp(ranks) == 0:
            return "predicts a constant", "A constant ranks nothing."
        if expected_auc(ranks, self.chance) < 0.45:
            return "ranks backwards", "They rank backwards. Did you give the probability of 0?"
        future = unpack_table(self.future)
        late, faded = (
            abs(np.corrcoef(ranks, future[name].rank().fillna(len(future) / 2))[0, 1])
            for name in (self.late, self.faded)
        )
        if late > LEANS_FROM:
            return "target leakage", (
                f"Your predictions lean on `{self.late}`, which goes on growing after the "
                "prediction is needed. In the past it gives the outcome away, and in the future "
                "it is not filled in yet. See “A feature that holds the answer” in lesson 13."
            )
        if faded > LEANS_FROM:
            return "misses the drift", (
                f"Your predictions lean on `{self.faded}`, which told a great deal until the "
                "summer and nothing since. A test on the last months shows that, and a shuffled "
                "one hides it. See “Shuffled time” in lesson 13."
            )
        if len(set(ranks)) == 2:
            return "gives labels", "They take only two values, so most pairs of rows are tied."
        return None
