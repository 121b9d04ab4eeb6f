"""`drawing`, with the drawings of predictions and of model selection registered."""

from evalhelpers.plots import of_curves, of_predictions, of_resampling, of_search  # noqa: F401
from evalhelpers.plots.drawings import Drawing, drawing

__all__ = ["Drawing", "drawing"]
