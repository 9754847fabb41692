"""Running a user's code in a child process, so that the window can kill it."""

import io
import multiprocessing
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.process import BaseProcess
from os import _exit
from types import ModuleType
from typing import Any, cast

from ascend_gui.cpp.compile_errors import BuildError
from ascend_gui.cpp.compiler import NoCompiler
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import _, language, use_language
from ascend_gui.jobs import Job, T, run_job
from ascend_gui.termination import TimeUp, end_time, time_limit
from ascend_gui.tuning import rare_garbage_collection
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.references.goldens import OtherShapes
from ascend_gui.workflows.run.files import emulate, require_runnable
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import RunStopped

_POLL_SECONDS, _STOPPING_SECONDS = 0.05, 10
_UNPICKLABLE = pickle.PicklingError, AttributeError, TypeError
_MAX_PRINTED = 1 << 20  # characters; a print in an endless loop must not swamp the window


def emulate_in_child(
    checked: CheckedConfig, printed: Callable[[str], object], stopping: threading.Event | None = None
) -> Job[Result]:
    """As `emulate`, but closing the job kills the kernel. The trace comes back without the memories' data."""
    require_runnable(checked)
    name = str(checked.kernel or checked.config.reference)
    result = yield from in_child_process(partial(emulate, checked), name, printed, stopping)
    return replace(result, checked=checked)


def in_child_process(
    work: Callable[[], Job[T]], name: str, printed: Callable[[str], object], stopping: threading.Event | None = None
) -> Job[T]:
    """A job that runs the user's code of this name. The work and its result must pickle.

    Setting `stopping` ends that code as a timeout does, so that the error has its line and its trace.
    """
    child, ours = spawn(_serve, work)
    deadline = None
    try:
        share = 0.0
        while True:
            yield share
            if stopping and stopping.is_set() and not deadline:
                deadline = time.monotonic() + _STOPPING_SECONDS
                ours.send(None)
            if deadline and time.monotonic() > deadline:
                raise UserError(_("Cancelled."))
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
        if deadline:
            raise UserError(_("Cancelled.")) from None
        child.join(1)
        message = _("The process that ran {kernel} ended with status {status} before it had a result.")
        raise UserError(message.format(kernel=name, status=child.exitcode)) from None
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


def _serve(pipe: Any, work: Callable[[], Job[Any]]) -> None:
    sys.stdout = sys.stderr = _Relay(pipe.send)
    try:
        with rare_garbage_collection(), time_limit(None):
            threading.Thread(target=_stop_on_request, args=(pipe,), daemon=True).start()
            result = run_job(work(), lambda share: share and pipe.send(float(share)))
    except TimeUp:
        pipe.send(UserError(_("Cancelled.")))
        return
    except EXPECTED as error:
        try:
            pipe.send(_for_parent(error))
        except _UNPICKLABLE:
            pipe.send(UserError(explain(error)))  # without its steps
        return
    with suppress(*_UNPICKLABLE):
        pipe.send(result)
        return
    note = _("The trace was left out, since an instruction was given an object of the kernel's own.")
    pipe.send(replace(result, trace=None, notes=[*result.notes, note]))


def _stop_on_request(pipe: Any) -> None:
    with suppress(EOFError, OSError):
        pipe.recv()
        end_time()


def _for_parent(error: Exception) -> UserError:
    """A failure of the user's code is a RunStopped, also before its first instruction. A compiler's log is printed."""
    cause = error.__cause__ if isinstance(error, RunStopped) else error
    if isinstance(cause, NoCompiler | OtherShapes):
        return cause
    if isinstance(cause, BuildError):
        print(cause.log)
    if isinstance(error, RunStopped):
        return error
    stopped = RunStopped(explain(error))
    stopped.trace, stopped.made_from = Trace(), {}
    return stopped


def _end_with_parent() -> None:
    """End this process when its parent ends, so that an endless loop cannot outlive a crashed window."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _exit(1)
