"""A saved table as a DataFrame."""

import os
from collections.abc import Collection
from typing import Any

import pandas as pd

from evalhelpers.errors import InputError
from evalhelpers.tables.cells import read_cells
from evalhelpers.tables.column import Column
from evalhelpers.tables.convention import AmbiguousError, Convention
from evalhelpers.tables.numbers import MARKS
from evalhelpers.tables.totals import without_totals
from evalhelpers.tables.values import note_serial_days, values_of


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    as_text: Collection[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as numbers, dates and text, indexed by line in the file.

    `frame.attrs["notes"]` says what was left out or reinterpreted. `decimal` ("." or ",") and
    `day_first` are needed only if nothing in the file shows what 1.234 or 01/02/2024 means.
    `sheet` is a name, or a number counted from 1. Columns named in `as_text` stay as typed.
    """
    if decimal not in (None, *MARKS):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    if not isinstance(day_first, bool | None):
        raise InputError(f"day_first must be True or False, not {day_first!r}.")
    cells = read_cells(path, encoding=encoding, sheet=sheet)
    notes = cells.notes
    columns = without_totals(cells.columns, decimal, notes)
    kept = {name.casefold() for name in ([as_text] if isinstance(as_text, str) else as_text)}
    typed = [column for column in columns if column.name.casefold() not in kept]
    read = _values(typed, cells.separator, decimal, day_first, notes)
    values = {
        column.name: read[column.name]
        if column.name in read
        else pd.array([text or None for text in column.texts()], "str")
        for column in columns
    }
    for name in list(values):
        if pd.isna(values[name]).all():
            notes.append(f"Left out column {name!r}, which has no values.")
            del values[name]
        else:
            note_serial_days(name, values[name], notes)
    if not values:
        raise InputError("Every cell below the header is empty or missing. Save the table again.")
    frame = pd.DataFrame(values, index=pd.Index(columns[0].lines, name="line"))
    frame.attrs["notes"] = notes
    return frame


def _values(
    columns: list[Column],
    separator: str | None,
    decimal: str | None,
    day_first: bool | None,
    notes: list[str],
) -> dict[str, Any]:
    """Read the columns that speak for themselves, then the others in the light of those."""
    values, doubtful = {}, []
    marks, orders = set[str](), set[bool]()
    for column in columns:
        mark, order = Convention[str](decimal, set()), Convention[bool](day_first, set())
        try:
            values[column.name] = values_of(column, mark, order, notes)
        except AmbiguousError:
            doubtful.append(column)
        marks |= mark.shown
        orders |= order.shown
    for column in doubtful:
        # Between commas, 1.234 is what every program writes for a little over one.
        usual = separator == "," and marks != {","} and "," not in column.packed
        mark = Convention(decimal, {"."} if usual else marks)
        values[column.name] = values_of(column, mark, Convention(day_first, orders), notes)
    return {column.name: values[column.name] for column in columns}
