"""Rows that sum up the rows above them."""

import re

import numpy as np

from evalhelpers.errors import InputError
from evalhelpers.tables.column import BREAK, Column, on_lines, quoted_row
from evalhelpers.tables.convention import Convention
from evalhelpers.tables.missing import is_missing_value
from evalhelpers.tables.numbers import is_number, numbers, readable_with

_TOTAL = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale"
_LABEL = re.compile(rf"(?:(?P<total>{_TOTAL})|mean|average|avg)\b.{{0,30}}", re.IGNORECASE)
_BARE_TOTAL = re.compile(rf"{BREAK}(?:{_TOTAL}):?(?={BREAK})", re.IGNORECASE)
_MOST_ROWS = 3


def without_totals(columns: list[Column], decimal: str | None, notes: list[str]) -> list[Column]:
    """Leave out the last rows if they are totals or averages, and point out any that remain."""
    rest = columns
    candidates: list[tuple[list[Column], Column | None, list[Column]]] = []
    while len(candidates) < _MOST_ROWS and len(rest[0].lines) > 2:
        row = [column.last() for column in rest]
        label = next((cell for cell in row if _LABEL.fullmatch(cell.packed)), None)
        if label is None and (row[0].packed or candidates):
            break
        rest = [column.without_last() for column in rest]
        candidates.append((row, label, rest))
        if label is None:
            break
    for row, label, above in candidates:
        if not _sums_up(row, label, rest, decimal):
            break
        shown = quoted_row([cell.packed for cell in row])
        notes.append(f"Left out line {row[0].lines[0]}, a row of totals or averages: {shown}.")
        columns = above
    _note_other_totals(columns[0], notes)
    return columns


def _sums_up(
    row: list[Column], label: Column | None, above: list[Column], decimal: str | None
) -> bool:
    """A label alone is not enough: Total is an oil company, and Average is a rating."""
    pairs = [(cell, column) for cell, column in zip(row, above, strict=True) if cell is not label]
    figures = [(cell, column) for cell, column in pairs if is_number(cell.packed)]
    if any(not is_missing_value(cell.packed) and not is_number(cell.packed) for cell, _ in pairs):
        return False
    if label is None:
        sums = [_agrees(*figure, decimal, means=False) for figure in figures]
        return len(above[0].lines) > 2 and len(sums) > 1 and all(sums)
    labelled = next(column for cell, column in zip(row, above, strict=True) if cell is label)
    if label.packed in labelled.texts():
        return False
    is_total = bool((found := _LABEL.fullmatch(label.packed)) and found["total"])
    matches = [_agrees(*figure, decimal, means=not is_total) for figure in figures]
    if any(matches) if is_total else matches and all(matches):
        return True
    # The figures may be out of date. A gap where every other row has a value still gives it away.
    gap = any(not cell.packed and "" not in column.shape_counts for cell, column in pairs)
    among_numbers = all(map(readable_with, labelled.shape_counts))
    return among_numbers or (gap and bool(_BARE_TOTAL.match(BREAK + label.packed + BREAK)))


def _agrees(cell: Column, column: Column, decimal: str | None, *, means: bool) -> bool:
    """Whether the cell is the column's sum or mean, to the digits that it shows."""
    if not all(readable_with(s) or is_missing_value(s) for s in column.shape_counts):
        return False
    whole = Column(column.name, column.packed + BREAK + cell.packed, np.append(column.lines, 0))
    try:
        values = numbers(whole, Convention(decimal, {"."}), [])
    except InputError:
        return False  # It is raised again, with the right line, when the column is read.
    parts, stated = values[:-1][np.isfinite(values[:-1])], float(values[-1])
    if np.count_nonzero(parts) < 2:
        return False
    digits = len(f"{stated:.10f}".rstrip("0").partition(".")[2])
    exact = not means and (parts == np.rint(parts)).all()
    tolerance = 0 if exact else 0.51 * 10.0**-digits + 1e-9 * abs(stated)
    return bool(abs((parts.mean() if means else parts.sum()) - stated) <= tolerance)


def _note_other_totals(first: Column, notes: list[str]) -> None:
    text, lines = BREAK + first.packed + BREAK, []
    position = start = 0
    for found in _BARE_TOTAL.finditer(text):
        position += text.count(BREAK, start, found.start())
        start = found.start()
        lines.append(int(first.lines[position]))
    if lines:
        notes.append(
            f"Kept {on_lines(lines)} as data, though column {first.name!r} suggests a total. "
            "Delete any row that is one."
        )
