"""Whole jobs: a report, reading a table, and starting Python to score once."""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import skore
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LearningCurveDisplay, StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalhelpers as eh
from benchmarks.race import Race, Timing, run
from evalhelpers.plots.picture import DOTS_PER_INCH


def _report(name: str) -> Race:
    """Cross-validated and test scores, a confusion table, permutation importance, and four figures
    as PNG: ROC, precision-recall, calibration and learning curve. Ours adds its checks, intervals,
    baselines and slices."""
    data, model = eh.load(name), make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))

    def ours() -> Any:
        found = eh.evaluate(model, data.X, data.y, positive=data.positive)
        found._repr_html_()
        return found.score, found.to_dict()["cross_validation"]["mean"]

    def peer() -> Any:
        X, X_test, y, y_test = train_test_split(
            data.X, data.y, test_size=0.3, stratify=data.y, random_state=0
        )
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        with skore.configuration(show_progress=False):
            cv = skore.CrossValidationReport(model, X, y, pos_label=data.positive, splitter=folds)
            test = skore.EstimatorReport(
                model, X_train=X, y_train=y, X_test=X_test, y_test=y_test, pos_label=data.positive
            )
            for each in cv, test:
                pd.DataFrame(each.metrics.summarize().frame()).to_html()
            metrics = test.metrics
            metrics.confusion_matrix().frame().to_html()
            test.inspection.permutation_importance(n_repeats=1, seed=0).frame().to_html()
            displays = metrics.roc(), metrics.precision_recall()
            for display in *displays, test.inspection.calibration_curve():
                display.plot().savefig(io.BytesIO(), format="png", dpi=DOTS_PER_INCH)
            # skore has no learning curve, so its users take scikit-learn's.
            sizes = [0.125, 0.25, 0.5, 1.0]
            curve = LearningCurveDisplay.from_estimator(
                model,
                X,
                y,
                train_sizes=sizes,
                cv=folds,
                scoring="roc_auc",
                shuffle=True,
                random_state=0,
            )
            curve.figure_.savefig(io.BytesIO(), format="png", dpi=DOTS_PER_INCH)
            plt.close("all")
            return metrics.roc_auc(), cv.metrics.roc_auc(aggregate="mean").to_numpy().item()

    return Race(f"evaluate, {name} ({len(data):,} rows): skore", ours, peer, tolerance=1e-4)


def _printed(program: str) -> float:
    # Without compiled bytecode, every import would be timed with its compilation.
    environment = {
        key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"
    }
    return float(subprocess.check_output([sys.executable, "-c", program], env=environment))


def _reading(folder: Path, rows: int) -> Race:
    random, path = np.random.default_rng(0), folder / f"{rows}.csv"
    table = pd.DataFrame(random.normal(size=(rows, 25)).round(4)).add_prefix("x")
    table.assign(town=random.choice(["Ayr", "Bath", "Cork"], rows)).to_csv(path, index=False)
    return Race(
        f"read_table, {rows:,} rows: pandas",
        lambda: eh.read_table(path)["x3"],
        lambda: pd.read_csv(path)["x3"],
    )


def timings() -> Iterator[Timing]:
    plt.switch_backend("agg")
    yield from map(run, map(_report, ["tumours", "fraud"]))
    ours = "import evalhelpers as eh; print(eh.f1([1, 0, 1], [1, 0, 0]))"
    peer = "from sklearn.metrics import f1_score; print(f1_score([1, 0, 1], [1, 0, 0]))"
    yield run(
        Race(
            "start Python, import, score: scikit-learn",
            partial(_printed, ours),
            partial(_printed, peer),
            3,
        )
    )
    with tempfile.TemporaryDirectory() as folder:
        yield from (run(_reading(Path(folder), rows)) for rows in (1_000, 200_000))
