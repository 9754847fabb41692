"""The command line. A command imports what it needs when it runs, so that the others start fast."""

import atexit
import gc
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import NoReturn

from ascend_gui.cli import open_window
from ascend_gui.cli.arguments import parse_arguments
from ascend_gui.cli.terminal import complain, standard_streams
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.termination import on_termination


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0: passed. 1: a mismatch, or `check` found an error. 2: the job could not be done."""
    try:
        with standard_streams(), _seldom_collecting():
            arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
            with nullcontext() if arguments.command is open_window.execute else on_termination(_end_as_by_ctrl_c):
                status: int = arguments.command(arguments)
    except BrokenPipeError:
        return 2
    except EXPECTED as error:
        complain(explain(error))
        return 2
    except KeyboardInterrupt as interrupt:
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except Exception:  # Python's own exit code would be 1, which means a mismatch
        sys.excepthook(*sys.exc_info())
        complain(_("This is an error of Ascend GUI's own. Please send the lines above with a bug report."))
        return 2
    return status


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Imports and traces are many small objects that stay alive. Scanning them took a fifth of a long run."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _end_as_by_ctrl_c(number: int) -> NoReturn:
    raise KeyboardInterrupt(number)
