"""The 950's mutexes, by which one pipe of a core waits for another."""

from ascend_gui.emulator.kernel.events import PipeID, pipe_named
from ascend_gui.emulator.machine.checks import require_range, require_support
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _

_ON_950, _IDS = Support("* | | | | |"), 28
_SIGNATURE = "<PipeID pipe>(uint8_t id)"


@instruction("AllocMutexID", None, "() -> uint8_t", support=_ON_950)
def alloc_mutex_id() -> int:
    """Takes the lowest free id."""
    require_support()
    taken = current_core().registers.mutex_ids
    if (lowest := min(set(range(_IDS)) - taken, default=None)) is None:
        raise fault(_("all {count} ids are taken.").format(count=_IDS))
    taken.add(lowest)
    return lowest


@instruction("ReleaseMutexID", None, "(uint8_t id)", support=_ON_950)
def release_mutex_id(id: int) -> None:
    """Gives an id back."""
    require_support()
    current_core().registers.mutex_ids.discard(id)


@instruction("LockMutex", None, _SIGNATURE, traits=Trait.SYNC, support=_ON_950)
def lock_mutex(id: int, pipe: PipeID) -> None:
    """Mutex::Lock. The pipe waits until the mutex's last holder has finished the work before its Unlock."""
    core, named = current_core(), _checked_pipe(id, pipe)
    step = core.device.steps
    core.record_sync(PipeID(pipe), id)
    if id in core.registers.mutexes:
        holder, signal = core.registers.mutexes[id]
        if signal is None:
            raise fault(_("mutex {id} is still locked, so a chip would wait for ever.").format(id=id))
        if holder is not named:  # within one pipe it is no barrier
            core.order.event(holder, named).wait(signal, step)
    core.registers.mutexes[id] = named, None


@instruction("UnlockMutex", None, _SIGNATURE, traits=Trait.SYNC, support=_ON_950)
def unlock_mutex(id: int, pipe: PipeID) -> None:
    """Mutex::Unlock. It frees the mutex once the pipe has finished its earlier work."""
    core, named = current_core(), _checked_pipe(id, pipe)
    if core.registers.mutexes.get(id) != (named, None):
        raise fault(_("this pipe has not locked mutex {id}.").format(id=id))
    core.registers.mutexes[id] = named, core.order.event(named, named).set(core.device.steps)
    core.record_sync(PipeID(pipe), id)


def _checked_pipe(id: int, pipe: PipeID) -> Pipe:
    require_support()
    require_range("id", id, 0, _IDS - 1)
    require_range("pipe", pipe, 0, PipeID.PIPE_ALL - 1)
    return pipe_named(pipe) or Pipe.S
