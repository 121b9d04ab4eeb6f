"""Searches, curves and refits against scikit-learn: same folds, same scores, one core each."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from mlxtend.evaluate import bias_variance_decomp
from sklearn.datasets import make_classification, make_moons, make_regression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    ParameterGrid,
    StratifiedKFold,
    cross_val_score,
    learning_curve,
    train_test_split,
    validation_curve,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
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
    houses = eh.load("houses").frame().sample(2000, random_state=0)
    rows = eh.Part(houses.drop(columns="price"), houses["price"])
    yield from map(run, _on_houses(rows.X, rows.y))
    yield from map(run, _on_generated_tables())
    for degree, count in (3, 300), (5, 60), (5, 300), (5, 2000):
        yield run(_bias_and_variance(rows.take(np.arange(count)), degree))


def _on_generated_tables() -> Iterator[Race]:
    tree = DecisionTreeClassifier(random_state=0)
    grids: list[Any] = [
        {"max_depth": [1, 2, 3, 4]},
        {"max_depth": [2, 4, 8, None], "min_samples_leaf": [1, 5, 20]},
    ]
    for (count, kind), grid in product(
        [(200, np.asarray), (500, np.asarray), (400, pd.DataFrame)], grids
    ):
        X, y = make_classification(count, 30, n_informative=8, random_state=count)
        name = f"tree, {len(ParameterGrid(grid))} cells, {count} × 30 {type(kind(X)).__name__}"
        yield race(name, tree, grid, eh.Part(kind(X), y), 1, 1)
    for count, columns in (100, 1), (400, 3), (2000, 4):
        X, y = make_regression(count, columns, noise=20, random_state=count)
        pipeline = make_pipeline(PolynomialFeatures(), StandardScaler(), Ridge())
        grid = {"polynomialfeatures__degree": [1, 2, 3], "ridge__alpha": np.logspace(-2, 3, 8)}
        yield _of_quantities(
            f"ridge pipeline, 3 × 8, {count:,} × {columns}", pipeline, grid, (X, y), 4
        )


def _of_quantities(name: str, model: Any, grid: Any, data: tuple[Any, Any], target: float) -> Race:
    cv = KFold(5, shuffle=True, random_state=0)
    return Race(
        name,
        lambda: eh.grid_search(model, grid, *data, metric=eh.r2).means,
        lambda: GridSearchCV(model, grid, cv=cv).fit(*data).cv_results_["mean_test_score"],
        target,
        tolerance=1e-6,
    )


def _on_houses(X: Any, y: Any) -> Iterator[Race]:
    cv = KFold(5, shuffle=True, random_state=0)

    pipeline = make_pipeline(StandardScaler(), PolynomialFeatures(), Ridge())
    wide = {"polynomialfeatures__degree": [1, 2, 3, 4], "ridge__alpha": np.logspace(-2, 3, 20)}
    yield _of_quantities(
        "pipeline, 4 degrees × 20 penalties", pipeline, wide, (X[:500], y[:500]), 4
    )
    forest, depths, sizes = RandomForestRegressor(10, random_state=0), [4, 8, 12], [200, 800, 1600]
    yield _of_quantities("forest: grid_search", forest, {"max_depth": depths}, (X, y), 1)
    yield Race(
        "forest: cross_validate",
        lambda: eh.cross_validate(forest, X, y, metric=eh.r2).scores,
        lambda: cross_val_score(forest, X, y, cv=cv),
        target=1,
    )
    yield Race(
        "forest: complexity_curve",
        lambda: eh.complexity_curve(forest, "max_depth", depths, X, y, metric=eh.r2).validation,
        lambda: validation_curve(forest, X, y, param_name="max_depth", param_range=depths, cv=cv)[
            1
        ].mean(1),
        target=1,
    )
    yield Race(
        "forest: learning_curve",
        lambda: eh.learning_curve(forest, X, y, sizes=sizes, metric=eh.r2).validation,
        lambda: learning_curve(
            forest, X, y, train_sizes=sizes, cv=cv, shuffle=True, random_state=0
        )[2].mean(1),
        target=1,
    )
    ridge, alphas = make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 10, 100, 1000]}
    yield Race(
        "ridge: cross_validate",
        lambda: eh.cross_validate(ridge, X, y, metric=eh.r2).scores,
        lambda: cross_val_score(ridge, X, y, cv=cv),
    )
    yield Race(
        "ridge: nested_cross_validate",
        lambda: eh.nested_cross_validate(ridge, alphas, X, y, metric=eh.r2).scores,
        lambda: cross_val_score(GridSearchCV(ridge, alphas, cv=cv), X, y, cv=cv),
    )
    yield Race(
        "split, 2,000 rows",
        lambda: eh.split(X, y).train.y,
        lambda: train_test_split(X, y, test_size=0.3, random_state=0)[2],
    )


def _bias_and_variance(rows: eh.Part, degree: int) -> Race:
    """The same samples, with each library's own way of writing a polynomial."""
    X, y, cut = rows.X[["size"]].to_numpy(float), rows.y.to_numpy(float), 2 * len(rows) // 3
    theirs = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())

    def ours() -> Any:
        model, held_out = eh.polynomial_regression(degree), eh.Part(X[cut:], y[cut:])
        found = eh.bias_variance(model, X[:cut], y[:cut], validation=held_out)
        return found.error, found.bias_plus_noise, found.variance

    def peer() -> Any:
        return bias_variance_decomp(
            theirs, X[:cut], y[:cut], X[cut:], y[cut:], loss="mse", num_rounds=200, random_seed=0
        )

    name = f"bias_variance, degree {degree}, {len(rows):,} rows: mlxtend"
    return Race(name, ours, peer, target=5, tolerance=1e-5)
