"""The table as its owner knows it, beside the X that the model is given."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from evalhelpers.inputs.tables import Table, columns, copy_of, take
from evalhelpers.inputs.vectors import Array, Indices
from evalhelpers.leaks.target_leakage import sample_rows, strongest, strongest_sparse
from evalhelpers.splitting.parts import Part


@dataclass(frozen=True)
class Columns:
    """`features` has, for each column of `table` that the model gets, its positions in X.

    `prepared` says that we made X from the table, and so may change it.
    """

    table: pd.DataFrame
    features: dict[str, list[int]]
    prepared: bool = False

    @classmethod
    def of(cls, data: Part) -> Columns:
        """A sparse table has none until `ranked` picks its strongest."""
        X, index = data.X, getattr(data.X, "index", None)
        if sparse.issparse(X) or len(X.shape) > 2:
            return cls(pd.DataFrame(index=range(len(data))), {})
        if isinstance(X, pd.DataFrame):
            table = X
        elif isinstance(X, np.ndarray):
            table = pd.DataFrame(X).infer_objects()
        else:
            table = pd.DataFrame(
                dict(enumerate(columns(X))), index=index if hasattr(X, "iloc") else None
            )
        given = getattr(X, "columns", range(table.shape[1]))
        names = [name if isinstance(name, str) else f"column {name}" for name in given]
        names = (
            [f"{name} ({n})" for n, name in enumerate(names)]
            if len(set(names)) < len(names)
            else names
        )
        return cls(table.set_axis(names, axis=1), {name: [n] for n, name in enumerate(names)})

    def take(self, rows: Indices) -> Columns:
        return replace(self, table=self.table.take(rows))

    def values(self, name: str) -> Array:
        column = self.table[name]
        if column.dtype.kind in "biuf" and not isinstance(column.dtype, np.dtype):
            return column.to_numpy(float, na_value=np.nan)
        return column.to_numpy()

    def ranked(self, data: Part, train: Indices, *, classifying: bool) -> Columns:
        """With the features in order of how much each says alone, on the training rows."""
        rows = train[sample_rows(data.y[train], classifying)]
        y, found = data.y[rows], self
        if sparse.issparse(data.X):
            chosen = strongest_sparse(take(data.X, rows), y, classifying=classifying)
            features = {f"column {n}": [int(n)] for n in chosen}
            found = Columns(
                pd.DataFrame(data.X[:, chosen].toarray(), columns=list(features)), features
            )
        some = found.take(rows)
        order = strongest({n: some.values(n) for n in some.features}, y, classifying=classifying)
        return replace(found, features={name: found.features[name] for name in order})

    def shuffled(self, X: Table, names: list[str], seed: int) -> Table:
        """A copy of X in which these features have been turned into noise."""
        positions = [position for name in names for position in self.features[name]]
        return reordered(X, [(positions, np.random.default_rng(seed).permutation(X.shape[0]))])


def reordered(X: Table, moves: list[tuple[list[int], Indices]]) -> Table:
    """A copy in which each list of columns has its rows in another order, and so says nothing."""
    X = copy_of(X)
    for positions, order in moves:
        if sparse.issparse(X):
            chosen = sparse.diags_array(np.isin(np.arange(X.shape[1]), positions) * 1.0)
            moved = X @ chosen
            X = type(X)(X - moved + moved[order])
        elif len(X.shape) == 1:
            X = take(X, order)
        elif isinstance(X, np.ndarray):
            X[:, positions] = X[:, positions][order]
        else:
            for position in positions:
                X = _with_column(X, position, order)
    return X


def _with_column(X: Any, position: int, order: Indices) -> Table:
    if isinstance(X, pd.DataFrame):
        X.isetitem(position, X.iloc[:, position].array.take(order))
        return X
    return X.with_columns(X[:, position].gather(order))
