"""Formulas for the site's pages and decks."""

import re
from html import escape

from latex2mathml.converter import convert


def mathml(latex: str, display: str) -> str:
    """Browsers draw MathML themselves, so the site needs no script or font for formulas."""
    markup = convert(latex, display=display)
    # The converter passes on a command that it does not know as if it were a variable's name.
    if unknown := re.search(r"\\[A-Za-z]+", markup):
        raise ValueError(f"latex2mathml does not know {unknown[0]}, in {latex}")
    # It leaves out the thin space that TeX puts around a function's name.
    markup = re.sub(r"<mi>(log|ln|exp)</mi>", r'<mo lspace=".17em" rspace=".17em">\1</mo>', markup)
    # Between two <mtext>s, a browser gives an operator no space.
    markup = re.sub(r"<mtext>(.*?)</mtext>", r'<mi mathvariant="normal">\1</mi>', markup)
    return markup.replace("<math ", f'<math alttext="{escape(latex)}" ', 1)
