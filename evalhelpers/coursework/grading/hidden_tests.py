"""The hidden tests, which run in a student's kernel from nbgrader's test cells."""

import json
import sys
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from evalhelpers.coursework.feedback import Feedback
from evalhelpers.coursework.grading.assignment import Assignment, Paper
from evalhelpers.coursework.grading.problem import Problem

PAPER, PRIVATE = "paper.json", "private.py"
REPORT = "application/vnd.evalhelpers.feedback+json"
# Jupyter's own exit() ends the kernel a moment later, during some innocent cell.
FIRST_CELL = f"""\
__import__("{__name__}", fromlist=["problems"]).problems()
exit = quit = __import__("sys").exit"""


def source_of_test(problem: Problem) -> str:
    return f"from {__name__} import mark as _mark\n_mark({problem.exercise.name!r})"


def leave_paper(folder: Path, paper: Paper, assignment: Assignment) -> None:
    """Give the kernel that will start in `folder` the instructor's copy of one student's data."""
    (folder / PAPER).write_text(json.dumps(paper), "utf-8")
    if assignment.private:
        (folder / PRIVATE).write_text(assignment.text, "utf-8")


@cache
def problems() -> dict[str, Problem]:
    """Called before any of the student's code, which then finds an empty folder."""
    paper = Paper(*json.loads(Path(PAPER).read_bytes()))
    found = Assignment(paper.week, Path(PRIVATE)).problems(paper)
    for name in (PAPER, PRIVATE):
        Path(name).unlink(missing_ok=True)
    return {each.exercise.name: each for each in found}


@dataclass
class Score:
    """nbgrader takes the text of a test cell's result as its points. The diagnosis goes with it."""

    points: int
    feedback: Feedback

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"text/plain": str(self.points), REPORT: asdict(self.feedback)}


def mark(name: str) -> Score:
    problem = problems()[name]
    feedback = problem.judge(vars(sys.modules["__main__"]).get(problem.variable, ...))
    return Score(problem.points if feedback else 0, feedback)
