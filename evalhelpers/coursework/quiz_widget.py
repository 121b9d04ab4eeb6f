"""Carries a quiz's answers from the browser to the kernel.

It is never displayed, because a displayed widget is saved with the notebook and reopens as an
error. Its script finds the plain <eh-quiz> output by a key.
"""

import secrets
from collections.abc import Callable
from pathlib import Path

import traitlets
from anywidget import AnyWidget

SCRIPT = Path(__file__).with_name("quiz.js")


class QuizWidget(AnyWidget):
    _esm = SCRIPT.read_text("utf-8") + "\nexport default { initialize: globalThis.ehQuiz.connect };"
    key = traitlets.Unicode().tag(sync=True)
    letters = traitlets.Unicode().tag(sync=True)

    def __init__(self, letters: str, record: Callable[[str], str | None]) -> None:
        super().__init__(key=secrets.token_hex(8), letters=letters)
        self._record = record
        self.on_msg(self._answer)

    def _answer(self, _widget: object, message: dict[str, str], _buffers: object) -> None:
        self.letters = message["letters"]  # A page that is reloaded starts from these.
        self.send({"trouble": self._record(self.letters)})
