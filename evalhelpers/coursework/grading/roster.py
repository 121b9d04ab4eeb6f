"""Read a class list, as a spreadsheet or a learning platform saves it."""

import hashlib
import re
import unicodedata
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evalhelpers.errors import InputError
from evalhelpers.tables.delimited import SEPARATORS, text_rows

MOST_BYTES = 10_000_000
MOST_TITLE_ROWS = 20
# Headings without case, spaces or punctuation. Of several, the one listed first is used.
IDS = (
    "studentid", "studentnumber", "studentno", "idnumber", "sisuserid", "orgdefinedid",
    "matriculationnumber", "candidatenumber", "rollnumber", "rollno", "sid", "id", "userid",
    "netid", "username", "login", "loginid", "sisloginid", "email", "emailaddress",
)  # fmt: skip
NAMES = ("fullname", "studentname", "name", "student")
FIRST_NAMES = ("firstname", "givenname", "forename", "first")
LAST_NAMES = ("lastname", "surname", "familyname", "last")


class Student(NamedTuple):
    id: str
    name: str

    @property
    def stem(self) -> str:
        """The id, made safe for part of a file's name and still unlike any other."""
        safe = re.sub(r"[^A-Za-z0-9@.-]", "_", self.id)[:40]
        if safe == self.id:
            return safe
        return f"{safe}+{hashlib.sha256(self.id.encode()).hexdigest()[:8]}"

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


def read_roster(
    path: Path, *, encoding: str = "utf-8", id_column: str | None = None
) -> list[Student]:
    wanted = (_bare(id_column),) if id_column else IDS
    header, rows = _table(path, encoding, wanted)

    def column(headings: tuple[str, ...]) -> list[str]:
        places = [header.index(each) for each in headings if each in header]
        columns = ([row[at] if at < len(row) else "" for row in rows.values()] for at in places)
        return next(filter(any, columns), [""] * len(rows))

    names, first, last = column(NAMES), column(FIRST_NAMES), column(LAST_NAMES)
    if not any(names) or any(first) or any(last):
        parts = zip(first if any(first) else names, last if any(last) else names, strict=True)
        names = [one if two in one else f"{one} {two}".strip() for one, two in parts]
    students: dict[str, Student] = {}
    for line, id_, name in zip(rows, column(wanted), names, strict=True):
        where = f"Line {line} of {path}"
        if any(rows[line][len(header) :]):
            raise InputError(f"{where} has more values than the header. Put its name in quotes.")
        if not any(map(str.isalnum, id_)):
            raise InputError(
                f"{where} has no id. Fill it in, delete the line, or choose another --id-column."
            )
        if re.fullmatch(r"\d[.,]\d+E\+\d+", id_, re.IGNORECASE):
            raise InputError(
                f"{where} has the id {id_}, which a spreadsheet has rounded. "
                "Export the list again, with the ids as text."
            )
        earlier = students.setdefault(id_.casefold(), Student(id_, name))
        if earlier.name.casefold() != name.casefold():
            raise InputError(
                f"{where} gives the id {id_!r} to {name!r}, but {earlier.name!r} has it already. "
                "Correct one of them."
            )
    if not students:
        raise InputError(f"{path} has a header and no students. Add a line for each.")
    return list(students.values())


def _table(
    path: Path, encoding: str, ids: tuple[str, ...]
) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and the rows below it by line number.

    `read_cells` finds a header by the table's shape, and refuses short rows. A class list may be
    all text and ragged, but its headings are known.
    """
    if path.is_file() and (
        path.stat().st_size > MOST_BYTES or path.read_bytes().startswith(b"PK\x03\x04")
    ):
        raise InputError(f"{path} is not a CSV file of under 10 MB. Save the class list as CSV.")
    with text_rows(path, encoding, [], partial(_separator, ids=ids)) as (found, _):
        rows = {line: row for line, cells in found if any(row := list(map(_tidy, cells)))}
    top = list(rows)[:MOST_TITLE_ROWS]
    start = max(top, key=lambda line: _fit_as_header(rows[line], ids), default=0)
    header = list(map(_bare, rows.get(start, [])))
    if set(ids).isdisjoint(header):
        raise InputError(
            f"{path} has no column of ids. Start it with a header such as “id,name”, or give the "
            "column's heading with --id-column."
        )
    return header, {
        line: row
        for line, row in rows.items()
        # Canvas puts a row of maximum marks under the header.
        if line > start and list(map(_bare, row)) != header and row[0] != "Points Possible"
    }


def _separator(top: list[str], ids: tuple[str, ...]) -> str:
    """The one that makes the best header. A tie goes to the comma, which comes last."""
    return max(
        reversed(SEPARATORS),
        key=lambda each: max(_fit_as_header(line.split(each), ids) for line in top),
    )


def _fit_as_header(row: list[str], ids: tuple[str, ...]) -> tuple[int, int]:
    """Of rows with a heading for ids, the best has most headings that we know, then most cells."""
    known = {*ids, *NAMES, *FIRST_NAMES, *LAST_NAMES}.intersection(map(_bare, row))
    return (0, 0) if known.isdisjoint(ids) else (len(known), len(row))


def _tidy(cell: str) -> str:
    spaced = re.sub(r"[\s\x00-\x1f\u200b\ufeff]+", " ", cell)
    return unicodedata.normalize("NFC", spaced).strip()


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()
