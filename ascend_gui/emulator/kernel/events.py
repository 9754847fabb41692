"""Flags and barriers, which make one pipe of a core wait for another."""

from enum import IntEnum
from itertools import permutations

from ascend_gui.emulator.machine.checks import require_range, unsupported
from ascend_gui.emulator.machine.chips import WITHOUT_FIXPIPE
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, cpp_class, instruction, public
from ascend_gui.emulator.machine.hazards.findings import HazardKind, Place
from ascend_gui.emulator.machine.hazards.order import Event
from ascend_gui.emulator.machine.hazards.wording import spelt
from ascend_gui.emulator.machine.instruction import EVENTS, Pipe, Trait
from ascend_gui.i18n import _

HardEvent = IntEnum("HardEvent", EVENTS, start=0)  # type: ignore[misc]
MemDsbT = IntEnum("MemDsbT", "ALL DDR UB SEQ", start=0)
public(HardEvent)
public(MemDsbT)
_PIPES_OF_EVENTS = [tuple(Pipe[pipe] for pipe in event.split("_")) for event in EVENTS]
_CUBE_PIPES = {Pipe.M, Pipe.MTE1, Pipe.FIX}
_OF_VECTOR_CORES = {"_".join(pair) for pair in permutations(("S", "V", "MTE2", "MTE3"), 2)}


@public
class PipeID(IntEnum):
    PIPE_MTE1 = 0
    PIPE_MTE2 = 1
    PIPE_MTE3 = 2
    PIPE_V = 3
    PIPE_M = 4
    PIPE_S = 5
    PIPE_FIX = 6
    PIPE_ALL = 7


CPP_NAMES[PipeID] = "::pipe_t"
_PIPES = [Pipe.__members__.get(each.name.removeprefix("PIPE_")) for each in PipeID]


def pipe_named(pipe: int) -> Pipe | None:
    """None for PIPE_ALL."""
    require_range("pipe", pipe, 0, len(PipeID) - 1)
    named = _PIPES[pipe]
    if named is Pipe.FIX and not current_core().chip.has_fixpipe:
        raise unsupported("PIPE_FIX", lambda family: family not in WITHOUT_FIXPIPE)
    return named


def event_named(core: Core, event: int, event_id: int = 0) -> Event:
    require_range("event", event, 0, len(HardEvent) - 1)
    require_range("event_id", event_id, 0, core.chip.event_ids - 1)
    found = core.order.event(*_PIPES_OF_EVENTS[event])
    if not core.chip.has_fixpipe and "FIX" in found.name:
        raise unsupported(found.name, lambda family: family not in WITHOUT_FIXPIPE)
    return found


def _checked_flag(core: Core, event: int, event_id: int) -> tuple[Event, int, HardEvent]:
    """A loop repeats its flags, which need checking only once."""
    if type(event) is not HardEvent or type(event_id) is not int:
        return event_named(core, event, event_id), int(event_id), HardEvent(event)
    if not (known := core.checked_calls.get((HardEvent, event, event_id))):
        known = core.checked_calls[HardEvent, event, event_id] = event_named(core, event, event_id), event_id, event
    return known


@instruction("SetFlag", None, "<HardEvent event>(int32_t event_id)", traits=Trait.SYNC)
def set_flag(event: int, event_id: int = 0) -> None:
    """Sets the flag of an event A_B, once pipe A has finished its earlier work."""
    core = current_core()
    _set(core, *_checked_flag(core, event, event_id))


@instruction("WaitFlag", None, "<HardEvent event>(int32_t event_id)", traits=Trait.SYNC)
def wait_flag(event: int, event_id: int = 0) -> None:
    """Makes pipe B wait for the flag of an event A_B, and clears it."""
    core = current_core()
    _wait(core, *_checked_flag(core, event, event_id))


@cpp_class("<PipeID src, PipeID dst>()")
class TQueSync:
    """SetFlag and WaitFlag between two pipes, on every chip."""

    def __init__(self, src: PipeID, dst: PipeID) -> None:
        self.src, self.dst = src, dst

    @instruction("TQueSync::SetFlag", None, "(int8_t id)", traits=Trait.SYNC)
    def set_flag(self, id: int) -> None:
        """Sets a flag, once pipe src has finished its earlier work."""
        _set(current_core(), self._event(id), int(id))

    @instruction("TQueSync::WaitFlag", None, "(int8_t id)", traits=Trait.SYNC)
    def wait_flag(self, id: int) -> None:
        """Makes pipe dst wait for a flag, and clears it."""
        _wait(current_core(), self._event(id), int(id))

    def _event(self, id: int) -> Event:
        core, source, target = current_core(), pipe_named(self.src), pipe_named(self.dst)
        require_range("id", id, 0, core.chip.event_ids - 1)
        if not source or not target or source is target:
            raise fault(_("it joins two different pipes."))
        return core.order.event(source, target)


def _set(core: Core, event: Event, event_id: int, *shown: HardEvent) -> None:
    step = core.device.steps
    core.record_sync(*shown, event_id)
    if not _has_effect(core, event, step):
        return
    waiting = core.flags.setdefault((event, event_id), [])
    waiting.append((event.set(step), core.source))
    if len(waiting) > 1:
        signal, source = waiting[-2]
        earlier = Place(source, "SetFlag", core.index, event.source, signal[event.source])
        message = _("{later} sets {event} {id} again before anything has waited for it, which can hang the core.")
        fix = _("Wait for the flag first, or use another id.")
        _report(core, [earlier, core.place(event.source, step)], message, fix, event, event_id)
    elif event_id not in event.free_ids and event_id not in event.allocated_ids:
        message = _("{later} sets {event} {id}, which a queue holds at that time. One wait may end the other's.")
        fix = _("Take the id from {fetch}.")
        _report(core, [core.place(event.source, step)], message, fix, event, event_id, is_error=False)


def _wait(core: Core, event: Event, event_id: int, *shown: HardEvent) -> None:
    step = core.device.steps
    core.record_sync(*shown, event_id)
    if not _has_effect(core, event, step):
        return
    if waiting := core.flags.get((event, event_id)):
        event.wait(waiting.pop(0)[0], step)
        return
    message = _("{later} waits for {event} {id}, but nothing has set it, so a chip would wait for ever.")
    fix = _("Call {set} with the same event and id before it.")
    _report(core, [core.place(event.target, step)], message, fix, event, event_id, kind=HazardKind.DEADLOCK)
    core.order.join(event.source, event.target, step)  # go on as the kernel meant to


def _has_effect(core: Core, event: Event, step: int) -> bool:
    if core.launch.sync.insert_sync:
        return False
    if core.is_vector and event.name in _OF_VECTOR_CORES:
        return True
    pipes = {event.source, event.target}
    if len(pipes) == 1:
        core.order.join(event.source, event.source, step)
        return False
    if core.chip.is_split and Pipe.V in pipes and pipes & _CUBE_PIPES:
        message = _("{later} does nothing: on this chip the two pipes of {event} are on different cores.")
        fix = _("Between a cube core and a vector core, use {cross}.")
        _report(core, [core.place(None, step)], message, fix, event, 0, is_error=False)
        return False
    return not core.launch.is_mixed or not pipes & (_CUBE_PIPES if core.is_vector else {Pipe.V})


def _report(
    core: Core,
    places: list[Place],
    message: str,
    fix: str,
    event: Event,
    event_id: int,
    *,
    kind: HazardKind = HazardKind.FLAG,
    is_error: bool = True,
) -> None:
    calls = {"fetch": "FetchEventID", "set": "SetFlag", "cross": "CrossCoreSetFlag"}
    fix = fix.format(**{key: spelt(call, core.source) for key, call in calls.items()})
    core.report(kind, places, message.format(later=places[-1], event=event.name, id=event_id), fix, is_error=is_error)


@instruction("PipeBarrier", None, "<PipeID pipe>()", traits=Trait.SYNC)
def pipe_barrier(pipe: int) -> None:
    """Makes a pipe, or all pipes, finish their earlier work first."""
    core, named = current_core(), pipe_named(pipe)
    if named is Pipe.S:
        raise fault(_("PIPE_S takes no barrier, as the hardware keeps it in order."))
    step = core.device.steps
    core.record_sync(PipeID(pipe))
    if core.launch.sync.insert_sync:
        return
    if named:
        core.order.join(named, named, step)
    else:
        core.order.finish_all(step)


@instruction("DataSyncBarrier", None, "<MemDsbT arg0>()", traits=Trait.SYNC)
def data_sync_barrier(arg0: int) -> None:
    """Makes later instructions wait for the scalar unit's earlier accesses."""
    core = current_core()
    require_range("arg0", arg0, 0, len(MemDsbT) - 1)
    core.order.join(Pipe.S, Pipe.S, core.device.steps)
    core.record_sync(MemDsbT(arg0))
