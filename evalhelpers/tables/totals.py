"""Rows that sum up other rows. A label or a gap suggests them, and arithmetic decides."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalhelpers.tables.column import BREAK, Column, on_lines
from evalhelpers.tables.numbers import readable_with

_TOTAL = r"(?:grand |sub[- ]?|zwischen)?(?:totals?|sum|summe|gesamt|totaal|totale)|[小合总総][计計]"
_SIGNS = "tota", "sum", "gesamt", "计", "計", "mean", "average", "avg"  # Far quicker to search for.
_LABEL = rf"\b(?:{_TOTAL}|mean|average|avg)\b"
_BARE_LABEL = rf"{BREAK}(?:{_TOTAL}):?(?={BREAK})"
_SUBTOTAL = rf"\bsub[- ]?total:?(?={BREAK})|{BREAK}sub[- ]?total\b"
# How many digits must agree before chance is ruled out.
_IF_LABELLED, _IF_GAP, _IF_UNMARKED = 0.5, 2.0, 2.5
_MOST_FIGURES = 30  # Columns of numbers that are tried.
_Rows = NDArray[np.intp]
_Figures = list[tuple[NDArray[Any], float]]  # Each column's values, and its rounding error.


@np.errstate(over="ignore", invalid="ignore")  # What overflows agrees with nothing.
def find_totals(columns: list[Column], values: dict[str, Any], notes: list[str]) -> _Rows:
    """The positions of totals, subtotals and averages. `values` has each column that was read."""
    numeric = {name: each for name, each in values.items() if each.dtype.kind in "if"}
    texts = [column for column in columns if column.name not in numeric]
    figures = [(each, _rounding(each)) for each in list(numeric.values())[:_MOST_FIGURES]]
    worded = [column for column in texts if _has_label(column)]
    labelled, bare = _matching(worded, _LABEL), _matching(worded, _BARE_LABEL)
    lines = columns[0].lines

    suspects = [(labelled, _IF_LABELLED), (bare, _IF_LABELLED)]
    suspects += [(_gaps(column), _IF_GAP) for column in [columns[0], *texts]]
    found = {*_matching(worded, _SUBTOTAL), *_out_of_place(columns, worded, labelled, bare)}
    for step in (1, -1):  # Below their rows, then above them.
        order = np.arange(len(lines))[::step]
        turned = [(each[::step], error) for each, error in figures]
        marked = [(order[rows][::step], needed) for rows, needed in suspects]
        tried = set()
        for rows, needed in [*marked, *_chains(turned)]:
            if 0 < len(rows) <= len(lines) / 2 and (key := (rows.tobytes(), needed)) not in tried:
                tried.add(key)
                found.update(order[_adding_up(turned, rows, needed)])

    totals = np.array(sorted(found), dtype=np.intp)
    if found:
        notes.append(
            f"Left out the totals or averages on {on_lines(lines[totals].tolist(), most=100)}."
        )
    if kept := lines[np.setdiff1d(bare, totals)].tolist():
        notes.append(
            f"Kept {on_lines(kept)} as data, though a label suggests a total. "
            "Delete any row that is one."
        )
    return totals


def _has_label(column: Column) -> bool:
    text = column.packed.lower()
    signed = any(sign in text for sign in _SIGNS)
    return signed and bool(re.search(_LABEL, BREAK.join(set(text.split(BREAK)))))


def _matching(columns: list[Column], pattern: str) -> _Rows:
    rows = set()
    for column in columns:
        text, position, start = BREAK + column.packed.lower() + BREAK, -1, 0
        for found in re.finditer(pattern, text):
            position += text.count(BREAK, start, found.end())
            start = found.end()
            rows.add(position)
    return np.array(sorted(rows), dtype=np.intp)


def _gaps(column: Column) -> _Rows:
    some = 2 * BREAK in BREAK + column.packed + BREAK
    return np.flatnonzero([not text for text in column.texts()] if some else [])


def _out_of_place(
    columns: list[Column], worded: list[Column], labelled: _Rows, bare: _Rows
) -> Iterator[np.intp]:
    """Figures may be out of date, but a label among numbers or a lone gap still shows a total."""
    for column in worded if len(labelled) else []:
        others = column.without(labelled)
        if len(others.lines) > len(labelled) and all(map(readable_with, others.shape_counts)):
            yield from _matching([column], _LABEL)
    for column in columns if len(bare) else []:
        gaps = _gaps(column)
        if np.isin(gaps, labelled).all():
            yield from np.intersect1d(gaps, bare)


def _rounding(values: NDArray[Any]) -> float:
    """Half of the last decimal place that the column shows."""
    some = values[:: len(values) // 1000 + 1]
    some = some[np.abs(some) < 1e15]
    return 0.51 / 10.0 ** next((n for n in range(9) if (some.round(n) == some.round(9)).all()), 9)


def _slack(error: float, total: Any, count: Any) -> Any:
    """Small counts add up exactly. Other figures were perhaps added before they were rounded."""
    exact = (error > 0.5) & (np.abs(total) < 10 * count)
    return error * np.where(exact, 1, 2 + 1.2 * np.sqrt(count))


def _chains(figures: _Figures) -> Iterator[tuple[_Rows, float]]:
    """Rows that cut a column into blocks, each the sum of the block above it.

    They were picked for adding up, so each must bring more digits.
    """
    for values, error in figures:
        for closing in range(3):  # A grand total and an average may follow.
            row = len(values) - 1 - closing
            chain = list(range(len(values) - 1, row, -1))
            while row > 0 and (size := _block_size(values, error, row)):
                chain.append(row)
                row -= size + 1
                if len(chain) == 20 and len(set(values[chain])) < 5:
                    break  # A pattern such as 1, 2, 3, 1, 2, 3.
            distinct = len(set(values[chain]))
            if row <= 0 and len(chain) > closing + 1 and distinct > min(len(chain) / 2, 4):
                chain += [0] * (row == 0)  # Or a grand total may lead.
                yield np.array(chain[::-1]), _IF_UNMARKED + 0.8 * distinct


def _block_size(values: NDArray[Any], error: float, row: int) -> int:
    for most in (64, 5_000):
        above = values[max(0, row - most) : row][::-1]
        off = np.abs(np.where(np.isfinite(above), above, 0).cumsum() - values[row])
        size = len(off) - int(off[::-1].argmin())  # The longest, in case the block opens with 0.
        if off[size - 1] <= _slack(error, values[row], size):
            return size
    return 0


def _adding_up(figures: _Figures, rows: _Rows, needed: float) -> _Rows:
    """Those of the rows that are sums or means, if most are and chance cannot explain it."""
    labelled = needed <= _IF_LABELLED
    if len(rows) > 20:  # The first few are a quick trial.
        top = [(values[: rows[20]], error) for values, error in figures]
        figures = figures if len(_adding_up(top, rows[:20], 0)) else []
    if not figures:
        return rows[:0]
    sums, means, nested, digits = np.stack(
        [_agreement(*each, rows, labelled) for each in figures], axis=1
    )
    filled = np.sum([np.isfinite(values[rows]) for values, _ in figures], axis=0)
    # One figure is often near its column's mean, so most of a row's figures must agree.
    agree = (sums > 0) | ((means > 0) & (2 * (sums + means > 0).sum(axis=0) > filled))
    mostly = 2 * (agree & (digits > 0)).sum(axis=1, keepdims=True) > len(rows)
    agree = (agree | (nested > 0)) & mostly
    evidence = sum(
        digits[at, hit][np.unique(values[rows[hit]], return_index=True)[1]].sum()
        for at, ((values, _), hit) in enumerate(zip(figures, agree, strict=True))
    )
    # With no label to go by, a match in one column of small counts may be luck.
    surest = agree[(agree * digits).sum(axis=1).argmax()]
    several = agree.sum(axis=0) > (0 if labelled else max(1, mostly.sum() / 2))
    found: _Rows = rows[surest | several]
    closes = len(found) > 2 or rows[-1] >= len(figures[0][0]) - 3
    alone = agree.sum() < 2 and not labelled
    return found if evidence > needed and closes and not alone else rows[:0]


def _agreement(
    values: NDArray[Any], error: float, rows: _Rows, labelled: bool
) -> NDArray[np.float64]:
    """For each row: whether it is a sum, a mean or a sum of several blocks, and to what digits."""
    stated, parts = values[rows].astype(float), values.astype(float)
    parts[rows] = np.nan
    known = np.isfinite(parts)
    parts[~known], stated[np.isinf(stated)] = 0, np.nan
    running = np.stack(
        [
            np.add.reduceat(each, [0, *rows], dtype=float).cumsum()
            for each in (parts, parts**2, known, parts != 0)
        ]
    )
    whole, running = running[:, -1:], running[:, :-1]
    shown = np.where(stated.round(1) == stated, max(error, 0.051), error)  # Means are rounded.
    is_sum, is_mean, is_nested, digits = result = np.zeros((4, len(rows)))
    # A block is the whole column, or starts at the last of the rows or at an earlier one.
    for back in range(min(len(rows), 30) + 1):
        if back > 2 and 2 * np.count_nonzero(is_sum) <= len(rows):
            break
        start = np.hstack([np.zeros((4, back)), running[:, : len(rows) - back]])
        total, squares, count, nonzero = running - start if back else whole
        each, slack = np.maximum(count, 1), _slack(error, total, count) + 1e-12 * np.abs(total)
        summed = (count > 0) & (stated != 0) & (np.abs(total - stated) <= slack)
        is_nested += summed
        if back <= 2:  # A block may have both a sum and a mean below it.
            averaged = (count > 1) & (np.abs(total / each - stated) <= shown)
            # Equal values prove little: doses double, and a group's id is its own mean.
            deviation = np.sqrt(np.maximum(squares * count - total**2 * (1 + 1e-9), 0)) / each
            sure = summed & ((deviation > 0) | labelled)
            odds = np.maximum(sure * abs(total) / slack / each**0.5, averaged * deviation / shown)
            is_sum += summed
            is_mean += averaged
            np.maximum(digits, (nonzero > 1) * np.log10(np.maximum(odds, 1)), out=digits)
    return result
