"""Penalised logistic regression, solved to full precision by Newton's method.

scikit-learn's solvers stop short when a high degree all but separates the classes, at a point
that differs from one machine to the next.
"""

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from evalhelpers.errors import warn
from evalhelpers.inputs.vectors import Array, Floats

MOST_STEPS = 500


def logistic_weights(terms: Floats, is_positive: Array, lam: float) -> Floats:
    """The b, then the w, that minimise Σ logistic loss + (λ/2) Σ w²."""
    # Each row is signed so that a positive margin means a correct prediction.
    rows = np.column_stack([np.ones(len(terms)), terms]) * np.where(is_positive, 1, -1)[:, None]
    penalty = np.concatenate([[0], np.full(terms.shape[1], lam)])

    def cost(weights: Floats) -> float:
        return float(np.logaddexp(0, -(rows @ weights)).sum() + penalty @ weights**2 / 2)

    weights = np.zeros(rows.shape[1])
    current = cost(weights)
    for _ in range(MOST_STEPS):
        wrong = expit(-(rows @ weights))
        gradient = penalty * weights - wrong @ rows
        curvature = (rows.T * (wrong * (1 - wrong))) @ rows + np.diag(penalty)
        try:
            step = np.linalg.solve(curvature, gradient)
        except np.linalg.LinAlgError:
            break
        if abs(gradient @ step) <= 1e-11 * current:
            return weights - step
        while (proposed := cost(weights - step)) > current:
            step /= 2
        weights, current = weights - step, proposed
    warn(f"The fit did not settle with lam={lam:g}. Use a larger lam.", ConvergenceWarning)
    return weights
