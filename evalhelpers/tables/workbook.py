"""The rows of a sheet of an xlsx workbook."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import listing
from evalhelpers.inputs.options import one_of
from evalhelpers.tables.column import STORED, Row
from evalhelpers.tables.limits import TOP_ROWS, refuse_past_limit

_CALCULATE_LATER = re.compile(rb'fullCalcOnLoad="(1|true)"|calcOnSave="(0|false)"')


@contextmanager
def sheet_rows(path: Path, sheet: str | int | None, notes: list[str]) -> Iterator[Iterator[Row]]:
    with ExitStack() as stack, warnings.catch_warnings():
        # It warns of styles and extensions that it would lose on saving, and nothing is saved.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _refusing_damage():
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
                refuse_past_limit(unpacked, "bytes once unpacked")
                # openpyxl reports this setting as on where the file does not have it.
                books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
                pending = any(_CALCULATE_LATER.search(archive.read(name)) for name in books)
            sheets = _sheets(path, stack, data_only=False)
            name = _chosen(sheets, sheet)
        if len(sheets) > 1:
            others = [other for other in sheets if other != name]
            notes.append(f"Read the sheet {name!r}, and left out {listing(others)}.")

        def results() -> Iterator[Any]:
            yield from enumerate(_sheets(path, stack, data_only=True)[name].iter_rows(), 1)

        yield _rows(sheets[name], results(), pending=pending)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(
            "The file is not an xlsx workbook, or is damaged or locked with a password. "
            "Open it in a spreadsheet and save it again as xlsx or CSV."
        ) from error


def _sheets(path: Path, stack: ExitStack, *, data_only: bool) -> dict[str, Any]:
    import openpyxl  # Takes longer to import than a small CSV file takes to read.

    file = stack.enter_context(path.open("rb"))
    book = openpyxl.load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
    stack.enter_context(closing(book))
    sheets: dict[str, Any] = {each.title: each for each in book.worksheets}
    for each in sheets.values():
        each.reset_dimensions()  # Some programs state too small a size, which would cut off rows.
    return sheets


def _chosen(sheets: dict[str, Any], sheet: str | int | None) -> str:
    if sheet is not None:
        by_number = {str(number): name for number, name in enumerate(sheets, 1)}
        name = str(sheet)
        return one_of(name if name in sheets else by_number.get(name, name), "sheet", sheets)
    shown = [name for name in sheets if sheets[name].sheet_state == "visible"] or list(sheets)
    widths = {name: _width(sheets[name]) for name in shown}
    tables = [name for name in shown if widths[name] > 1]
    if len(tables) > 1:
        raise InputError(
            f"The sheets {listing(tables, most=12)} each hold a table. "
            "Name the one to read (sheet= or --sheet)."
        )
    return max(shown, key=widths.__getitem__)


def _width(sheet: Any) -> int:
    """How many cells at least two of the top rows fill."""
    rows = islice(sheet.iter_rows(values_only=True), TOP_ROWS)
    return sorted([0, 0, *(len(row) - row.count(None) for row in rows)])[-2]


def _rows(sheet: Any, results: Iterator[Any], *, pending: bool) -> Iterator[Row]:
    """`results` is the same sheet with formulas as their values, and is read only if needed.

    A program that cannot calculate stores 0 or nothing, and marks the results as `pending`.
    """
    seen = 0
    zeros, calculated = defaultdict[int, list[str]](list), set()
    with _refusing_damage():
        for line, cells in enumerate(sheet.iter_rows(), 1):
            seen += len(cells)
            refuse_past_limit(line, "lines")
            refuse_past_limit(seen, "cells")
            if formulas := [i for i, cell in enumerate(cells) if cell.data_type == "f"]:
                cells = next(row for number, row in results if number == line)
                for at in formulas:
                    if cells[at].value is None and cells[at].data_type == "n":
                        raise _uncalculated(cells[at].coordinate)
                    if cells[at].value:
                        calculated.add(at)
                    elif pending and cells[at].data_type == "n":
                        zeros[at].append(cells[at].coordinate)
            texts = [_text(cell) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            yield line, texts
    for at, places in zeros.items():
        if at not in calculated and (len(places) > 2 or not calculated):
            raise _uncalculated(places[0])


def _uncalculated(place: str) -> InputError:
    return InputError(
        f"Cell {place} has a formula whose result was not calculated and saved. Open the file in a "
        "spreadsheet, recalculate it (in LibreOffice, Ctrl+Shift+F9) and save it again."
    )


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) is int and cell.has_style and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # The format 00000 shows 501 as 00501.
    return f"{STORED}{value}" if type(value) is float else str(value)
