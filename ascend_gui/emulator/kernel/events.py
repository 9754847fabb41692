"""Flags and barriers, which make one pipe of a core wait for another."""

from enum import IntEnum
from itertools import permutations

from ascend_gui.emulator.machine.checks import require_range
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, instruction, public
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.i18n import _

_PIPES = ("MTE1", "MTE2", "MTE3", "V", "M", "S", "FIX")
EVENT_IDS = 8

HardEvent = IntEnum("HardEvent", [*map("_".join, permutations(_PIPES, 2)), "V_V", "M_M"], start=0)  # type: ignore[misc]
PipeID = IntEnum("PipeID", [f"PIPE_{pipe}" for pipe in (*_PIPES, "ALL")], start=0)  # type: ignore[misc]
public(HardEvent)
CPP_NAMES[public(PipeID)] = "::pipe_t"


def require_event(event: int, event_id: int = 0) -> None:
    require_range("event", event, 0, len(HardEvent) - 1)
    require_range("event_id", event_id, 0, EVENT_IDS - 1)


@instruction("SetFlag", None, "<HardEvent event>(int32_t event_id)", traits=Trait.SYNC)
def set_flag(event: int, event_id: int = 0) -> None:
    """Sets the flag of an event A_B, once pipe A has finished its earlier work."""
    require_event(event, event_id)
    core, flag = current_core(), (HardEvent(event), int(event_id))
    core.record_sync(*flag)
    core.registers.flags.append(flag)


@instruction("WaitFlag", None, "<HardEvent event>(int32_t event_id)", traits=Trait.SYNC)
def wait_flag(event: int, event_id: int = 0) -> None:
    """Makes pipe B wait for the flag of an event A_B, and clears it."""
    require_event(event, event_id)
    core, flag = current_core(), (HardEvent(event), int(event_id))
    if flag not in core.registers.flags:
        problem = _("no set_flag({event}, {id}) came before it, so a chip would wait for ever.")
        raise fault(problem.format(event=flag[0].name, id=event_id))
    core.record_sync(*flag)
    core.registers.flags.remove(flag)


@instruction("PipeBarrier", None, "<PipeID pipe>()", traits=Trait.SYNC)
def pipe_barrier(pipe: int) -> None:
    """Makes a pipe, or all pipes, finish their earlier work first."""
    require_range("pipe", pipe, 0, len(PipeID) - 1)
    current_core().record_sync(PipeID(pipe))
