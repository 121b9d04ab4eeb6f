"""Sphinx settings. tools/build_site.py lays out the sources and runs the build."""

import re
from typing import Any

from docutils import nodes  # type: ignore[import-untyped,unused-ignore]
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from tools.formulas import mathml

project = "evalhelpers"
copyright = "2027 The evalhelpers developers"
extensions = ["myst_nb", "sphinx.ext.autodoc"]

nb_execution_mode = "off"
nb_merge_streams = True
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
# A page that is only linked to, such as a licence, needs no place in the sidebar.
suppress_warnings = ["toc.not_included"]

default_role = "literal"
add_module_names = False
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
# Spelled out, ArrayLike alone fills a phone's screen.
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "evalhelpers"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_js_files = ["site.js"]
html_favicon = "_static/icon.svg"
html_copy_source = False
html_math_renderer = "mathml"


def _inline_math(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(mathml(node.astext(), "inline"))
    raise nodes.SkipNode


def _block_math(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(f'<div class="formula">{mathml(node.astext(), "block")}</div>')
    raise nodes.SkipNode


def _docstring_as_plain_text(*event: Any) -> None:
    """Docstrings are written for `eh.name?`, where |y| is a size and not a substitution."""
    lines: list[str] = event[-1]
    in_example = False
    for number, line in enumerate(lines):
        in_example = line.startswith(">>>") or (in_example and bool(line))
        if not in_example:
            lines[number] = re.sub(r"(`[^`]*`)|([|*_])", lambda m: m[1] or "\\" + m[2], line)


def _link_images(app: Sphinx, page: nodes.document) -> None:
    """Sphinx links an image to its full-size file only if it has a width."""
    for image in page.findall(nodes.image):
        image.setdefault("width", "100%")


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_inline_math, None), (_block_math, None))
    app.connect("autodoc-process-docstring", _docstring_as_plain_text)
    app.connect("doctree-read", _link_images)
