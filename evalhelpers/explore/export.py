"""A live figure as files, so that its sliders work on a page that has no kernel."""

import json
from html import escape
from itertools import product
from pathlib import Path

from evalhelpers.explore.explorer import Explorer


def export(explorer: Explorer, folder: Path, url: str) -> str:
    """Write every frame into `folder`, and return HTML for a page that sees it at `url`.

    The page must also load live.js.
    """
    folder.mkdir(parents=True, exist_ok=True)
    alts = {}
    for places in product(*(range(len(each.values)) for each in explorer.controls.values())):
        name = "-".join(map(str, places))
        png, alts[name] = explorer.render(places)
        (folder / f"{name}.png").write_bytes(png)
    frames = json.dumps({"url": url, "controls": explorer.describe(), "alts": alts})
    return explorer.html(f' data-frames="{escape(frames)}"')
