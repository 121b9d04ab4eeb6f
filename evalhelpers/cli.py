"""The `evalhelpers` command."""

import argparse
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from evalhelpers.course import copy_course
from evalhelpers.errors import InputError
from evalhelpers.locations import lessons

WEEKS = (1, 2, 3)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="evalhelpers", description="A course on telling whether a model is any good."
    )
    parser.add_argument("--version", action="version", version=version("evalhelpers"))
    commands = parser.add_subparsers(dest="command", required=True)
    about = "copy the lessons into a folder of your own, and open them in JupyterLab"
    start = commands.add_parser("start", help=about, description=about)
    start.add_argument("folder", type=Path, metavar="DIR", help="no file in it is ever overwritten")
    start.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    about = "write each student's assignments, and your answer keys"
    _assign_options(commands.add_parser("assign", help=about, description=about))
    about = "mark submitted notebooks, which runs the students' code under your account"
    _grade_options(commands.add_parser("grade", help=about, description=about))
    about = "evaluate a few standard models on a CSV or xlsx table, and write a one-page report"
    _report_options(commands.add_parser("report", help=about, description=about))
    given = parser.parse_args(arguments)
    if given.command == "start":
        return _start(given.folder.expanduser(), launch=not given.no_launch)
    return _with_plain_errors(given)


def _report_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=_path, metavar="TABLE")
    add("--target", required=True, metavar="COLUMN", help="what to predict")
    add("--positive", metavar="CLASS", help="the class to detect")
    add("--groups", metavar="COLUMN", help="hold out whole groups of this column")
    add("--time", metavar="COLUMN", help="hold out the latest rows by this column")
    add("--shuffle", action="store_true", help="shuffle the rows even if they belong together")
    add("--baseline", metavar="COLUMN", help="the predictions of the rule that is in use today")
    add("--threshold", type=float, metavar="P", help="the probability from which to say positive")
    for name, about in (
        ("--predictions", "predictions made elsewhere, to report on in place of our models"),
        ("--by", "to score each slice of"),
        ("--drop", "not to be features"),
        ("--keep", "features, though they look like identifiers"),
        ("--text", "categories that look like numbers"),
    ):
        add(
            name, nargs="+", action="extend", default=[], metavar="COLUMN", help=f"columns: {about}"
        )
    add("--task", choices=["regression", "classification"], help="for a target of whole numbers")
    add("--metric", metavar="NAME", help="what to choose and judge by, such as mae or f1")
    add("-o", "--output", type=_path, metavar="FILE", help="the page (default: TABLE_report.html)")
    add("--json", action="store_true", help="print the figures, and write a page only with -o")
    add("--encoding", default="utf-8", help="the table's (default: utf-8)")
    add("--sheet", help="of a workbook: a name, or a number from 1")
    add("--header", action=argparse.BooleanOptionalAction, help="whether row 1 names the columns")
    add("--decimal", choices=[".", ","], metavar="MARK", help="if 1.234 is ambiguous")
    add("--day-first", action="store_true", default=None, help="if 01/02/2024 is in February")
    add("--month-first", action="store_false", dest="day_first", help="if it is in January")
    parser.set_defaults(run=_report)


def _assign_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("roster", type=_path, metavar="ROSTER.csv", help="ids and names")
    parser.add_argument("--week", type=int, choices=WEEKS, help="only this week (default: all)")
    parser.add_argument("--encoding", default="utf-8", help="the roster's (default: utf-8)")
    parser.add_argument("--id-column", metavar="HEADING", help="if the ids' heading is unusual")
    _course_option(parser)
    parser.set_defaults(run=_assign)


def _grade_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=_path, metavar="FOLDER", help="or a zip; it is only read")
    parser.add_argument("--week", type=int, choices=WEEKS, help="refuse other weeks' notebooks")
    for name, unit, default, about in (
        ("--timeout", "SECONDS", 30, "for one cell (default: 30)"),
        ("--memory", "MB", 2000, "for one notebook (default: 2000)"),
        ("--jobs", "N", None, "notebooks at a time (default: one for each core)"),
    ):
        parser.add_argument(name, type=_count, metavar=unit, default=default, help=about)
    _course_option(parser)
    parser.set_defaults(run=_grade)


def _course_option(parser: argparse.ArgumentParser) -> None:
    about = "where everything is kept (default: assignments)"
    parser.add_argument("--course", type=_path, metavar="DIR", default="assignments", help=about)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 1_000_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 1,000,000")
    return int(text)


def _with_plain_errors(given: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="replace")
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if given.command != "report" and not find_spec("nbgrader"):
            raise InputError(
                "Assignments need nbgrader. In a clone of the course, run: "
                'python -m pip install ".[grading]"'
            )
        return int(given.run(given))
    except InputError as error:
        print(f"evalhelpers: {error}", file=sys.stderr)
    except OSError as error:
        where = error.filename2 or error.filename or "a file"
        print(f"evalhelpers: cannot use {where}: {error.strerror}.", file=sys.stderr)
    except KeyboardInterrupt:
        resume = " Run the same command to carry on from here." * (given.command == "grade")
        print(f"\nStopped.{resume}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, usual)
    return 1


def _report(given: argparse.Namespace) -> int:
    from evalhelpers.report.command import report

    with warnings.catch_warnings(record=True) as caught:
        report(given)
    for message in dict.fromkeys(str(each.message).splitlines()[0] for each in caught):
        print(f"Note: {message}", file=sys.stderr)
    return 0


def _assign(given: argparse.Namespace) -> int:
    from evalhelpers.coursework.grading.assign import assign
    from evalhelpers.coursework.grading.folder import CourseFolder
    from evalhelpers.coursework.grading.roster import read_roster

    roster = read_roster(given.roster, encoding=given.encoding, id_column=given.id_column)
    course = CourseFolder(given.course)
    added, kept = assign(roster, course, [given.week] if given.week else WEEKS)
    print(f"Students: {len(roster)}, starting with {roster[0]}.")
    print(f"Notebooks to hand out: {course.handouts} ({added} new, {kept} unchanged).")
    print(f"Answer keys: {course.keys}. Keep {course.instructor} to yourself, and back it up.")
    return 0


def _grade(given: argparse.Namespace) -> int:
    from evalhelpers.coursework.grading.folder import CourseFolder
    from evalhelpers.coursework.grading.grade import grade
    from evalhelpers.coursework.grading.kernel import Limits

    course, limits = CourseFolder(given.course), Limits(given.timeout, given.memory)
    print("Grading runs the students' code under your account.", flush=True)
    graded = grade(given.folder, course, limits, week=given.week, jobs=given.jobs)
    for files, cause in graded.flagged:
        # Students choose these words, and a terminal would obey control characters in them.
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", f"- {files}: {cause}"))
    print(f"Notebooks marked: {graded.marked} now, {graded.kept} earlier.")
    print(f"Gradebook: {course.gradebook}\nClass page: {course.class_page}")
    print(f"Feedback pages: {course.feedback}")
    return 1 if graded.failed else 0


def _start(folder: Path, *, launch: bool) -> int:
    try:
        added, kept = copy_course(folder)
    except OSError as error:
        print(
            f"evalhelpers: cannot copy the lessons into {folder}: {error.strerror}. "
            "Name a folder that you can write to.",
            file=sys.stderr,
        )
        return 1
    print(f"The course is in {folder} ({len(added)} new file{'s' * (len(added) != 1)}).")
    for path in kept:
        print(f"Kept your {path.name}. For a fresh copy, rename it and run this command again.")
    if launch:
        open_lab(folder)
    return 0


def open_lab(folder: Path) -> None:
    """Run this environment's JupyterLab in this process, so that Ctrl+C reaches it anywhere."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    # Jupyter otherwise refuses to start in a container, where root is the only user.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    first_lesson = f"--LabApp.default_url=/lab/tree/{lessons()[0].name}"
    LabApp.launch_instance([first_lesson, *as_root])  # type: ignore[no-untyped-call]
