"""The instructor's folder: what is kept where, and how it is read and written."""

import csv
import io
import json
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evalhelpers.coursework.grading.assignment import Assignment, Paper
from evalhelpers.coursework.grading.roster import Student
from evalhelpers.coursework.grading.upload_result import UploadResult
from evalhelpers.errors import InputError
from evalhelpers.saving import write_whole

VERSION = 1


class CourseFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.handouts = root / "handouts"
        self.feedback = root / "feedback"
        self.gradebook = root / "gradebook.csv"
        self.class_page = root / "class.html"
        self.instructor = root / "instructor"
        self.keys = self.instructor / "keys"
        self._course = self.instructor / "course.json"
        self._papers = self.instructor / "papers"
        self._results = self.instructor / "results"

    def begin(self) -> None:
        """Make the folder and its secret, unless they are there."""
        if self._course.exists():
            return
        if self._papers.exists():
            raise InputError(f"{self._course}, which holds the secret, is missing. Restore it.")
        self.instructor.mkdir(parents=True, exist_ok=True)
        self.instructor.chmod(0o700)
        write(self.instructor / ".gitignore", "*\n")
        _store(self._course, {"secret": secrets.token_hex(32), "students": []})

    def secret(self) -> str:
        return str(self._settings()["secret"])

    def students(self) -> list[Student]:
        return [Student(*each) for each in self._settings()["students"]]

    def save_students(self, students: Iterable[Student]) -> None:
        _store(self._course, self._settings() | {"students": list(students)})

    def _settings(self) -> dict[str, Any]:
        if not self._course.exists():
            raise InputError(
                f"There is no course in {self.root}. Run this where you ran `evalhelpers assign`, "
                "or name the course's folder with --course."
            )
        return _stored(self._course, ["secret", "students"], "Restore it from a backup.")

    def assignment(self, week: int) -> Assignment:
        return Assignment(week, self.instructor / "private" / f"week{week}.py")

    def papers(self) -> list[Paper]:
        remedy = "Restore it, or delete it and run `evalhelpers assign` again."
        paths = sorted(self._papers.glob("week*/*.json"))
        return [Paper(**_stored(path, Paper._fields, remedy)) for path in paths]

    def save_paper(self, paper: Paper) -> None:
        _store(self._papers / f"week{paper.week}" / f"{paper.code}.json", paper._asdict())

    def results(self) -> dict[str, UploadResult]:
        remedy = "Delete it, and grade its submission again."
        return {
            path.stem: UploadResult(**_stored(path, UploadResult._fields, remedy))
            for path in sorted(self._results.glob("*.json"))
        }

    def save_result(self, result: UploadResult) -> None:
        _store(self._results / f"{result.digest}.json", result._asdict())


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, text)


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """With the byte-order mark that Excel needs, and no text that it would run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if str(cell).lstrip().startswith(tuple("=+-@")) else cell for cell in row]
        for row in rows
    )
    write(path, f"\ufeff{text.getvalue()}")


def _store(path: Path, fields: dict[str, Any]) -> None:
    write(path, json.dumps({"version": VERSION, **fields}) + "\n")


def _stored(path: Path, fields: Sequence[str], remedy: str) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] <= VERSION:
            return {field: stored[field] for field in fields}
    except (ValueError, TypeError, KeyError):
        raise InputError(f"{path} is damaged. {remedy}") from None
    raise InputError(f"{path} comes from a newer evalhelpers. Upgrade this one.")
