"""A report's findings: sentences that say how far to trust a score, and tables that back them."""

from typing import Literal, NamedTuple

import pandas as pd

from evalhelpers.inputs.labels import listing

UNKNOWN = "cannot tell"
MOST_LISTED = 500


class Finding(NamedTuple):
    """A "warning" spoils the score, a "question" might, and a "change" says what we did."""

    kind: Literal["warning", "question", "change", "result"]
    text: str


class Section(NamedTuple):
    """A table under a heading. The column named by `bars` is drawn as well as written."""

    heading: str
    note: str
    table: pd.DataFrame
    bars: str | None = None


def left_out(rows: list[int], counted_by: str, why: str) -> str:
    were, plural = ("rows were", "s") if len(rows) > 1 else ("row was", "")
    which = f"{counted_by}{plural} {listing(rows, MOST_LISTED)}"
    return f"{len(rows):,} {were} left out, because {why} ({which})."
