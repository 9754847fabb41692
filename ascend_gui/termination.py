"""Handling `kill` and a lost ssh session, so that no script keeps running and no file stays half written."""

import _thread
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress


@contextmanager
def on_termination(handle: Callable[[int], object]) -> Iterator[None]:
    """`handle` gets the signal's number. A signal that is ignored, as under `nohup`, stays so."""
    endings = (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP"))
    taken = [each for each in endings if signal.getsignal(each) == signal.SIG_DFL]
    for each in taken:
        signal.signal(each, lambda number, _frame: handle(number))
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


@contextmanager
def run_if_killed(command: Sequence[str]) -> Iterator[None]:
    """A guard process runs the command if we die within the block, even of `kill -9`. Windows has no such guard."""
    import subprocess  # few commands need it

    if sys.platform == "win32":
        yield
        return
    # However we end, the guard's pipe closes. Only a line from us calls it off.
    waiting = ["/bin/sh", "-c", 'read alive || exec "$@"', "guard", *command]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, start_new_session=True) as guard:
        try:
            yield
        finally:
            guard.communicate(b"\n")


def kill_group(leader: int) -> None:
    """Ends what a process that began a new session has started. Windows has no such groups."""
    if sys.platform != "win32":
        with suppress(OSError):  # they have all ended
            os.killpg(leader, signal.SIGKILL)


class TimeUp(BaseException):
    """Stops a user's code, past any `except Exception` in it."""


# Sent to a process that is within `time_limit`, it ends the time at once.
TIME_UP_SIGNAL = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGALRM"]


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raises TimeUp in the block after so many seconds. Only the main thread can be interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual, timer = signal.signal(TIME_UP_SIGNAL, _raise_time_up), threading.Timer(seconds or 0, end_time)
    try:
        if seconds is not None:
            timer.start()
        yield
    finally:
        timer.cancel()
        signal.signal(TIME_UP_SIGNAL, usual)


def _raise_time_up(_number: int, _frame: object) -> None:
    raise TimeUp


def end_time() -> None:
    """Ends the main thread's `time_limit` at once."""
    if sys.platform == "win32":
        _thread.interrupt_main(TIME_UP_SIGNAL)
    else:  # which also ends a sleep or a read
        signal.pthread_kill(threading.main_thread().ident or 0, TIME_UP_SIGNAL)
