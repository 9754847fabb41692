"""Handling `kill` and a lost ssh session, so that no script keeps running and no file stays half written."""

import _thread
import os
import signal
import sys
import threading
import time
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


class _UsersClock:
    """The time that a limit counts. An aclnn program builds its kernels as it runs, and that is not its time."""

    def __init__(self) -> None:
        self._lost, self._stops = 0.0, 0
        self._stopped_at: float | None = None

    def now(self) -> float:
        return self._stopped_at or time.monotonic() - self._lost

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self._stopped_at = at = self.now()
        self._stops += 1
        try:
            yield
        finally:
            self._stops -= 1
            if not self._stops:
                self._lost, self._stopped_at = time.monotonic() - at, None


USERS_CLOCK = _UsersClock()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raises TimeUp in the block after so many seconds. Only the main thread can be interrupted."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual, has_ended = signal.signal(TIME_UP_SIGNAL, _raise_time_up), threading.Event()
    try:
        if seconds is not None:
            threading.Thread(target=_watch, args=(USERS_CLOCK.now() + seconds, has_ended), daemon=True).start()
        yield
    finally:
        has_ended.set()
        signal.signal(TIME_UP_SIGNAL, usual)


def _watch(deadline: float, has_ended: threading.Event) -> None:
    while (left := deadline - USERS_CLOCK.now()) > 0:
        if has_ended.wait(min(left + 0.001, threading.TIMEOUT_MAX)):
            return
    if not has_ended.is_set():
        end_time()


def _raise_time_up(_number: int, _frame: object) -> None:
    raise TimeUp


def end_time() -> None:
    """Ends the main thread's `time_limit` at once, if it is in one."""
    if signal.getsignal(TIME_UP_SIGNAL) is not _raise_time_up:
        return
    if sys.platform == "win32":
        _thread.interrupt_main(TIME_UP_SIGNAL)
    else:  # which also ends a sleep or a read
        signal.pthread_kill(threading.main_thread().ident or 0, TIME_UP_SIGNAL)
