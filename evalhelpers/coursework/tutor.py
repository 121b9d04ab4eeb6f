"""What a student calls: check, hint, solution, quiz and progress."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from evalhelpers.coursework.bank import find, units
from evalhelpers.coursework.diagnosis import diagnose
from evalhelpers.coursework.exercise import Unit
from evalhelpers.coursework.feedback import Feedback, Note
from evalhelpers.coursework.progress_file import ProgressFile
from evalhelpers.coursework.quizzes import Quiz
from evalhelpers.inputs.options import one_of
from evalhelpers.results import Result

_progress_file = cache(ProgressFile)
_hints_given: Counter[str] = Counter()


def check(name: str, answer: Any = ...) -> Feedback:
    """Check your answer to an exercise, and learn what went wrong if it is not right.

    >>> import evalhelpers as eh
    >>> eh.check("share-above", lambda values, limit: (values > limit).sum())
    Not yet. That is how many there are, ...
    """
    unit, exercise = find(name)
    feedback = diagnose(exercise, answer, f"Reread “{exercise.section}” in lesson {unit.number}.")
    if feedback:
        _progress_file().add(exercise.name)
    return feedback


def hint(name: str) -> Note:
    """A nudge. Ask again for a stronger one."""
    _, exercise = find(name)
    _hints_given[exercise.name] += 1
    if _hints_given[exercise.name] == 1:
        return Note("Hint 1 of 2.", f"{exercise.hints[0]} Run this again for a stronger hint.")
    last = f'If that is not enough, see `eh.solution("{exercise.name}")`.'
    return Note("Hint 2 of 2.", f"{exercise.hints[1]} {last}")


def solution(name: str) -> Note:
    """One right answer to an exercise, and why it is right."""
    _, exercise = find(name)
    return Note("Solution.", exercise.why, exercise.cell(solved=True).rpartition("\n")[0].strip())


def quiz(name: str, *, answers: str | Sequence[str] | None = None) -> Quiz | Feedback:
    """A lesson's quiz. With `answers`, one letter for each question, it is marked and recorded."""
    named = {unit.name: unit for unit in units() if unit.quiz}
    found = Quiz(named[one_of(str(name).strip().lower(), "quiz", named)])
    if answers is None:
        return found
    feedback = found.mark(answers)
    if feedback:
        _progress_file().add(_quiz_key(found.unit))
    return feedback


def _quiz_key(unit: Unit) -> str:
    return f"quiz:{unit.name}"


@dataclass(frozen=True, repr=False)
class Progress(Result):
    done: set[str]
    trouble: str | None

    @property
    def next(self) -> str | None:
        for unit in units():
            for exercise in unit.exercises:
                if exercise.name not in self.done:
                    return f"the exercise “{exercise.title}” in lesson {unit.number}"
            if unit.quiz and _quiz_key(unit) not in self.done:
                return f"the quiz of lesson {unit.number}"
        return None

    def _finished(self, unit: Unit) -> int:
        return sum(exercise.name in self.done for exercise in unit.exercises)

    def frame(self) -> pd.DataFrame:
        rows = {
            f"{unit.number}. {unit.name.replace('-', ' ')}": (
                f"{self._finished(unit)} of {len(unit.exercises)}",
                "done" if _quiz_key(unit) in self.done else "to do" if unit.quiz else "",
            )
            for unit in units()
        }
        return pd.DataFrame(rows, index=["exercises", "quiz"]).T.rename_axis("lesson")

    def summary(self) -> list[str]:
        where = f"Next: {self.next}." if self.next else "You have finished everything."
        return [where, self.trouble] if self.trouble else [where]


def progress() -> Progress:
    """Which exercises and quizzes you have finished, and what comes next."""
    return Progress(_progress_file().done(), _progress_file().trouble)
