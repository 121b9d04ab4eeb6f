"""`evalhelpers report`: from a file to a page."""

import json
import textwrap
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from evalhelpers.errors import InputError
from evalhelpers.report.default_models import default_models
from evalhelpers.report.findings import COPIED, left_out
from evalhelpers.report.page import GENERATOR
from evalhelpers.report.preparation import prepare
from evalhelpers.report.workflow import evaluate
from evalhelpers.tables.table import read_table


def report(given: Namespace) -> None:
    page = given.output or (None if given.json else Path(f"{given.table.stem}_report.html"))
    if page is not None:
        _check_destination(page)
    table = read_table(
        given.table,
        encoding=given.encoding,
        sheet=given.sheet,
        decimal=given.decimal,
        day_first=given.day_first,
        # A column that is dropped need not make sense as numbers.
        as_text=[*given.drop, *",".join(given.drop).split(","), *given.text],
    )
    options = {
        name: getattr(given, name)
        for name in ("positive", "groups", "time", "drop", "keep", "text", "task")
    }
    data = prepare(table, given.target, **options)
    model, grid = default_models(data.X, classifying=data.classifying)
    found = evaluate(
        model,
        data.X,
        data.y,
        grid=grid,
        metric=given.metric,
        positive=data.positive,
        groups=data.ties.get("groups"),
        time=data.ties.get("time"),
    )
    title = f"Predicting {data.y.name} in {given.table.name}"
    lines = data.X.index[found.copies].tolist()
    copied = [left_out(lines, "line", COPIED)] if lines else []
    found = replace(found, title=title, left_out=data.notes + copied)
    if page is not None:
        found.save(page)
    if given.json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        notes = (textwrap.shorten(note, 200, placeholder=" …") for note in found.left_out)
        print(*found.summary(), *notes, f"The report is in {page}.", sep="\n")


def _check_destination(page: Path) -> None:
    """Before any fitting, so that minutes of work are not lost and no other file is."""
    if not page.parent.is_dir() or page.is_dir():
        raise InputError(f"Cannot write {page}. Give -o a file in a folder that exists.")
    if page.exists():
        with page.open("rb") as file:
            if GENERATOR.encode() not in file.read(500):
                raise InputError(f"{page} exists and is not a report. Give -o another name.")
