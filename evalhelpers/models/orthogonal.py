"""Least squares for degrees at which even scaled powers are too alike to tell apart.

Each new term is made orthogonal to the earlier ones before it is multiplied further (Arnoldi's
iteration), so the nearly parallel powers are never formed.
"""

import numpy as np

from evalhelpers.errors import InputError
from evalhelpers.inputs.vectors import Floats
from evalhelpers.models.terms import Terms


class OrthogonalFit:
    def __init__(self, terms: Terms, X: Floats, y: Floats) -> None:
        self._scale = terms.scale_features
        scaled = self._scale(X)
        basis = np.empty((len(X), min(len(X), len(terms.recipe) + 1)), order="F")
        basis[:, 0] = self._constant = len(X) ** -0.5
        column_of = {0: 0}
        self._steps: list[tuple[int, int, Floats, float]] = []
        for term, (earlier, feature) in enumerate(terms.recipe, start=1):
            if earlier not in column_of or len(column_of) == len(X):
                continue
            known = basis[:, : len(column_of)]
            product = known[:, column_of[earlier]] * scaled[:, feature]
            overlap = product @ known
            overlap += (product - known @ overlap) @ known  # Once more removes rounding errors.
            remainder = product - known @ overlap
            length = float(np.linalg.norm(remainder))
            if length > 1e-9 * np.linalg.norm(product):
                basis[:, len(column_of)] = remainder / length
                self._steps.append((column_of[earlier], feature, overlap, length))
                column_of[term] = len(column_of)
        basis = basis[:, : len(column_of)]
        self._weights = y @ basis
        self.least_error = float(np.mean((basis @ self._weights - y) ** 2))

    def __call__(self, X: Floats) -> Floats:
        scaled = self._scale(X)
        basis = np.full((len(X), len(self._weights)), self._constant, order="F")
        for column, (earlier, feature, overlap, length) in enumerate(self._steps, start=1):
            product = basis[:, earlier] * scaled[:, feature]
            basis[:, column] = (product - basis[:, :column] @ overlap) / length
        return np.asarray(basis @ self._weights)


def better_fit(terms: Terms, X: Floats, y: Floats, fitted: Floats) -> OrthogonalFit | None:
    """An orthogonal fit, if `fitted` falls short of the least squared error."""
    orthogonal = OrthogonalFit(terms, X, y)

    def is_least(predicted: Floats, tolerance: float) -> bool:
        excess = np.mean((predicted - y) ** 2) - orthogonal.least_error
        return bool(excess <= tolerance * np.var(y))

    if is_least(fitted, 1e-12):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        if is_least(orthogonal(X), 1e-6):
            return orthogonal
    if is_least(fitted, 1e-6):
        return None
    raise InputError(
        f"degree is too high for these {len(X):,} rows: rounding errors would swamp the fit. "
        "Lower the degree, or set lam above 0."
    )
