"""The lessons' exercises and quizzes.

`lessonNN.toml` holds a lesson's choices, its quiz and the order of all its exercises.
`lessonNN.py` holds the exercises that compute something.
"""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from evalhelpers.coursework.exercise import Choice, Exercise, Option, Question, Unit
from evalhelpers.errors import InputError
from evalhelpers.inputs.options import one_of


@cache
def units() -> list[Unit]:
    return [read_unit(path) for path in sorted(Path(__file__).parent.glob("lesson[0-9][0-9].toml"))]


def find(name: str) -> tuple[Unit, Exercise]:
    named = {each.name: (unit, each) for unit in units() for each in unit.exercises}
    return named[one_of(str(name).strip().lower().replace("_", "-"), "exercise", named)]


def read_unit(path: Path) -> Unit:
    """One lesson's coursework, from its TOML file and the bank's module of the same name."""
    module = import_module(f"{__name__}.{path.stem}")
    computed = [each for each in vars(module).values() if isinstance(each, Exercise)]
    number = int(path.stem.removeprefix("lesson"))
    try:
        # Some Windows editors begin a file with a byte-order mark.
        return _unit(number, computed, **tomllib.loads(path.read_text("utf-8-sig")))
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} needs correcting: {error}") from error


# Tables are passed as keywords, so that a missing or misspelt key is refused by name.
def _unit(
    number: int,
    computed: list[Exercise],
    /,
    name: str,
    exercises: list[str],
    choices: Iterable[Any] = (),
    quiz: Iterable[Any] = (),
) -> Unit:
    declared = [*computed, *(_choice(**each) for each in choices)]
    names = [each.name for each in declared]
    if sorted(exercises) != sorted(names):
        raise ValueError(f"`exercises` must list each of {names} once, not {exercises}.")
    declared.sort(key=lambda each: exercises.index(each.name))
    return Unit(number, name, declared, [_question(**each) for each in quiz])


def _choice(options: list[Any], hints: list[str], **texts: str) -> Choice:
    nudge, stronger = hints
    return Choice(options=[Option(**each) for each in options], hints=(nudge, stronger), **texts)


def _question(question: str, options: list[Any]) -> Question:
    return Question(question, [Option(**each) for each in options])
