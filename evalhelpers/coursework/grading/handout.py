"""A paper as a notebook, blank for the student or solved for the instructor."""

import copy
import json
import re
import textwrap
from typing import Any

import numpy as np

from evalhelpers.coursework.answers import plain, written
from evalhelpers.coursework.exercise import Function, Value
from evalhelpers.coursework.grading.assignment import Paper
from evalhelpers.coursework.grading.problem import Problem
from evalhelpers.coursework.grading.roster import Student

CODE = re.compile(rb"evalhelpers-paper-([0-9a-f]{20})")
INSTRUCTIONS = """\
The data below are yours alone, so a classmate's numbers will not fit. Run that cell first.

- Replace each `...` with your answer, and keep the names. Add any cells that you need.
- Give numbers unrounded, or to at least three significant figures.
- A check cell shows what you have answered. It does not say whether that is right.
- Before you hand in, restart the kernel and run all cells. Your marks come from what each name \
holds after such a run. Then save, and upload this `.ipynb` file under any name."""


def notebook_text(
    student: Student, paper: Paper, problems: list[Problem], *, solved: bool = False
) -> str:
    title = f"# Week {paper.week} {'answer key' if solved else 'assignment'}"
    cells = [
        _cell("markdown", "title", f"{title}\n\n{INSTRUCTIONS}"),
        # A raw cell is never rendered or run, so any name stays text.
        _cell("raw", "student", f"For {student}\n{_label(paper)}"),
        _cell("code", "data", data_source(paper), deletable=False, editable=False),
    ]
    for number, problem in enumerate(problems, 1):
        exercise, points = problem.exercise, f"{problem.points} point{'s' * (problem.points != 1)}"
        question = exercise.prompt().partition("\n")[2]
        heading = f"## Problem {number}: {exercise.title} ({points})"
        answer = _solution(problem) if solved else _blank(problem)
        roles = _nbgrader(f"answer-{exercise.name}", solution=True)
        cells += [
            _cell("markdown", f"question-{number}", f"{heading}\n{question}"),
            _cell("code", f"answer-{number}", answer, deletable=False, nbgrader=roles),
            grade_cell(problem, check_source(problem)),
            *([_cell("markdown", f"key-{number}", _explanation(problem))] if solved else []),
        ]
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "evalhelpers": {"version": 1, "paper": _label(paper)}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def data_source(paper: Paper) -> str:
    values = "\n".join(f"{name} = {_literal(value)}" for name, value in paper.data.items())
    return (
        f"# Your data, {_label(paper)}\nimport numpy as np\n\nimport evalhelpers as eh\n\n{values}"
    )


def check_source(problem: Problem) -> str:
    name, exercise = problem.variable, problem.exercise
    shown = f'print("Not answered yet." if {name} is ... else {name})'
    if isinstance(exercise, Function):
        case = next(iter(exercise.cases()))
        shown = f'print("Defined." if callable({name}) else "This must be a function.")'
        if all(isinstance(each, np.ndarray | int | float | str) for each in case):
            call = f"{name}({', '.join(_literal(plain(each)) for each in case)})"
            expected = written(exercise.reference(*copy.deepcopy(case)))
            shown = f"# One example, which should give {expected}. Marking tries others.\n{call}"
    return f"{check_heading(problem)}\n{shown}"


def check_heading(problem: Problem) -> str:
    return f"# Check of {problem.variable}."


def grade_cell(problem: Problem, source: str) -> dict[str, Any]:
    name = f"check-{problem.exercise.name}"
    roles = _nbgrader(name, grade=True, locked=True, points=problem.points)
    identifier = re.sub(r"[^A-Za-z0-9-]", "_", name)[:64]
    return _cell("code", identifier, source, deletable=False, editable=False, nbgrader=roles)


def _label(paper: Paper) -> str:
    return f"evalhelpers-paper-{paper.code}"


def _literal(value: Any) -> str:
    if not isinstance(value, list):
        return repr(value)
    text = repr(value)
    if len(text) > 70 and np.array(value).dtype.kind != "U":
        text = "\n" + textwrap.indent(textwrap.fill(text, 92), "    ") + "\n"
    return "np.array(" + re.sub(r"(?<![\w'])(nan|inf)(?![\w'])", r"np.\1", text) + ")"


def _blank(problem: Problem) -> str:
    if isinstance(problem.exercise, Function):
        return problem.exercise.cell().rpartition("\n")[0].strip()
    return f"{problem.variable} = ..."


def _solution(problem: Problem) -> str:
    code = problem.exercise.code()
    if isinstance(problem.exercise, Function):
        return code
    code, returns = re.subn(r"(?m)^return ", f"{problem.variable} = ", code)
    return code if returns else f"{problem.variable} = {code}"


def _explanation(problem: Problem) -> str:
    exercise = problem.exercise
    if not isinstance(exercise, Value):
        return f"**Why.** {exercise.why}"
    slips = [f"- `{written(each.wrong())}`: {each.name}" for each in exercise.mistakes]
    return "\n".join([f"**Answer:** `{written(exercise.reference())}`. {exercise.why}\n", *slips])


def _nbgrader(name: str, **roles: Any) -> dict[str, Any]:
    plain_cell = dict.fromkeys(["grade", "locked", "solution", "task"], False)
    return {**plain_cell, "grade_id": name, "schema_version": 3, **roles}


def _cell(kind: str, name: str, source: str, **metadata: Any) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "id": name, "metadata": metadata, "source": source, **unrun}
