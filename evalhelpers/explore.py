"""The lessons' live figures. End a cell on one to get its sliders: `eh.explore.degree()`."""

from evalhelpers.explorers.deciding import counts, prevalence, threshold
from evalhelpers.explorers.fitting import degree, penalty, refits
from evalhelpers.explorers.holding_out import folds, split_luck, svm_grid

__all__ = [
    "counts",
    "degree",
    "folds",
    "penalty",
    "prevalence",
    "refits",
    "split_luck",
    "svm_grid",
    "threshold",
]
