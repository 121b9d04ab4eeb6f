"""Copy the lessons into a student's folder."""

from pathlib import Path
from typing import NamedTuple

from evalhelpers.locations import NOTEBOOKS, lessons


class Copied(NamedTuple):
    added: list[Path]
    kept: list[Path]


def copy_course(folder: Path) -> Copied:
    """Add the files that are missing. `kept` lists those that differ from the course's own."""
    folder.mkdir(parents=True, exist_ok=True)
    copied = Copied([], [])
    for source in [*lessons(), NOTEBOOKS / "LICENSE.md"]:
        copy, content = folder / source.name, source.read_bytes()
        if not copy.exists() and not copy.is_symlink():
            _write_new(copy, content)
            copied.added.append(copy)
        elif not copy.is_file() or copy.read_bytes() != content:
            copied.kept.append(copy)
    return copied


def _write_new(path: Path, content: bytes) -> None:
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()  # Half a lesson would later pass for the student's own work.
        raise
