"""Judge an answer, and say what went wrong in it."""

import copy
import inspect
import io
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from types import FrameType
from typing import Any, NamedTuple

from evalhelpers.coursework.answers import as_number, kind_of, plain, same, written
from evalhelpers.coursework.exercise import Choice, Exercise, Function, Option, Value, lettered
from evalhelpers.coursework.feedback import Feedback

# A known mistake may come with a second slip in an edge case, so it need not explain every result.
ENOUGH_AGREEMENT = 0.7
LIBRARY = re.compile(r"evalhelpers\.(?!coursework)")


class Run(NamedTuple):
    """One call: what it returned (and that as it is judged), or how it failed."""

    returned: Any = None
    judged: Any = None
    error: BaseException | None = None
    printed: str = ""

    def agrees_with(self, other: "Run") -> bool:
        if self.error or other.error:
            return type(self.error) is type(other.error)
        return same(self.judged, other.judged)


def diagnose(exercise: Exercise, answer: Any, reread: str) -> Feedback:
    """`reread` is the sentence that points to where the idea is taught."""
    if answer is Ellipsis:
        return _blank(exercise)
    if isinstance(exercise, Function):
        return _function(exercise, answer, reread)
    if callable(answer):
        return Feedback("wrong", "This one asks for a value, and you passed a function. Call it.")
    if answer is None:
        return Feedback(
            "wrong", "Your answer is `None`. Did it come from a function with no `return`?"
        )
    if isinstance(exercise, Choice):
        return _choice(exercise, plain(answer), reread)
    assert isinstance(exercise, Value)
    return _value(exercise, plain(answer), reread)


def _blank(exercise: Exercise) -> Feedback:
    return Feedback(
        "blank",
        "Replace the `...` and run the cell again. "
        f'If you get stuck, try `eh.hint("{exercise.name}")`.',
    )


def chosen_option(options: Sequence[Option], answer: Any) -> Option | None:
    if isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    if not isinstance(answer, str):
        return None
    typed = answer.replace("`", "").strip().strip("().")
    for letter, option in lettered(options):
        words = option.text.replace("`", "").strip("().")
        if any(same(typed, form) for form in (letter, words, f"{letter}) {words}")):
            return option
    return None


def _choice(exercise: Choice, answer: Any, reread: str) -> Feedback:
    option = chosen_option(exercise.options, answer)
    if option is None:
        letters = ", ".join(f'`"{letter}"`' for letter, _ in lettered(exercise.options))
        return Feedback(
            "wrong", f"`{written(answer)}` is not an option. Answer with one of {letters}."
        )
    if option.right:
        return Feedback("right", option.says)
    return Feedback("mistake", f"{option.says} {reread}", option.mistake or option.text)


def _value(exercise: Value, answer: Any, reread: str) -> Feedback:
    expected = plain(exercise.reference())
    if same(answer, expected):
        return Feedback("right", exercise.why)
    for mistake in exercise.mistakes:
        if same(answer, plain(mistake.wrong())):
            return Feedback("mistake", f"{mistake.says} {reread}", mistake.name)
    number = as_number(answer)
    if number and isinstance(expected, float | int) and abs(expected / number - 1) < 0.1:
        slip = "Look for a small slip, or for rounding too much or too early."
        return Feedback("wrong", f"`{written(answer)}` is close. {slip}")
    form = _wrong_form(answer if number is None else number, expected)
    return Feedback("wrong", f"`{written(answer)}` is not it. {form or reread}")


def _wrong_form(given: Any, expected: Any) -> str | None:
    if kind_of(given) != kind_of(expected):
        return f"That is {kind_of(given)}, and the exercise asks for {kind_of(expected)}."
    if (
        isinstance(expected, float)
        and isinstance(given, float | int)
        and same(given / 100, expected)
    ):
        return "That looks like a percentage. Give a share between 0 and 1."
    return None


def _function(exercise: Function, answer: Any, reread: str) -> Feedback:
    name, wanted = (
        exercise.reference.__name__,
        list(inspect.signature(exercise.reference).parameters),
    )
    if not callable(answer):
        return Feedback(
            "wrong", f"Pass the function itself, as `{name}` with no brackets after it."
        )
    cases = list(exercise.cases())
    with _calls_into_eh(exercise) as allowed:  # A trial may pass one of our models.
        right = _runs(exercise.reference, exercise, cases)
    with _calls_into_eh(exercise) as called:
        yours = _runs(answer, exercise, cases)
    if called - allowed:
        return Feedback(
            "wrong",
            "Your function calls `eh`. That is a good way to check yourself, but this exercise is "
            f"practice for when you do not have it, so write this one without. {reread}",
        )
    if all(run.returned is Ellipsis for run in yours):
        return _blank(exercise)
    agreement = _agreement(yours, right)
    if agreement == len(cases):
        return Feedback("right", f"It passed all {len(cases)} trials. {exercise.why}")
    matches = [
        (_agreement(yours, _runs(each.wrong, exercise, cases)), each) for each in exercise.mistakes
    ]
    best, mistake = max(matches, key=lambda match: match[0], default=(0, None))
    if mistake and best > agreement and best >= ENOUGH_AGREEMENT * len(cases):
        error = next((run.error for run in yours if run.error), None)
        where = f" {_crash(error, answer, 'one input', wanted)}." if error else ""
        return Feedback("mistake", f"{mistake.says}{where} {reread}", mistake.name)
    case, run, expected = next(
        each for each in zip(cases, yours, right, strict=True) if not each[1].agrees_with(each[2])
    )
    given = (
        "`"
        + ", ".join(f"{key}={written(value)}" for key, value in zip(wanted, case, strict=True))
        + "`"
    )
    if run.error:
        return Feedback("error", _crash(run.error, answer, given, wanted))
    if run.returned is None:
        cause = "Printing a result does not return it. " if run.printed else ""
        return Feedback(
            "wrong",
            f"With {given}, your function returns `None`. {cause}"
            f"Look for a missing `return` {_last_line(answer)}",
        )
    form = _wrong_form(run.judged, expected.judged)
    if form and kind_of(run.judged) != kind_of(expected.judged):
        return Feedback(
            "wrong",
            f"With {given}, your function returns `{written(run.returned)}`. {form} "
            f"Look at what you return {_last_line(answer)}",
        )
    if len(cases) > 2 and all(same(each.returned, run.returned) for each in yours):
        form = "It gives that whatever it is passed. Does it use its own arguments?"
    return Feedback(
        "wrong",
        f"With {given}, your function gives `{written(run.judged)}` where "
        f"`{written(expected.judged)}` is expected. {form or reread}",
    )


@contextmanager
def _calls_into_eh(exercise: Function) -> Iterator[set[str]]:
    """Which of the library's modules run meanwhile, under whatever name they were reached."""
    modules: set[str] = set()

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and LIBRARY.match(name := str(frame.f_globals.get("__name__"))):
            modules.add(name)

    before = sys.getprofile()
    sys.setprofile(before if exercise.uses_eh else note)
    try:
        yield modules
    finally:
        sys.setprofile(before)


def _agreement(first: list[Run], second: list[Run]) -> int:
    return sum(one.agrees_with(other) for one, other in zip(first, second, strict=True))


def _runs(
    function: Callable[..., Any], exercise: Function, cases: list[tuple[Any, ...]]
) -> list[Run]:
    return [_run(function, exercise.view, case) for case in cases]


def _run(
    function: Callable[..., Any], view: Callable[..., Any] | None, case: tuple[Any, ...]
) -> Run:
    printed = io.StringIO()
    with warnings.catch_warnings(), redirect_stdout(printed):
        warnings.simplefilter("ignore")  # 0/0 in an edge case is part of the exercise.
        try:
            result = function(*copy.deepcopy(case))
            returned = plain(result)
        except (Exception, SystemExit) as error:
            return Run(error=error)
        if view is None or returned is None or returned is Ellipsis:
            return Run(returned, returned, printed=printed.getvalue())
        try:
            return Run(returned, plain(view(returned, *copy.deepcopy(case))))
        except Exception:  # The result has the wrong form for the view, which is what to report.
            return Run(returned, "a result in another form than the question asks for")


def _crash(error: BaseException, function: Any, given: str, wanted: list[str]) -> str:
    filename = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = [
        each for each in traceback.extract_tb(error.__traceback__) if each.filename == filename
    ]
    what = f"{type(error).__name__}: {str(error)[:300]}"
    if not lines:
        return f"It is called with {len(wanted)} arguments, `{', '.join(wanted)}`, and gave {what}"
    return f"With {given}, line {lines[-1].lineno} (`{lines[-1].line}`) gave {what}"


def _last_line(function: Any) -> str:
    """Where a function ends, to finish a sentence."""
    try:
        lines, first = inspect.getsourcelines(function)
    except (OSError, TypeError):
        return "at its end."
    return f"at line {first + len(lines) - 1} (`{lines[-1].strip()}`)."
