"""`evalhelpers grade` against plain `nbgrader autograde`: same notebooks, tests and marks."""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from nbgrader.api import Gradebook  # type: ignore[import-untyped,unused-ignore]

from benchmarks.race import Timing
from evalhelpers.coursework.grading import hidden_tests
from evalhelpers.coursework.grading.assign import assign
from evalhelpers.coursework.grading.folder import CourseFolder, write
from evalhelpers.coursework.grading.handout import grade_cell, notebook_text
from evalhelpers.coursework.grading.roster import Student

STUDENTS = 30
ROUNDS = 3
WEEK = 1


def timings() -> Iterator[Timing]:
    ours, peer = [], []
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, "prepared")
        _prepare(prepared)
        for number in range(ROUNDS):
            folder = shutil.copytree(prepared, Path(scratch, str(number)))
            ours.append(_seconds(folder, "evalhelpers", "grade", "uploads"))
            peer.append(_seconds(folder / "peer", "nbgrader", "autograde", "week"))
            marks = _our_marks(folder)
            assert marks == _peer_marks(folder), "the marks differ"
            assert len(set(marks.values())) > 3, "the marks do not vary"
    yield Timing(f"grading {STUDENTS} submissions", ours, peer, target=2)


def _prepare(folder: Path) -> None:
    """A class that answers four problems in five, laid out for us and for nbgrader."""
    course, random = CourseFolder(folder / "assignments"), Random(0)
    assign([Student(f"s{number}", "") for number in range(STUDENTS)], course, [WEEK])
    assignment = course.assignment(WEEK)
    for paper in course.papers():
        problems = assignment.problems(paper)
        notebook = json.loads(
            notebook_text(Student(paper.student, ""), paper, problems, solved=True)
        )
        for cell in notebook["cells"]:
            if cell["id"].startswith("answer") and random.random() < 0.2:
                cell["source"] = ""
        theirs = folder / "peer/submitted" / paper.student / "week"
        write(theirs / "week.ipynb", json.dumps(notebook))
        write(folder / "uploads" / f"{paper.student}.ipynb", json.dumps(notebook))
        hidden_tests.leave_paper(theirs, paper, assignment)
    # nbgrader puts its source's test cells in place of each student's check cells.
    tests = (grade_cell(each, hidden_tests.source_of_test(each)) for each in problems)
    notebook["cells"] = [
        next(tests) if cell["id"].startswith("check") else cell for cell in notebook["cells"]
    ]
    write(folder / "peer/source/week/week.ipynb", json.dumps(notebook))
    _seconds(folder / "peer", "nbgrader", "generate_assignment", "week")


def _seconds(folder: Path, *command: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def _our_marks(folder: Path) -> dict[str, float]:
    rows = (folder / "assignments/gradebook.csv").read_text("utf-8-sig").splitlines()
    return {row["id"]: float(row["total"]) for row in csv.DictReader(rows)}


def _peer_marks(folder: Path) -> dict[str, float]:
    with Gradebook(f"sqlite:///{folder}/peer/gradebook.db") as book:
        return {each.student.id: each.score for each in book.assignment_submissions("week")}
