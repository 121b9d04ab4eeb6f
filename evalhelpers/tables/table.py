"""A saved table as a DataFrame."""

import os
from collections.abc import Collection
from typing import Any

import pandas as pd

from evalhelpers.errors import InputError
from evalhelpers.tables.cells import read_cells
from evalhelpers.tables.column import Column
from evalhelpers.tables.convention import AmbiguousError, Convention
from evalhelpers.tables.delimited import SPACES
from evalhelpers.tables.numbers import MARKS
from evalhelpers.tables.totals import find_totals
from evalhelpers.tables.values import note_serial_days, values_of
from evalhelpers.tables.words import text_array


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    as_text: Collection[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file as numbers, dates and text, indexed by line in the file.

    `frame.attrs["notes"]` says what was left out or reinterpreted. `decimal` ("." or ",") and
    `day_first` are needed only if nothing in the file shows what 1.234 or 01/02/2024 means.
    `sheet` is a name, or a number counted from 1. Columns named in `as_text` stay as typed.
    `header=False` names the columns "column 1" and so on; `header=True` vouches for the first row.
    """
    if decimal not in (None, *MARKS):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    for name, choice in {"header": header, "day_first": day_first}.items():
        if not isinstance(choice, bool | None):
            raise InputError(f"{name} must be True or False, not {choice!r}.")
    cells = read_cells(path, encoding=encoding, sheet=sheet, header=header)
    notes, columns = cells.notes, cells.columns
    kept = {name.casefold() for name in ([as_text] if isinstance(as_text, str) else as_text)}
    read, remarks, errors = _values(columns, kept, cells.separator, decimal, day_first)
    if len(totals := find_totals(columns, read, notes)):
        columns = [column.without(totals) for column in columns]
        if not len(columns[0].lines):
            raise InputError("Every row is a total. Save the rows that they sum up.")
        read, remarks, errors = _values(columns, kept, cells.separator, decimal, day_first)
    if errors:
        raise errors[0]
    notes += remarks
    values = {
        column.name: read[column.name] if column.name in read else text_array(column.texts())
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
    as_text: set[str],
    separator: str | None,
    decimal: str | None,
    day_first: bool | None,
) -> tuple[dict[str, Any], list[str], list[InputError]]:
    """Read the columns that speak for themselves, then the others in the light of those.

    Errors are returned, since their cause may be a row of totals that is still to be found.
    """
    values, doubtful, notes, errors = {}, [], list[str](), []
    marks, orders = set[str](), set[bool]()
    for column in (each for each in columns if each.name.casefold() not in as_text):
        mark, order = Convention[str](decimal, set()), Convention[bool](day_first, set())
        try:
            values[column.name] = values_of(column, mark, order, notes)
        except AmbiguousError:
            doubtful.append(column)
        except InputError as error:
            errors.append(error)
        marks |= mark.shown
        orders |= order.shown
    for column in doubtful:
        # Between commas or spaces, 1.234 is what every program writes for a little over one.
        usual = separator in (",", SPACES) and marks != {","} and "," not in column.packed
        mark = Convention(decimal, {"."} if usual else marks)
        try:
            values[column.name] = values_of(column, mark, Convention(day_first, orders), notes)
        except InputError as error:
            errors.append(error)
    return values, notes, errors
