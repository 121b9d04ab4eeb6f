"""What a live figure is made of: some controls, and a function that draws one frame."""

from collections.abc import Callable, Sequence
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import listing
from evalhelpers.inputs.options import one_of
from evalhelpers.plots.picture import Picture, panels
from evalhelpers.progress_bar import in_notebook


class Control(NamedTuple):
    """A slider over `values`, which shows them through the format `shown`."""

    label: str
    values: Sequence[Any]
    start: Any
    shown: str = "{:,}"

    def describe(self) -> dict[str, Any]:
        texts = [self.shown.format(value) for value in self.values]
        return {"label": self.label, "texts": texts, "start": self.values.index(self.start)}


class Frame(NamedTuple):
    """One position of the controls: its picture, and the numbers behind it."""

    picture: Picture
    numbers: dict[str, Any]


def stage(
    count: int, title: str, alt: str, widths: list[float] | None = None
) -> tuple[Picture, Any]:
    """A frame's empty panels. The title keeps to one line, so that every frame has one layout."""
    picture, axes = panels(count, title="", alt=f"{title}. {alt}", size=(9, 3.9), widths=widths)
    picture.retitle(title)
    return picture, axes


class Explorer:
    """Shows its starting frame as a plain image, which gains sliders while a kernel is running."""

    def __init__(self, name: str, draw: Callable[..., Frame], **controls: Control) -> None:
        self.name, self.controls, self._draw = name, controls, draw

    def frame(self, **values: Any) -> Frame:
        """The frame with some controls moved from their starting values."""
        for name, value in values.items():
            allowed = self.controls[one_of(name, "control", self.controls)].values
            if value not in allowed:
                raise InputError(f"{name} must be one of {listing(allowed, 20)}, not {value!r}.")
        return self._draw(**{name: each.start for name, each in self.controls.items()} | values)

    @cached_property
    def _first(self) -> tuple[Picture, str]:
        picture = self.frame().picture
        return picture, picture._repr_html_()

    def render(self, places: Sequence[int]) -> tuple[bytes, str]:
        """The PNG and alt text for one place on each slider."""
        chosen = zip(self.controls.items(), places, strict=True)
        picture = self.frame(**{name: each.values[n] for (name, each), n in chosen}).picture
        picture.keep_layout_of(self._first[0])
        return picture.png(), picture.alt

    def release(self) -> None:
        """Drop the drawn figure. IPython's history keeps every object that a cell has shown."""
        vars(self).pop("_first", None)

    def describe(self) -> list[dict[str, Any]]:
        return [control.describe() for control in self.controls.values()]

    def html(self, attributes: str = "", hint: str = "") -> str:
        return f'<eh-live data-name="{self.name}"{attributes}>{self._first[1]}{hint}</eh-live>'

    def __repr__(self) -> str:
        return f"<Live figure: {self._first[0].alt}>"

    def _repr_html_(self) -> str:
        names = "; ".join(escape(control.label) for control in self.controls.values())
        hint = f"<p><em>Run this cell in JupyterLab to get sliders ({names}).</em></p>"
        if not in_notebook():
            return self.html(hint=hint)
        from evalhelpers.explore.live import connect

        return self.html(f' data-key="{connect(self)}"', hint)
