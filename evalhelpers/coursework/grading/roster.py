"""Read a class list, as a spreadsheet or a learning platform saves it."""

import csv
import hashlib
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from evalhelpers.errors import InputError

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
    header, rows = _table(_text(path, encoding), wanted, path)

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


def _text(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES or content.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is not a CSV file of under 10 MB. Save the class list as CSV.")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Try cp1252 or utf-16.") from None
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding} text. Save it as “CSV UTF-8”, or name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16."
        ) from None


def _table(text: str, ids: tuple[str, ...], path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """The header is the row, under any separator, with an id and the most headings that we know."""
    known = {*ids, *NAMES, *FIRST_NAMES, *LAST_NAMES}
    found = [
        (len(known.intersection(header)), len(header), -line, separator, header)
        for separator in ",;\t|"
        for line, row in list(_rows(text, separator, path).items())[:MOST_TITLE_ROWS]
        if set(header := [_bare(cell) for cell in row]) & set(ids)
    ]
    if not found:
        raise InputError(
            f"{path} has no column of ids. Start it with a header such as “id,name”, or give the "
            "column's heading with --id-column."
        )
    _, _, minus_line, separator, header = max(found, key=lambda each: each[:3])
    return header, {
        line: row
        for line, row in _rows(text, separator, path).items()
        # Canvas puts a row of maximum marks under the header.
        if line > -minus_line and list(map(_bare, row)) != header and row[0] != "Points Possible"
    }


def _rows(text: str, separator: str, path: Path) -> dict[int, list[str]]:
    """The rows that are not blank, by line number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {path} is not CSV: {error}.") from None
    for line, row in rows:
        if any(separator in cell.partition("\n")[2] for cell in row) and text.count('"') % 2:
            raise InputError(f"A quote before line {line} of {path} is never closed. Remove it.")
    tidied = {line: [_tidy(cell) for cell in row] for line, row in rows}
    return {line: row for line, row in tidied.items() if any(row)}


def _tidy(cell: str) -> str:
    spaced = re.sub(r"[\s\x00-\x1f\u200b\ufeff]+", " ", cell)
    return unicodedata.normalize("NFC", spaced).strip()


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()
