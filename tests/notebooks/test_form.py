"""What every saved lesson must look like. nbval checks that its outputs are true."""

import copy
import re

import nbformat
import pytest

from evalhelpers.locations import NOTEBOOKS, lessons
from tools.deck_slides import cues_of
from tools.refresh_notebooks import tidy

NUMBER = re.compile(r"(?<![\w.])\d[\d,_]*(?:\.\d+)?")


@pytest.fixture(params=lessons(), ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def notebook(path):
    return nbformat.read(path, as_version=4)


def cells(notebook, kind):
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def test_every_cell_was_run_in_order_and_none_escapes_nbval(notebook):
    code = cells(notebook, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        assert not re.search("NBVAL|PYTEST_VALIDATE", cell.source)
        assert not any(tag.startswith("nbval") for tag in cell.metadata.get("tags", []))


def test_it_is_tidy_and_small(notebook, path):
    tidied = copy.deepcopy(notebook)
    tidy(tidied)
    assert tidied == notebook, "Run `make notebooks`."
    assert path.stat().st_size < 1_500_000


def test_every_figure_has_alt_text(notebook):
    bundles = [out.get("data", {}) for cell in cells(notebook, "code") for out in cell.outputs]
    assert all("<img" in each.get("text/html", "") for each in bundles if "image/png" in each)
    images = [
        tag for each in bundles for tag in re.findall("<img[^>]*>", each.get("text/html", ""))
    ]
    assert images
    assert all(re.search(r'alt="[^"]{30,}"', tag) for tag in images)


def test_it_opens_with_aims_and_closes_with_a_recap_and_the_next_lesson(notebook, path):
    assert "In this lesson you will" in notebook.cells[0].source
    assert "## Recap" in "".join(cell.source for cell in notebook.cells[-6:])
    following = lessons()[(lessons().index(path) + 1) % len(lessons())]
    assert following.name in notebook.cells[-1].source.partition("**Next:**")[2]


def test_links_work_in_a_students_copy(notebook):
    for cell in cells(notebook, "markdown"):
        for target in re.findall(r"\]\((?!https://)([^)]+)\)", cell.source):
            assert NOTEBOOKS / target in lessons()


def test_each_number_in_the_prose_stands_in_the_code_or_its_output(notebook):
    """Numbers above 12 or with decimals, give or take rounding. Others are listed as `givens`."""
    shown = " ".join(
        text
        for cell in cells(notebook, "code")
        for text in [cell.source]
        + [out.get("text") or out.get("data", {}).get("text/plain", "") for out in cell.outputs]
    )
    known = {float(re.sub("[,_]", "", found)) for found in NUMBER.findall(shown)}
    unsupported = []
    for cell in cells(notebook, "markdown"):
        if "exercise" in cell.metadata:  # Its numbers are the question's own.
            continue
        prose = re.sub(
            r"\$\$.*?\$\$|\$.*?\$|`.*?`|\[\d+\. .*?\]|\]?\(\d\d_.*?\)|(?m:^#.*)|[Ll]essons? \d+",
            "",
            cell.source,
        )
        for found in NUMBER.findall(prose):
            written = found.rstrip(",_")
            value, decimals = float(written.replace(",", "")), len(written.partition(".")[2])
            near = any(
                abs(each * scale - value) <= 0.501 * 10**-decimals
                for each in known
                for scale in (1, 100)
            )
            if (
                (decimals or value > 12)
                and not near
                and written not in cell.metadata.get("givens", [])
            ):
                unsupported.append(written)
    assert unsupported == []


def test_each_number_on_a_slide_stands_in_the_lesson(notebook):
    """A slide's title and points may only repeat a number, from within three cells of their own."""
    for place, cell in enumerate(notebook.cells):
        nearby = " ".join(
            text
            for each in notebook.cells[max(0, place - 3) : place + 4]
            for text in [each.source]
            + [
                out.get("text") or out.get("data", {}).get("text/plain", "")
                for out in each.get("outputs", [])
            ]
        )
        known = {re.sub("[,_]", "", found) for found in NUMBER.findall(nearby)}
        for cue in cues_of(cell):
            said = NUMBER.findall(" ".join([cue.title, *cue.points]))
            numbers = {re.sub("[,_]", "", found) for found in said}
            assert {n for n in numbers - known if "." in n or int(n) > 12} == set(), cue
