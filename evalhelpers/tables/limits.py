"""How large a table may be, and how much of it is searched for its layout."""

from evalhelpers.errors import InputError

TOP_ROWS = 200
MOST = {
    "bytes": 1_000_000_000,
    "bytes once unpacked": 250_000_000,
    "lines": 5_000_000,
    "columns": 10_000,
    "cells": 100_000_000,
    "characters on one line": 1_000_000,
}


def refuse_past_limit(count: int, what: str) -> None:
    if count > MOST[what]:
        remedy = "Save it as CSV" if what == "bytes once unpacked" else "Save a part of the table"
        raise InputError(
            f"The file has more than {MOST[what]:,} {what}, which is the limit. "
            f"{remedy} and read that."
        )
