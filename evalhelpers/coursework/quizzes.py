"""A quiz is plain HTML that unfolds, so it works unrun, untrusted and on the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evalhelpers.coursework.diagnosis import chosen_option
from evalhelpers.coursework.exercise import Option, Unit, lettered
from evalhelpers.coursework.feedback import Feedback, inline_html
from evalhelpers.errors import InputError


def _explained(option: Option) -> str:
    return f"{'Right.' if option.right else 'No.'} {option.says}"


@dataclass(frozen=True, repr=False)
class Quiz:
    unit: Unit

    def _footer(self) -> str:
        call = f'eh.quiz("{self.unit.name}", answers="{"a" * len(self.unit.quiz)}")'
        return f"To record your result, put your own letters in `{call}`."

    def __repr__(self) -> str:
        lines = []
        for number, question in enumerate(self.unit.quiz, start=1):
            lines.append(f"{number}. {question.text}")
            lines += [
                f"   {letter}) {option.text}" for letter, option in lettered(question.options)
            ]
        return "\n".join([*lines, self._footer()])

    def _repr_html_(self) -> str:
        parts = []
        for number, question in enumerate(self.unit.quiz, start=1):
            asked = f"<strong>{number}. {inline_html(question.text)}</strong>"
            parts.append(f'<p style="margin:0.6em 0 0.1em">{asked}</p>')
            # Sharing a name makes opening one explanation close the last.
            parts += [
                f'<details name="{self.unit.name}">'
                f"<summary>{letter}) {inline_html(option.text)}</summary>"
                '<p style="margin:0.1em 0 0.3em 1.2em">'
                f"<em>{inline_html(_explained(option))}</em></p></details>"
                for letter, option in lettered(question.options)
            ]
        footer = f'<p style="margin:0.6em 0 0">{inline_html(self._footer())}</p>'
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}{footer}</div>'

    def mark(self, answers: str | Sequence[str]) -> Feedback:
        questions = self.unit.quiz
        letters = re.findall(r"[^\W\d]", answers) if isinstance(answers, str) else answers
        fits = isinstance(letters, Sequence) and len(letters) == len(questions)
        chosen = (
            [chosen_option(q.options, a) for q, a in zip(questions, letters, strict=True)]
            if fits
            else [None]
        )
        options = [option for option in chosen if option]
        if len(options) != len(questions):
            raise InputError(
                f"answers must be {len(questions)} letters, one of the options of each question, "
                f"not {answers!r}."
            )
        wrong = [
            f"{n}. {option.says}" for n, option in enumerate(options, start=1) if not option.right
        ]
        score = f"{len(options) - len(wrong)} of {len(options)}."
        return Feedback("wrong" if wrong else "right", "\n".join([score, *wrong]))
