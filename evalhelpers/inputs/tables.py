"""The features, X. A table keeps its kind, since a pipeline may pick its columns by name."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import spelling
from evalhelpers.inputs.options import one_of
from evalhelpers.inputs.vectors import (
    Array,
    Floats,
    Indices,
    is_missing,
    numbers,
    plain_array,
    vector,
)

# A NumPy array, a sparse matrix, or a pandas or polars frame or series.
Table: TypeAlias = Any

MOST_CELLS = 200_000_000


def table(values: Any) -> Table:
    """Something whose rows can be picked. Missing values stay: a pipeline may fill them in."""
    _refuse_masked(values)
    if sparse.issparse(values):
        checked = (values.reshape(-1, 1) if values.ndim == 1 else values).tocsr()
    elif isinstance(values, list) and _are_token_lists(values):
        checked = np.fromiter(values, object, len(values))
    elif hasattr(values, "iloc") or _is_polars(values):
        checked = values
    else:
        checked = plain_array(values, "X")
    if not checked.shape:
        raise InputError(
            f"X must be a table with one row per example, but it is a "
            f"{type(values).__name__}. Pass a DataFrame, an array or a list of rows."
        )
    if 0 in checked.shape:
        raise InputError(
            f"X is empty: its shape is {checked.shape}. It needs a row and a column at least."
        )
    _refuse_infinite(checked)
    return checked


def refuse_flat_numbers(X: Table) -> None:
    """A flat X suits a pipeline that takes text, and no model that takes numbers."""
    if len(X.shape) == 1 and np.asarray(X[:1]).dtype.kind in "biuf":
        raise InputError(
            f"X has shape {X.shape}, but a model needs a table of rows and columns. For one "
            f'feature, pass table[["column"]] or np.reshape(X, (-1, 1)).'
        )


def number_table(values: Any) -> Floats:
    """A dense table of finite numbers."""
    is_plain = type(values) is np.ndarray and values.dtype == float and values.ndim == 2
    if is_plain and values.size and np.isfinite(values).all():
        return np.ascontiguousarray(values)
    _refuse_masked(values)
    if sparse.issparse(values) and math.prod(values.shape) > MOST_CELLS:
        raise InputError(
            f"X is sparse, and this needs all of its {math.prod(values.shape):,} cells, of "
            f"which the limit is {MOST_CELLS:,}. Use a model for sparse tables, such as Ridge."
        )
    checked = values.toarray() if sparse.issparse(values) else plain_array(values, "X")
    refuse_flat_numbers(table(checked))
    if checked.ndim != 2:
        raise InputError(f"X must be rows of numbers, but its shape is {checked.shape}.")
    if checked.dtype.kind not in "biuf" or np.isnan(checked).any():
        names = getattr(values, "columns", range(checked.shape[1]))
        for column, content in zip(names, checked.T, strict=True):
            numbers(content, f"Column {column!r} of X")
    return np.asarray(checked, dtype=np.float64, order="C")


def refuse_other_columns(X: Table, other: Table, name: str) -> None:
    names = [list(getattr(each, "columns", [])) for each in (X, other)]
    if X.shape[1:] != other.shape[1:] or names[0] != names[1]:
        raise InputError(
            f"{name} must have the same columns as X, in the same order. "
            "Take both from one call to eh.split."
        )


def take(X: Table, rows: Indices) -> Table:
    """A new table of these rows."""
    by_rows = type(X) is np.ndarray and X.flags.c_contiguous  # Then take beats indexing.
    return X.take(rows, axis=0) if by_rows or hasattr(X, "iloc") else X[rows]


def take_columns(X: Table, chosen: Indices) -> Table:
    return X.take(chosen, axis=1) if hasattr(X, "iloc") else X[:, chosen]


def named_column(X: Table, given: Any, name: str) -> Any:
    """The column of X that `given` names. Anything but a name is returned as it is."""
    if not isinstance(given, str):
        return given
    known = [each for each in getattr(X, "columns", []) if isinstance(each, str)]
    levels = [each for each in getattr(getattr(X, "index", None), "names", []) if each]
    if given in levels and given not in known:
        return X.index.get_level_values(given)
    if not known:
        raise InputError(
            f"{name}={given!r} names a column, but there is no table with named columns to look "
            "it up in. Pass the column's values."
        )
    return X[one_of(given, f"column of X, for {name}=", known)]


def copy_of(X: Table) -> Table:
    """A copy for a model that may overwrite its input."""
    if isinstance(X, np.ndarray):
        return X.copy(order="K")
    if _is_polars(X):
        return X.clone()
    return X.copy() if hasattr(X, "copy") else X


def snapshot(X: Table) -> Table:
    """A table that does not follow later changes to X."""
    # With nothing to reindex, pandas 3 puts off the copy until either is changed.
    return X.reindex() if hasattr(X, "iloc") else copy_of(X)


def columns(X: Table) -> Iterator[Array]:
    """The columns of a dense table, one at a time."""
    if isinstance(X, pd.DataFrame):
        yield from (column.to_numpy() for _, column in X.items())
    elif hasattr(X, "iter_columns"):
        yield from (column.to_numpy() for column in X.iter_columns())
    else:
        yield from plain_array(X, "X").reshape(X.shape[0], -1).T


def blocks(X: Table, kinds: str = "") -> Iterator[tuple[Indices, Array]]:
    """The columns of a dense table by type: their positions, and their values side by side.

    A DataFrame's columns of other `kinds`, if any are named, are skipped.
    """
    if not hasattr(X, "columns"):
        cells = plain_array(X, "X").reshape(X.shape[0], -1)
        yield np.arange(cells.shape[1]), cells
        return
    types = defaultdict(list)
    for position, dtype in enumerate(X.dtypes):
        types[dtype].append(position)
    for dtype, positions in types.items():
        if kinds and getattr(dtype, "kind", kinds) not in kinds:
            continue
        chosen = np.array(positions)
        block = X if len(types) == 1 else take_columns(X, chosen)
        nullable = hasattr(dtype, "na_value") and dtype.kind in "biuf"
        yield chosen, block.to_numpy(float, na_value=np.nan) if nullable else block.to_numpy()


def ranks(values: object, name: str) -> Indices:
    """Each row's place among the sorted distinct values: all that groups and times need."""
    array = vector(values, name)
    try:
        codes, distinct = pd.factorize(array, sort=True)
    except TypeError:
        raise InputError(f"{name} holds values that cannot be sorted. Use one type.") from None
    if codes.min() < 0 or (array.dtype.kind in "OUT" and any(map(is_missing, distinct))):
        position = next(row for row, value in enumerate(array) if is_missing(value))
        raise InputError(f"{name} has a missing value at position {position}. Give every row one.")
    if array.dtype.kind in "OUT":
        _refuse_two_spellings(distinct, name)
    return codes


def _refuse_two_spellings(distinct: Array, name: str) -> None:
    first_seen: dict[str, object] = {}
    for value in distinct.tolist():
        if (other := first_seen.setdefault(spelling(value), value)) is not value:
            raise InputError(
                f"{name} holds both {other!r} and {value!r}, which look like one value written two "
                "ways. Write them alike or, if they do differ, pass pd.factorize(values)[0]."
            )


def time_ranks(values: Any) -> Indices:
    """The order of the rows in time. Text would sort 10/01 before 9/01, so it is refused."""
    if getattr(getattr(values, "dtype", None), "ordered", False):  # A pandas ordered category.
        codes = pd.Series(values).cat.codes
        return ranks(codes.where(codes >= 0), "time")
    if type(getattr(values, "dtype", None)).__name__ == "Enum":  # The same in polars.
        return ranks(values.to_physical(), "time")
    array = vector(values, "time")
    if array.dtype.kind in "OUT" and any(isinstance(value, str) for value in array):
        raise InputError(
            "time holds text, which sorts by spelling rather than by date. "
            "Convert it with pd.to_datetime, giving the format."
        )
    return ranks(array, "time")


def _are_token_lists(rows: list[Any]) -> bool:
    """Documents already cut into words, whose lengths differ."""
    if not all(isinstance(row, list) for row in rows) or len(set(map(len, rows))) < 2:
        return False
    return all(isinstance(word, str) for row in rows for word in row)


def _refuse_masked(values: object) -> None:
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise InputError("X has masked values, which models ignore. Pass X.filled(np.nan).")


def _is_polars(values: object) -> bool:
    return type(values).__module__.startswith("polars.") and hasattr(values, "shape")


def _refuse_infinite(X: Table) -> None:
    if sparse.issparse(X):
        places = np.flatnonzero(np.isinf(X.data))
        rows = np.searchsorted(X.indptr, places, side="right") - 1
    else:
        found = (np.isinf(block) for _, block in blocks(X, "f") if block.dtype.kind == "f")
        rows = next((np.nonzero(mask)[0] for mask in found if mask.any()), np.empty(0, np.intp))
    if len(rows):
        raise InputError(
            f"X has an infinite value in row {rows[0]}. Look for a division by zero or the "
            "logarithm of zero where that feature was computed, or drop the row."
        )
