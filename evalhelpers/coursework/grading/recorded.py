"""Answers that are saved in a notebook, so that marking need not fit the student's model again.

A check cell hides the answer in its output. That is the student's own word, as any answer is.
"""

import ast
import base64
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evalhelpers.coursework.feedback import Note
from evalhelpers.coursework.grading.outcomes import Outcome

RECORD = re.compile(r"evalhelpers-answer:(\w+):([A-Za-z0-9_=-]+)")
UNREADABLE = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)


@dataclass(frozen=True, repr=False, kw_only=True)
class Receipt(Note):
    name: str
    answer: Any

    def _repr_html_(self) -> str:
        packed = base64.urlsafe_b64encode(json.dumps(self.answer).encode()).decode()
        record = f"evalhelpers-answer:{self.name}:{packed}"
        return f'{super()._repr_html_()}<span data-record="{record}"></span>'


def saved_answer(name: str, notebook: str, cells: Sequence[str]) -> Outcome | None:
    """A value that is typed out comes first, since it may have been edited after its check."""
    mentions = [cell for cell in cells if re.search(rf"(?m)^[ \t]*{name}\b", cell)]
    with suppress(*UNREADABLE):
        match ast.parse("".join(mentions[-1:])).body:
            case [ast.Assign([ast.Name(target)], value)] if target == name:
                typed = json.loads(json.dumps(ast.literal_eval(value)))
                if not (outcome := Outcome.of({"value": typed})).blank:
                    return outcome
    records = dict(RECORD.findall(notebook))
    with suppress(KeyError, *UNREADABLE):
        return Outcome.of({"value": json.loads(base64.urlsafe_b64decode(records[name]))})
    return None
