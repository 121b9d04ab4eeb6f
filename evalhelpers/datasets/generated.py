"""Red and blue points, for lessons in which the true boundary must be known."""

from typing import Literal

import numpy as np
import pandas as pd

from evalhelpers.datasets.dataset import Dataset
from evalhelpers.inputs.options import one_of, random_seed, real_number, whole_number

# Each boundary's height, as coefficients of x1², x1 and 1.
BOUNDARIES = {"line": (0, -0.7, 0), "parabola": (2.2, 0, -0.65)}


def make_points(
    rows: int, *, boundary: Literal["line", "parabola"] = "line", noise: float = 0.3, seed: int = 0
) -> Dataset:
    """Points in a square, red above the boundary and blue below it.

    A point is moved up or down by about `noise` when its colour is decided, so some points near
    the boundary have the other side's colour.

    >>> import evalhelpers as eh
    >>> eh.make_points(40).X.shape
    (40, 2)
    """
    rows = whole_number(rows, "rows", least=1, most=10_000_000)
    shape = BOUNDARIES[one_of(boundary, "boundary", BOUNDARIES)]
    random = np.random.default_rng(random_seed(seed))
    x1, x2 = random.uniform(-1, 1, (2, rows))
    above = x2 + random.normal(0, real_number(noise, "noise"), rows) > np.polyval(shape, x1)
    return Dataset(
        pd.DataFrame({"x1": x1, "x2": x2}),
        pd.Series(np.where(above, "red", "blue"), name="colour"),
        f"Points that are mostly red above a {boundary} and mostly blue below it.",
        "Data: generated, so that the true boundary is known.",
        "red",
    )
