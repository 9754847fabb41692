"""The command line. A command imports what it needs when it runs, so that the others start fast."""

import os
import sys
from collections.abc import Sequence

from ascend_gui.cli.arguments import parse_arguments
from ascend_gui.cli.terminal import complain
from ascend_gui.errors import EXPECTED, explain


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0: passed. 1: a mismatch, or `check` found an error. 2: the job could not be done."""
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        status: int = arguments.command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return 2
    except EXPECTED as error:
        complain(explain(error))
        return 2
    except KeyboardInterrupt:
        return 130
    return status
