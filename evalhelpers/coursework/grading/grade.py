"""`evalhelpers grade`: mark what has not been marked, on every core, and write the reports."""

import hashlib
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from joblib import cpu_count
from tqdm import tqdm

from evalhelpers.coursework.grading.assignment import Assignment, Paper
from evalhelpers.coursework.grading.autograder import Autograder
from evalhelpers.coursework.grading.folder import CourseFolder
from evalhelpers.coursework.grading.gradebook import Gradebook
from evalhelpers.coursework.grading.kernel import Limits
from evalhelpers.coursework.grading.reports import write_reports
from evalhelpers.coursework.grading.upload_result import UploadResult
from evalhelpers.coursework.grading.uploads import Upload, find_uploads
from evalhelpers.errors import InputError


class Graded(NamedTuple):
    """`failed` counts the notebooks that this machine, and not their code, could not run."""

    marked: int
    kept: int
    failed: int
    flagged: list[tuple[str, str]]


def grade(
    source: Path,
    course: CourseFolder,
    limits: Limits,
    *,
    week: int | None = None,
    jobs: int | None = None,
) -> Graded:
    students = course.students()
    papers = {paper.code: paper for paper in course.papers()}
    uploads = _uploads(source, course)
    owners = {
        digest: next((papers[code] for code in copies[0].codes if code in papers), None)
        for digest, copies in uploads.items()
    }
    handed_in = {(paper.student, paper.week) for paper in owners.values() if paper}
    assignments = {number: course.assignment(number) for number in {at for _, at in handed_in}}
    earlier, waiting, kept = course.results(), [], 0
    for digest, copies in uploads.items():
        upload, paper = copies[0], owners[digest]
        result = earlier.get(digest, UploadResult(digest))
        result = result._replace(files=sorted({*result.files, *(each.file for each in copies)}))
        if paper is None:
            course.save_result(result._replace(notes=[_refusal(upload)]))
            continue
        sent_for = sorted({*result.sent_for, week or _usual_week(paper, handed_in)})
        result = result._replace(student=paper.student, week=paper.week, sent_for=sent_for)
        rules = _rules(assignments[paper.week], limits)
        if upload.fault:
            course.save_result(result._replace(notes=[upload.fault]))
        elif result.rules == rules or week not in (None, paper.week):
            course.save_result(result)
            kept += bool(result.marks)
        else:
            others = sum(code in papers for code in upload.codes) > 1
            notes = ["It holds cells from another student's or week's notebook."] * others
            autograder = Autograder(upload.cells, paper, assignments[paper.week])
            waiting.append((result._replace(notes=notes, rules=rules), autograder))
    failed = _mark_all(waiting, course, limits, jobs or cpu_count())
    gradebook = Gradebook(students, list(course.results().values()))
    write_reports(gradebook, course)
    flagged = [
        (upload.files, upload.text) for upload in gradebook.flagged() if upload.digest in uploads
    ]
    return Graded(len(waiting) - failed, kept, failed, flagged)


def _uploads(source: Path, course: CourseFolder) -> dict[str, list[Upload]]:
    if not source.exists():
        raise InputError(f"{source} does not exist. Name the folder or zip of submissions.")
    ours = [
        course.handouts,
        course.instructor,
        course.feedback,
        course.gradebook,
        course.class_page,
    ]
    uploads: dict[str, list[Upload]] = {}
    for upload in find_uploads(source, ours):
        uploads.setdefault(upload.digest, []).append(upload)
    if not uploads:
        raise InputError(
            f"There are no submissions in {source} (the course's own hand-outs and keys do not "
            "count). Name the folder or zip that holds them."
        )
    return uploads


def _rules(assignment: Assignment, limits: Limits) -> str:
    text = repr([assignment.text, limits, version("evalhelpers")])
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _refusal(upload: Upload) -> str:
    what = "was handed out from another course folder" if upload.codes else "is not a hand-out"
    return upload.fault or f"Wrong assignment: this notebook {what}."


def _usual_week(paper: Paper, handed_in: set[tuple[str, int]]) -> int:
    """The week that most of the export is of, if this student sent nothing for it."""
    usual, count = Counter(at for _, at in handed_in).most_common(1)[0]
    instead = count > len(handed_in) / 2 and (paper.student, usual) not in handed_in
    return usual if instead else paper.week


def _mark_all(
    waiting: list[tuple[UploadResult, Autograder]], course: CourseFolder, limits: Limits, jobs: int
) -> int:
    """Each result is saved as soon as it is known. Returns how many could not be run."""
    cancelled = threading.Event()

    def fails_to_mark(result: UploadResult, autograder: Autograder) -> bool:
        try:
            marks, notes = autograder.run(limits, cancelled)
        except Exception as error:
            if not cancelled.is_set():  # With no rules stored, the next run tries again.
                note = f"It could not be run ({error!r}). Run the command again."
                course.save_result(result._replace(notes=[note], rules=""))
            return True
        course.save_result(result._replace(marks=marks, notes=[*result.notes, *notes]))
        return False

    # Threads are enough, since the work is done in the kernels.
    pool = ThreadPoolExecutor(jobs)
    try:
        running = as_completed([pool.submit(fails_to_mark, *each) for each in waiting])
        with tqdm(running, "Grading", len(waiting), unit="notebook", disable=not waiting) as bar:
            return sum(each.result() for each in bar)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
