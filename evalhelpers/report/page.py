"""The report as HTML. Every piece of text is escaped here."""

from collections.abc import Sequence
from html import escape
from typing import Any

GENERATOR = '<meta name="generator" content="evalhelpers">'
STYLE = """
body { font: 17px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 54rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h3 { margin: 1.8em 0 0.4em; border-bottom: 1px solid #ddd; }
li { margin: 0.3em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: 0.25em 0.7em; text-align: right; border-bottom: 1px solid #ddd; }
th[scope=row] { text-align: left; }
"""


def _listed(heading: str, sentences: Sequence[str]) -> str:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return f"<h3>{heading}</h3><ul>{items}</ul>" if sentences else ""


def body(
    findings: Sequence[str],
    table: str,
    pictures: Sequence[Any],
    steps: Sequence[str],
    left_out: Sequence[str],
) -> str:
    figures = "".join(f"<p>{picture._repr_html_()}</p>" for picture in pictures)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        + _listed("Findings", findings)
        + f'<h3>Test scores, with 95% intervals</h3><div style="overflow-x:auto">{table}</div>'
        + f"<h3>Figures</h3>{figures}"
        + _listed("Left out or reinterpreted", left_out)
        + _listed("What was done", steps)
        + "</div>"
    )


def document(title: str, content: str) -> str:
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">{GENERATOR}'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{STYLE}</style></head>"
        f"<body><h1>{escape(title)}</h1>{content}</body></html>\n"
    )
