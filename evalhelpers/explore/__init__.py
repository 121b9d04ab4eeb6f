"""The lessons' live figures. End a cell on one to get its sliders: `eh.explore.degree()`."""

from evalhelpers.explore.backtests import horizon
from evalhelpers.explore.calibration import boldness
from evalhelpers.explore.confusion_counts import counts, prevalence, threshold
from evalhelpers.explore.fairness import group_thresholds
from evalhelpers.explore.intervals import coverage
from evalhelpers.explore.leakage import noise_features
from evalhelpers.explore.model_complexity import degree, penalty, refits
from evalhelpers.explore.prediction_intervals import ranges
from evalhelpers.explore.prompt_choice import best_prompt
from evalhelpers.explore.sample_size import enough_rows
from evalhelpers.explore.splits_and_folds import folds, split_luck, svm_grid
from evalhelpers.explore.threshold_costs import costs

__all__ = [
    "best_prompt",
    "boldness",
    "costs",
    "counts",
    "coverage",
    "degree",
    "enough_rows",
    "folds",
    "group_thresholds",
    "horizon",
    "noise_features",
    "penalty",
    "prevalence",
    "ranges",
    "refits",
    "split_luck",
    "svm_grid",
    "threshold",
]
