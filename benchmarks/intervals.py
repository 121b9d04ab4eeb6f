"""Intervals and comparisons. A peer resamples, so its ends agree with ours only closely."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from rapidstats import Bootstrap
from scipy import stats

import evalhelpers as eh
from benchmarks.metrics import labelled
from benchmarks.race import Race, Timing, run


def _ends(found: Any) -> list[float]:
    return [found.low, found.high]


def timings() -> Iterator[Timing]:
    resampler = Bootstrap(iterations=1_000, seed=0)
    for rows in 2_000, 100_000:
        y, guess, p = labelled(rows)
        races: dict[str, tuple[Any, Any, Any, Any]] = {
            "f1": (eh.f1, y, guess, lambda *both: resampler.confusion_matrix(*both).fbeta),
            "roc_auc": (eh.roc_auc, y, p, resampler.roc_auc),
            "mse": (eh.mse, p + y, p + guess, resampler.mean_squared_error),
        }
        for name, (metric, truth, said, peer) in races.items():
            yield run(
                Race(
                    f"interval on {name}, {rows:,} rows: rapidstats",
                    lambda m=metric, t=truth, s=said: _ends(eh.interval(m, t, s)),  # type: ignore[misc]
                    lambda f=peer, t=truth, s=said: f(t, s)[::2],  # type: ignore[misc]
                    200 if name == "f1" and rows > 2_000 else 2,
                    tolerance=0.02,
                )
            )
    other = (p > 0.3) ^ (np.arange(len(p)) % 9 == 0)
    rival = np.where(np.arange(len(y)) % 50 == 0, guess[::-1] * other + guess * ~other, guess)

    def by_hand() -> float:
        only_a, only_b = (
            int(np.sum((a == y) & (b != y))) for a, b in ((guess, rival), (rival, guess))
        )
        return float(stats.binomtest(only_a, only_a + only_b).pvalue)

    name = f"compare accuracy, {len(y):,} rows: NumPy and SciPy"
    yield run(Race(name, lambda: eh.compare(eh.accuracy, y, guess, rival).p_value, by_hand))
