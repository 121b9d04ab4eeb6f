"""Add what the instructor's guide says about a lesson to its slides' speaker notes."""

import re

from tools.deck_markup import inline_html, prose_html
from tools.deck_slides import Slide

LEAD = re.compile(r"(?m)^(?=\*\*(?:Ask|Demonstrate|Misconceptions))")


def add_guide(slides: list[Slide], guide: str, number: int) -> None:
    """The timing opens the deck. Each other passage goes where the lecturer will need it."""
    section = re.search(rf"(?ms)^## Lesson {number}:.*?\n(.*?)(?=^## |\Z)", guide)
    for passage in LEAD.split(section[1]) if section else []:
        _place(slides, " ".join(passage.split())).notes.append(prose_html(passage))


def _place(slides: list[Slide], passage: str) -> Slide:
    wanted = []
    if passage.startswith("**Ask"):
        heading = re.match(r'[^:"]*"(.+?)"', passage)
        within = [s for s in slides if heading and s.section == inline_html(heading[1])]
        questions = [slide for slide in within or slides if slide.kind == "predict"]
        questions.sort(key=lambda slide: -len(_words(slide.body) & _words(passage)))
        wanted = questions or within
    elif passage.startswith("**Demonstrate"):
        wanted = [slide for slide in slides if slide.kind == "live"]
    elif passage.startswith("**Misconceptions"):
        wanted = [slide for slide in slides if slide.section == "Recap"]
    return (wanted or slides)[0]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", text.lower()))
