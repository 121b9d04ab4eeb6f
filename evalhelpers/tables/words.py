"""Columns of text."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from evalhelpers.tables.column import Column, quoted
from evalhelpers.tables.missing import missing_words, note_markers

_FEW = 20


def words(column: Column, notes: list[str]) -> ExtensionArray | np.ndarray:
    """Text with one spelling of each value, or booleans if every cell is true or false."""
    codes, distinct = pd.factorize(np.array(column.texts(), dtype=object))
    counts = Counter(dict(zip(distinct, np.bincount(codes).tolist(), strict=True)))
    missing = missing_words(counts)
    note_markers(column, missing, notes)
    if "NA" in counts and "NA" not in missing:
        notes.append(f"Kept 'NA' in column {column.name!r}, as one of its two-letter codes.")
    for marker in missing:
        del counts[marker]
    if not missing and len(counts) <= _FEW and {w.lower() for w in counts} <= {"true", "false"}:
        return np.array([word.lower() == "true" for word in distinct])[codes]

    # Where most values occur once they are identifiers, and aB3 need not be Ab3.
    are_categories = len(counts) <= max(_FEW, counts.total() // 2)
    respelt = _usual_spellings(counts) if are_categories else {}
    if respelt:
        changes = [f"{quoted(old)} as {quoted(new)}" for old, new in respelt.items()]
        more = f" and {len(changes) - 6:,} more spellings likewise" * (len(changes) > 6)
        notes.append(f"In column {column.name!r}, read {', '.join(changes[:6])}{more}.")
    values = ["" if word in missing else respelt.get(word, word) for word in distinct]
    return text_array(values).take(codes)


def text_array(texts: Iterable[str]) -> ExtensionArray:
    """Text in the type that pandas gives it, with "" as missing."""
    # In pandas 2, pd.array would turn a missing value into the text "nan".
    return pd.Series([text or np.nan for text in texts], dtype=str).array


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """Each rarer spelling of a value, with its commonest. A tie goes to the first in the file."""
    spellings = defaultdict(list)
    for word, _ in counts.most_common():
        spellings[" ".join(word.lower().split())].append(word)
    return {other: usual for usual, *others in spellings.values() for other in others}
