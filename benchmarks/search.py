"""Lesson 9's grids against GridSearchCV: same folds, same scores, one core each, with the refit."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sklearn.datasets import make_moons
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import evalhelpers as eh
from benchmarks.race import Race, Timing, run


def race(name: str, model: Any, grid: Any, rows: eh.Part, beta: float, positive: Any) -> Race:
    grid = dict(sorted(grid.items()))  # GridSearchCV lists candidates in this order.
    folds = StratifiedKFold(4, shuffle=True, random_state=0)

    def ours() -> Any:
        metric = partial(eh.fbeta, beta=beta, positive=positive)
        return eh.grid_search(model, grid, rows.X, rows.y, metric=metric, folds=4).means

    def peer() -> Any:
        scorer = make_scorer(fbeta_score, beta=beta, pos_label=positive)
        search = GridSearchCV(model, grid, scoring=scorer, cv=folds).fit(rows.X, rows.y)
        return search.cv_results_["mean_test_score"]

    return Race(name, ours, peer, target=2)


def timings() -> Iterator[Timing]:
    moons = eh.split(*make_moons(200, noise=0.25, random_state=0), test=0.2).train
    on_moons = {
        "logistic, 4 degrees": (eh.polynomial_classifier(), {"degree": [1, 2, 3, 4]}),
        "tree, 4 depths": (DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 3, 4]}),
        "SVM, 2 kernels × 3 gammas": (
            make_pipeline(StandardScaler(), SVC(degree=3, coef0=1)),
            {"svc__gamma": [0.1, 1, 10], "svc__kernel": ["linear", "poly"]},
        ),
    }
    for name, (model, grid) in on_moons.items():
        yield run(race(f"moons: {name}", model, grid, moons, 1, 1))
    tumours = eh.load("tumours")
    train = eh.split(tumours.X, tumours.y, test=0.25).train
    wide = {"svc__C": [0.1, 1, 10, 100, 1000, 10_000], "svc__gamma": [0.0001, 0.001, 0.01, 0.1]}
    svm = make_pipeline(StandardScaler(), SVC())
    yield run(race("tumours: SVM, 6 C × 4 gammas", svm, wide, train, 2, "malignant"))
