"""From every upload so far to the marks that count, and what the class got wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evalhelpers.coursework.grading.outcome import Mark, Outcome
from evalhelpers.coursework.grading.roster import Student

RETEACH_BELOW = 0.7
OTHER_FAULTS = {"wrong": "wrong in another way", "error": "code stopped", "blank": "not answered"}


class Trouble(NamedTuple):
    student: Student | None
    week: int
    digest: str
    files: str
    text: str


class Tally(NamedTuple):
    """How the class did on one problem. The lists count students, commonest first."""

    title: str
    source: str
    right: int
    marked: int
    mistakes: list[tuple[str, int]]
    others: list[tuple[str, int]]


class Standings:
    def __init__(self, students: list[Student], outcomes: list[Outcome]) -> None:
        self.students = students
        self._uploads: dict[tuple[str, int], list[Outcome]] = defaultdict(list)
        # The one that counts comes first. Exports do not reliably say which upload was the last.
        for outcome in sorted(outcomes, key=lambda o: (not o.marks, o.stray, -o.total, o.files)):
            self._uploads[outcome.student, outcome.week].append(outcome)
        self.weeks_with_marks = sorted({each.week for each in outcomes if each.marks})
        # One stray notebook does not make its week due from everybody.
        self.weeks = sorted({each.week for each in outcomes if each.marks and not each.stray})

    def counted(self, student: Student, week: int) -> Outcome | None:
        uploads = self._uploads.get((student.id, week))
        return uploads[0] if uploads and uploads[0].marks else None

    def marked(self, week: int) -> list[Outcome]:
        return [found for each in self.students if (found := self.counted(each, week))]

    def missing(self, week: int) -> list[Student]:
        return [each for each in self.students if not self.has_uploaded(each, week)]

    def has_uploaded(self, student: Student, week: int) -> bool:
        return (student.id, week) in self._uploads

    def troubles(self) -> list[Trouble]:
        named = {each.id: each for each in self.students}
        return [
            Trouble(named.get(id_), week, each.digest, ", ".join(each.files), " ".join(notes))
            for (id_, week), uploads in sorted(self._uploads.items())
            for each in uploads
            if (notes := list(_remarks(each, uploads[0])))
        ]

    def tallies(self, week: int) -> list[Tally]:
        by_problem: dict[str, list[Mark]] = defaultdict(list)
        for outcome in self.marked(week):
            for mark in outcome.marks:
                by_problem[mark["name"]].append(mark)
        return [_tally(marks) for marks in by_problem.values()]

    def to_reteach(self, week: int) -> list[Tally]:
        weak = [each for each in self.tallies(week) if each.right < RETEACH_BELOW * each.marked]
        return sorted(weak, key=lambda each: each.right / each.marked)


def _remarks(outcome: Outcome, best: Outcome) -> Iterator[str]:
    if not outcome.marks:
        yield "Not marked."
    elif outcome is not best:
        yield (
            f"Second upload, not counted: it scores {outcome.total:g}, and the one that counts "
            f"scores {best.total:g}."
        )
    elif len(outcome.files) > 1:
        yield "Second upload: the files are identical, and were marked once."
    for week in outcome.sent_for:
        if week != outcome.week:
            yield f"Wrong assignment: week {outcome.week}'s notebook was sent for week {week}."
    yield from outcome.notes


def _tally(marks: list[Mark]) -> Tally:
    verdicts = Counter(mark["verdict"] for mark in marks)
    return Tally(
        marks[0]["title"],
        marks[0]["source"],
        verdicts["right"],
        len(marks),
        Counter(mark["mistake"] for mark in marks if mark["mistake"]).most_common(),
        [(OTHER_FAULTS[each], n) for each, n in verdicts.most_common() if each in OTHER_FAULTS],
    )
