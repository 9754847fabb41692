"""Keeping the trace of a run that stops at a fault, so that the user can step through it."""

from typing import NamedTuple

from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.errors import UserError
from ascend_gui.jobs import Job, T
from ascend_gui.workflows.configs.user_files import Stamps


class Stop(NamedTuple):
    message: str
    trace: Trace  # the instructions that led up to it
    made_from: Stamps


class RunStopped(UserError):
    trace: Trace
    made_from: Stamps


def keeping_steps(trace: Trace, run: Job[T]) -> Job[T]:
    try:
        return (yield from run)
    except UserError as error:
        stopped = RunStopped(str(error))
        stopped.trace, stopped.made_from = trace, {}
        raise stopped from error


def or_stop(run: Job[T]) -> Job[T | Stop]:
    """Return a fault as a `Stop`, because the job runner keeps only the message of an error."""
    try:
        return (yield from run)
    except RunStopped as stopped:
        return Stop(str(stopped), stopped.trace, stopped.made_from)
