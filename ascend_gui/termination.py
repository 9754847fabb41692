"""Handling `kill` and a lost ssh session, so that no script keeps running and no file stays half written."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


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
