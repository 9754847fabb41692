"""Calls about the core itself."""

from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.registers import Registers
from ascend_gui.i18n import _

_SETTINGS = "mask", "counter_mode", "deq_scale", "padding", "padding_writes", "atomic"


@instruction("InitSocState", Pipe.S, "()")
def init_soc_state() -> None:
    """Resets the mask, the atomic mode, the dequantising scale and Load3D's padding."""
    (core := current_core()).issue((), ())
    vars(core.registers).update({name: value for name, value in vars(Registers()).items() if name in _SETTINGS})


@instruction("GetSystemCycle", None, "() -> int64_t")
def get_system_cycle() -> int:
    """Counts the emulated instructions so far, since no time is modelled."""
    text = _("GetSystemCycle counts emulated instructions here. It says nothing of the time on a chip.")
    (core := current_core()).note(NoteKind.INFO, text)
    return core.device.steps


@instruction("GetRuntimeUBSize", None, "() -> uint32_t")
def get_runtime_ub_size() -> int:
    """The bytes of UB that a kernel may use."""
    return current_core().chip.ub_bytes
