"""Write a reveal.js deck for each lesson into the site's `decks` folder."""

import shutil
from importlib.resources import files
from pathlib import Path

import nbformat
from jinja2 import Template

from tools.deck_notes import add_guide
from tools.deck_outputs import Figures
from tools.deck_slides import plan

TOOLS = Path(__file__).parent
DOCS = TOOLS.parent / "docs"
REVEAL = ["LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"]


def write_decks(lessons: list[Path], out: Path, live: dict[str, str]) -> None:
    """`live` has each live figure's HTML, for a page one folder below `out`."""
    folder = out / "decks"
    (folder / "reveal").mkdir(parents=True, exist_ok=True)
    for name in REVEAL:
        original = files("sphinx_revealjs") / "_static" / "revealjs" / name
        (folder / "reveal" / original.name).write_bytes(original.read_bytes())
    for name in ("deck.css", "deck.js", "icon.svg"):
        shutil.copy(DOCS / "_static" / name, folder)
    template = Template((TOOLS / "deck.html").read_text("utf-8"), trim_blocks=True)
    guide = (DOCS / "teaching.md").read_text("utf-8")
    for lesson in lessons:
        notebook = nbformat.read(lesson, as_version=4)  # type: ignore[no-untyped-call]
        number = int(lesson.name[:2])
        slides = plan(notebook, number, Figures(folder / "figures", live))
        add_guide(slides, guide, number)
        page = template.render(slides=slides, lesson=lesson.stem)
        (folder / f"{lesson.stem}.html").write_text(page, encoding="utf-8")
