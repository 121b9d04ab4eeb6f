"""Live figures of a curve and its flexibility: lessons 1, 3 and 7."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evalhelpers.datasets.catalogue import load
from evalhelpers.errors import InputError
from evalhelpers.explore.explorer import Control, Explorer, Frame, stage
from evalhelpers.inputs.tables import Table, number_table
from evalhelpers.inputs.vectors import Floats, numbers
from evalhelpers.metrics.regression import mae, squared_error_cost
from evalhelpers.models.polynomial import polynomial_regression
from evalhelpers.plots import marks
from evalhelpers.plots.of_models import fit_panel, span
from evalhelpers.plots.picture import add_key
from evalhelpers.plots.style import dress
from evalhelpers.results import show
from evalhelpers.selection.decomposition import decompose_squared
from evalhelpers.splitting.parts import Part
from evalhelpers.splitting.splits import split

HOUSE_AXES = "size (square feet)", "price (thousand dollars)"


def _houses(rows: pd.DataFrame) -> Part:
    return Part(rows[["size"]].to_numpy(), rows["price"].to_numpy() / 1000)


def degree(X: Table = None, y: ArrayLike | None = None) -> Explorer:
    """A polynomial's degree against its number of rows: on houses, or on one feature of yours."""
    if X is None and y is None:
        houses = load("houses").frame()
        six = houses.sample(6, random_state=123)
        others = houses.drop(six.index).query("size < 4700 and price < 2e6")
        data = _houses(pd.concat([six, others.sample(194, random_state=0)]))
        names, ranges = HOUSE_AXES, ((400.0, 4700.0), (-600.0, 2400.0))
    else:
        given = Part(X, y)
        order = np.random.default_rng(0).permutation(len(given))
        data = Part(number_table(given.X), numbers(given.y, "y")).take(order)
        if data.X.shape[1] != 1:
            raise InputError(f"X has {data.X.shape[1]} features, and a curve needs exactly one.")
        names = str(getattr(X, "columns", ["x"])[0]), str(getattr(y, "name", None) or "y")
        ranges = span(data.X, 0.05), span(data.y, 0.4)
    sizes = sorted({min(size, len(data)) for size in (6, 10, 20, 50, 200)})

    def draw(degree: int, rows: int) -> Frame:
        train = data.take(np.arange(rows))
        model = polynomial_regression(degree).fit(train.X, train.y)
        error = mae(train.y, model.predict(train.X))
        curve = model.predict(np.linspace(*ranges[0], 200)[:, np.newaxis])
        picture, (ax,) = stage(
            1,
            f"Degree {degree}: the mean absolute error on its own {rows} rows is "
            f"{show(round(error, 6))}",
            f"Across the plot, the curve runs from {show(curve.min())} to {show(curve.max())}.",
        )
        dress(ax, *names)
        fit_panel(ax, model, {"train": train}, *ranges)
        return Frame(picture, {"miss": error, "lowest": curve.min()})

    return Explorer(
        "degree",
        draw,
        degree=Control("degree", range(1, 10), 2),
        rows=Control("rows", sizes, sizes[0]),
    )


def penalty() -> Explorer:
    """Degree and λ against J_train and J_test, on lesson 3's houses."""
    data = _houses(load("houses").frame().query("size <= 3500").sample(520, random_state=6))
    parts = split(data.X, data.y, test=500)
    train, test = parts.train, parts.test.unseal("comparing models")

    def draw(degree: int, lam: float) -> Frame:
        model = polynomial_regression(degree, lam=lam).fit(train.X, train.y)
        costs = {
            name: part.score(model, squared_error_cost)
            for name, part in (("J_train", train), ("J_test", test))
        }
        on_train, on_test = costs.values()
        picture, (left, right) = stage(
            2,
            f"Degree {degree}, λ = {lam:g}: J_test is {on_test / on_train:,.1f} × J_train",
            f"A curve over 20 houses, beside bars of {show(on_train)} and {show(on_test)}.",
            widths=[3, 2],
        )
        dress(left, *HOUSE_AXES)
        fit_panel(left, model, {"train": train}, (400, 3600), (0, 1400))
        left.locator_params(nbins=4)
        dress(right, "cost (bars stop at 40,000)")
        marks.bars(right, costs, most=40_000)
        right.set_xlim(0, 68_000)
        return Frame(picture, costs)

    lams = (0, 0.001, 0.01, 0.1, 1, 10, 100, 1000)
    return Explorer(
        "penalty", draw, degree=Control("degree", range(1, 9), 8), lam=Control("λ", lams, 0.01)
    )


def refits() -> Explorer:
    """Degree and sample size against a cloud of refits, with its bias² and variance."""
    noise, grid = 0.3, np.linspace(-1, 1, 101)[:, np.newaxis]

    def truth(X: Floats) -> Floats:
        return np.sin(2.5 * X[:, 0])

    @cache
    def samples(rows: int) -> tuple[Floats, Any]:
        X = np.linspace(-1, 1, rows)[:, np.newaxis]
        return X, truth(X) + np.random.default_rng(0).normal(0, noise, (30, rows))

    def draw(degree: int, rows: int) -> Frame:
        X, targets = samples(rows)
        models = [polynomial_regression(degree).fit(X, y) for y in targets]
        found = decompose_squared(truth(grid), (model.predict(grid) for model in models))
        terms = {"bias²": found.bias_plus_noise, "variance": found.variance, "noise": noise**2}
        picture, (left, right) = stage(
            2,
            f"Degree {degree} on {rows} rows: the expected MSE is {sum(terms.values()):.3f}",
            f"Thirty refits, with bias² {terms['bias²']:.3f} and variance {terms['variance']:.3f}.",
            widths=[3, 2],
        )
        dress(left, "x", "y")
        add_key(
            picture,
            fit_panel(left, models, {"train": Part(X, targets[0])}, (-1, 1), (-2, 2), truth=truth),
        )
        left.locator_params(nbins=4)
        dress(right, "part of the MSE")
        marks.bars(right, terms, most=0.2, shown="{:.3f}".format)
        return Frame(picture, terms)

    return Explorer(
        "refits",
        draw,
        degree=Control("degree", (1, 2, 3, 5, 7, 9, 12), 9),
        rows=Control("rows", (15, 20, 40, 80, 160, 320), 20),
    )
