"""Students go back and re-run cells. After a whole run, each must give its saved output again.

The cells are re-run from last to first in the same kernel, which exposes a name that serves two
data sets and a cell that changes its own input. For one lesson: `pytest <this file> -k 03_`.
"""

import copy
import re

import nbformat
import pytest

from evalhelpers.locations import lessons
from tools.refresh_notebooks import execute, tidy

# A test set remembers how it has been used, as it should.
SEAL_STATUS = re.compile(r"(?:sealed, and (?:not yet used|used by )|opened: ).*")
PICTURE = re.compile(r"base64,([A-Za-z0-9+/=]+)")


def text(cell):
    shown = [
        out.get("text") or "".join(out.get("traceback", [])) or out.data.get("text/plain", "")
        for out in cell.outputs
    ]
    return SEAL_STATUS.sub("<the seal's status>", "\n".join(shown))


def pictures(cell):
    bundles = [out.get("data", {}) for out in cell.outputs]
    return [(each.get("image/png"), PICTURE.findall(each.get("text/html", ""))) for each in bundles]


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_going_back_to_any_cell_gives_its_saved_output(path):
    saved = nbformat.read(path, as_version=4)
    first, again = copy.deepcopy(saved), copy.deepcopy(saved)
    for cell in again.cells:
        cell.id = f"again-{cell.id}"[:64]
        cell.metadata["tags"] = ["raises-exception"]  # So that every fault is listed at once.
    both = copy.deepcopy(saved)
    both.cells = first.cells + again.cells[::-1]
    execute(both, path.parent)
    tidy(first)
    tidy(again)

    faults = []
    for place, (kept, before, after) in enumerate(
        zip(saved.cells, first.cells, again.cells, strict=True)
    ):
        if kept.cell_type != "code":
            continue
        heading = f"Cell {place}:\n{kept.source}\n"
        if text(after) != text(kept):
            faults.append(f"{heading}--- saved\n{text(kept)}\n--- re-run\n{text(after)}")
        elif pictures(after) != pictures(before):  # Saved pictures depend on the machine's fonts.
            faults.append(f"{heading}--- draws another picture when it is re-run")
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)
