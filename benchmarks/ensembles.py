"""Grids and curves over the size of a forest or a booster, with the same folds and scores."""

from collections.abc import Iterator
from typing import Any

from sklearn import ensemble
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, StratifiedKFold, validation_curve

import evalhelpers as eh
from benchmarks.race import Race, Timing, run

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def _races(model: Any, sizes: list[int], rows: int, columns: int) -> Iterator[Race]:
    X, y = make_classification(rows, columns, flip_y=0.1, random_state=rows)
    name = "max_iter" if hasattr(model, "max_iter") else "n_estimators"
    kind = type(model).__name__.removesuffix("Classifier")
    title = f"{kind} {sizes[0]}-{sizes[-1]}, {rows:,} × {columns}"
    yield Race(
        f"grid: {title}",
        lambda: eh.grid_search(model, {name: sizes}, X, y).means,
        lambda: (
            GridSearchCV(model, {name: sizes}, cv=FOLDS).fit(X, y).cv_results_["mean_test_score"]
        ),
    )
    yield Race(
        f"curve: {title}",
        lambda: eh.complexity_curve(model, name, sizes, X, y).validation,
        lambda: validation_curve(model, X, y, param_name=name, param_range=sizes, cv=FOLDS)[1].mean(
            1
        ),
    )


def timings() -> Iterator[Timing]:
    even, doubling = [10, 20, 30, 40, 50], [5, 10, 20, 40, 80]
    for race in (
        *_races(ensemble.RandomForestClassifier(random_state=0), even, 300, 30),
        *_races(ensemble.RandomForestClassifier(random_state=0), doubling, 1_500, 8),
        *_races(ensemble.GradientBoostingClassifier(random_state=0), even, 500, 10),
        *_races(ensemble.HistGradientBoostingClassifier(random_state=0), doubling, 2_000, 10),
    ):
        yield run(race)
