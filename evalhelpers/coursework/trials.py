"""Run a function on an exercise's trials."""

import copy
import io
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType
from typing import Any, NamedTuple

from evalhelpers.coursework.answers import same, with_names
from evalhelpers.coursework.exercise import Function
from evalhelpers.coursework.slips import headline

OTHER_FORM = "a result in another form than the question asks for"


class Run(NamedTuple):
    """One call: what it returned (and that as it is judged), or how it failed."""

    returned: Any = None
    judged: Any = None
    error: BaseException | None = None
    printed: str = ""

    def agrees_with(self, other: "Run") -> bool:
        if self.error or other.error:
            return _cause(self.error) == _cause(other.error)
        return same(self.judged, other.judged)


def _cause(error: BaseException | None) -> tuple[type, list[str]]:
    """Two ValueErrors may have nothing in common, so their opening words count too."""
    if error is None or isinstance(error, ArithmeticError):
        return type(error), []
    return type(error), re.findall("[A-Za-z]+", headline(error))[:4]


def call(function: Callable[..., Any], case: tuple[Any, ...]) -> Run:
    printed = io.StringIO()
    with warnings.catch_warnings(), redirect_stdout(printed):
        warnings.simplefilter("ignore")  # 0/0 in an edge case is part of the exercise.
        try:
            returned = with_names(function(*copy.deepcopy(case)))
        except (Exception, SystemExit) as error:
            return Run(error=error, printed=printed.getvalue())
    return Run(returned, returned, printed=printed.getvalue())


def viewed(run: Run, exercise: Function, case: tuple[Any, ...]) -> Run:
    """The run, judged by the properties that matter to the exercise."""
    view = exercise.view
    if view is None or run.judged is None or run.judged is Ellipsis:
        return run
    seen = call(lambda *given: view(run.judged, *given), case)
    return run._replace(judged=OTHER_FORM if seen.error else seen.judged)


@contextmanager
def calls_ruled_out(exercise: Function) -> Iterator[set[str]]:
    """Which modules of those packages run meanwhile, under whatever name they were reached."""
    modules: set[str] = set()
    library = re.compile(rf"({'|'.join(exercise.ruled_out)})\.(?!coursework)")

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and library.match(name := str(frame.f_globals.get("__name__"))):
            modules.add(name)

    before = sys.getprofile()
    sys.setprofile(note if exercise.ruled_out else before)
    try:
        yield modules
    finally:
        sys.setprofile(before)
