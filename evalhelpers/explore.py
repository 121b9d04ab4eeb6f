"""The lessons' live figures. End a cell on one to get its sliders: `eh.explore.degree()`."""

from evalhelpers.explorers.deciding import counts, prevalence, threshold
from evalhelpers.explorers.doubting import coverage
from evalhelpers.explorers.fitting import degree, penalty, refits
from evalhelpers.explorers.forecasting import boldness
from evalhelpers.explorers.holding_out import folds, split_luck, svm_grid
from evalhelpers.explorers.leaking import noise_features
from evalhelpers.explorers.pricing import costs
from evalhelpers.explorers.reporting import enough_rows

__all__ = [
    "boldness",
    "costs",
    "counts",
    "coverage",
    "degree",
    "enough_rows",
    "folds",
    "noise_features",
    "penalty",
    "prevalence",
    "refits",
    "split_luck",
    "svm_grid",
    "threshold",
]
