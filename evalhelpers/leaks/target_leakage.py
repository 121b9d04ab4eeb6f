"""Features that predict the target too well to have been known before it."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalhelpers.inputs.row_hashes import hashable
from evalhelpers.inputs.vectors import Array, Floats
from evalhelpers.metrics.classification import balanced_accuracy
from evalhelpers.metrics.regression import r2

# Honest single features reach about 0.96, as petal width does for irises.
TOO_GOOD = 0.98
LEAST_ROWS, MOST_ROWS = 20, 1_500
MOST_IN_A_SUM = 3


def giveaways(features: dict[str, Array], y: Array, *, classifying: bool) -> dict[str, str]:
    """The names of such features, each with the evidence, from `sample_for_giveaways`' rows."""
    if len(y) < LEAST_ROWS or len(pd.unique(y)) < 2:
        return {}
    found = {
        name: f"{name!r} alone predicts the target almost perfectly "
        f"({'balanced accuracy' if classifying else 'R² of ranks'} {score:.3f})."
        for name, column in features.items()
        if (score := _score_alone(column, y, classifying)) >= TOO_GOOD
    }
    if not classifying and (
        summed := _summed({n: c for n, c in features.items() if n not in found}, y)
    ):
        found |= dict.fromkeys(
            summed, f"The target is an exact sum of multiples of {' and '.join(map(repr, summed))}."
        )
    return found


def sample_for_giveaways(y: Array, classifying: bool) -> Array:
    """Shuffled rows; for classes, in class order, so that alternate rows halve every class."""
    order = np.random.default_rng(0).permutation(len(y))
    if not classifying:
        return order[:MOST_ROWS]
    classes = pd.Series(pd.factorize(y)[0][order], index=order)
    kept = classes.groupby(classes).head(max(2, MOST_ROWS // classes.nunique()))
    return kept.sort_values(kind="stable").index.to_numpy()


def _score_alone(column: Array, y: Array, classifying: bool) -> float:
    """How well a tree that is fitted on one half of the rows predicts the other, both ways."""
    numeric = column.dtype.kind in "biuf"
    if not numeric and column.dtype.kind != "M":
        # Categories have no order, and that in which they appear would give the class away.
        codes, distinct = pd.factorize(hashable(column), use_na_sentinel=False)
        column = np.random.default_rng(0).permutation(len(distinct))[codes]
    values = pd.Series(column)
    x = (
        values.rank(method="dense").fillna(0).to_numpy()[:, np.newaxis]
    )  # Being missing can tell too.
    target: Array = pd.factorize(y)[0] if classifying else pd.Series(y).rank().to_numpy()
    predicted = np.empty_like(target)
    for half in (0, 1):
        if classifying:
            # A number is cut into one range for each class, or a tree would memorise the noise.
            leaves = max(2, int(target.max()) + 1) if numeric else None
            tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
            weights = 1 / np.bincount(target[half::2])[target[half::2]]
        else:
            tree, weights = DecisionTreeRegressor(random_state=0), None
        tree.fit(x[half::2], target[half::2], sample_weight=weights)
        predicted[1 - half :: 2] = tree.predict(x[1 - half :: 2])
    return balanced_accuracy(target, predicted) if classifying else r2(target, predicted)


def _summed(features: dict[str, Array], y: Floats) -> list[str]:
    """A few numeric features that add up to the target exactly, if there are any."""
    usable = {
        name: column.astype(float)
        for name, column in features.items()
        if column.dtype.kind in "iuf" and np.isfinite(column).mean() > 0.9
    }
    whole = np.all([np.isfinite(y), *map(np.isfinite, usable.values())], axis=0)
    y, usable = y[whole], {name: column[whole] for name, column in usable.items()}
    usable = {name: column for name, column in usable.items() if len(np.unique(column)) > 1}
    if not 2 <= len(usable) <= len(y) / 2 or not np.ptp(y):
        return []
    X = np.column_stack([(column - column.mean()) / column.std() for column in usable.values()])
    scaled = (y - y.mean()) / y.std()
    weights = np.linalg.lstsq(X, scaled)[0]
    used = [name for name, weight in zip(usable, weights, strict=True) if abs(weight) > 1e-3]
    return used if np.std(X @ weights - scaled) < 1e-4 and len(used) <= MOST_IN_A_SUM else []
