"""Run one notebook: the instructor's data, then the student's code. Then mark what it holds."""

import re
import threading
import time
from collections.abc import Sequence
from itertools import chain

from evalhelpers.coursework.exercise import Function
from evalhelpers.coursework.grading import handout
from evalhelpers.coursework.grading.assignment import Assignment, Paper
from evalhelpers.coursework.grading.kernel import Kernel, KernelLostError, Limits
from evalhelpers.coursework.grading.marking import MOST_TEXT, Marker, cases_of
from evalhelpers.coursework.grading.outcomes import Outcome, Trials
from evalhelpers.coursework.grading.problem import Problem
from evalhelpers.coursework.grading.recorded import saved_answer
from evalhelpers.coursework.grading.upload_result import Mark, UploadResult
from evalhelpers.coursework.grading.uploads import Upload

START_SECONDS = 120
MOST_RESTARTS = 10
MOST_FAILURES_LISTED = 6
# The student's cells together may take this many times the limit for one statement.
WHOLE_NOTEBOOK = 10
# What the hand-out's own cells call is out of the kernel's sight.
NO_CHECKS = '\nhandout = __import__("types").SimpleNamespace(question=str, check=str)'
# So that a model with no seed of its own gets the same mark at each regrade.
SEEDED = '\nnp.random.seed(0)\n__import__("random").seed(0)'


class Autograder:
    """A statement that fails is passed over. If it ends the kernel, the rest run in a new one.

    Where a paper's answers are recorded, the notebook is run only for those that were not saved.
    """

    def __init__(self, upload: Upload, paper: Paper, assignment: Assignment) -> None:
        self._cells, self._edition = upload.cells, paper.edition
        self._problems = assignment.problems(paper)
        self._setup = f"exec({handout.data_source(paper) + NO_CHECKS + SEEDED!r})"
        self._cases = {
            each.variable: cases_of(each.exercise.cases)
            for each in self._problems
            if isinstance(each.exercise, Function)
        }
        self._failures: dict[int, list[str]] = {}
        self._fatal: set[tuple[int, int]] = set()
        self._last, self._restarts = len(upload.cells), 0
        self._answers: dict[str, Outcome | Trials | str] = {
            each.variable: saved
            for each in self._problems
            if paper.recorded and (saved := saved_answer(each.variable, upload.text, upload.cells))
        }
        self._notes: list[str] = []
        if paper.recorded and self.must_run:
            names = " or ".join(f"`{name}`" for name in self._unanswered())
            self._notes.append(f"No check of {names} was saved in it, so the notebook was run.")

    @property
    def must_run(self) -> bool:
        return bool(self._unanswered())

    def _unanswered(self) -> list[str]:
        return [each.variable for each in self._problems if each.variable not in self._answers]

    def run(self, confinement: Sequence[str], limits: Limits, cancelled: threading.Event) -> None:
        while self.must_run:
            kernel = Kernel(confinement, limits, cancelled)
            with kernel.running():
                if (outcome := kernel.run(self._setup, 0, START_SECONDS)).error:
                    raise RuntimeError(f"Setting up {outcome.failure}")
                if self._run_cells(kernel, limits.seconds):
                    self._collect_answers(kernel)

    def _run_cells(self, kernel: Kernel, seconds: int) -> bool:
        """Whether the kernel survived them."""
        deadline = time.monotonic() + WHOLE_NOTEBOOK * seconds
        for number, source in enumerate(self._cells[: self._last], 1):
            statement = -1  # Reading a cell can be fatal too.
            if (number, statement) in self._fatal:
                continue
            try:
                counted = kernel.count(source, seconds)
                self._note(number, counted)
                for statement in range(counted.value or 0):
                    if time.monotonic() > deadline:
                        self._give_up_after(number, f"it had run for {WHOLE_NOTEBOOK * seconds} s")
                        return True
                    if (number, statement) not in self._fatal:
                        self._note(number, kernel.run(source, statement, seconds))
                if handout.gives_data(source):
                    kernel.run(self._setup, 0, seconds)
            except KernelLostError as lost:
                self._failures.setdefault(number, []).append(str(lost))
                self._fatal.add((number, statement))
                self._restarts += 1
                if self._restarts >= MOST_RESTARTS:
                    self._give_up_after(number - 1, f"it had lost {MOST_RESTARTS} kernels")
                return False
        return True

    def _note(self, number: int, outcome: Outcome) -> None:
        if outcome.error and not handout.is_ours(self._cells[number - 1]):
            self._failures.setdefault(number, []).append(outcome.failure)

    def _give_up_after(self, number: int, reason: str) -> None:
        self._last = number
        self._notes.append(f"The notebook was not run beyond code cell {number}, as {reason}.")

    def _collect_answers(self, kernel: Kernel) -> None:
        for name in self._unanswered():
            try:
                cases = self._cases.get(name)
                self._answers[name] = kernel.trials(name, cases) if cases else kernel.value(name)
            except KernelLostError as lost:
                self._answers[name] = f"When it was tested, `{name}` {lost}."
                self._notes.append(f"When it was tested, `{name}` {lost}.")
                return

    def marked(self, result: UploadResult) -> UploadResult:
        """After `run`. This part runs none of the student's code."""
        marks = list(map(self._mark, self._problems))
        notes = [self._failure(number) for number in sorted(self._failures)]
        if (more := len(notes) - MOST_FAILURES_LISTED) > 1:
            notes[MOST_FAILURES_LISTED:] = [f"{more} more cells failed."]
        said = " ".join(chain(*self._failures.values(), (mark["text"] for mark in marks)))
        stopped = any(mark["verdict"] == "error" for mark in marks)
        missing = sorted(set(re.findall(r"No module named '([\w.]{1,40})'", said)))[: 5 * stopped]
        notes = list(dict.fromkeys(notes + self._notes))
        return result._replace(marks=marks, notes=notes, missing=missing)

    def _mark(self, problem: Problem) -> Mark:
        values = {name: at.value for name, at in self._answers.items() if isinstance(at, Outcome)}
        marker, answer = Marker(problem, self._edition, values), self._answers[problem.variable]
        mark = marker.failed(answer) if isinstance(answer, str) else marker.mark(answer)
        cells = [at for at, source in enumerate(self._cells, 1) if _defines(source, problem)]
        if mark["verdict"] == "blank" and (causes := [at for at in cells if at in self._failures]):
            mark = marker.failed(self._failure(causes[-1]))
        if cells and not mark["answer"] and mark["verdict"] != "blank":
            mark["answer"] = self._cells[cells[-1] - 1][:MOST_TEXT]
        return mark

    def _failure(self, number: int) -> str:
        source = self._cells[number - 1]
        names = (f"with `{each.variable}`" for each in self._problems if _defines(source, each))
        which = next(names, f"starting `{source.partition(chr(10))[0][:40]}`")
        return f"Code cell {number}, {which}, {self._failures[number][0]}."


def _defines(source: str, problem: Problem) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*(def +{problem.variable}\b|{problem.variable} *=)", source))
