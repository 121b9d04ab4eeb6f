"""The built site, as a reader's browser meets it."""

import re
import subprocess
import sys
from html import unescape
from urllib.parse import urldefrag, urljoin

import nbformat
import pytest
from playwright.sync_api import expect

import evalhelpers as eh
from evalhelpers.locations import lessons

PHONE = {"width": 390, "height": 667}


def pages(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.html"))


def reading_pages(folder):
    """The decks have a layout and tests of their own."""
    return [name for name in pages(folder) if not name.startswith("decks/")]


def page_of(lesson):
    return f"notebooks/{lesson.stem}.html"


def test_every_page_loads_whole_and_from_the_site_alone(page, site, folder):
    faults = []

    def refuse(route):
        faults.append(f"outside: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(site), refuse)

    def note(request):
        if "ABORTED" not in request.failure:  # Leaving a page cancels its icon.
            faults.append(f"failed: {request.url}")

    page.on("requestfailed", note)
    page.on("response", lambda reply: reply.status < 400 or faults.append(f"missing: {reply.url}"))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    for name in pages(folder):
        page.goto(site + name, wait_until="networkidle")
    assert not faults, "\n".join(faults)


def test_every_link_within_the_site_resolves(folder):
    for name in pages(folder):
        for link in re.findall(r'<a [^>]*href="([^":]+)"', (folder / name).read_text("utf-8")):
            target, anchor = urldefrag(urljoin(name, unescape(link)))
            assert (folder / target).is_file(), f"{name}: {link}"
            if anchor and name != "genindex.html":
                assert f'id="{anchor}"' in (folder / target).read_text("utf-8"), f"{name}: {link}"


# What reaches beyond its box, with no sign above it or no way to scroll it by keyboard.
CUT_OFF = """() => [...document.querySelectorAll("article *")]
    .filter(box => /auto|scroll/.test(getComputedStyle(box).overflowX) && !box.matches("textarea"))
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .filter(box => box.tabIndex < 0 || !box.previousElementSibling?.matches(".scroll-sign"))
    .map(box => box.outerHTML.slice(0, 100))"""
# A figure's ticks are 12 points, which is 20 of the 120 dots that it has to the inch.
TICK_PIXELS = "images => images.map(image => 20 * image.width / image.naturalWidth)"


def test_on_a_phone_figures_are_legible_and_what_scrolls_says_so(page, site, folder):
    page.set_viewport_size(PHONE)
    for name in reading_pages(folder):
        page.goto(site + name)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
        page.evaluate(
            "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }"
        )
        assert page.evaluate(CUT_OFF) == [], name
        assert all(size >= 10 for size in page.locator(".text_html img").evaluate_all(TICK_PIXELS))


def test_sliders_stay_in_sight_while_their_figure_is_scrolled(page, site):
    page.set_viewport_size(PHONE)
    page.goto(site + "index.html")
    page.locator(".text_html[tabindex]").press("ArrowRight")
    page.wait_for_function("document.querySelector('.text_html').scrollLeft > 20")
    box = page.locator(".eh-live-controls").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE["width"]


def test_no_page_has_a_serious_accessibility_finding(page, site, folder, serious_findings):
    found = []
    for number, name in enumerate(reading_pages(folder)):
        # The pages share their styles, so each takes one of the four conditions.
        page.emulate_media(color_scheme="dark" if number % 2 else "light")
        page.set_viewport_size(PHONE if number % 4 > 1 else {"width": 1280, "height": 720})
        page.goto(site + name)
        found += serious_findings(page)
    assert found == []


def test_the_keyboard_reaches_the_text_and_on_a_phone_the_lessons(page, site):
    page.set_viewport_size(PHONE)
    page.goto(site + "index.html")
    page.get_by_role("link", name="Skip to content").press("Enter")
    start = page.get_by_role("link", name="Start the course")
    for _ in range(3):
        if start.evaluate("link => link !== document.activeElement"):
            page.keyboard.press("Tab")
    expect(start).to_be_focused()
    lesson = page.locator(".sidebar-tree a").nth(3)
    lesson.press("Tab")
    expect(lesson).to_be_in_viewport()


def test_print_has_no_skip_link_and_cuts_no_code(page, site):
    page.set_viewport_size({"width": 680, "height": 960})  # A4, less its margins.
    page.emulate_media(media="print")
    for lesson in lessons():
        page.goto(site + page_of(lesson))
        expect(page.locator(".skip-to-content")).to_be_hidden()
        cut = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).length"
        assert page.locator("article :is(pre, .text_html)").evaluate_all(cut) == 0, lesson.name


def test_the_pictures_and_a_first_load_are_small(page, site, folder):
    pictures = [path for path in folder.rglob("*") if path.suffix in (".png", ".webp")]
    assert sum(path.stat().st_size for path in pictures) < 25e6
    for lesson in lessons():
        page.goto(site + page_of(lesson))
        sizes = page.evaluate("performance.getEntries().map(each => each.decodedBodySize ?? 0)")
        assert 100e3 < sum(sizes) < 1e6, lesson.name


def test_the_home_page_makes_its_case_in_one_screen(page, site):
    page.goto(site + "index.html")
    expect(page.get_by_role("link", name="Start the course")).to_be_in_viewport(ratio=1)
    page.get_by_role("slider").press("Home")
    expect(page.get_by_alt_text("doing nothing is 99.9% accurate")).to_be_in_viewport(ratio=1)


def test_a_lesson_offers_its_notebook_and_a_course_that_installs(page, site, tmp_path):
    lesson = lessons()[7]
    page.goto(site + page_of(lesson))
    with page.expect_download() as notebook:
        page.get_by_role("link", name="Download the notebook").click()
    assert notebook.value.suggested_filename == lesson.name
    assert notebook.value.path().read_bytes() == lesson.read_bytes()

    page.get_by_role("link", name="Get the whole course").click()
    with page.expect_download() as course:
        page.get_by_role("link", name="Download the whole course").click()
    course.value.save_as(tmp_path / "course.zip")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--target", "installed"]
    install = [sys.executable, "-m", "pip", "install", "--quiet", *offline, "course.zip"]
    subprocess.run(install, cwd=tmp_path, check=True)
    # Python looks in its working folder first.
    start = [sys.executable, "-m", "evalhelpers", "start", "--no-launch", tmp_path / "mine"]
    subprocess.run(start, cwd=tmp_path / "installed", check=True)
    assert (tmp_path / "mine" / lesson.name).read_bytes() == lesson.read_bytes()
    assert (tmp_path / "installed/evalhelpers/bundled/data/houses.csv.gz").is_file()


def test_steps_for_jupyter_are_labelled_as_such(page, site):
    page.goto(site + page_of(lessons()[0]))
    step = page.locator("article p", has_text="Shift+Enter").first
    expect(page.locator(".in-notebook", has=page.get_by_text("Shift+Enter")).first).to_be_visible()
    expect(step.locator("strong", has_text="Shift+Enter").first).to_be_visible()


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.stem)
def test_a_lesson_keeps_its_formulas_figures_folds_and_errors(page, site, lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    html = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    stills = re.sub(r"<eh-live.*?</eh-live>", "", html, flags=re.DOTALL)
    page.goto(site + page_of(lesson))
    text = page.locator("article").inner_text()

    assert page.locator("math[display=block]").count() == prose.count("$$") // 2
    assert not re.search(r"\$\$|\\(frac|text|lambda)", text)
    alts = page.locator("a.full-size img").evaluate_all("images => images.map(i => i.alt)")
    assert alts == [unescape(alt) for alt in re.findall(r'<img alt="([^"]+)"', stills)]
    folded = sum(cell.metadata.get("jupyter", {}).get("source_hidden", False) for cell in cells)
    assert page.locator("details:not([open]) .cell_input").count() == folded
    assert all(output.evalue in text for output in outputs if output.output_type == "error")


def test_a_fraction_is_stacked(page, either):
    page.goto(either + "notebooks/06_precision_recall_f1.html")
    top, bottom = (part.bounding_box() for part in page.locator("mfrac > *").all()[:2])
    assert top["y"] + top["height"] <= bottom["y"]


def test_search_finds_a_lesson(page, either):
    page.goto(either + "index.html")
    page.locator("input[name=q]").fill("lynx")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="Precision, recall").first.click()
    expect(page.locator("h1")).to_contain_text("6. Precision, recall and F1")


@pytest.mark.parametrize(
    ("words", "anchor"),
    [
        ("recall", "glossary.html#term-recall"),
        ("AUC", "glossary.html#term-area-under-the-curve"),
        ("Brier score", "glossary.html#term-brier-score"),
        ("eh.grid_search", "api.html#evalhelpers.grid_search"),
        ("eh.draw.bars()", "api.html#evalhelpers.draw.bars"),
    ],
)
def test_search_puts_the_definition_first(page, site, words, anchor):
    page.goto(site + "index.html")
    page.locator("input[name=q]").fill(words)
    page.keyboard.press("Enter")
    page.locator("#search-results li a").first.click()
    expect(page).to_have_url(re.compile(re.escape(anchor)))
    expect(page.locator(":target")).to_be_in_viewport()


def test_every_example_runs_when_pasted(page, site):
    page.goto(site + "docs/api.html")
    examples = page.locator("dd pre").all_inner_texts()
    assert len(examples) > 40
    for example in examples:
        exec(example, {})


def test_after_back_the_sliders_their_labels_and_the_picture_agree(page, either):
    page.goto(either + page_of(lessons()[1]))
    figure = page.locator("eh-live[data-name=degree]")
    figure.get_by_role("slider").first.press("End")
    expect(figure.get_by_alt_text("Degree 9")).to_be_visible()
    page.get_by_role("link", name="Get the whole course").click()
    page.wait_for_url("**/installing.html")
    page.go_back()
    page.wait_for_timeout(300)  # A form is restored after the page has loaded.
    degree = int(figure.get_by_role("slider").first.input_value()) + 1
    expect(figure.locator(".eh-live-value").first).to_have_text(str(degree))
    expect(figure.get_by_alt_text(f"Degree {degree}")).to_be_visible()


def test_a_frame_that_fails_to_load_is_marked_and_tried_again(page, site):
    page.route("**/prevalence/0.webp", lambda route: route.abort())
    page.goto(site + "index.html")
    page.get_by_role("slider").press("Home")
    expect(page.locator("eh-live").get_by_role("status")).to_contain_text("did not load")
    expect(page.locator("eh-live img")).to_have_css("opacity", "0.25")
    page.unroute("**/prevalence/0.webp")
    expect(page.get_by_alt_text("99.9% accurate")).to_have_css("opacity", "1")


def test_firefox_moves_sliders_goes_back_and_stacks_fractions(firefox, either):
    agreed_degree = """(() => {
        const figure = document.querySelector("eh-live");
        const degree = figure.querySelector("input").valueAsNumber + 1;
        return figure.querySelector("img").alt.startsWith(`Degree ${degree}`)
            && figure.querySelector(".eh-live-value").textContent == degree && degree;
    })()"""
    firefox.goto(either + page_of(lessons()[1]))
    firefox.wait_for("document.querySelector('eh-live input').focus() ?? true")
    firefox.press("\ue010")  # End
    assert firefox.wait_for(agreed_degree) == 9
    firefox.goto(either + "notebooks/06_precision_recall_f1.html")
    edge = "document.querySelector('mfrac').children[{}].getBoundingClientRect().{}".format
    assert firefox.wait_for(edge(0, "bottom")) <= firefox.wait_for(edge(1, "top"))
    firefox.browse("traverseHistory", delta=-1)
    assert firefox.wait_for(agreed_degree) in (2, 9)
    firefox.browse("reload", wait="complete")  # Firefox restores a form then too.
    assert firefox.wait_for(agreed_degree) in (2, 9)


def test_a_figure_opens_full_size(page, either):
    page.goto(either + page_of(lessons()[0]))
    page.locator("a.full-size").first.click()
    expect(page).to_have_url(re.compile(r"\.webp$"))


def test_a_slider_moved_by_keyboard_changes_the_picture(page, either):
    live = [lesson for lesson in lessons() if "<eh-live" in lesson.read_text("utf-8")]
    assert live
    for lesson in live:
        page.goto(either + page_of(lesson))
        expect(page.locator("eh-live input, eh-live select").first).to_be_visible()
        for figure in page.locator("eh-live:has(input[type=range])").all():
            slider, picture = figure.locator("input[type=range]").first, figure.locator("img").first
            before = picture.get_attribute("src")
            at_end = slider.input_value() == slider.get_attribute("max")
            slider.press("ArrowLeft" if at_end else "ArrowRight")
            expect(picture).not_to_have_attribute("src", before)
            assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)")
    picture.click()
    expect(page).to_have_url(re.compile(r"/live/.*\.webp$"))


def test_the_sheet_prints_on_one_page(page, site):
    page.goto(site + "docs/which_metric.html")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1


def test_every_public_name_has_an_entry(folder):
    entries = set(
        re.findall(r'id="evalhelpers\.(\w+)', (folder / "docs/api.html").read_text("utf-8"))
    )
    assert entries == set(eh.__all__)


def test_a_second_build_keeps_the_frames_and_drops_stale_pages(build, tmp_path):
    def frames():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "live").rglob("*.webp")}

    assert build(tmp_path, "--only").returncode == 0
    before, stale = frames(), tmp_path / "notebooks" / "99_removed.html"
    stale.touch()
    assert build(tmp_path, "--only").returncode == 0
    assert frames() == before != {}
    assert not stale.exists()


def test_a_folder_of_other_files_is_left_alone(build, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "new or empty folder" in build(tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
