"""The briefs of lesson 19. Reading this file gives their traps away."""

import json
from dataclasses import astuple
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from evalhelpers.coursework.capstone.claims import Claim, read_claim, read_risk
from evalhelpers.coursework.capstone.debrief import Debrief, debrief
from evalhelpers.coursework.capstone.diagnosis import MATERIAL, diagnose
from evalhelpers.coursework.capstone.generator import Table, make_table
from evalhelpers.coursework.feedback import Feedback
from evalhelpers.coursework.tutor import _progress_file
from evalhelpers.inputs.options import one_of, whole_number
from evalhelpers.metrics.lookup import MetricLike
from evalhelpers.results import Result

BRIEFS: dict[str, dict[str, Any]] = {
    "garage": {"traps": ["people"]},
    "clinic": {"traps": ["late", "rare"]},
    "lender": {"traps": ["drift"]},
    "school": {"traps": ["no signal"], "past": 500, "spare": 120},
    "shop": {"traps": ["drift", "people", "late"]},
}


@lru_cache(maxsize=4)
def table_for(name: str, attempt: int) -> Table:
    random, labels = np.random.default_rng([attempt, *name.encode()]).spawn(2)
    return make_table(random, labels, client=name, **BRIEFS[name])


class Brief(Result):
    """A client's request. `past` has the column `target`, and `future` has the rows to predict."""

    def __init__(self, name: str, attempt: int) -> None:
        self.name, self.attempt = name, attempt
        table = table_for(name, attempt)
        self.past, self.future, self.target = table.past.copy(), table.future.copy(), table.target

    def summary(self) -> list[str]:
        table = table_for(self.name, self.attempt)
        return [
            f"“{table.words.story}”",
            f"Attempt {self.attempt}: .past has {len(table.past):,} rows, and .future has "
            f"{len(table.future):,}. The client and the rows are invented.",
        ]

    def frame(self) -> pd.DataFrame:
        lines = pd.Series(table_for(self.name, self.attempt).words.columns, name="meaning")
        return lines.rename_axis("column").to_frame()

    def _shown_frame(self) -> pd.DataFrame:
        """Columns that share a meaning share a line."""
        alike = self.frame().groupby("meaning", sort=False).groups
        lines = {
            names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}": meaning
            for meaning, names in alike.items()
        }
        return pd.Series(lines, name="meaning").rename_axis("column").to_frame()

    def claim(
        self, predictions: Any, *, metric: MetricLike, low: float, high: float, ship: bool
    ) -> Debrief | Feedback:
        """Commit to a claim, and have the future revealed.

        `predictions` is the probability of a 1 for each row of `future`, in order, or a fitted
        model. You are 90% sure that its `metric` (eh.roc_auc, eh.average_precision or eh.accuracy)
        will be from `low` to `high`, and `ship` says whether the client should use it.
        """
        if any(each is ... for each in (predictions, metric, low, high, ship)):
            return Feedback("blank", "Replace each `...` when you are ready to commit.")
        table = table_for(self.name, self.attempt)
        claim = read_claim(metric, low, high, ship)
        risk = read_risk(predictions, table.future, claim)
        found = diagnose(table, risk, claim)
        return debrief(table, risk, claim, found, self._record(claim, found.achieved))

    def _record(self, claim: Claim, achieved: float) -> str:
        """Keep a first claim with the student's progress. Of any other, say that it is not one."""
        file, prefix = _progress_file(), f"claim:{self.name}:{self.attempt}:"
        kept = min((each for each in file.done() if each.startswith(prefix)), default=None)
        if kept is None:
            file.add(prefix + json.dumps([*astuple(claim), achieved]))
            return ""
        *words, score = json.loads(kept.removeprefix(prefix))
        first = Claim(*words)
        # A model without a seed scores a little differently each time that its cell is run.
        if str(first) == str(claim) and abs(score - achieved) < MATERIAL:
            return ""
        return (
            f"This does not count, since these rows had been revealed. Your first claim stands: "
            f"{first}, when the future gave {score:.2f}. For fresh rows, use "
            f'eh.brief("{self.name}", attempt={self.attempt + 1}).'
        )


def brief(name: str, *, attempt: int = 1) -> Brief:
    """A client's request and table, for lesson 19: garage, clinic, lender, school or shop.

    Fit on `.past`, predict `.future`, and hand both predictions and claim to `.claim`. Each
    `attempt` has rows of its own.

    >>> import evalhelpers as eh
    >>> eh.brief("garage").target
    'came_back'
    """
    known = one_of(str(name).strip().lower(), "brief", BRIEFS)
    return Brief(known, whole_number(attempt, "attempt", least=1))
