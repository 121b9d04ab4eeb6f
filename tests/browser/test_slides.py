import shutil

import nbformat
import pytest

from benchmarks.lab import command
from evalhelpers.locations import lessons

LAST_RUN = """[...jupyterapp.shell.currentWidget.content.model.cells]
    .findLast((cell) => cell.type === "code").executionCount"""

# Go to the slide that starts at a cell, and measure it once its formulas and pictures are in.
MEASURE = """async (index) => {
    jupyterapp.shell.currentWidget.content.activeCellIndex = index;
    const first = jupyterapp.shell.currentWidget.content.widgets[index].node;
    const shown = () => [...document.querySelectorAll(".jp-Cell.jp-deck-mod-visible")];
    const unset = (cell) => [...cell.querySelectorAll(".jp-RenderedMarkdown")]
        .some((text) => text.textContent.includes("$"));
    const ready = () => shown()[0] === first && first.offsetHeight > 0 && !shown().some(unset);
    for (let wait = 0; wait < 300 && !ready(); wait++) await new Promise(requestAnimationFrame);
    const all = (selector) => shown().flatMap((cell) => [...cell.querySelectorAll(selector)]);
    await Promise.all(all("img").map((each) => each.decode()));
    await new Promise(requestAnimationFrame);
    const wide = all(".cm-scroller, .jp-RenderedHTMLCommon")
        .some((each) => each.scrollWidth > each.clientWidth + 1);
    const scroller = first.closest(".jp-WindowedPanel-outer");
    const scrolls = scroller.scrollHeight > scroller.clientHeight + 1;
    const bottom = shown().at(-1).getBoundingClientRect().bottom;
    return { ready: ready(), wide, scrolls, bottom };
}"""


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_every_slide_fits_and_its_sliders_are_live(lab, page, lesson):
    shutil.copy(lesson, lab.folder)
    cells = nbformat.read(lesson, as_version=4).cells
    lab.open(page, lesson.name)
    command(page, "notebook:run-all-cells")
    assert page.evaluate(LAST_RUN) == sum(cell.cell_type == "code" for cell in cells)
    command(page, "deck:start")
    faults = {}
    for index, cell in enumerate(cells):
        if "slideshow" in cell.metadata:
            slide = page.evaluate(MEASURE, index)
            if not slide["ready"] or slide["wide"] or slide["scrolls"] or slide["bottom"] > 720:
                faults[cell.id] = slide
        if cell.source.startswith("eh.explore"):
            figure = page.locator(".jp-deck-mod-visible eh-live")
            before = figure.locator("img").get_attribute("alt")
            slider = figure.get_by_role("slider").first
            slider.press("ArrowRight" if slider.input_value() == "0" else "ArrowLeft")
            figure.locator("img").and_(page.get_by_alt_text(before, exact=True)).wait_for(
                state="detached"
            )
            assert slider.is_visible()
    command(page, "deck:stop")
    command(page, "kernelmenu:shutdown")
    assert faults == {}
