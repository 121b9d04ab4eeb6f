"""Build the course's static site from the lessons' saved outputs. Nothing is re-executed."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from evalhelpers.locations import lessons
from tools.decks import write_decks
from tools.site_downloads import write_downloads
from tools.site_exercises import write_exercise_files
from tools.site_figures import LIVE, export_live_figures
from tools.site_pages import ROOT, write_sources

MARKER = ".evalhelpers-site"


def clear(out: Path) -> None:
    """Remove the last build, so that no deleted page lingers, but keep its slow live frames."""
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        sys.exit(f"{out} holds something other than this site. Name a new or empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
    for entry in out.iterdir():
        # Hidden entries stay, since the folder may be a checkout that publishes the site.
        if entry.name == LIVE or entry.name.startswith("."):
            continue
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def build(out: Path, chosen: list[Path]) -> int:
    clear(out)
    write_downloads(out)
    live = export_live_figures(chosen, out)
    write_decks(chosen, out, live)
    write_exercise_files(out)
    # GitHub Pages would otherwise drop the folders whose names start with an underscore.
    (out / ".nojekyll").touch()
    with tempfile.TemporaryDirectory() as scratch:
        sources, doctrees = Path(scratch, "sources"), Path(scratch, "doctrees")
        write_sources(sources, out, live, chosen)
        # myst-nb leaves its working files beside the output folder, so that is in scratch too.
        html = Path(scratch, "html")
        options = ["--fail-on-warning", "--quiet", "-c", ROOT / "docs", "-d", doctrees]
        status = build_main([*map(str, options), str(sources), str(html)])
        if status == 0:
            shutil.copytree(html, out, dirs_exist_ok=True)
            print(f"Open {out / 'index.html'}")
    return status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "out", nargs="?", type=Path, default=ROOT / "build" / "site", help="default: build/site"
    )
    parser.add_argument(
        "--only",
        nargs="*",
        type=int,
        metavar="LESSON",
        help="for a quick look: build these lessons, and only the headings of the others",
    )
    given = parser.parse_args()
    wanted = [each for each in lessons() if given.only is None or int(each.name[:2]) in given.only]
    sys.exit(build(given.out.resolve(), wanted))
