"""Re-execute and tidy lessons: `python -m tools.refresh_notebooks [NOTEBOOK ...]`.

A lesson that has not changed comes out byte for byte the same.
"""

import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from evalhelpers.coursework.progress_file import VARIABLE
from evalhelpers.locations import lessons
from tools.coursework_cells import fill_exercises

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
KEPT_CELL_METADATA = ("tags", "givens", "exercise", "slide")
LIVE_KEY = re.compile(r' data-key="[0-9a-f]+"')
CELL_FILE = re.compile(r"(?m)^.*ipykernel_\d+[/\\]\d+\.py")


def execute(notebook: Any, folder: Path) -> None:
    # With no folders to search, "python3" can only mean this environment's kernel.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, km=manager, record_timing=False, coalesce_streams=True, store_widget_state=False
    )
    client.execute(cwd=str(folder), cleanup_kc=True, env=os.environ | {VARIABLE: ""})


def tidy(notebook: Any) -> None:
    """Remove whatever depends on the machine, the moment or the editor."""
    notebook.metadata = nbformat.from_dict(METADATA)  # type: ignore[no-untyped-call]
    for cell in notebook.cells:
        cell.metadata = {
            key: cell.metadata[key] for key in KEPT_CELL_METADATA if cell.metadata.get(key)
        }
        if cell.cell_type != "code":
            continue
        if cell.source.startswith(
            "eh.draw."
        ):  # It only draws, and its title gives the answer away.
            cell.metadata["jupyter"] = {"source_hidden": True}
        # A finished progress bar leaves an output with nothing in it.
        cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
        for output in cell.outputs:
            if output.output_type == "stream":
                output.text = CELL_FILE.sub("<cell>", output.text)
            elif "text/html" in output.get("data", {}):
                output.data["text/html"] = LIVE_KEY.sub("", output.data["text/html"])
            elif output.output_type == "error":
                output.traceback = [f"{output.ename}: {output.evalue}"]


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    fill_exercises(notebook)
    execute(notebook, path.parent)
    tidy(notebook)
    text = nbformat.writes(notebook) + "\n"  # type: ignore[no-untyped-call]
    path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    for lesson in map(Path, sys.argv[1:]) if sys.argv[1:] else lessons():
        began = time.perf_counter()
        refresh(lesson)
        print(f"{lesson.name}: {time.perf_counter() - began:.1f} s")
