"""A run that stops at a fault has no result, but what it did until then can still be stepped through."""

from ascend_gui.emulator.trace import Trace
from ascend_gui.errors import UserError
from ascend_gui.jobs import Job, T


class FaultMessage(str):
    """It holds the instructions that led up to the fault, since a failed job hands on nothing but its message."""

    trace: Trace

    def __str__(self) -> str:
        return self  # or `str(error)` would make a plain copy


def keeping_steps(trace: Trace, run: Job[T]) -> Job[T]:
    try:
        return (yield from run)
    except UserError as error:
        message = FaultMessage(error)
        message.trace = trace
        error.args = (message,)
        raise
