"""Time and peak memory at one size and at ten times that size."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge

import evalhelpers as eh

Job = Callable[[], object]


def _labels(rows: int, classes: int = 2) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    y = random.integers(classes, size=rows)
    return y, np.where(random.random(rows) < 0.7, y, random.integers(classes, size=rows))


def _scores(rows: int) -> tuple[Any, Any]:
    y, _ = _labels(rows)
    return y, y + np.random.default_rng(1).normal(size=rows)


def _table(rows: int) -> tuple[Any, Any]:
    X = np.random.default_rng(0).normal(size=(rows, 11))
    return pd.DataFrame(X[:, 1:]).add_prefix("x"), X[:, :3].sum(axis=1)


def _evaluate(rows: int) -> Job:
    X, y = _table(rows)
    return lambda: eh.evaluate(LogisticRegression(), X, y > 0)._repr_html_()


def _read(folder: Path, rows: int) -> Job:
    _table(rows)[0].round(4).to_csv(folder / "table.csv", index=False)
    return partial(eh.read_table, folder / "table.csv")


def _measure(job: Job) -> tuple[float, float]:
    """Seconds, then megabytes beyond the input. Tracing slows a job, so it runs twice."""
    began = time.perf_counter()
    job()
    seconds = time.perf_counter() - began
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def timings() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        jobs: dict[str, tuple[int, Callable[[int], Job]]] = {
            "f1, rows": (10**6, lambda n: partial(eh.f1, *_labels(n))),
            "roc_auc, rows": (10**6, lambda n: partial(eh.roc_auc, *_scores(n))),
            "thresholds, rows": (10**6, lambda n: partial(eh.thresholds, *_scores(n))),
            "interval on roc_auc, rows": (
                10**6,
                lambda n: partial(eh.interval, eh.roc_auc, *_scores(n)),
            ),
            "interval on mse, rows": (10**6, lambda n: partial(eh.interval, eh.mse, *_scores(n))),
            "macro f1 of a million rows, classes": (
                100,
                lambda n: partial(eh.f1, *_labels(10**6, n), average="macro"),
            ),
            "its interval, classes": (
                100,
                lambda n: partial(eh.interval, "f1_macro", *_labels(10**6, n)),
            ),
            "confusion of a million rows, classes": (
                100,
                lambda n: partial(eh.confusion, *_labels(10**6, n)),
            ),
            "grid_search, cells": (
                100,
                lambda n: partial(
                    eh.grid_search, Ridge(), {"alpha": range(1, n + 1)}, *_table(500)
                ),
            ),
            "bias_variance of 10,000 rows, rounds": (
                100,
                lambda n: partial(eh.bias_variance, Ridge(), *_table(10**4), rounds=n),
            ),
            "read_table, rows": (10**5, partial(_read, Path(folder))),
            "evaluate, rows": (10**5, _evaluate),
        }
        for name, (size, make) in jobs.items():
            make(size)()  # The first call pays for imports.
            (fast, small), (slow, large) = (_measure(make(n)) for n in (size, 10 * size))
            yield (
                f"{name}, {size:,} to {10 * size:,}: {fast:.3g} s to {slow:.3g} s, "
                f"{small:.0f} MB to {large:.0f} MB"
            )
