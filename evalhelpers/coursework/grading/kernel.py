"""One kernel under nbgrader's executor, with limits on its time and memory."""

import asyncio
import logging
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil  # type: ignore[import-untyped,unused-ignore]
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbgrader.preprocessors import Execute  # type: ignore[import-untyped,unused-ignore]

from evalhelpers.coursework.progress_file import VARIABLE

POLL_SECONDS = 0.1
MOST_SOCKET_PATH = 90
# The rest of the instructor's environment may hold tokens, and does show where the course is.
INHERITED = (
    "PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME",
    "PYTHONUSERBASE", "MPLCONFIGDIR", "SYSTEMROOT", "USERPROFILE", "APPDATA", "PATHEXT", "COMSPEC",
)  # fmt: skip
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
SILENT = logging.Logger("grading", logging.CRITICAL + 1)


class Limits(NamedTuple):
    seconds: int
    megabytes: int


class KernelLostError(Exception):
    """A cell ended the kernel. The message finishes a sentence about that cell."""


class CancelledError(Exception):
    """The whole run is stopping, so what happened to this kernel is not the student's doing."""


class _Executor(Execute):  # type: ignore[misc]
    def output(self, outs: list[Any], msg: dict[str, Any], *rest: Any) -> Any:
        # Printing earns nothing and costs nothing, and a loop that prints would fill our memory.
        if msg["msg_type"] in ("error", "execute_result") and len(outs) < 10:
            return super().output(outs, msg, *rest)
        return None


class Kernel:
    def __init__(self, limits: Limits, cancelled: threading.Event) -> None:
        self._limits, self._cancelled = limits, cancelled
        self._executor = _Executor(
            log=SILENT, shutdown_kernel="immediate", record_timing=False, store_widget_state=False
        )
        self._family: set[Any] = set()
        self._too_large = False

    @contextmanager
    def running(self) -> Iterator[Path]:
        """Start in a new, empty folder, and yield it. No process or file is left afterwards."""
        with (
            tempfile.TemporaryDirectory(prefix="eh", ignore_cleanup_errors=True) as scratch,
            asyncio.Runner(loop_factory=ensure_event_loop),  # Jupyter never closes its loop.
        ):
            folder = Path(scratch, "work")
            folder.mkdir()
            manager = self._executor.km = _manager(scratch)
            with self._executor.setup_kernel(
                cleanup_kc=True,
                cwd=str(folder),
                env=_environment(scratch),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ):
                process, finished = psutil.Process(manager.provisioner.pid), threading.Event()
                watcher = threading.Thread(target=self._watch, args=(process, finished))
                watcher.start()
                try:
                    yield folder
                finally:
                    finished.set()
                    watcher.join()
                    manager.provisioner.process.wait()

    def run(self, cell: Any, seconds: int) -> str | None:
        """Run a cell. If it fails, return the rest of a sentence that says how."""
        too_slow = f"ran for over {seconds} s and was stopped, so it may have an endless loop"
        self._executor.timeout, self._executor.nb.cells = seconds, [cell]
        try:
            self._executor.execute_cell(cell, 0)
        except (CellTimeoutError, DeadKernelError) as error:
            if self._too_large:
                cause = f"used over {self._limits.megabytes:,} MB of memory and was stopped"
            else:
                cause = "crashed the kernel" if isinstance(error, DeadKernelError) else too_slow
            raise KernelLostError(cause) from None
        finally:
            if self._cancelled.is_set():
                raise CancelledError
        errors = {out.ename: out.evalue for out in cell.outputs if out.output_type == "error"}
        if "CellTimeoutError" in errors:
            return too_slow
        return next(
            (f"gave {name}: {text}"[:200].rstrip(": .") for name, text in errors.items()), None
        )

    def _watch(self, process: Any, finished: threading.Event) -> None:
        while not (self._too_large or self._cancelled.is_set() or finished.wait(POLL_SECONDS)):
            self._too_large = self._measure(process) > self._limits.megabytes * 1e6
        self._measure(process)
        if hasattr(os, "killpg"):  # The group also holds what a shell left in the background.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        for member in self._family:
            with suppress(psutil.Error):
                member.kill()

    def _measure(self, process: Any) -> int:
        """The memory of the kernel and of all that it has started, which is noted on the way."""
        with suppress(psutil.Error):
            self._family |= {process, *process.children(recursive=True)}
        self._family = {member for member in self._family if member.is_running()}
        used = 0
        for member in self._family:
            with suppress(psutil.Error):
                used += member.memory_info().rss
        return used


def _manager(scratch: str) -> Any:
    # With no folders to search, "python3" can only mean this environment's kernel.
    manager = AsyncKernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=str(Path(scratch, "kernel.json")),
        log=SILENT,
    )
    # Kernels that start together can race for a port, but not for a file of their own.
    if os.name == "posix" and len(scratch) < MOST_SOCKET_PATH:
        manager.transport, manager.ip = "ipc", str(Path(scratch, "s"))
    return manager


def _environment(scratch: str) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(["TMPDIR", "TEMP", "TMP", "IPYTHONDIR"], scratch),
        **ONE_THREAD,
        VARIABLE: "",
        "PIP_NO_INDEX": "1",  # A leftover `%pip install` must not change the class's packages.
    }
