"""What the student is told once the future is revealed."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from evalhelpers.coursework.capstone.claims import LEVEL, Claim
from evalhelpers.coursework.capstone.diagnosis import Diagnosis, stand_in_for
from evalhelpers.coursework.capstone.generator import USEFUL_AUC, Table
from evalhelpers.coursework.capstone.interval_score import interval_score
from evalhelpers.coursework.capstone.replays import ALL_FORWARD
from evalhelpers.coursework.feedback import LOOKS, boxed
from evalhelpers.inputs.vectors import Floats
from evalhelpers.metrics.probability import roc_auc
from evalhelpers.results import Result

TOO_CLOSE = 0.02

SAYS = {
    "late": "Target leakage. Your predictions rise with {late!r}: “{late_line}”. That is not "
    "final when you predict. Alone, it has an AUC of {late_past:.2f} in the past, and "
    "{late_future:.2f} as it stands in the future's rows. A {model} estimates {careful:.2f} with "
    "it, and {clean:.2f} without. So large a leak can hide other flaws. Reread “A feature that "
    "holds the answer” in lesson 13.",
    "people": "The same {person} on both sides. The past's {rows:,} rows come from {people:,} "
    "{person}s, and none of them is in the future. A model can recognise a {person} even without "
    "{person_column!r}, by the columns that never change. Hold out whole {person}s. Reread “The "
    "same speaker on both sides” in lesson 13.",
    "drift": "Scoring on months that are unlike the future. {faded!r} alone has an AUC of "
    "{faded_early:.2f} in the first third of the year, and {faded_late:.2f} in the last. Shuffled "
    "folds, and the early ones of forward folds, give credit for a pattern that has gone. Score on "
    "the latest months. Reread “Shuffled time” in lesson 13, and lesson 16.",
    "selection": "Choosing on the rows that you then scored. Of {columns} columns, some match the "
    "past by luck, and so does the best of many models. Choose inside each round. Reread “Choosing "
    "features before splitting” in lesson 13.",
    "training rows": "Scoring on rows that the model had seen, or on copies of them made before "
    "splitting. Reread “Hold some rows back” in lesson 2.",
    "luck": "Luck alone can give a gap of this size, so it shows no flaw. A careful estimate from "
    "this past is further than {margin:.2f} from the future's score about one time in ten.",
    "cautious": "The model did better than you claimed, as can happen with sound folds. The "
    "world changed during the year, and your final model saw more of the new one than those that "
    "you scored. Reread “Three kinds of drift” in lesson 16.",
    "unexplained": "The gap is more than luck usually gives, which is about {margin:.2f}, and no "
    "flaw that was replayed here explains it. Did you estimate the score of the very model that "
    "you handed in, on enough rows? Reread “Mind the luck” in lesson 2.",
    "narrow": "The interval is too narrow. The past has {positives:,} rows that are 1 and the "
    "future has {future_positives:,}, and both bring luck: allow about {margin:.2f} on each side. "
    "Reread “A score is an estimate” in lesson 12.",
    "wide": "The interval is too wide to be useful. About {margin:.2f} on each side would do. "
    "Reread “The bootstrap” in lesson 12.",
    "accuracy": "Accuracy says little here. Only {rate:.0%} of the rows are 1, so always answering "
    "0 does about as well, and the client asked for a ranking. Reread “A very accurate fraud "
    "detector” in lesson 5.",
    "reversed": "The predictions are upside down: the rows that a {model} finds riskiest come "
    "last. Did you take column 0 of predict_proba? Class 1 is column 1.",
    "scrambled": "The predictions are unrelated to those of a {model} fitted on this past. Check "
    "that they are in the order of .future, and that its columns were prepared like the past's.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Debrief(Result):
    """`causes` names what was found. `first` is false if these rows had been revealed before."""

    achieved: float
    held: bool
    right_decision: bool
    causes: tuple[str, ...]
    first: bool
    paragraphs: list[str]
    replays: pd.DataFrame

    def frame(self) -> pd.DataFrame:
        return self.replays

    def _shown_frame(self) -> pd.DataFrame:
        return self.replays.map("{:.2f}".format)

    def summary(self) -> list[str]:
        return list(self.paragraphs)

    def _repr_html_(self) -> str:
        good = self.first and self.held and self.right_decision and not self.causes
        text = "".join(f"<p>{escape(each)}</p>" for each in self.paragraphs)
        return boxed(text + self.table_html(), LOOKS["right" if good else "wrong"][1])


def debrief(table: Table, risk: Floats, claim: Claim, found: Diagnosis, repeat: str) -> Debrief:
    """`repeat` is what to say of an earlier claim on the same rows, if there was one."""
    held = claim.low <= found.achieved <= claim.high
    right, decision = _decision(table, risk, claim)
    baseline = claim.score(table.outcomes, np.full(len(risk), table.past[table.target].mean()))
    penalty = interval_score(claim.low, claim.high, found.achieved, level=LEVEL)
    missed_by = max(claim.low - found.achieved, found.achieved - claim.high)
    fate = "held" if held else "only just missed" if missed_by < 0.01 else "missed"
    outcome = (
        f"The claim {fate}. You claimed {claim}. The future gave "
        f"{found.achieved:.2f}, against {baseline:.2f} for a constant. "
        f"Interval score: {penalty:.2f} (lower is better; a fair interval that holds gets "
        f"{2 * found.margin:.2f})."
    )
    said = explain(table, claim, found)
    model = found.stand_in
    replays = {way.name: model.estimate(way, claim) for way in model.ways()}
    replays["the future"] = claim.score(table.outcomes, model.risk)
    with_late = f" that uses {table.key.late!r}" * ("late" in found.causes)
    paragraphs = [repeat, outcome, decision, *said, f"For comparison, a {model.name}{with_late}:"]
    return Debrief(
        found.achieved,
        held,
        right,
        found.causes,
        first=not repeat,
        paragraphs=list(filter(None, paragraphs)),
        replays=pd.Series(replays, name=claim.metric).rename_axis("scored on").to_frame(),
    )


def explain(table: Table, claim: Claim, found: Diagnosis) -> list[str]:
    """A paragraph for each cause."""
    facts = _facts(table, claim, found)
    said = [SAYS[cause].format(**facts) for cause in found.causes]
    if found.suspects:
        ways = ", or on ".join(way.name for way in found.suspects)
        verdict = "one of these is" if len(found.suspects) > 1 else "this is"
        likely = (
            f"Your claim is too high by about the amount that scoring on {ways} adds. Only your "
            f"code can confirm it, but {verdict} the likely cause."
        )
        if found.suspects == [ALL_FORWARD]:  # It adds little more than luck can.
            likely += " If you scored on the last months alone, you were just unlucky."
        said.insert(0, likely)
    return said


def _decision(table: Table, risk: Floats, claim: Claim) -> tuple[bool, str]:
    auc = roc_auc(table.outcomes, risk)
    needs = f"The client needs an AUC of {USEFUL_AUC:.2f}, and got {auc:.2f}."
    if abs(auc - USEFUL_AUC) < TOO_CLOSE:
        right, said = True, f"The decision was too close to call. {needs}"
    else:
        right = claim.ship == (auc > USEFUL_AUC)
        said = f"The decision was {'right' if right else 'wrong'}. {needs}"
    possible = roc_auc(table.outcomes, stand_in_for(table, False, False).risk)
    if not table.key.signal:
        said += " No column bears on the future's outcomes, so no model could have helped."
    elif possible > auc + 0.05:
        said += f" A logistic regression on the columns known in time gets {possible:.2f}."
    return right, said


def _facts(table: Table, claim: Claim, found: Diagnosis) -> dict[str, object]:
    past, key, y = table.past, table.key, table.past[table.target]
    facts: dict[str, object] = {
        "model": found.stand_in.name,
        "margin": found.margin,
        "rows": len(past),
        "columns": table.future.shape[1],
        "person": key.person.partition("_")[0],
        "person_column": key.person,
        "people": past[key.person].nunique(),
        "positives": int(y.sum()),
        "future_positives": int(table.outcomes.sum()),
        "rate": table.outcomes.mean(),
    }
    if key.late and "late" in found.causes:
        careful = found.stand_in.ways()[0]
        facts |= {
            "late": key.late,
            "late_line": table.words.columns[key.late],
            "late_past": roc_auc(y, past[key.late]),
            "late_future": roc_auc(table.outcomes, table.future[key.late]),
            "careful": found.stand_in.estimate(careful, claim),
            "clean": stand_in_for(table, found.stand_in.forest, False).estimate(careful, claim),
        }
    if key.faded:
        column = past[key.faded].fillna(past[key.faded].median())
        third = pd.qcut(past[key.date], 3, labels=False)
        early, late = (roc_auc(y[third == n], column[third == n]) for n in (0, 2))
        early, late = (early, late) if early > 0.5 else (1 - early, 1 - late)
        facts |= {"faded": key.faded, "faded_early": early, "faded_late": late}
    return facts
