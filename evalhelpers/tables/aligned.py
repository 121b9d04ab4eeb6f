"""Columns that only spaces divide."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from evalhelpers.tables.dates import is_date
from evalhelpers.tables.numbers import is_number

_WORD = re.compile(r'"(?:[^"]|"")*"(?!\S)|\S+')
_GAP = re.compile(r"[^\s,;|] {2,}[^\s,;|]")
_TWO_VALUES = re.compile(r"\d  +[-\d]|   ")


def cutter(top: list[str], separator: str | None) -> Callable[[str], list[str]] | None:
    """What cuts a line into cells, if spaces divide the top lines better than `separator` does."""
    lines = [line.rstrip() for line in top if line.strip()]
    spaced = [line for line in lines if _GAP.search(line)]
    if spaced and len(set(map(len, lines))) == 1:
        spaced = lines  # Aligned on the right, where long values leave a single space.
    aligned = 2 * len(spaced) > len(lines)
    tabs = {line.count("\t") for line in lines}
    if len(lines) < 2 or (separator and not aligned and (0 in tabs or len(tabs) == 1)):
        return None
    widths = [len(_words(line)) for line in lines]
    width, regular = Counter(widths).most_common(1)[0]
    if width < 2:
        return None
    numeric = any(map(is_number, _words(lines[len(lines) // 2])))
    if regular == len(lines) and (spaced or numeric or width > 2):
        return _words
    if separator and not (aligned and separator not in spaced[0] and spaced[0] == lines[0]):
        return None
    if aligned and (gutters := _gutters(lines, spaced)):
        by_place = partial(_between, gutters)
        if 2 * sum(len(by_place(line)) > 1 for line in spaced) > len(spaced):
            return by_place
    one_value = is_number(lines[-1]) or is_date(lines[-1].strip())
    table = aligned or (width > 2 and numeric and not one_value)
    return _words if table and 2 * regular > len(lines) else None


def _words(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    words = _WORD.findall(line)
    return [word[1:-1].replace('""', '"') if word[0] == word[-1] == '"' else word for word in words]


def _gutters(lines: list[str], spaced: list[str]) -> list[tuple[int, int]]:
    """The stretches that are blank on every line of the table."""
    first = lines.index(spaced[0])
    first -= first > 0 and len(lines[first - 1]) == len(spaced[0])  # Names may fill their columns.
    header, *rows = lines[first : len(lines) - lines[::-1].index(spaced[-1])]
    below = {at for row in rows for at, mark in enumerate(row) if mark != " "}
    above = {at for at, mark in enumerate(header) if mark != " "}
    gutters, start = [], 0
    for left, right in pairwise(sorted(above | below)):
        # A single space is inside a name or a value, unless both end or begin beside it.
        edge = {left, right} & above & below and all(
            each.intersection(range(start, right)) for each in (above, below)
        )
        if right - left > 2 or (right - left == 2 and edge):
            gutters.append((left + 1, right))
            start = right
    return gutters


def _between(gutters: list[tuple[int, int]], line: str) -> list[str]:
    """A line that does not keep to the gutters, such as a title, is one cell."""
    line = line.rstrip().ljust(gutters[-1][1])
    cuts = [line.rfind(" ", *gutter) for gutter in gutters]
    cells = [line[start:end].strip() for start, end in pairwise([0, *cuts, len(line)])]
    if -1 in cuts or any(map(_TWO_VALUES.search, cells)):
        return [line.strip()]
    return [
        _words(cell)[0] if cell[:1] == '"' and _WORD.fullmatch(cell) else cell for cell in cells
    ]
