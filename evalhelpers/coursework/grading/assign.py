"""`evalhelpers assign`: a notebook and an answer key for each student and week."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from tqdm import tqdm

from evalhelpers.coursework.grading.folder import CourseFolder, write, write_csv
from evalhelpers.coursework.grading.handout import notebook_text
from evalhelpers.coursework.grading.roster import Student
from evalhelpers.errors import InputError
from evalhelpers.progress_bar import DELAY_SECONDS


class Assigned(NamedTuple):
    added: int
    kept: int


def assign(roster: list[Student], course: CourseFolder, weeks: Sequence[int]) -> Assigned:
    """Papers and hand-outs that exist are left as they are."""
    course.begin()
    secret, students = course.secret(), _enrolled(course.students(), roster)
    assignments = {week: course.assignment(week) for week in weeks}
    papers = {(paper.student, paper.week): paper for paper in course.papers()}
    for paper in papers.values():
        if paper.week in weeks:  # A late student must not get other problems than the rest.
            assignments[paper.week].problems(paper)
    course.save_students(students.values())
    wanted = list(product(weeks, (students[each.id.casefold()] for each in roster)))
    added = 0
    for week, student in tqdm(wanted, "Writing", unit="notebook", leave=False, delay=DELAY_SECONDS):
        known = papers.get((student.id, week))
        paper = known or assignments[week].paper_for(student.id, secret)
        problems = assignments[week].problems(paper)
        key = notebook_text(student, paper, problems, solved=True)
        write(course.keys / f"week{week}" / f"key_week{week}_{student.stem}.ipynb", key)
        handout = course.handouts / _handout_name(student, week)
        if not known or not handout.exists():
            write(handout, notebook_text(student, paper, problems))
            course.save_paper(paper)
            added += 1
    _list_handouts(course)
    return Assigned(added, len(wanted) - added)


def _enrolled(known: list[Student], roster: list[Student]) -> dict[str, Student]:
    """Everyone so far. An id keeps its first spelling, since the data are derived from it."""
    students = {each.id.casefold(): each for each in known}
    unpadded = {(each.id.lstrip("0"), each.name): each for each in known}
    for student in roster:
        earlier = students.get(student.id.casefold())
        if not earlier and (twin := unpadded.get((student.id.lstrip("0"), student.name))):
            raise InputError(
                f"The id {student.id} was {twin.id} last time. Spreadsheets drop leading zeros: "
                "write the ids as they were."
            )
        earlier = earlier or student
        students[student.id.casefold()] = Student(earlier.id, student.name or earlier.name)
    return students


def _handout_name(student: Student, week: int) -> str:
    return f"week{week}/week{week}_{student.stem}.ipynb"


def _list_handouts(course: CourseFolder) -> None:
    named = {each.id: each for each in course.students()}
    papers = sorted((paper.week, named[paper.student]) for paper in course.papers())
    rows = [[*student, week, _handout_name(student, week)] for week, student in papers]
    write_csv(course.handouts / "who_gets_which.csv", [["id", "name", "week", "file"], *rows])
