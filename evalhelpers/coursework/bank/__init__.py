"""The lessons' exercises and quizzes: a module for each lesson, which defines its `UNIT`."""

import pkgutil
from functools import cache
from importlib import import_module

from evalhelpers.coursework.exercise import Exercise, Unit
from evalhelpers.inputs.options import one_of


@cache
def units() -> list[Unit]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [import_module(f"{__name__}.{name}").UNIT for name in names]


def find(name: str) -> tuple[Unit, Exercise]:
    named = {each.name: (unit, each) for unit in units() for each in unit.exercises}
    return named[one_of(str(name).strip().lower().replace("_", "-"), "exercise", named)]
