"""How complexity curves and learning curves are drawn."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from evalhelpers.plots import marks
from evalhelpers.plots.drawings import Drawing, drawing
from evalhelpers.plots.style import dress, plain
from evalhelpers.results import show, show_setting, show_settings
from evalhelpers.selection.curves import ComplexityCurve, LearningCurve


def _is_wide(values: Any) -> bool:
    """Whether numbers span so many factors of ten that a plain axis would hide the small ones."""
    finite = np.asarray(values, dtype=float)[np.isfinite(values)]
    return bool(finite.size and finite.min() > 0 and finite.max() >= 50 * finite.min())


def _draw_curves(ax: Axes, curve: ComplexityCurve | LearningCurve, x: Any, x_label: str) -> None:
    # A training error of nearly 0 is no reason to stretch the axis down to it.
    log_y = (
        _is_wide(curve.validation) and np.nanmin(curve.train) > np.nanmin(curve.validation) / 1e4
    )
    direction = {True: " (higher is better)", False: " (lower is better)", None: ""}
    y_label = curve.metric.name + direction[curve.metric.higher_is_better]
    dress(ax, x_label, y_label.replace(" (", "\n(") if len(y_label) > 30 else y_label)
    order = np.argsort(x, kind="stable")
    series = {"train": curve.train[order], "validation": curve.validation[order]}
    marks.lines(ax, np.asarray(x)[order], series, log_x=_is_wide(x), log_y=bool(log_y))
    if _is_wide(x) and len(x) <= 8:
        ax.set_xticks(sorted(x)[:: 1 if ax.bbox.width > 400 else 2])
        ax.set_xticks([], minor=True)


@drawing.register
def _complexity(curve: ComplexityCurve) -> Drawing:
    numeric = all(type(value) in (int, float) and np.isfinite(value) for value in curve.values)
    # A 0 among values that grow by factors fits on neither a plain nor a logarithmic axis.
    if numeric and 0 in curve.values and len(curve.values) <= 12:
        numeric = not _is_wide([value for value in curve.values if value])
    x = curve.values if numeric else list(range(len(curve.values)))

    def draw(ax: Axes) -> None:
        _draw_curves(ax, curve, x, curve.hyperparameter)
        if not numeric:
            ax.set_xticks(x, [plain(show_setting(value)) for value in curve.values])
        marks.ring(ax, x[curve.leaders[0]], curve.best_score)

    title = f"Validation {curve.metric.name} is best at {show_settings(curve.best_params)}"
    alt = (
        f"Training and validation {curve.metric.name} against {curve.hyperparameter}. Training "
        f"goes from {show(curve.train[0])} to {show(curve.train[-1])}. {title}, where it is "
        f"{show(curve.best_score)}."
    )
    return Drawing(draw, title, alt)


@drawing.register
def _learning(curve: LearningCurve) -> Drawing:
    first, last = int(np.argmin(curve.sizes)), int(np.argmax(curve.sizes))
    title = (
        f"From {curve.sizes[first]:,} to {curve.sizes[last]:,} rows, "
        f"validation {curve.metric.name} goes from {show(curve.validation[first])} "
        f"to {show(curve.validation[last])}"
    )
    alt = f"Learning curves. {title}, and the training score ends at {show(curve.train[last])}."
    return Drawing(lambda ax: _draw_curves(ax, curve, curve.sizes, "training rows"), title, alt)
