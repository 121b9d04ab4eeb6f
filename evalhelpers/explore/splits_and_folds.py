"""Live figures of held-out rows and what they choose: lessons 2, 8 and 9."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.datasets import make_moons
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evalhelpers.datasets.catalogue import load
from evalhelpers.datasets.generated import make_points
from evalhelpers.errors import InputError
from evalhelpers.explore.explorer import Control, Explorer, Frame, stage
from evalhelpers.fitting.unfitted import configured
from evalhelpers.inputs.estimators import Model, check_refittable
from evalhelpers.inputs.labels import Label, labels
from evalhelpers.inputs.options import whole_number
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Indices
from evalhelpers.metrics.classification import f1, misclassification_rate
from evalhelpers.metrics.lookup import MetricLike
from evalhelpers.models.polynomial import polynomial_classifier, polynomial_regression
from evalhelpers.plots import marks
from evalhelpers.plots.of_models import boundary_panel, span
from evalhelpers.plots.of_search import draw_grid
from evalhelpers.plots.style import INK, dress
from evalhelpers.results import show
from evalhelpers.selection.cross_validation import cross_validate
from evalhelpers.selection.fold_results import CrossValidation
from evalhelpers.selection.search import grid_search
from evalhelpers.splitting.dealing import deal
from evalhelpers.splitting.folds import make_folds
from evalhelpers.splitting.parts import rows_of
from evalhelpers.splitting.splits import split

SEEDS = range(12)


def split_luck(
    model: Model = None,
    X: Table = None,
    y: ArrayLike | None = None,
    *,
    metric: MetricLike | None = None,
    positive: Label | None = None,
) -> Explorer:
    """The test set's size and seed against the score: for lesson 2's points, or your own model."""
    if model is None and X is None and y is None:
        points = make_points(1000, seed=2)
        model, X, y = polynomial_classifier(), points.X.to_numpy(), points.y
        metric = metric or misclassification_rate
    check_refittable(model)
    data = rows_of(X, y)
    strata = labels(data.y, "y") if is_classifier(model) else None
    shares = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5, 0.9, 0.99)
    sizes = sorted(
        {size for share in shares if 10 <= (size := round(share * len(data))) <= len(data) - 10}
    )
    if len(sizes) < 2:
        raise InputError(f"X has {len(data)} rows, too few to compare sizes of test set. Bring 40.")

    @cache
    def splits(size: int) -> tuple[list[Indices], CrossValidation]:
        dealt = [
            deal(len(data), {"test": size}, strata, data._dependence, seed)[0] for seed in SEEDS
        ]
        pairs = [(rows["train"], rows["test"]) for rows in dealt]
        scored = cross_validate(model, data, metric=metric, positive=positive, folds=pairs)
        return [test for _, test in pairs], scored

    def draw(size: int, seed: int) -> Frame:
        held_out, scored = splits(size)
        scores, score = scored.scores, scored.scores[seed]
        picture, (left, right) = stage(
            2,
            f"{size:,} test rows, seed {seed}: {scored.metric.name} {show(score)}",
            f"Across the seeds it runs from {show(min(scores))} to {show(max(scores))}.",
        )
        dress(left, "the rows: ● train   ◆ test")
        marks.dealt(left, len(data), held_out[seed], "test")
        dress(right, "seed", scored.metric.name)
        marks.points(right, SEEDS, scored.scores, "test")
        marks.ring(right, seed, score)
        right.set(
            xlim=(-0.8, len(SEEDS) - 0.2), ylim=_steady_limits(splits(sizes[0])[1], scored, 0.25)
        )
        right.locator_params(integer=True, axis="x")
        return Frame(picture, {"score": score, "scores": scored.scores})

    start = min(sizes, key=lambda size: abs(size - 0.05 * len(data)))
    return Explorer(
        "split_luck", draw, size=Control("test rows", sizes, start), seed=Control("seed", SEEDS, 0)
    )


def folds(
    model: Model = None,
    X: Table = None,
    y: ArrayLike | None = None,
    *,
    k: int = 4,
    metric: MetricLike | None = None,
    positive: Label | None = None,
) -> Explorer:
    """Cross-validation one round at a time: for lesson 8's cars, or your own model."""
    if model is None and X is None and y is None:
        cars = load("auto")
        train = split(cars.X[["horsepower"]], cars.y, test=0.2).train
        model, X, y = polynomial_regression(2), train.X, train.y
    check_refittable(model)
    data, k = rows_of(X, y), whole_number(k, "k", least=2, most=20)

    @cache
    def rounds(seed: int) -> tuple[list[Indices], CrossValidation]:
        pairs = list(make_folds(k, data, classifying=is_classifier(model), seed=seed).pairs())
        scored = cross_validate(model, data, metric=metric, positive=positive, folds=pairs)
        return [held_out for _, held_out in pairs], scored

    def draw(fold: int, seed: int) -> Frame:
        held_out, scored = rounds(seed)
        so_far = scored.scores[:fold]
        picture, (left, right) = stage(
            2,
            f"Round {fold} of {k}: {scored.metric.name} {show(so_far[-1])}, "
            f"mean so far {show(so_far.mean())}",
            f"{len(held_out[fold - 1]):,} of the {len(data):,} rows are held out in this round.",
        )
        dress(left, "the rows: ● train   ■ validation")
        marks.dealt(left, len(data), held_out[fold - 1], "validation")
        dress(right, "round (the line is the mean so far)", scored.metric.name)
        marks.points(right, range(1, fold + 1), so_far, "validation")
        marks.ring(right, fold, so_far[-1])
        right.axhline(so_far.mean(), color=INK, linestyle="--")
        right.set(xlim=(0.5, k + 0.5), ylim=_steady_limits(rounds(0)[1], scored, margin=0.8))
        right.locator_params(integer=True, axis="x")
        return Frame(picture, {"score": so_far[-1], "mean": so_far.mean()})

    return Explorer(
        "folds",
        draw,
        fold=Control("round", range(1, k + 1), 2),
        seed=Control("shuffle seed", range(6), 0),
    )


def _steady_limits(
    reference: CrossValidation, current: CrossValidation, margin: float
) -> tuple[float, float]:
    """An axis that stays put from frame to frame, unless a score would fall off it."""
    low, high = span(np.nan_to_num(reference.scores, posinf=0), margin)
    least, most = span(np.nan_to_num(current.scores, nan=low, posinf=high), 0.08)
    return min(low, least), max(high, most)


def svm_grid() -> Explorer:
    """Each cell of lesson 9's grid of kernels and gammas, beside its boundary."""
    train = split(*make_moons(200, noise=0.25, random_state=0), test=0.2).train
    model = make_pipeline(StandardScaler(), SVC(degree=3, coef0=1))
    kernels, gammas = ("linear", "poly", "rbf"), (0.01, 0.1, 1, 10)
    grid = {"svc__gamma": gammas, "svc__kernel": kernels}
    found = grid_search(model, grid, train.X, train.y, metric=f1, folds=4)

    def draw(kernel: str, gamma: float) -> Frame:
        settings = {"svc__gamma": gamma, "svc__kernel": kernel}
        place = found.candidates.index(settings)
        picture, (left, right) = stage(
            2,
            f"Kernel {kernel}, gamma {gamma}: cross-validated F1 is {show(found.means[place])}",
            f"The grid of scores, beside this cell's boundary. Best: {show(found.best_score)}.",
        )
        draw_grid(left, found, [place], key=False)
        left.set(xlabel="kernel", ylabel="gamma")
        dress(right, "x1", "x2")
        fitted = configured(model, settings, 0).fit(train.X, train.y)
        boundary_panel(right, fitted, train, None, mistakes=False)
        return Frame(picture, {"F1": found.means[place]})

    return Explorer(
        "svm_grid",
        draw,
        kernel=Control("kernel", kernels, "poly", "{}"),
        gamma=Control("gamma", gammas, 1),
    )
