"""What people write where they have no value."""

import re
from collections.abc import Collection

from evalhelpers.inputs.labels import listing
from evalhelpers.tables.column import Column

_SPREADSHEET_ERROR = r"#(N/A|DIV/\d!|VALUE!|REF!|NAME\?|NUM!|NULL!)"
# Case matters among words: Nan and Null are names, and Na is sodium.
_AMONG_WORDS = re.compile(rf"|(?i:n/a|n\.a\.)|NA|<NA>|NaN|nan|NULL|null|\?|{_SPREADSHEET_ERROR}")
_AMONG_VALUES = re.compile(
    rf"{_AMONG_WORDS.pattern}|nat|none|missing|unknown|[-–—]+|\.+|\\N", re.IGNORECASE
)


def is_missing_value(cell: str) -> bool:
    """In a column of numbers or dates, where 'None' cannot be a category."""
    return bool(_AMONG_VALUES.fullmatch(cell))


def missing_words(words: Collection[str]) -> set[str]:
    """Those of a text column's distinct values that mean no value."""
    missing = set(filter(_AMONG_WORDS.fullmatch, words))
    if "NA" in missing:
        others = set(words) - missing
        codes = sum(bool(re.fullmatch("[A-Z]{2}", word)) for word in others - {"NO", "OK"})
        if 2 * codes > len(others):
            missing.remove("NA")  # Namibia or North America.
    return missing


def note_markers(column: Column, markers: Collection[str], notes: list[str]) -> None:
    # A shape has 9 for the 0 of a spreadsheet's error.
    if written := sorted(marker.replace("/9!", "/0!") for marker in markers if marker):
        notes.append(f"Read {listing(written)} in column {column.name!r} as missing.")
