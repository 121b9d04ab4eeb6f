"""The settings that a search tries: every combination, or some drawn at random."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import ParameterSampler

from evalhelpers.errors import InputError
from evalhelpers.inputs.options import value_list, whole_number

Settings: TypeAlias = dict[str, Any]
Grid: TypeAlias = Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Iterable[Any]]]
Distributions: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]

MOST_CANDIDATES = 100_000


def combinations(grid: Grid) -> list[Settings]:
    axes = _axes(grid, "grid")
    if any(hasattr(values, "rvs") for each in axes for values in each.values()):
        raise InputError("grid holds a distribution. List its values, or use eh.random_search.")
    count = sum(math.prod(map(len, each.values())) for each in axes)
    if count > MOST_CANDIDATES:
        raise InputError(
            f"grid has {count:,} combinations, and the limit is {MOST_CANDIDATES:,}. "
            "Search a coarse grid first, or use eh.random_search."
        )
    return [
        dict(zip(each, values, strict=True)) for each in axes for values in product(*each.values())
    ]


def drawn(distributions: Distributions, tries: int, seed: int) -> list[Settings]:
    """The candidates that RandomizedSearchCV would draw with this seed."""
    axes = _axes(distributions, "distributions")
    tries = whole_number(tries, "tries", least=1, most=MOST_CANDIDATES)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The total space")  # Then all are tried, once each.
        sample = list(ParameterSampler(axes, tries, random_state=seed))
    names = dict.fromkeys(name for each in axes for name in each)
    return [{name: _plain(each[name]) for name in names if name in each} for each in sample]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _axes(given: Any, argument: str) -> list[dict[str, Any]]:
    grids = given if isinstance(given, list | tuple) else [given]
    if not grids or not all(isinstance(each, Mapping) and each for each in grids):
        raise InputError(
            f"{argument} must map at least one hyperparameter to its values, as in "
            '{"degree": [1, 2]}. It comes second, before X and y.'
        )
    return [
        {
            str(name): values
            if hasattr(values, "rvs")
            else value_list(values, f"{argument}[{name!r}]")
            for name, values in each.items()
        }
        for each in grids
    ]
