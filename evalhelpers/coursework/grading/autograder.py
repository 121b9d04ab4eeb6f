"""Mark one notebook: run the instructor's data, the student's code, and then the tests."""

import re
import threading
import time
from typing import Any

import nbformat
from nbgrader.utils import determine_grade  # type: ignore[import-untyped,unused-ignore]

from evalhelpers.coursework.feedback import Feedback
from evalhelpers.coursework.grading import handout, hidden_tests
from evalhelpers.coursework.grading.assignment import Assignment, Paper
from evalhelpers.coursework.grading.kernel import Kernel, KernelLostError, Limits
from evalhelpers.coursework.grading.problem import Problem
from evalhelpers.coursework.grading.upload_result import Mark

START_SECONDS = 120
MOST_RESTARTS = 10
# The student's cells together may take this many times the limit for one.
WHOLE_NOTEBOOK = 10

notebooks: Any = nbformat


class Autograder:
    """A cell that ends the kernel is left out, and the rest are run again in a new one."""

    def __init__(self, cells: list[str], paper: Paper, assignment: Assignment) -> None:
        self._paper, self._assignment = paper, assignment
        self._problems = assignment.problems(paper)
        self._data = handout.data_source(paper)
        self._submitted = cells
        self._handed_out = {self._data, *map(handout.check_source, self._problems)}
        self._to_run = {
            number: source
            for number, source in enumerate(cells, 1)
            if source and source not in self._handed_out
        }
        self._failures: dict[int, str] = {}
        self._restarts = 0
        self._marks: dict[str, Mark] = {}
        self._notes = self._changes()

    def run(self, limits: Limits, cancelled: threading.Event) -> tuple[list[Mark], list[str]]:
        """The marks, and a sentence on each thing that was amiss."""
        while len(self._marks) < len(self._problems):
            kernel = Kernel(limits, cancelled)
            with kernel.running() as folder:
                hidden_tests.leave_paper(folder, self._paper, self._assignment)
                if failure := kernel.run(
                    _code(f"{hidden_tests.FIRST_CELL}\n{self._data}"), START_SECONDS
                ):
                    raise RuntimeError(f"Setting up {failure}")
                if self._run_cells(kernel, limits.seconds):
                    self._run_tests(kernel, limits.seconds)
        failures = [self._failure(number) for number in sorted(self._failures)]
        if len(failures) > 8:
            failures[6:] = [f"{len(failures) - 6} more cells failed."]
        return list(self._marks.values()), failures + self._notes

    def _run_cells(self, kernel: Kernel, seconds: int) -> bool:
        """Whether the kernel survived them."""
        deadline = time.monotonic() + WHOLE_NOTEBOOK * seconds
        for number, source in list(self._to_run.items()):
            if time.monotonic() > deadline:
                self._give_up_from(number, f"it had run for {WHOLE_NOTEBOOK * seconds} s")
                break
            try:
                if failure := kernel.run(_code(source), seconds):
                    self._failures[number] = failure
                if self._is_data(source):
                    kernel.run(_code(self._data), seconds)
            except KernelLostError as lost:
                self._failures[number] = str(lost)
                del self._to_run[number]
                self._restarts += 1
                if self._restarts >= MOST_RESTARTS:
                    self._give_up_from(number, f"it had lost {MOST_RESTARTS} kernels")
                return False
        return True

    def _give_up_from(self, number: int, reason: str) -> None:
        self._to_run = {at: source for at, source in self._to_run.items() if at < number}
        self._notes.append(f"The notebook was not run from code cell {number} on, as {reason}.")

    def _run_tests(self, kernel: Kernel, seconds: int) -> None:
        for problem in self._problems[len(self._marks) :]:
            cell = notebooks.from_dict(
                handout.grade_cell(problem, hidden_tests.source_of_test(problem))
            )
            try:
                self._record(problem, cell, kernel.run(cell, seconds))
            except KernelLostError as lost:
                self._record(problem, cell, str(lost))
                return

    def _record(self, problem: Problem, cell: Any, failure: str | None) -> None:
        results = [out.data for out in cell.outputs if out.output_type == "execute_result"]
        # nbgrader gives full marks to a test cell that shows nothing, so silence must not reach it.
        if failure or len(results) != 1 or hidden_tests.REPORT not in results[0]:
            text = f"When it was tested, `{problem.variable}` {failure or 'gave no result'}."
            points, feedback = 0.0, Feedback("error", text)
            self._notes.append(text)
        else:
            points, feedback = determine_grade(cell)[0], Feedback(**results[0][hidden_tests.REPORT])
        if feedback.verdict == "blank":
            causes = [at for at in self._failures if _defines(self._submitted[at - 1], problem)]
            feedback = Feedback("error", self._failure(causes[-1])) if causes else feedback
        exercise = problem.exercise
        self._marks[exercise.name] = Mark(
            name=exercise.name,
            title=exercise.title,
            source=problem.source,
            points=points,
            out_of=problem.points,
            verdict=feedback.verdict,
            text=feedback.text[:2000],
            mistake=feedback.mistake,
        )

    def _failure(self, number: int) -> str:
        source = self._submitted[number - 1]
        names = (f"with `{each.variable}`" for each in self._problems if _defines(source, each))
        which = next(names, f"starting `{source.splitlines()[0][:40]}`")
        return f"Code cell {number}, {which}, {self._failures[number]}."

    def _is_data(self, source: str) -> bool:
        return self._data.partition("\n")[0] in source

    def _changes(self) -> list[str]:
        notes = []
        if self._data not in self._submitted:
            change = "edited" if any(map(self._is_data, self._submitted)) else "deleted or replaced"
            notes.append(f"The data cell was {change}. The data that were handed out were used.")
        for problem in self._problems:
            if handout.check_source(problem) not in self._submitted:
                kept = any(handout.check_heading(problem) in each for each in self._submitted)
                notes.append(
                    f"The check cell of `{problem.variable}` was "
                    f"{'edited' if kept else 'deleted or replaced'}, which changes no mark."
                )
        if any(re.search(r"\bcoursework\b", each) and "import" in each for each in self._submitted):
            notes.append("The code seems to use evalhelpers.coursework, which holds the marker.")
        return notes


def _defines(source: str, problem: Problem) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*(def +{problem.variable}\b|{problem.variable} *=)", source))


def _code(source: str) -> Any:
    return notebooks.v4.new_code_cell(source)
