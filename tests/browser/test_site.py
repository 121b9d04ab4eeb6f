"""The built site, as a reader's browser meets it."""

import re
import subprocess
import sys
import threading
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import nbformat
import pytest
from playwright.sync_api import expect

import evalhelpers as eh
from evalhelpers.locations import lessons

ROOT = Path(__file__).parents[2]
PHONE = {"width": 375, "height": 667}


def build(out):
    command = [sys.executable, "-m", "tools.build_site", out]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("served") / "course"
    result = build(out)
    assert result.returncode == 0, result.stderr
    return out


@pytest.fixture(scope="module")
def site(folder):
    """The site's address. It is below the server's root, as on most hosts."""
    handler = partial(QuietHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


@pytest.fixture(params=["served", "from disk"])
def either(request, site, folder):
    return site if request.param == "served" else f"{folder.as_uri()}/"


def pages(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.html"))


def page_of(lesson):
    return f"notebooks/{lesson.stem}.html"


def test_every_page_loads_whole_and_from_the_site_alone(page, site, folder):
    faults = []

    def refuse(route):
        faults.append(f"outside: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(site), refuse)
    page.on("requestfailed", lambda request: faults.append(f"failed: {request.url}"))
    page.on("response", lambda reply: reply.status < 400 or faults.append(f"missing: {reply.url}"))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    for name in pages(folder):
        page.goto(site + name, wait_until="networkidle")
    assert faults == []


def test_every_link_within_the_site_resolves(folder):
    for name in pages(folder):
        for link in re.findall(r'<a [^>]*href="([^":]+)"', (folder / name).read_text("utf-8")):
            target, anchor = urldefrag(urljoin(name, unescape(link)))
            assert (folder / target).is_file(), f"{name}: {link}"
            if anchor and name != "genindex.html":
                assert f'id="{anchor}"' in (folder / target).read_text("utf-8"), f"{name}: {link}"


def test_no_page_scrolls_sideways_on_a_phone(page, site, folder):
    page.set_viewport_size(PHONE)
    for name in pages(folder):
        page.goto(site + name)
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name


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


def test_a_figure_opens_full_size(page, either):
    page.goto(either + page_of(lessons()[0]))
    page.locator("a.full-size").first.click()
    expect(page).to_have_url(re.compile(r"\.png$"))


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
    expect(page).to_have_url(re.compile(r"/live/.*\.png$"))


def test_the_sheet_prints_on_one_page(page, site):
    page.goto(site + "docs/which_metric.html")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1


def test_every_public_name_has_an_entry(folder):
    entries = set(
        re.findall(r'id="evalhelpers\.(\w+)', (folder / "docs/api.html").read_text("utf-8"))
    )
    assert entries == set(eh.__all__)


def test_a_second_build_keeps_the_frames_and_drops_stale_pages(folder):
    def frames():
        return {path: path.stat().st_mtime_ns for path in (folder / "live").rglob("*.png")}

    before, stale = frames(), folder / "notebooks" / "99_removed.html"
    stale.touch()
    assert build(folder).returncode == 0
    assert frames() == before
    assert not stale.exists()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "new or empty folder" in build(tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
