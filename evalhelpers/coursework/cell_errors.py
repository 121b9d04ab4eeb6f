"""Explain an error that stops an exercise's cell before it reaches `eh.check`."""

import re
from typing import Any

from evalhelpers.coursework.feedback import Feedback
from evalhelpers.coursework.slips import explanation

CHECK = re.compile(r"(?m)^eh\.check\(")


def explain_errors_in(shell: Any) -> None:
    """`shell` is IPython's. The traceback stays, and the explanation comes under it."""

    def after_cell(run: Any) -> None:
        error = run.error_before_exec or run.error_in_exec
        if error and CHECK.search(run.info.raw_cell) and (says := explanation(error)):
            shell.display_pub.publish(*shell.display_formatter.format(Feedback("error", says)))

    shell.events.register("post_run_cell", after_cell)
