"""The line between a live figure in the browser and its kernel.

The widget is never displayed, because a displayed widget is saved with the notebook and reopens
as an error. Its script finds the plain <eh-live> output by a key, and adds the sliders to that.
"""

import base64
import secrets
from pathlib import Path
from typing import Any

import traitlets
from anywidget import AnyWidget
from IPython.core.getipython import get_ipython

from evalhelpers.interrupts import interruptible

SCRIPT = Path(__file__).with_name("live.js")
MOST_OPEN = 24


class Line(AnyWidget):
    _esm = SCRIPT.read_text("utf-8") + "\nexport default { initialize: globalThis.ehLive.connect };"
    key = traitlets.Unicode().tag(sync=True)
    controls: Any = traitlets.List().tag(sync=True)

    def __init__(self, explorer: Any, run: tuple[Any, Any]) -> None:
        super().__init__(key=secrets.token_hex(8), controls=explorer.describe())
        self.cell, self.execution = run
        self._explorer = explorer
        self.on_msg(self._answer)

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        try:
            with interruptible():
                png, alt = self._explorer.render(request["places"])
        except KeyboardInterrupt:
            pass  # The browser asks again.
        except Exception as error:  # Nothing else would show it to the user.
            self.send(request | {"error": f"{type(error).__name__}: {error}"})
        else:
            src = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            self.send(request | {"src": src, "alt": alt})

    def hang_up(self) -> None:
        self._explorer.release()
        self.layout.close()
        self.close()


_open: list[Line] = []


def connect(explorer: Any) -> str:
    """Open a line and return its key. Lines from an earlier run of the same cell are closed."""
    shell: Any = get_ipython()
    request = shell.kernel.get_parent()
    cell, execution = request.get("metadata", {}).get("cellId"), request["header"]["msg_id"]
    stale = [line for line in _open if cell and line.cell == cell and line.execution != execution]
    oldest = _open[:1] if len(_open) >= MOST_OPEN else []
    for line in stale or oldest:
        line.hang_up()
        _open.remove(line)
    _open.append(Line(explorer, (cell, execution)))
    return _open[-1].key
