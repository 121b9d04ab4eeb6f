"""Ctrl+C must stop the work, even where a library catches it or turns it into another error."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interruptible() -> Iterator[Callable[[], None]]:
    """Yield a function that raises any interrupt which was swallowed since. Leaving does too."""
    usual, heard = signal.getsignal(signal.SIGINT), list[KeyboardInterrupt]()

    def stop_if_interrupted() -> None:
        if heard:
            raise heard.pop() from None

    if not callable(usual) or threading.current_thread() is not threading.main_thread():
        yield stop_if_interrupted
        return

    def listen(number: int, frame: FrameType | None) -> None:
        try:
            usual(number, frame)
        except KeyboardInterrupt as interrupt:
            heard.append(interrupt)
            raise

    signal.signal(signal.SIGINT, listen)
    try:
        yield stop_if_interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
        stop_if_interrupted()


def raise_hidden_interrupt(error: BaseException | None) -> None:
    """Raise the interrupt that an error was made from, if it was."""
    seen = []
    while error is not None and error not in seen:
        if isinstance(error, KeyboardInterrupt):
            raise error from None
        seen.append(error)
        error = error.__cause__ or error.__context__
