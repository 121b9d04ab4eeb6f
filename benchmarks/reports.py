"""The report on tables of several shapes: its checks (ours) against its own fitting (the peer)."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.race import Timing
from evalhelpers.report.command import report_on
from evalhelpers.report.default_models import default_plan
from evalhelpers.report.encoding import encoded
from evalhelpers.report.preparation import prepare
from evalhelpers.report.training import Training
from evalhelpers.report.workflow import task_for
from evalhelpers.splitting.parts import rows_of

# Rows, columns, and classes (0 for a quantity).
SHAPES = [
    (800, 3, 2),
    (300, 500, 0),
    (2_000, 10, 100),
    (300, 5_000, 2),
    (8_000, 30, 2),
    (80_000, 30, 0),
]


def _timing(rows: int, columns: int, classes: int) -> Timing:
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
    y = X["x0"] + X["x1"] * X["x2"] + random.normal(size=rows)
    data = prepare(
        X.assign(y=pd.qcut(y, classes, labels=False) if classes else y),
        "y",
        task="classification" if classes else None,
    )
    began = time.process_time()
    features, categories, _ = encoded(data.table, data.features)
    plan, part = default_plan(features, categories, classes), rows_of(features, data.y)
    training = Training(part, task_for(plan.model, part, None, None, None, None, 0), plan)
    training.curve()
    fitted = time.process_time()
    report_on(data)
    fitting, whole = fitted - began, time.process_time() - fitted
    name = f"report's checks, {rows:,} × {columns:,}, {classes or 'no'} classes"
    return Timing(name, [whole - fitting], [fitting], target=1)


def timings() -> Iterator[Timing]:
    with warnings.catch_warnings(action="ignore"):
        _timing(100, 3, 2)  # Imports are not timed.
        yield from (_timing(*shape) for shape in SHAPES)
