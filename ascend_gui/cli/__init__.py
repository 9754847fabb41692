"""The command line."""

import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NoReturn

from ascend_gui.cli.arguments import parse_arguments
from ascend_gui.cli.terminal import complain, standard_streams
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.termination import on_termination
from ascend_gui.tuning import rare_garbage_collection


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0: passed. 1: a mismatch, or `check` found an error. 2: the job could not be done."""
    try:
        with standard_streams(), rare_garbage_collection():
            arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
            with nullcontext() if arguments.command == "open" else on_termination(_end_as_by_ctrl_c):
                status: int = arguments.execute(arguments)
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


def _end_as_by_ctrl_c(number: int) -> NoReturn:
    raise KeyboardInterrupt(number)
