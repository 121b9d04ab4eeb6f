"""How each kind of result is drawn, and what its figure says by default."""

import textwrap
from collections.abc import Callable
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from evalhelpers.errors import InputError
from evalhelpers.metrics.confusion import ConfusionMatrix, confusion
from evalhelpers.metrics.regression import mae
from evalhelpers.plots import marks
from evalhelpers.plots.style import INK, RED, ROLE_COLOURS, dress, label_lines, note, plain
from evalhelpers.results import show, show_setting, show_settings
from evalhelpers.selection.cross_validation import CrossValidation
from evalhelpers.selection.curves import ComplexityCurve, LearningCurve
from evalhelpers.selection.decomposition import BiasVariance
from evalhelpers.selection.parts import Predictions
from evalhelpers.selection.search import Search
from evalhelpers.selection.splits import Split

OUTCOME_NAMES = (("true positive", "false negative"), ("false positive", "true negative"))
MOST_BARS = 20


class Drawing(NamedTuple):
    draw: Callable[[Axes], None]
    title: str
    alt: str
    size: tuple[float, float] = (8, 4.4)
    beside: Callable[[Axes], None] | None = None  # A second panel, left out if given one `ax`.


@singledispatch
def drawing(result: object) -> Drawing:
    raise InputError(
        f"result is a {type(result).__name__}, which eh.plot cannot draw. Pass the object that a "
        "function such as eh.confusion or eh.cross_validate returned."
    )


@drawing.register
def _confusion(matrix: ConfusionMatrix) -> Drawing:
    two = matrix.counts.shape == (2, 2)

    def text(row: int, column: int) -> str:
        count = matrix.counts[row, column]
        if two:
            return f"{count:,}\n{OUTCOME_NAMES[row][column]}{'s' * int(count != 1)}"
        return f"{count:,}" if count else ""

    def draw(ax: Axes) -> None:
        dress(ax, "predicted class", "actual class")
        # Shading by row keeps a rare class visible, and the root keeps a few mistakes visible.
        shade = np.sqrt(matrix.counts / np.maximum(matrix.actual, 1)[:, np.newaxis])
        marks.cells(ax, shade, text, matrix.classes, matrix.classes)
        ax.xaxis.set_ticks_position("top")
        ax.xaxis.set_label_position("top")
        ax.tick_params(length=0)

    wrong = matrix.counts - np.diag(matrix.correct)
    title = f"{wrong.sum():,} of {matrix.total:,} predictions are wrong"
    if two:
        detail = ", ".join(text(*cell).replace("\n", " ") for cell in np.ndindex(2, 2))
        alt = f"Confusion matrix with {matrix.positive} as the positive class: {detail}."
        return Drawing(draw, title, alt, (6.6, 3.9))
    alt = f"Confusion matrix of {len(matrix.classes):,} classes. {title}."
    if wrong.any():
        actual, predicted = (
            matrix.classes[n] for n in np.unravel_index(wrong.argmax(), wrong.shape)
        )
        alt += f" The commonest mistake is {actual} taken for {predicted}, {wrong.max():,} times."
    return Drawing(draw, title, alt, (6.6, 6))


@drawing.register
def _predictions(look: Predictions) -> Drawing:
    if len(look.classes) == 2 and look.positive is None:
        raise InputError("result has no positive class. Name one in the call to predict.")
    if look.classes:
        return drawing(confusion(look.y_true, look.y_pred, positive=look.positive))
    title = f"Predictions miss by {show(mae(look.y_true, look.y_pred))} on average"
    residuals = look.y_true - look.y_pred.reshape(-1)

    def draw(ax: Axes) -> None:
        dress(ax, "prediction", "residual (actual − predicted)")
        ax.axhline(0, color=INK, linewidth=1.2)
        marks.points(ax, look.y_pred, residuals)

    alt = (
        f"Residuals against predictions for {len(residuals):,} rows. They run from "
        f"{show(residuals.min())} to {show(residuals.max())}."
    )
    return Drawing(draw, title, alt)


@drawing.register
def _split(parts: Split) -> Drawing:
    rows = {str(name): int(count) for name, count in parts.frame()["rows"].items()}

    def draw(ax: Axes) -> None:
        dress(ax, "rows")
        marks.bars(ax, rows)

    sizes = ", ".join(f"{count:,} {name}" for name, count in rows.items())
    return Drawing(draw, f"The rows were {parts.method}", f"Bars of rows: {sizes}.", (8, 2.8))


@drawing.register
def _cross_validation(cv: CrossValidation) -> Drawing:
    def draw(ax: Axes) -> None:
        dress(ax, "held-out fold", cv.metric.name)
        marks.points(ax, np.arange(len(cv.scores)) + 1, cv.scores, "validation")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.margins(y=0.25)
        ax.set_xlim(0.5, len(cv.scores) + 0.5)
        if np.isfinite(cv.mean):
            ax.axhline(cv.mean, color=INK, linestyle="--")
            label_lines(ax, [("mean", cv.mean, INK)])

    spread = f"from {show(cv.scores.min())} to {show(cv.scores.max())}"
    title = f"Mean {cv.metric.name} is {show(cv.mean)}"
    title += f"; folds run {spread}" * bool(np.isfinite(cv.mean))
    return Drawing(draw, title, f"One dot for each of {len(cv.scores):,} folds. {title}.", (8, 3.6))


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


@drawing.register
def _search(found: Search) -> Drawing:
    title = f"Best {found.metric.name} is {show(found.best_score)}, "
    title += f"at {show_settings(found.best_params)}"
    title += f" ({len(found.ties)} tie)" * bool(found.ties)
    varied = _varied(found)
    if len(varied) == 2 and len(varied[0][1]) * len(varied[1][1]) == len(found.candidates):
        alt = f"Grid of {found.metric.name} for {varied[0][0]} against {varied[1][0]}. {title}."
        return Drawing(lambda ax: draw_grid(ax, found), title, alt)
    shown = np.arange(len(found.candidates))
    if len(shown) > MOST_BARS:
        shown = np.argsort(-found.means if found.metric.higher_is_better else found.means)[
            :MOST_BARS
        ]

    names = [textwrap.fill(show_settings(found.candidates[place]), 44) for place in shown]

    def draw(ax: Axes) -> None:
        dress(ax, f"{found.metric.name}: each fold, and the mean")
        for row, place in enumerate(shown):
            folds = found.scores[place]
            ax.scatter(
                folds, [row] * len(folds), color=ROLE_COLOURS["validation"], marker="s", alpha=0.6
            )
            ax.plot([found.means[place]] * 2, [row - 0.3, row + 0.3], color=INK, linewidth=2.5)
            if place in found.leaders:
                word = "best" if place == found.leaders[0] else "tie"
                note(ax, 1.01, row, word, va="center", transform=ax.get_yaxis_transform())
        marks.name_rows(ax, names)

    alt = f"Fold scores of {len(shown)} of the {len(found.candidates):,} candidates. {title}."
    return Drawing(
        draw,
        title,
        alt,
        (9, 1.9 + len(shown) * (0.2 + 0.2 * max(len(name.splitlines()) for name in names))),
    )


def _varied(found: Search) -> list[tuple[str, list[str]]]:
    """The hyperparameters that took more than one value, with those values."""
    axes = [
        (name, list(dict.fromkeys(show_setting(each.get(name)) for each in found.candidates)))
        for name in dict.fromkeys(name for each in found.candidates for name in each)
    ]
    return [(name, values) for name, values in axes if len(values) > 1]


def draw_grid(ax: Axes, found: Search, outlined: list[int] | None = None) -> None:
    """A search over two hyperparameters, with the best cells outlined unless others are named."""
    (row_name, rows), (column_name, columns) = _varied(found)
    places = [
        (
            rows.index(show_setting(each.get(row_name))),
            columns.index(show_setting(each.get(column_name))),
        )
        for each in found.candidates
    ]
    means = np.full((len(rows), len(columns)), np.nan)
    means[tuple(np.transpose(places))] = np.where(np.isfinite(found.means), found.means, np.nan)
    gains = means if found.metric.higher_is_better else -means
    # The worst quarter share the palest shade, or one hopeless cell would flatten all the rest.
    floor, top = np.nanquantile(gains, [0.25, 1], method="lower")
    shade = np.clip((gains - floor) / ((top - floor) or 1), 0, 1)
    dress(ax, column_name, row_name)
    marks.cells(ax, shade, lambda row, column: show(means[row, column]), rows, columns)
    outlined = outlined or found.leaders
    for place in outlined:
        row, column = places[place]
        dashes = "-" if place == outlined[0] else ":"
        corner = (column - 0.47, row - 0.46)
        ax.add_patch(
            Rectangle(corner, 0.94, 0.92, fill=False, color=RED, linewidth=4, linestyle=dashes)
        )


@drawing.register
def _bias_variance(parts: BiasVariance) -> Drawing:
    terms = parts.terms()

    def draw(ax: Axes) -> None:
        dress(ax, parts.error_name.lower())
        marks.bars(ax, terms)

    title = f"The largest part of the error is {max(terms, key=terms.__getitem__)}"
    detail = ", ".join(f"{name} {show(value)}" for name, value in terms.items())
    return Drawing(draw, title, f"Bars that add up to {show(parts.error)}: {detail}.", (8, 3))
