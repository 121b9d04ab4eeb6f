"""From every upload so far to the marks that count, and what the class got wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evalhelpers.coursework.grading.roster import Student
from evalhelpers.coursework.grading.upload_result import Mark, UploadResult

RETEACH_BELOW = 0.7
OTHER_FAULTS = {"wrong": "wrong in another way", "error": "code stopped", "blank": "not answered"}


class FlaggedUpload(NamedTuple):
    student: Student | None
    week: int
    digest: str
    files: str
    text: str


class ProblemStats(NamedTuple):
    """How the class did on one problem. The lists count students, commonest first."""

    title: str
    source: str
    right: int
    marked: int
    mistakes: list[tuple[str, int]]
    others: list[tuple[str, int]]


class Gradebook:
    def __init__(self, students: list[Student], results: list[UploadResult]) -> None:
        self.students = students
        self._uploads: dict[tuple[str, int], list[UploadResult]] = defaultdict(list)
        # The one that counts comes first. Exports do not reliably say which upload was the last.
        for result in sorted(results, key=lambda r: (not r.marks, r.stray, -r.total, r.files)):
            self._uploads[result.student, result.week].append(result)
        self.weeks_with_marks = sorted({each.week for each in results if each.marks})
        # One stray notebook does not make its week due from everybody.
        self.weeks = sorted({each.week for each in results if each.marks and not each.stray})

    def counted(self, student: Student, week: int) -> UploadResult | None:
        uploads = self._uploads.get((student.id, week))
        return uploads[0] if uploads and uploads[0].marks else None

    def marked(self, week: int) -> list[UploadResult]:
        return [found for each in self.students if (found := self.counted(each, week))]

    def missing(self, week: int) -> list[Student]:
        return [each for each in self.students if not self.has_uploaded(each, week)]

    def has_uploaded(self, student: Student, week: int) -> bool:
        return (student.id, week) in self._uploads

    def flagged(self) -> list[FlaggedUpload]:
        named = {each.id: each for each in self.students}
        return [
            FlaggedUpload(named.get(id_), week, each.digest, ", ".join(each.files), " ".join(notes))
            for (id_, week), uploads in sorted(self._uploads.items())
            for each in uploads
            if (notes := list(_remarks(each, uploads[0])))
        ]

    def problem_stats(self, week: int) -> list[ProblemStats]:
        by_problem: dict[str, list[Mark]] = defaultdict(list)
        for result in self.marked(week):
            for mark in result.marks:
                by_problem[mark["name"]].append(mark)
        return [_stats(marks) for marks in by_problem.values()]

    def to_reteach(self, week: int) -> list[ProblemStats]:
        weak = [
            each for each in self.problem_stats(week) if each.right < RETEACH_BELOW * each.marked
        ]
        return sorted(weak, key=lambda each: each.right / each.marked)


def _remarks(result: UploadResult, best: UploadResult) -> Iterator[str]:
    if not result.marks:
        yield "Not marked."
    elif result is not best:
        yield (
            f"Second upload, not counted: it scores {result.total:g}, and the one that counts "
            f"scores {best.total:g}."
        )
    elif len(result.files) > 1:
        yield "Second upload: the files are identical, and were marked once."
    for week in result.sent_for:
        if week != result.week:
            yield f"Wrong assignment: week {result.week}'s notebook was sent for week {week}."
    yield from result.notes


def _stats(marks: list[Mark]) -> ProblemStats:
    verdicts = Counter(mark["verdict"] for mark in marks)
    return ProblemStats(
        marks[0]["title"],
        marks[0]["source"],
        verdicts["right"],
        len(marks),
        Counter(mark["mistake"] for mark in marks if mark["mistake"]).most_common(),
        [(OTHER_FAULTS[each], n) for each, n in verdicts.most_common() if each in OTHER_FAULTS],
    )
