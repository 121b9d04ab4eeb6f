"""The terms of a polynomial, scaled so that they can be fitted accurately."""

import math
from itertools import combinations_with_replacement

import numpy as np

from evalhelpers.errors import InputError
from evalhelpers.inputs.tables import MOST_CELLS
from evalhelpers.inputs.vectors import Floats

MOST_TERMS = 5_000


class Scaling:
    """Centres each column and divides it by its standard deviation."""

    def __init__(self, columns: Floats) -> None:
        self.centre = columns.sum(axis=0) / len(columns)
        spread = np.sqrt(np.square(columns - self.centre).sum(axis=0) / len(columns))
        # A column that is constant but for rounding becomes 0, not magnified noise.
        constant = np.ptp(columns, axis=0) <= 8 * math.ulp(1) * np.abs(self.centre)
        self.spread = np.where(constant, np.inf, spread)

    def __call__(self, columns: Floats) -> Floats:
        return np.asarray((columns - self.centre) / self.spread)


class Terms:
    """Every product of up to `degree` features, in the order of scikit-learn's PolynomialFeatures.

    Features are scaled before they are multiplied, since the powers of a year such as 2005 are
    nearly indistinguishable. Terms are scaled again, so that a penalty treats them alike.
    """

    def __init__(self, X: Floats, degree: int) -> None:
        rows, features = X.shape
        count = math.comb(features + degree, degree) - 1
        if count > MOST_TERMS or rows * count > MOST_CELLS:
            raise InputError(
                f"degree={degree} on {features:,} features makes {count:,} terms for each of "
                f"{rows:,} rows. The limits are {MOST_TERMS:,} terms and {MOST_CELLS:,} values in "
                "all. Lower the degree, or use fewer features or rows."
            )
        place: dict[tuple[int, ...], int] = {(): 0}
        # Each term is an earlier term times one feature; term 0 is the constant.
        self.recipe: list[tuple[int, int]] = []
        for power in range(1, degree + 1):
            for factors in combinations_with_replacement(range(features), power):
                place[factors] = len(place)
                self.recipe.append((place[factors[:-1]], factors[-1]))

    def fit(self, X: Floats) -> Floats:
        """Learn both scalings, and return the terms of these rows."""
        self.scale_features = Scaling(X)
        products = self._products(X)
        self._scale_terms = Scaling(products)
        return self._scale_terms(products)

    def _products(self, X: Floats) -> Floats:
        scaled = self.scale_features(X)
        terms = np.ones((len(X), len(self.recipe) + 1), order="F")
        for term, (earlier, feature) in enumerate(self.recipe, start=1):
            np.multiply(terms[:, earlier], scaled[:, feature], out=terms[:, term])
        return terms[:, 1:]

    def __call__(self, X: Floats) -> Floats:
        return self._scale_terms(self._products(X))
