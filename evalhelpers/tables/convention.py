"""Choices that a file makes once and does not state: its decimal mark, and day or month first."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from evalhelpers.errors import InputError

Choice = TypeVar("Choice")


@dataclass
class Convention(Generic[Choice]):
    """`given` is the user's option, and `shown` has each choice that some column proves."""

    given: Choice | None
    shown: set[Choice]

    def settle(self, doubt: str) -> Choice:
        """The choice for a column that could be read either way."""
        if self.given is not None:
            return self.given
        if len(self.shown) != 1:
            raise AmbiguousError(doubt)
        return next(iter(self.shown))


class AmbiguousError(InputError):
    """A column can be read in two ways, unless a later column settles it."""
