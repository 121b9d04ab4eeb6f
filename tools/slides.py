"""Decide where a lesson's slides begin, from an estimate of each cell's height in jupyterlab-deck.

The heights are in pixels at 1280 × 720. tests/browser/test_slides.py measures the real ones.
"""

import base64
import math
import re
from itertools import zip_longest
from typing import Any

ROOM = 640
CHARACTERS_PER_LINE = 135
SLIDERS = 70

# JupyterLab lets a notebook scroll past its end, which in a deck pushes the top of a slide out of
# sight. jupyterlab-deck brings an extension that applies styles from a notebook's metadata.
PRESENTING = "body[data-jp-deck-mode='presenting'] &"
DECK_STYLES = {":root": {f"{PRESENTING} .jp-WindowedPanel-outer::after": {"display": "none"}}}


def plan_slides(notebook: Any) -> None:
    """Start a slide at each heading, after each question to the room, and when one is full."""
    notebook.metadata["@deathbeds/jupyterlab-fonts"] = {"styles": DECK_STYLES}
    used, asked = math.inf, False
    for cell, following in zip_longest(notebook.cells, notebook.cells[1:]):
        needed = height(cell)
        # An invitation stays on the slide of the figure that it is about.
        invites = cell.source.startswith("> **Try it.**") or "figure below" in cell.source
        together = height(following) if invites else 0
        heading = cell.cell_type == "markdown" and cell.source.startswith("#")
        starts = heading or asked or used + needed + together > ROOM
        cell.metadata.pop("slideshow", None)
        if starts:
            cell.metadata["slideshow"] = {"slide_type": "slide"}
        used = needed + (0 if starts else used)
        asked = "**Predict first.**" in cell.source and not invites


def height(cell: Any) -> float:
    if cell.cell_type == "markdown":
        return 16 + sum(map(_block_height, cell.source.split("\n\n")))
    folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    lines = 1 if folded else cell.source.count("\n") + 1
    return 28 + 17 * lines + sum(map(_output_height, cell.outputs))


def _block_height(block: str) -> float:
    if block.startswith("#"):
        return 60
    if block.startswith("$$"):
        return 105 if "underbrace" in block or "cases" in block else 75
    visible = re.sub(r"\]\([^)]*\)|\\[a-z]+|[*$`{}]", "", block).splitlines()
    if block.startswith("|"):
        return sum(12 + 20 * _lines(row, 120) for row in visible)
    return 15 + 23 * sum(_lines(line, CHARACTERS_PER_LINE) for line in visible)


def _output_height(output: Any) -> float:
    html = output.get("data", {}).get("text/html", "")
    if image := re.search(r'width="(\d+)".*?base64,(.{32})', html):
        header = base64.b64decode(image[2])  # A PNG's size stands in bytes 16 to 24.
        shape = int.from_bytes(header[20:24]) / int.from_bytes(header[16:20])
        return 12 + int(image[1]) * shape + SLIDERS * ("<eh-live" in html)
    text = (
        output.get("text") or output.get("evalue") or output.get("data", {}).get("text/plain", "")
    )
    return 16 + (29 if "<table" in html else 24 if html else 17) * sum(
        _lines(line, 125) for line in text.splitlines()
    )


def _lines(text: str, width: int) -> int:
    return max(1, math.ceil(len(text) / width))
