"""Keeping the trace of a run that stops at a fault, so that the user can step through it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.hazards.findings import Hazard
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.errors import UserError
from ascend_gui.jobs import Job, T
from ascend_gui.workflows.configs.user_files import Stamps

if TYPE_CHECKING:
    from ascend_gui.cpp.programs.folder import ProgramFolder
    from ascend_gui.cpp.project.tiling import Tiling
    from ascend_gui.workflows.programs.work_copy import WorkCopy


class Stop(NamedTuple):
    message: str
    trace: Trace  # the instructions that led up to it
    made_from: Stamps
    tiling: "Tiling | None" = None
    hazards: Sequence[Hazard] = ()  # found before the fault
    program: "ProgramFolder | None" = None  # with `copy`, what a replay of a folder's program needs
    copy: "WorkCopy | None" = None


class RunStopped(UserError):
    trace: Trace
    made_from: Stamps
    tiling: "Tiling | None" = None
    hazards: Sequence[Hazard] = ()  # found before the fault
    program: "ProgramFolder | None" = None
    copy: "WorkCopy | None" = None


def keeping_steps(device: Device, run: Job[T], tiling: "Tiling | None" = None) -> Job[T]:
    try:
        return (yield from run)
    except UserError as error:
        stopped = RunStopped(str(error))
        stopped.trace, stopped.made_from, stopped.tiling = device.trace, {}, tiling
        stopped.hazards = list(device.hazards)
        raise stopped from error


def or_stop(run: Job[T]) -> Job[T | Stop]:
    """Return a fault as a `Stop`, because the job runner keeps only the message of an error."""
    try:
        return (yield from run)
    except RunStopped as stopped:
        return Stop(str(stopped), *(getattr(stopped, name) for name in Stop._fields[1:]))
