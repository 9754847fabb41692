"""Running a user's code in a child process, so that the window can kill it."""

import io
import multiprocessing
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.process import BaseProcess
from os import _exit
from types import ModuleType
from typing import Any, cast

from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _, language, use_language
from ascend_gui.jobs import Job, T, run_job
from ascend_gui.tuning import rare_garbage_collection
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.run.files import emulate, require_runnable
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import RunStopped

_POLL_SECONDS = 0.05
_UNPICKLABLE = pickle.PicklingError, AttributeError, TypeError
_MAX_PRINTED = 1 << 20  # characters; a print in an endless loop must not swamp the window


def emulate_in_child(checked: CheckedConfig, printed: Callable[[str], object]) -> Job[Result]:
    """As `emulate`, but closing the job kills the kernel. The trace comes back without the memories' data."""
    require_runnable(checked)
    result = yield from in_child_process(emulate, checked, printed)
    return replace(result, checked=checked)


def in_child_process(
    work: Callable[[CheckedConfig], Job[T]], checked: CheckedConfig, printed: Callable[[str], object]
) -> Job[T]:
    """A job that runs the config's kernel. The work and its result must pickle."""
    child, ours = spawn(_serve, work, checked)
    try:
        share = 0.0
        while True:
            yield share
            if not ours.poll(_POLL_SECONDS):
                continue
            match ours.recv():
                case str(text):
                    printed(text)
                case float(done):
                    share = done
                case UserError() as error:
                    raise error
                case outcome:
                    return cast(T, outcome)
    except (EOFError, ConnectionError):  # on Windows, polling a closed pipe raises the second
        child.join(1)
        message = _("The process that ran {kernel} ended with status {status} before it had a result.")
        raise UserError(
            message.format(kernel=checked.kernel or checked.config.reference, status=child.exitcode)
        ) from None
    finally:
        child.kill()
        child.join()
        child.close()
        ours.close()


class _Relay(io.TextIOBase):
    """Standard output that goes to the parent."""

    def __init__(self, send: Callable[[object], None]) -> None:
        self.send, self.room = send, _MAX_PRINTED

    def write(self, text: str) -> int:
        if self.room > 0:
            self.send(text[: self.room] + ("\n" + _("Further output was left out.")) * (len(text) >= self.room))
            self.room -= len(text)
        return len(text)


def spawn(serve: Callable[..., None], *arguments: object) -> tuple[BaseProcess, Any]:
    """Start `serve(pipe, *arguments)` in a process that ends with this one. Returns it and our end of the pipe."""
    context = multiprocessing.get_context("spawn")  # the one way that suits Qt, every platform and a frozen app
    ours, theirs = context.Pipe()
    child = context.Process(target=_begin, args=(language(), serve, theirs, *arguments), daemon=True)
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        child.start()  # it would run the main script again, which may be a user's that called `show`
    finally:
        sys.modules["__main__"] = main
    theirs.close()
    return child, ours


def _begin(spoken: str, serve: Callable[..., None], *arguments: object) -> None:
    use_language(spoken)  # the setting may have changed since the window started
    threading.Thread(target=_end_with_parent, daemon=True).start()
    serve(*arguments)


def _serve(pipe: Any, work: Callable[[CheckedConfig], Job[Any]], checked: CheckedConfig) -> None:
    sys.stdout = sys.stderr = _Relay(pipe.send)
    try:
        with rare_garbage_collection():
            result = run_job(work(checked), lambda share: share and pipe.send(float(share)))
    except EXPECTED as error:
        try:
            pipe.send(error if isinstance(error, RunStopped) else UserError(explain(error)))
        except _UNPICKLABLE:
            pipe.send(UserError(explain(error)))  # without its steps
        return
    with suppress(*_UNPICKLABLE):
        pipe.send(result)
        return
    note = _("The trace was left out, since an instruction was given an object of the kernel's own.")
    pipe.send(replace(result, trace=None, notes=[*result.notes, note]))


def _end_with_parent() -> None:
    """End this process when its parent ends, so that an endless loop cannot outlive a crashed window."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _exit(1)
