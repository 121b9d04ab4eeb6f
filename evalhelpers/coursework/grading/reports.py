"""The gradebook, the students' feedback pages and the class page."""

from collections import defaultdict
from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evalhelpers.coursework.feedback import inline_html
from evalhelpers.coursework.grading.folder import CourseFolder, write, write_csv
from evalhelpers.coursework.grading.roster import Student
from evalhelpers.coursework.grading.standings import RETEACH_BELOW, Standings, Trouble


def write_reports(standings: Standings, course: CourseFolder) -> None:
    pages = Environment(
        loader=PackageLoader(str(__package__)), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {"prose": lambda text: Markup(inline_html(text)), "number": "{:g}".format}
    troubles = standings.troubles()
    theirs: dict[Student | None, list[Trouble]] = defaultdict(list)
    for trouble in troubles:
        theirs[trouble.student].append(trouble)
    for student in standings.students:
        page = pages.get_template("feedback.html").render(
            standings=standings, student=student, troubles=theirs[student]
        )
        write(course.feedback / f"feedback_{student.stem}.html", page)
    page = pages.get_template("class.html").render(
        standings=standings, troubles=troubles, reteach_below=RETEACH_BELOW
    )
    write(course.class_page, page)
    write_csv(course.gradebook, _gradebook(standings, theirs))


def _gradebook(
    standings: Standings, troubles: dict[Student | None, list[Trouble]]
) -> Iterator[list[str]]:
    """A week without a mark is left empty, so that it cannot be taken for a mark of 0."""
    weeks = standings.weeks_with_marks
    problems = [(week, mark["name"]) for week in weeks for mark in standings.marked(week)[0].marks]
    headings = [f"week {week}: {name}" for week, name in problems]
    yield ["id", "name", *(f"week {week}" for week in weeks), "total", "notes", *headings]
    for student in standings.students:
        counted = {week: found for week in weeks if (found := standings.counted(student, week))}
        points = {
            (week, mark["name"]): f"{mark['points']:g}"
            for week, outcome in counted.items()
            for mark in outcome.marks
        }
        notes = [(each.week, each.text) for each in troubles[student]]
        absent = [week for week in standings.weeks if not standings.has_uploaded(student, week)]
        notes += [(week, "No submission.") for week in absent]
        yield [
            *student,
            *(f"{counted[week].total:g}" if week in counted else "" for week in weeks),
            f"{sum(each.total for each in counted.values()):g}" if counted else "",
            " ".join(f"Week {week}: {text}" for week, text in sorted(notes)),
            *(points.get(problem, "") for problem in problems),
        ]
