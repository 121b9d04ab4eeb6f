"""Lay out the site's sources for Sphinx.

Pages keep their places in the repository, so one relative link works on a git host and on the site.
Only the home page moves, to the top. What a git host cannot show is added here.
"""

import inspect
import json
import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import evalhelpers as eh
from evalhelpers.locations import lessons
from tools.site_downloads import COURSE, repository_address, set_apart_jupyter_steps, ways_on
from tools.site_exercises import place_exercises
from tools.site_figures import home_figure, place_figures, read_lesson

ROOT = Path(__file__).resolve().parent.parent
HOME = "docs/index.md"
API = "docs/api.md"
MOVED = {HOME: "index.md", "README.md": "index.md"}
BESIDE_THE_LESSONS = ["docs/which_metric.md", "docs/glossary.md", "docs/teaching.md"]
THE_PACKAGE = ["docs/reference.md", API]
# The path in `[text](path#part)` or in `[label]: path`, unless it is a full address.
LINK = re.compile(r"(\]\(|^\[[^\]\n]+\]: +)(?!\w+:)([^\s)#]+)", re.MULTILINE)
HEADING = re.compile(r"^#+ .*", re.MULTILINE)
PARTS = {
    "Part I: the core": slice(10),
    "Part II: in practice": slice(10, 15),
    "Part III: in the world": slice(15, None),
}
HOME_CAPTION = (
    "**Try it.** Drag the slider to the left. As fraud gets rare, a rule that calls every payment "
    "good becomes almost perfectly accurate, and it never catches a fraud.\n\n"
)
API_HEADINGS = {
    "datasets": "Data",
    "models": "Models",
    "metrics": "Metrics",
    "predictions": "Predictions and intervals",
    "inference": "Predictions and intervals",
    "splitting": "Splitting and choosing",
    "selection": "Splitting and choosing",
    "plots": "Figures",
    "draw": "Figures",
    "explore": "Live figures",
    "errors": "Errors and warnings",
}


def write_sources(sources: Path, out: Path, live: dict[str, str], chosen: list[Path]) -> None:
    """Write every page, and every file that a page links to."""
    sidebar = _sidebar()
    wanted = [HOME, *(page for pages in sidebar.values() for page in pages)]

    def relink(text: str, page: str) -> str:
        def follow(link: re.Match[str]) -> str:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(page), link[2]))
            if target.startswith("..") or not (ROOT / target).is_file():
                return link[0]  # Sphinx reports it, with its line.
            if target not in wanted and target not in MOVED:
                wanted.append(target)
            here = posixpath.dirname(MOVED.get(page, page)) or "."
            return link[1] + posixpath.relpath(MOVED.get(target, target), here)

        return LINK.sub(follow, text)

    for page in wanted:  # It grows as links are followed.
        original, copy = ROOT / page, sources / MOVED.get(page, page)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if original.suffix == ".ipynb":
            notebook = read_lesson(original)
            if original not in chosen:
                _keep_headings(notebook)
            place_figures(notebook, out, live)
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = relink(cell.source, page)
                elif cell.metadata.get("jupyter", {}).get("source_hidden"):
                    _fold(cell)
            place_exercises(notebook, original)
            _point_to_the_notebook(notebook, original, out)
            copy.write_text(json.dumps(notebook), encoding="utf-8")
        elif original.suffix == ".md":
            text = relink(original.read_text(encoding="utf-8"), page)
            copy.write_text(_with_generated_parts(text, page, sidebar, live), encoding="utf-8")
        else:
            shutil.copy(original, copy)


def _sidebar() -> dict[str, list[str]]:
    docs = sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").glob("*.md"))
    others = [page for page in docs if page not in [HOME, *BESIDE_THE_LESSONS, *THE_PACKAGE]]
    pages = [f"notebooks/{lesson.name}" for lesson in lessons()]
    return {
        **{part: pages[numbers] for part, numbers in PARTS.items()},
        "Beside the lessons": [*BESIDE_THE_LESSONS, "data/README.md"],
        "The package": THE_PACKAGE + others,
    }


def _keep_headings(notebook: Any) -> None:
    """Other pages link to them."""
    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    prose[0].source = "\n".join(line for cell in prose for line in HEADING.findall(cell.source))
    notebook.cells = prose[:1]


def _point_to_the_notebook(notebook: Any, lesson: Path, out: Path) -> None:
    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    for cell in prose:
        if "exercise" not in cell.metadata:
            cell.source = set_apart_jupyter_steps(cell.source, lesson)
    for cell in notebook.cells:
        if "Not tried yet" in str(cell.get("outputs")):  # A blank that only Jupyter can check.
            cell.outputs = []
    title, _, rest = prose[0].source.partition("\n")
    prose[0].source = f"{title}\n\n{ways_on(lesson, out, repository_address())}\n\n{rest}"


def _fold(cell: Any) -> None:
    cell.metadata["tags"] = [*cell.metadata.get("tags", []), "hide-input"]
    cell.metadata["mystnb"] = {"code_prompt_show": "Show code", "code_prompt_hide": "Hide code"}


def _with_generated_parts(
    text: str, page: str, sidebar: dict[str, list[str]], live: dict[str, str]
) -> str:
    archive = posixpath.relpath(f"{COURSE}.zip", posixpath.dirname(MOVED.get(page, page)) or ".")
    download = f'<p class="ways-on"><a href="{archive}" download>Download the whole course</a></p>'
    text = text.replace("<!-- The site offers the course's download here. -->", download)
    if page == API:
        return text.replace("<!-- The site lists the public names here. -->", _api())
    if page != HOME:
        return text
    text = text.replace(
        "<!-- The site shows a live figure here. -->", HOME_CAPTION + home_figure(live)
    )
    # Sphinx gives a sidebar entry to the section that holds it, so they all go in one place.
    trees = [
        f"```{{toctree}}\n:caption: {caption}\n"
        + (":maxdepth: 1\n" if caption in PARTS else ":hidden:\n")
        + "\n".join(["", *pages, "```\n"])
        for caption, pages in sidebar.items()
    ]
    return text.replace("<!-- The site lists the lessons here. -->", "\n".join(trees))


def _api() -> str:
    sections: dict[str, list[str]] = defaultdict(list, {h: [] for h in API_HEADINGS.values()})
    for name in sorted(vars(eh)["__all__"], key=str.lower):
        value = getattr(eh, name)
        layer = inspect.getmodule(value).__name__.split(".")[1]  # type: ignore[union-attr]
        sections[API_HEADINGS.get(layer, layer.capitalize())] += _directives(name, value)
    return "\n".join(
        f"## {heading}\n\n```{{eval-rst}}\n" + "\n\n".join(entries) + "\n```\n"
        for heading, entries in sections.items()
        if entries
    )


def _directives(name: str, value: object) -> Iterator[str]:
    # `::` marks where the module ends, so that `draw.bars` is shown as users type it.
    if inspect.ismodule(value):
        for member in value.__all__:
            yield from _directives(f"{name}.{member}", getattr(value, member))
    elif not inspect.isclass(value):
        yield f".. autofunction:: evalhelpers::{name}"
    elif issubclass(value, BaseException):
        yield f".. autoexception:: evalhelpers::{name}\n   :show-inheritance:"
    else:
        yield f".. autoclass:: evalhelpers::{name}\n   :members:\n   :undoc-members:"
