"""The offer to install a C++ compiler, on a computer that has none."""

import shlex
import time
from collections.abc import Callable
from contextlib import closing

from PySide6.QtWidgets import QWidget

from ascend_gui.cpp.compiler import INSTALL_COMMAND, run_tool
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import confirm

_HALFWAY_SECONDS = 15  # pip reports no progress to another program, so the bar shows an estimate


def offer_compiler(window: QWidget, session: Session, then: Callable[[], object]) -> None:
    question = _(
        "C++ kernels need a compiler, and none was found. Install the ziglang package for Ascend GUI now? "
        "It is a download of about 100 MB, and takes 400 MB of disk."
    )
    if confirm(window, question):
        session.set_result(None, _("Installing the compiler…"))
        session.printed.emit(f"\n\n{shlex.join(INSTALL_COMMAND)}\n")
        job = _install(session.printed.emit)
        session.runner.start("install", job, lambda _done: then(), lambda why: session.set_result(None, why))


def _install(printed: Callable[[str], object]) -> Job[None]:
    started = time.monotonic()
    with closing(run_tool(INSTALL_COMMAND)) as pip:
        try:
            while True:
                next(pip)
                yield 1 - _HALFWAY_SECONDS / (time.monotonic() - started + _HALFWAY_SECONDS)
        except StopIteration as end:
            status, log = end.value
    printed(log)
    if status:
        raise UserError(_("The compiler could not be installed. The Output tab has the messages of pip."))
