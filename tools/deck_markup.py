"""Markdown, formulas and Python as the HTML of a slide."""

import re
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools.formulas import mathml

# A lesson's links lead to other lessons, and a deck's to their decks.
LESSON_LINK = re.compile(r'href="(?:\.\./notebooks/)?(\d\d_\w+)\.ipynb[^"]*"')
GUIDE_LINK = re.compile(r'<a href="[^":]*\.md[^"]*">(.*?)</a>')


class Block(NamedTuple):
    kind: str
    text: str


def _formula(latex: str, options: dict[str, Any]) -> str:
    if options["display_mode"]:  # On a slide it ends no sentence.
        return mathml(latex.strip().rstrip(".,"), "block")
    return mathml(latex, "inline")


MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=_formula)


def blocks(source: str) -> list[Block]:
    """A cell's paragraphs, headings, lists, tables, quotations and formulas."""
    lines = source.splitlines()
    return [
        Block(token.type.removesuffix("_open"), "\n".join(lines[slice(*token.map)]).strip())
        for token in MARKDOWN.parse(source)
        if token.level == 0 and token.map
    ]


def prose_html(source: str) -> str:
    html = LESSON_LINK.sub(r'href="\1.html"', MARKDOWN.render(source))
    return GUIDE_LINK.sub(r"\1", html)


def inline_html(source: str) -> str:
    return str(MARKDOWN.renderInline(source))


def code_html(source: str) -> str:
    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="source">{coloured.rstrip()}</pre>'
