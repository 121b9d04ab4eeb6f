"""A graded problem is an exercise, with its points and the lesson that teaches it."""

from dataclasses import replace
from typing import Any, NamedTuple

from evalhelpers.coursework.diagnosis import diagnose
from evalhelpers.coursework.exercise import Exercise, Function
from evalhelpers.coursework.feedback import Feedback

NO_HINTS = ("", "")


class Problem(NamedTuple):
    exercise: Exercise
    lesson: int
    points: int

    @property
    def variable(self) -> str:
        """The name under which a notebook holds the answer."""
        if isinstance(self.exercise, Function):
            return self.exercise.reference.__name__
        return self.exercise.name.replace("-", "_")

    @property
    def source(self) -> str:
        return f"“{self.exercise.section}” in lesson {self.lesson}"

    def judge(self, answer: Any) -> Feedback:
        reread = f"Reread {self.source}."
        feedback = diagnose(self.exercise, answer, reread)
        if feedback.verdict == "blank":  # The lessons' wording offers a hint, and there is none.
            return replace(feedback, text=f"Nothing was found in `{self.variable}`. {reread}")
        return feedback
