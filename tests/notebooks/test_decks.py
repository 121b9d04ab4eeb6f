"""How a lesson becomes slides. tests/browser/test_slides.py measures them."""

import base64
import io
import re
from dataclasses import astuple

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

import evalhelpers as eh
from evalhelpers.locations import lessons
from tools.deck_notes import add_guide
from tools.deck_outputs import Figures
from tools.deck_slides import cues_of, plan
from tools.decks import DOCS

LIVE = dict.fromkeys(eh.explore.__all__, "<eh-live></eh-live>")


@pytest.fixture
def slides_of(tmp_path):
    def planned(*cells):
        opening = new_markdown_cell("# 6. A lesson"), new_markdown_cell("## A section")
        return plan(new_notebook(cells=[*opening, *cells]), 6, Figures(tmp_path, LIVE))[2:]

    return planned


@pytest.fixture(scope="module", params=lessons(), ids=lambda path: path.stem)
def lesson(request, tmp_path_factory):
    notebook, number = nbformat.read(request.param, as_version=4), int(request.param.name[:2])
    slides = plan(notebook, number, Figures(tmp_path_factory.mktemp("figures"), LIVE))
    add_guide(slides, (DOCS / "teaching.md").read_text("utf-8"), number)
    return notebook, slides


def code(source, printed="", **cue):
    outputs = [new_output("stream", text=printed)] if printed else []
    return new_code_cell(source, outputs=outputs, metadata={"slide": [cue]} if cue else {})


def words(html):
    return re.sub("<[^>]+>", "", html)


def test_every_slide_has_a_title_of_its_own(lesson):
    _, slides = lesson
    untitled = [
        f"{slide.section}: {words(slide.body)[:60]}"
        for slide in slides
        if slide.title == slide.section and slide.kind != "divider" and slide.title != "Recap"
    ]
    assert untitled == [], 'Give the cell the metadata {"slide": [{"title": "Its finding"}]}.'


def test_every_question_is_shown_and_followed_by_an_answer(lesson):
    notebook, slides = lesson
    kinds = " ".join(slide.kind for slide in slides)
    asked = sum(cell.source.count("> **Predict first.**") for cell in notebook.cells)
    assert len(re.findall("predict (result|figure|live|points|table|formula)", kinds)) == asked
    assert kinds.count("question answer") == kinds.count("question") > 0


def test_no_prose_is_lost(lesson):
    notebook, slides = lesson
    deck = words(" ".join(f"{each.title} {each.body} {' '.join(each.notes)}" for each in slides))
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "exercise" not in cell.metadata:
            for phrase in re.findall(r"(?m)^(?:[A-Za-z]+ ){5}", cell.source):
                assert phrase in deck or cell.source.startswith("## Quiz")


def test_the_guides_demonstration_is_on_a_live_figure(lesson):
    _, slides = lesson
    assert "minutes" in "".join(slides[0].notes)
    assert {s.kind for s in slides if "<strong>Demonstrate" in "".join(s.notes)} <= {"live"}
    assert all(slide.section for slide in slides if "<strong>Ask" in "".join(slide.notes))


def test_a_cue_names_no_more_than_a_slide_can_hold(lesson):
    notebook, _ = lesson
    for cue in (cue for cell in notebook.cells for cue in cues_of(cell)):
        assert len(cue.title) <= 90, astuple(cue)
        assert len(cue.points) <= 4, astuple(cue)


def test_prose_goes_to_the_notes_of_the_slide_that_it_is_about(slides_of):
    result, formula = slides_of(
        code("print(1)", "1"), new_markdown_cell("It is one.\n\nIn general:\n\n$$x = 1.$$")
    )
    assert [words(note).strip() for note in result.notes] == ["It is one."]
    assert [words(note).strip() for note in formula.notes] == ["In general:"]
    assert "<math" in formula.body


def test_code_that_prepares_an_answer_comes_before_the_question(slides_of):
    question = new_markdown_cell("> **Predict first.** How many?")
    slides = slides_of(question, code("def f():\n    return 3"), code("print(f())", "3"))
    assert [slide.kind for slide in slides] == ["definition", "predict", "result"]


@pytest.mark.parametrize(
    ("show", "shown"),
    [
        ("all", ["x = 3\nprint(x)three"]),
        ("method", ["x = 3three"]),
        ("output", ["three"]),
        ("nothing", []),
    ],
)
def test_a_cue_chooses_how_much_code_is_shown(slides_of, show, shown):
    slides = slides_of(code("import numpy as np\nx = 3\nprint(x)", "three", show=show))
    assert [words(slide.body) for slide in slides] == shown


@pytest.mark.parametrize(
    "cue", [{"titel": "A"}, {"show": "some"}, {"points": "A line"}, {"again": "no-such-cell"}]
)
def test_a_misspelt_cue_is_refused_with_its_place(slides_of, cue):
    with pytest.raises(ValueError, match=f"Lesson 6, cell 2 .*{next(iter(cue))}"):
        slides_of(code("x = 1", **cue))


def test_a_cue_whose_exhibit_has_gone_is_refused(slides_of):
    cell = new_markdown_cell("No formula.", metadata={"slide": [{"title": "A formula"}]})
    with pytest.raises(ValueError, match="no exhibit left for the cue 'A formula'"):
        slides_of(cell)


def test_printed_text_stays_text(slides_of):
    (slide,) = slides_of(code("print('<b>')", "<b>"))
    assert "<b>" not in slide.body


@pytest.mark.parametrize("title", ["Costs in $ and $", "A long title " * 4 + "as we now see more"])
def test_a_figures_title_becomes_the_slides_and_only_it_is_cut_off(slides_of, tmp_path, title):
    figure, (ax,) = eh.draw.panels(1, title=title, alt="Nothing")
    ax.set_title("A panel")
    data = {"text/html": figure._repr_html_(), "text/plain": repr(figure)}
    cell = new_code_cell(f"draw(title={title!r})", outputs=[new_output("display_data", data)])
    (slide,) = slides_of(cell)
    assert slide.title == title
    figure.set_layout_engine("none")
    figure.texts[0].set_visible(False)
    with Image.open(next(tmp_path.glob("*.webp"))) as cut:
        assert ink(cut) == ink(Image.open(io.BytesIO(figure.png())))


def ink(image):
    return np.sum(np.asarray(image.convert("L")) < 128)


def test_a_plain_matplotlib_figure_is_shown_whole(slides_of, tmp_path):
    file = io.BytesIO()
    Figure(figsize=(5, 3), dpi=100).savefig(file)
    data = {"image/png": base64.b64encode(file.getvalue()).decode()}
    output = new_output("display_data", data, metadata={"image/png": {"alt": "Blank"}})
    (slide,) = slides_of(new_code_cell("plt.show()", outputs=[output]))
    assert 'alt="Blank" width="420"' in slide.body
    with Image.open(next(tmp_path.glob("*.webp"))) as shown:
        assert shown.size == (500, 300)
