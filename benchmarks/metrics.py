"""Metrics against scikit-learn's."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import f1_score

import evalhelpers as eh
from benchmarks.race import Race, Timing, run


def timings() -> Iterator[Timing]:
    random = np.random.default_rng(0)
    for rows, target in ((1_000, 2), (1_000_000, 20)):
        y_true = (random.random(rows) < 0.3).astype(int)
        y_pred = np.where(random.random(rows) < 0.8, y_true, 1 - y_true)
        ours, peer = partial(eh.f1, y_true, y_pred), partial(f1_score, y_true, y_pred)
        yield run(Race(f"F1, {rows:,} 0/1 labels", ours, peer, target))
