"""`python -m benchmarks traps`: how often the report catches a trap, and how often it cries wolf.

Every table goes through a CSV file, with no flag but the target. skore's checks get the same table.
"""

import tempfile
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import evalhelpers as eh
from benchmarks.trap_tables import TRAPS, Trap, generated_clean, real_clean
from evalhelpers.report.command import report_on
from evalhelpers.report.evaluation import Evaluation
from evalhelpers.report.preparation import prepare

SIZES, SEEDS = (200, 600, 2_000), 5
CLEAN_SEEDS = 2
ACCUSING = {"SKD011", "SKD013"}  # skore's "golden feature" and "overlap in time".


def reported(table: pd.DataFrame) -> Evaluation:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "table.csv")
        table.to_csv(path, index=False)
        return report_on(prepare(eh.read_table(path), "y"))


def caught(trap: Trap, found: Evaluation) -> bool:
    """Whether the top of the page names it, groups are kept whole, or the score is about right."""
    if trap.column:
        return any(trap.column in each.text for each in found.alerts)
    assert trap.truth is not None
    if found.look.groups is not None:  # A few dozen coin flips can still score well by luck.
        return True
    low, high = found.scores[0].ends
    if found.metric.higher_is_better:
        return low <= trap.truth and found.score < trap.truth + 0.2
    return 0.7 * trap.truth < found.score < 1.3 * trap.truth and trap.truth <= high


def cried_wolf(found: Evaluation) -> bool:
    """A leak is alleged, or the split is changed. A question about a column is neither."""
    return bool(found.leaks)


def skores_checks(table: pd.DataFrame) -> set[str]:
    import skore
    from sklearn.model_selection import train_test_split
    from skrub import tabular_pipeline

    X, y = (
        table.drop(columns="y").rename(columns={"": "index"}).reset_index(drop=True),
        table["y"].to_numpy(),
    )
    model = tabular_pipeline("classifier" if len(set(y)) <= 10 else "regressor")
    names = "X_train", "X_test", "y_train", "y_test"
    rows = dict(zip(names, train_test_split(X, y, test_size=0.3, random_state=0), strict=True))
    with skore.configuration(show_progress=False), warnings.catch_warnings(action="ignore"):
        report = skore.EstimatorReport(model, **rows)
        known = {f"SKD{number:03}" for number in range(1, 17)}
        found = report.checks.summarize(ignore=sorted(known - ACCUSING - {"SKD004"})).frame()
    return set(found.loc[found["section"].isin(["issue", "tip"]), "code"])


def _random(*seed: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(seed).encode()))


def timings() -> Iterator[str]:
    """Shares, and not times. skore is slow, so it gets one table of each kind."""
    yield "\n| Trap | Corrected or named | skore hints at it |\n|:--|--:|:--|"
    for plant in TRAPS:
        name = plant.__name__.replace("_", " ")
        traps = [plant(_random(name, rows, n), rows) for rows in SIZES for n in range(SEEDS)]
        count = sum(caught(trap, reported(trap.table)) for trap in traps)
        hinted = not skores_checks(traps[SEEDS].table).isdisjoint(traps[SEEDS].hints)
        verdict = "" if count >= 0.9 * len(traps) else " (MISSED)"
        yield f"| {name} | {count} of {len(traps)}{verdict} | {'yes' if hinted else 'no'} |"
    clean = dict(real_clean())
    for rows in SIZES:
        for seed in range(CLEAN_SEEDS):
            tables = generated_clean(_random("clean", rows, seed), rows)
            clean |= {f"{name}, {rows} rows, seed {seed}": table for name, table in tables}
    wolves = [name for name, table in clean.items() if cried_wolf(reported(table))]
    verdict = "" if len(wolves) <= 0.05 * len(clean) else " (MISSED)"
    yield f"\nClean tables accused or split anew: {len(wolves)} of {len(clean)}{verdict} {wolves}"
    some = {name: table for name, table in clean.items() if "600 rows, seed 0" in name}
    wolves = [name for name, table in some.items() if skores_checks(table) & ACCUSING]
    yield f"Flagged by skore: {len(wolves)} of {len(some)} {wolves}"
