"""The `evalhelpers` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from evalhelpers.course import copy_course
from evalhelpers.locations import lessons


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="evalhelpers", description="A course on telling whether a model is any good."
    )
    parser.add_argument("--version", action="version", version=version("evalhelpers"))
    commands = parser.add_subparsers(dest="command", required=True)
    about = "copy the lessons into a folder of your own, and open them in JupyterLab"
    start = commands.add_parser("start", help=about, description=about)
    start.add_argument("folder", type=Path, metavar="DIR", help="no file in it is ever overwritten")
    start.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    given = parser.parse_args(arguments)
    return _start(given.folder.expanduser(), launch=not given.no_launch)


def _start(folder: Path, *, launch: bool) -> int:
    try:
        added, kept = copy_course(folder)
    except OSError as error:
        print(
            f"evalhelpers: cannot copy the lessons into {folder}: {error.strerror}. "
            "Name a folder that you can write to.",
            file=sys.stderr,
        )
        return 1
    print(f"The course is in {folder} ({len(added)} new file{'s' * (len(added) != 1)}).")
    for path in kept:
        print(f"Kept your {path.name}. For a fresh copy, rename it and run this command again.")
    if launch:
        open_lab(folder)
    return 0


def open_lab(folder: Path) -> None:
    """Run this environment's JupyterLab in this process, so that Ctrl+C reaches it anywhere."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    # Jupyter otherwise refuses to start in a container, where root is the only user.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    first_lesson = f"--LabApp.default_url=/lab/tree/{lessons()[0].name}"
    LabApp.launch_instance([first_lesson, *as_root])  # type: ignore[no-untyped-call]
