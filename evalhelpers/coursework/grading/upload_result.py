"""What became of one upload."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from evalhelpers.coursework.feedback import Verdict


class Mark(TypedDict):
    name: str
    title: str
    source: str
    points: float
    out_of: int
    verdict: Verdict
    text: str
    mistake: str | None


class UploadResult(NamedTuple):
    """`digest` is of the content, so identical `files` share a result.

    `marks` is empty if it could not be marked, and `student` if nothing shows whose it is.
    `rules` is a digest of the problems and limits that it was marked under. `sent_for` lists the
    weeks among whose submissions it has come.
    """

    digest: str
    files: Sequence[str] = ()
    student: str = ""
    week: int = 0
    marks: Sequence[Mark] = ()
    notes: Sequence[str] = ()
    rules: str = ""
    sent_for: Sequence[int] = ()

    @property
    def stray(self) -> bool:
        return self.week not in self.sent_for

    @property
    def total(self) -> float:
        return sum(mark["points"] for mark in self.marks)

    @property
    def out_of(self) -> int:
        return sum(mark["out_of"] for mark in self.marks)
