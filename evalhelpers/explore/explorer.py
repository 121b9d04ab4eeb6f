"""What a live figure is made of: some controls, and a function that draws one frame."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

from PIL.Image import Image

from evalhelpers.errors import InputError
from evalhelpers.inputs.labels import listing
from evalhelpers.inputs.options import one_of
from evalhelpers.plots.blitting import Blitter, quick_png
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


# Making axes takes longer than drawing in them, so while sliders move, one set is used again.
_reusable: ContextVar[Picture | None] = ContextVar("reusable", default=None)


def stage(
    count: int, title: str, alt: str, widths: list[float] | None = None
) -> tuple[Picture, Any]:
    """A frame's empty panels. The title keeps to one line, so that every frame has one layout."""
    picture = _reusable.get()
    if picture is None:
        picture, _ = panels(count, title="", alt="", size=(9, 3.9), widths=widths)
    picture.alt = f"{title}. {alt}"
    picture.retitle(title)
    return picture, picture.axes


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
    def _first(self) -> tuple[Picture, dict[str, str], dict[str, Any]]:
        picture = self.frame().picture
        return picture, *picture.bundle()

    @cached_property
    def _blitter(self) -> Blitter:
        return Blitter(self._first[0])

    def pixels(self, places: Sequence[int]) -> tuple[Image, str]:
        """The image and alt text for one place on each slider."""
        chosen = zip(self.controls.items(), places, strict=True)
        values = {name: each.values[n] for (name, each), n in chosen}
        blitter = self._blitter
        token = _reusable.set(blitter.wiped())
        try:
            picture = self.frame(**values).picture
        finally:
            _reusable.reset(token)
        return blitter.pixels(picture), picture.alt

    def render(self, places: Sequence[int]) -> tuple[bytes, str]:
        """The same as a PNG."""
        image, alt = self.pixels(places)
        return quick_png(image), alt

    def release(self) -> None:
        """Drop the drawn figure. IPython's history keeps every object that a cell has shown."""
        vars(self).pop("_first", None)
        vars(self).pop("_blitter", None)

    def describe(self) -> list[dict[str, Any]]:
        return [control.describe() for control in self.controls.values()]

    def html(self, attributes: str = "", hint: str = "") -> str:
        image = self._first[1]["text/html"]
        return f'<eh-live data-name="{self.name}"{attributes}>{image}{hint}</eh-live>'

    def __repr__(self) -> str:
        return f"<Live figure: {self._first[0].alt}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        """With the starting picture as a PNG too, for export through LaTeX."""
        _picture, data, metadata = self._first
        return data | {"text/html": self._repr_html_()}, metadata

    def _repr_html_(self) -> str:
        names = "; ".join(escape(control.label) for control in self.controls.values())
        hint = f"<p><em>Run this cell in JupyterLab to get sliders ({names}).</em></p>"
        if not in_notebook():
            return self.html(hint=hint)
        from evalhelpers.explore.live import connect

        return self.html(f' data-key="{connect(self)}"', hint)
