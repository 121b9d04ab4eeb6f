"""What needs the instructor's decision. A row in their file takes a matter off the list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evalhelpers.coursework.grading.decisions import LATE, WHOLE_WEEK
from evalhelpers.coursework.grading.gradebook import Gradebook, Line, Standing
from evalhelpers.coursework.grading.roster import Student
from evalhelpers.coursework.grading.schedule import CAPSTONE
from evalhelpers.coursework.grading.upload_result import UploadResult

# Shorter code is often alike by chance.
SHORTEST_COPIED_CODE = 200


class Matter(NamedTuple):
    week: int
    text: str
    uploads: list[tuple[Student | None, UploadResult]]


def matters(gradebook: Gradebook) -> list[Matter]:
    named = {each.id: each for each in gradebook.students}
    found = [
        Matter(each.week, " ".join([*each.notes, *each.doubts]), [(named.get(each.student), each)])
        for each in gradebook.unplaced
    ]
    for standings in gradebook.standings.values():
        found += _identical(standings)
        for standing in standings:
            found += _about_uploads(standing, named)
    return found


def _about_uploads(standing: Standing, named: dict[str, Student]) -> Iterator[Matter]:
    if {WHOLE_WEEK, LATE, *(each.name for each in standing.uploads)} & set(standing.decisions):
        return
    for result in standing.uploads:
        doubts = list(result.doubts)
        if result.data_of:
            doubts.append(f"The data are those of {named.get(result.data_of, result.data_of)}.")
        if result.missing:
            doubts.append(
                f"It imports {', '.join(result.missing)}, which is not here, and that may have "
                "cost points. If you know the package, install it and run `evalhelpers regrade`."
            )
        if result.week == CAPSTONE and result.marks:
            doubts += _about_a_capstone(result, standing)
        if result.week != standing.week or not result.marks:
            open_question = standing.counted is None
        else:
            counts_though_stray = result.stray and result is standing.counted
            open_question = bool(doubts) or standing.is_late(result) or counts_though_stray
        if open_question:
            text = " ".join([*standing.remarks(result), *doubts])
            yield Matter(standing.week, text, [(standing.student, result)])


def _about_a_capstone(result: UploadResult, standing: Standing) -> Iterator[str]:
    if result is not standing.counted:
        yield "The last complete upload counts, as far as the export shows which that is."
    elif any(mark["verdict"] == "error" for mark in result.marks):
        yield (
            "Ask for the notebook with its outputs saved. If it was stopped, you can also run "
            "`evalhelpers regrade` with a higher --timeout or --memory."
        )


def _identical(standings: list[Standing]) -> Iterator[Matter]:
    alike: dict[tuple[str, str], list[tuple[Standing, Line]]] = defaultdict(list)
    for standing in standings:
        for line in standing.lines:
            answer = line.mark["answer"]
            if line.mark["verdict"] == "written" or len(answer) >= SHORTEST_COPIED_CODE:
                words = " ".join(re.findall(r"\w+", answer.casefold()))
                alike[line.mark["title"], words].append((standing, line))
    # A pair who share a notebook are one matter, however many answers they share.
    titles: dict[tuple[Standing, ...], list[str]] = defaultdict(list)
    for (title, _), group in alike.items():
        decided = (
            line.mark["name"] in at.decisions or WHOLE_WEEK in at.decisions for at, line in group
        )
        if len(group) > 1 and not all(decided):
            titles[tuple(standing for standing, _ in group)].append(f"“{title}”")
    for sharers, shared in titles.items():
        uploads = [(each.student, each.counted) for each in sharers if each.counted]
        yield Matter(sharers[0].week, f"Identical answers to {', '.join(shared)}.", list(uploads))
