"""Why a claim and the future disagree, as far as the predictions and the table can tell."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from evalhelpers.coursework.capstone.claims import LEVEL, METRICS, Claim
from evalhelpers.coursework.capstone.generator import Table
from evalhelpers.coursework.capstone.replays import StandIn, Way, leaning
from evalhelpers.inference.intervals import interval
from evalhelpers.inputs.vectors import Floats
from evalhelpers.metrics.probability import roc_auc

MATERIAL = 0.03  # Two scores that are closer than this are not told apart.
TOO_NARROW, TOO_WIDE, BEYOND_LUCK = 0.5, 2.5, 1.75  # As multiples of the margin.

stand_in_for = lru_cache(maxsize=4)(StandIn)


@dataclass(frozen=True)
class Diagnosis:
    """`suspects` are the flawed ways that fit the claim. `margin` is half a fair interval."""

    causes: tuple[str, ...]
    achieved: float
    margin: float
    stand_in: StandIn
    suspects: list[Way]


def diagnose(table: Table, risk: Floats, claim: Claim) -> Diagnosis:
    leans = leaning(table, risk)
    stand_in = stand_in_for(table, not leans.linear, leans.late)
    achieved = claim.score(table.outcomes, risk)
    margin = _margin(stand_in_for(table, False, False), claim)
    gap, half_width = (claim.low + claim.high) / 2 - achieved, (claim.high - claim.low) / 2

    # What the predictions themselves show comes first, and would mask any other flaw.
    shown = "late" if leans.late else _broken(table, risk, stand_in)
    suspects = [] if shown else _suspects(stand_in, claim, gap, margin)
    if leans.linear and not (shown or suspects) and gap > BEYOND_LUCK * margin:
        # A line can memorise too, if it is given a column for each person.
        forest = stand_in_for(table, True, False)
        suspects = [way for way in _suspects(forest, claim, gap, margin) if "people" in way.flaws]
        stand_in = forest if suspects else stand_in

    causes = [shown] if shown else list(dict.fromkeys(f for way in suspects for f in way.flaws))
    if not causes:
        if gap < -max(half_width, margin) and "drift" in table.key.traps:
            causes.append("cautious")
        elif not claim.low <= achieved <= claim.high:
            causes.append("luck" if abs(gap) <= BEYOND_LUCK * margin else "unexplained")
        if half_width < TOO_NARROW * margin and np.ptp(risk) > 0:
            causes.append("narrow")
    if half_width > TOO_WIDE * margin:
        causes.append("wide")
    if claim.metric == "accuracy" and "rare" in table.key.traps:
        causes.append("accuracy")
    return Diagnosis(tuple(causes), achieved, margin, stand_in, suspects)


def _suspects(stand_in: StandIn, claim: Claim, gap: float, margin: float) -> list[Way]:
    """The flawed ways that overstate the score by about as much as the student did."""
    if gap <= margin:
        return []
    # The stand-in meets the same past and future, so it shares most of the student's luck.
    achieved = claim.score(stand_in.table.outcomes, stand_in.risk)
    gaps = {way: stand_in.estimate(way, claim) - achieved for way in stand_in.ways()}
    careful, *flawed = gaps
    flawed = [way for way in flawed if gaps[way] > gaps[careful] + MATERIAL]
    off = {way: abs(gaps[way] - gap) for way in [careful, *flawed]}
    # Of ways that fit about equally well, the first assumes the least.
    nearest = next(way for way in off if off[way] <= min(off.values()) + MATERIAL / 2)
    if nearest == careful or off[nearest] > max(2 * margin, gap / 2):
        return []
    # A number cannot tell two careless splits apart if they flatter about equally.
    splits = [way for way in flawed if {"people", "drift"} & set(way.flaws)]
    if nearest in splits:
        return [way for way in splits if off[way] <= off[nearest] + margin]
    return [nearest]


def _margin(stand_in: StandIn, claim: Claim) -> float:
    """Both a careful estimate and the future's own score are luck, and their variances add."""
    table = stand_in.table
    rows, held_out = map(np.concatenate, zip(*stand_in.rounds(stand_in.ways()[0]), strict=True))
    past = _half_width(table, table.past.iloc[rows], stand_in.y[rows], held_out, claim)
    future = _half_width(table, table.future, table.outcomes.to_numpy(), stand_in.risk, claim)
    return float(np.hypot(past, future))


def _half_width(table: Table, rows: pd.DataFrame, y: Any, risk: Floats, claim: Claim) -> float:
    groups = rows[table.key.person].to_numpy() if "people" in table.key.traps else None
    found = interval(METRICS[claim.metric], y, claim.answers(risk), level=LEVEL, groups=groups)
    return (found.high - found.low) / 2


def _broken(table: Table, risk: Floats, stand_in: StandIn) -> str | None:
    """Whether the predictions themselves went wrong, whatever was claimed for them."""
    if not table.key.signal or np.ptp(risk) == 0:
        return None
    agreement = pd.Series(risk).corr(pd.Series(stand_in.risk), method="spearman")
    if agreement < -0.2 and roc_auc(table.outcomes, risk) < 0.5:
        return "reversed"
    return "scrambled" if abs(agreement) < 0.07 else None
