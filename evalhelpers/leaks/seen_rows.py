"""Whether a fitted model has seen rows that are held out, as far as it can be known."""

import math
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from evalhelpers.inputs.estimators import Model, last_step, models_within
from evalhelpers.inputs.row_hashes import Hashes, row_hashes
from evalhelpers.inputs.tables import Table
from evalhelpers.inputs.vectors import Array, Indices

MOSTLY = 0.9


class _Fit(NamedTuple):
    rows: Hashes
    learned: dict[str, Any]


_our_fits: WeakKeyDictionary[Model, _Fit] = WeakKeyDictionary()


def record_fit(model: Model, X: Table) -> None:
    """Note the rows that the package has just fitted a model on."""
    last = last_step(model)
    learned = {
        name: value
        for name, value in vars(last).items()
        if name.startswith("_") or name.endswith("_")
    }
    if isinstance(last, Hashable):
        _our_fits[last] = _Fit(row_hashes(X), learned)


def _recorded_rows(model: Model) -> Iterator[Hashes]:
    for each in models_within(model):
        if "row_hashes_" in vars(each):
            yield each.row_hashes_
        fit = _our_fits.get(each) if isinstance(each, Hashable) else None
        # Fitting it again replaces what it learned, and so voids the record.
        if fit and all(vars(each).get(name) is value for name, value in fit.learned.items()):
            yield fit.rows


def rows_counted(model: Model) -> set[int]:
    """How many rows a model and its parts say that they were fitted on. Linear ones do not say."""
    found: list[Any] = []
    for each in models_within(model):
        has = vars(each)
        found += [has.get(n) for n in ("n_samples_seen_", "n_samples_fit_", "n_samples_")]
        found += [has.get("_n_samples"), has.get("shape_fit_", [None])[0]]
        found += [np.shape(has[name])[0] for name in ("X_train_", "X_fit_") if name in has]
        if "class_count_" in has:
            found.append(np.sum(has["class_count_"]))
        if hasattr(has.get("tree_"), "n_node_samples"):
            found.append(has["tree_"].n_node_samples[0])
        if has.get("t_") and has.get("n_iter_"):  # Gradient descent counts its steps.
            found.append(has["t_"] // has["n_iter_"])
        if has.get("_predictors"):  # Boosted trees, which may keep some rows to stop early by.
            grown = int(has["_predictors"][0][0].nodes["count"][0])
            kept = has["validation_fraction"] if has.get("_use_validation_data") else 0
            kept = kept * has["do_early_stopping_"]
            found.append(grown + kept if kept >= 1 else math.ceil(grown / (1 - kept) - 1e-9))
    return {int(np.max(count)) for count in found if count is not None}


def evidence_of_seeing(model: Model, X: Table, allowed: Indices, held_out: Indices) -> str | None:
    """Why we think that a model was fitted on the `held_out` rows of X, and not only `allowed`."""
    records = list(_recorded_rows(model))
    table = row_hashes(X) if records else np.empty(0, np.uint64)
    for fitted_on in records:
        # A row that has a twin among the allowed ones proves nothing.
        new = table[held_out][~_among(table[held_out], table[allowed])]
        seen = int(_among(new, fitted_on).sum())
        # Rows from elsewhere can equal a few of ours by chance.
        if seen and (seen > MOSTLY * len(held_out) or _share_from(table, fitted_on) > MOSTLY):
            return f"at least {seen:,} of these {len(held_out):,} rows"
    counts = rows_counted(model) | {len(each) for each in records if _share_from(table, each) == 1}
    if X.shape[0] in counts:
        return f"{X.shape[0]:,} rows, as many as there were before the split"
    return None


def _among(rows: Hashes, others: Hashes) -> Array:
    return pd.Series(rows).isin(others).to_numpy()


def _share_from(table: Hashes, rows: Hashes) -> float:
    """The share of the rows that the table could have supplied, counting repeats."""
    wanted, supply = (pd.Series(each).value_counts() for each in (rows, table))
    return float(np.minimum(wanted, supply.reindex(wanted.index, fill_value=0)).sum() / len(rows))
