"""A cell's saved outputs as the HTML of a slide."""

import ast
import base64
import hashlib
import io
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from bs4 import BeautifulSoup
from PIL import Image

from evalhelpers.plots.picture import SHOWN_PIXELS_PER_INCH

# More white than lies between a title's lines, and less than lies below its last.
TITLE_GAP_INCHES = 0.095
# Any larger, and a figure's labels would outgrow the slide's text.
MOST_PIXELS_PER_INCH = 152


@dataclass(frozen=True)
class Figures:
    """Still figures are written into `folder`. `live` has the HTML of the others, by name."""

    folder: Path
    live: dict[str, str]

    def html(self, output: Any) -> str:
        """The output's figure, or nothing if it has none."""
        data = output.get("data", {})
        page = BeautifulSoup(data.get("text/html", ""), "html.parser")
        if element := page.find("eh-live"):
            return self.live[str(element["data-name"])]
        tag: Any = page.find("img") or {}
        payload = tag.get("src", "").partition("base64,")[2] or data.get("image/png")
        if not payload:
            return ""
        image = Image.open(io.BytesIO(base64.b64decode(payload)))
        picture = image.convert("RGB")
        if data.get("text/plain", "").startswith("<Figure: "):
            dots_per_inch = image.width * SHOWN_PIXELS_PER_INCH / int(tag["width"])
            picture = without_title(picture, round(TITLE_GAP_INCHES * dots_per_inch))
        else:  # Plain matplotlib records its resolution.
            dots_per_inch = image.info["dpi"][0]
        name = f"{hashlib.sha256(payload.encode()).hexdigest()[:12]}.webp"
        self.folder.mkdir(parents=True, exist_ok=True)
        picture.save(self.folder / name, lossless=True)
        alt = tag.get("alt") or output.metadata.get("image/png", {}).get("alt", "")
        inches = picture.width / dots_per_inch
        return (
            f'<img src="{self.folder.name}/{name}" alt="{escape(alt)}" '
            f'width="{inches * SHOWN_PIXELS_PER_INCH:.0f}" '
            f'style="max-width:{inches * MOST_PIXELS_PER_INCH:.0f}px">'
        )


def without_title(picture: Image.Image, gap: int) -> Image.Image:
    """The ink below the first `gap` white rows. The slide sets the title as text."""
    ink = np.asarray(picture.convert("L")) < 250
    rows = np.flatnonzero(ink.any(axis=1))
    top = int(rows[1:][np.diff(rows) > gap][0])
    columns = np.flatnonzero(ink[top:].any(axis=0))
    return picture.crop((int(columns[0]), top, int(columns[-1]) + 1, int(rows[-1]) + 1))


def figure_title(source: str) -> str:
    """The first `title=` in a cell, if it is written out."""
    titles = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.keyword) and node.arg == "title"
    ]
    first = min(titles, key=lambda node: node.lineno).value if titles else None
    # It is plain text, and will be read as Markdown.
    return re.sub(r"([$*_<])", r"\\\1", str(first.value)) if isinstance(first, ast.Constant) else ""


def text_html(output: Any) -> str:
    """The output's words or table, or nothing if it is a figure."""
    data = output.get("data", {})
    if output.output_type == "error":
        return f'<pre class="problem">{escape(f"{output.ename}: {output.evalue}")}</pre>'
    if output.get("name") == "stderr":  # A warning, between its place and its line of code.
        message = re.sub(r"(?m)^<cell>:\d+: |^  .*\n?", "", output.text)
        return f'<pre class="problem">{escape(message.strip())}</pre>'
    if "image/png" in data or "<img" in data.get("text/html", ""):
        return ""
    if "text/html" in data:
        page = BeautifulSoup(data["text/html"], "html.parser")
        for style in page("style"):
            style.decompose()
        for tag in page(True):
            tag.attrs = {
                key: tag[key] for key in ("scope", "colspan", "rowspan") if key in tag.attrs
            }
            if tag.name == "th" and not tag.get_text(strip=True):
                tag.name, tag.attrs = "td", {}
        return f'<div class="shown">{page}</div>'
    text = output.get("text") or data.get("text/plain", "")
    return f'<pre class="printed">{escape(text.rstrip())}</pre>' if text.strip() else ""
