"""A live figure as files, so that its sliders work on a page that has no kernel."""

import json
import re
from html import escape
from itertools import product
from pathlib import Path

from PIL.Image import Image, Quantize

from evalhelpers.explore.explorer import Explorer


def export(explorer: Explorer, folder: Path, url: str) -> str:
    """Write every frame into `folder`, and return HTML for a page that sees it at `url`.

    The page must also load live.js.
    """
    folder.mkdir(parents=True, exist_ok=True)
    alts, controls = {}, explorer.describe()
    for places in product(*(range(len(each.values)) for each in explorer.controls.values())):
        name = "-".join(map(str, places))
        image, alts[name] = explorer.pixels(places)
        save_small(image, folder / f"{name}.webp")
    frames = json.dumps({"url": url, "controls": controls, "alts": alts})
    start = "-".join(str(control["start"]) for control in controls)
    html = explorer.html(f' data-frames="{escape(frames)}"')
    return re.sub(r'src="data:[^"]+"', lambda _: f'src="{escape(url)}/{start}.webp"', html)


def save_small(image: Image, path: Path) -> None:
    """A chart looks the same in 256 well-spread colours, at a quarter of the size."""
    image.convert("RGB").quantize(256, Quantize.MAXCOVERAGE).save(path, "webp", lossless=True)
