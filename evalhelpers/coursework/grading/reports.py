"""The gradebook, the students' feedback pages and the class page."""

from collections import defaultdict
from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evalhelpers.coursework.feedback import inline_html
from evalhelpers.coursework.grading.folder import CourseFolder, write, write_csv
from evalhelpers.coursework.grading.gradebook import RETEACH_BELOW, FlaggedUpload, Gradebook
from evalhelpers.coursework.grading.roster import Student


def write_reports(gradebook: Gradebook, course: CourseFolder) -> None:
    pages = Environment(
        loader=PackageLoader(str(__package__)), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {"prose": lambda text: Markup(inline_html(text)), "number": "{:g}".format}
    flagged = gradebook.flagged()
    theirs: dict[Student | None, list[FlaggedUpload]] = defaultdict(list)
    for upload in flagged:
        theirs[upload.student].append(upload)
    for student in gradebook.students:
        page = pages.get_template("feedback.html").render(
            gradebook=gradebook, student=student, flagged=theirs[student]
        )
        write(course.feedback / f"feedback_{student.stem}.html", page)
    page = pages.get_template("class.html").render(
        gradebook=gradebook, flagged=flagged, reteach_below=RETEACH_BELOW
    )
    write(course.class_page, page)
    write_csv(course.gradebook, _gradebook_rows(gradebook, theirs))


def _gradebook_rows(
    gradebook: Gradebook, flagged: dict[Student | None, list[FlaggedUpload]]
) -> Iterator[list[str]]:
    """A week without a mark is left empty, so that it cannot be taken for a mark of 0."""
    weeks = gradebook.weeks_with_marks
    problems = [(week, mark["name"]) for week in weeks for mark in gradebook.marked(week)[0].marks]
    headings = [f"week {week}: {name}" for week, name in problems]
    yield ["id", "name", *(f"week {week}" for week in weeks), "total", "notes", *headings]
    for student in gradebook.students:
        counted = {week: found for week in weeks if (found := gradebook.counted(student, week))}
        points = {
            (week, mark["name"]): f"{mark['points']:g}"
            for week, result in counted.items()
            for mark in result.marks
        }
        notes = [(each.week, each.text) for each in flagged[student]]
        absent = [week for week in gradebook.weeks if not gradebook.has_uploaded(student, week)]
        notes += [(week, "No submission.") for week in absent]
        yield [
            *student,
            *(f"{counted[week].total:g}" if week in counted else "" for week in weeks),
            f"{sum(each.total for each in counted.values()):g}" if counted else "",
            " ".join(f"Week {week}: {text}" for week, text in sorted(notes)),
            *(points.get(problem, "") for problem in problems),
        ]
