"""Plain times for the functions and commands that have no peer."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import evalhelpers as eh
from benchmarks.race import seconds


def _command(folder: str, *arguments: str) -> None:
    program = [sys.executable, "-m", "evalhelpers", *arguments]
    subprocess.run(program, cwd=folder, check=True, capture_output=True)


def timings() -> Iterator[str]:
    cars, houses, fraud = map(eh.load, ("auto", "houses", "fraud"))
    cvs = [eh.cross_validate(eh.polynomial_regression(d), cars.X, cars.y) for d in (1, 2)]
    p = np.random.default_rng(0).random(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        cars.frame().to_csv(Path(folder, "cars.csv"), index=False)
        houses.frame().to_csv(Path(folder, "houses.csv"), index=False)
        Path(folder, "roster.csv").write_text("\n".join(["id", *map(str, range(1, 31))]))
        run = partial(_command, folder)
        jobs: dict[str, Callable[[], object]] = {
            "load fraud_scores": partial(eh.load, "fraud_scores"),
            "make_points, 1,000,000": partial(eh.make_points, 1_000_000),
            "classify, 1,000,000": partial(eh.classify, p),
            "regularized_cost, 1,000,000": partial(
                eh.regularized_cost, p, p / 2, weights=[1], lam=1
            ),
            "compare_folds": partial(eh.compare_folds, *cvs),
            "find_leaks, 392 × 6": partial(eh.find_leaks, eh.split(cars.X, cars.y)),
            "find_leaks, 10,000 × 30": partial(eh.find_leaks, eh.split(fraud.X, fraud.y)),
            "plot, to PNG": lambda: eh.plot(cvs[0]).savefig(Path(folder, "plot.png")),
            "check": partial(eh.check, "test-cost", lambda model, train, test: 0),
            "evalhelpers start": partial(run, "start", "course", "--no-launch"),
            "evalhelpers assign, 30 students": lambda: run(
                "assign", "roster.csv", "--course", tempfile.mkdtemp(dir=folder)
            ),
            "evalhelpers report, 392 rows": partial(run, "report", "cars.csv", "--target", "mpg"),
            "evalhelpers report, 21,569 rows": partial(
                run, "report", "houses.csv", "--target", "price"
            ),
        }
        for name, job in jobs.items():
            job()
            yield f"{name:<58}{seconds(job) * 1e3:10.3f}"
