"""Calls that reset a core, ask about it, or only change its speed."""

from typing import Any

import numpy as np

from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import require_range, unsupported
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32, INT32, DType
from ascend_gui.tensors.rounding import RoundMode, to_float, to_integer, to_whole


@instruction("InitSocState", Pipe.S, "()")
def init_soc_state() -> None:
    """Puts the masks and the other settings back to their defaults, for a kernel that has no TPipe."""
    core = current_core()
    core.issue((), ())
    registers = core.registers
    registers.mask, registers.counter_mode = None, False
    core.set_atomic(None)
    registers.cube.pop("boundary", None)
    if core.chip.family in ("950", "A2", "310B"):
        registers.padding[0] = 0
    if core.chip.family == "950":
        registers.deq_scale = 1
        registers.saturation.clear()
        registers.loops.clear()


@instruction("GetSystemCycle", Pipe.S, "() -> int64_t", support=Support("* | * | * | * | * | *", approximate="*"))
def get_system_cycle() -> int:
    """Here, how many instructions have run: the emulator has no clock."""
    core = current_core()
    core.note(
        NoteKind.ASSUMED, _("GetSystemCycle counts emulated instructions here. It says nothing of the time on a chip.")
    )
    return core.device.steps


@instruction("Trap", Pipe.S, "()")
def trap() -> None:
    """Stops the kernel with a fault."""
    raise fault(_("the kernel stopped itself."))


@instruction(
    "ScalarCast", None, "<T source, U dtype, RoundMode round_mode>(T value_in) -> U", called_as="ScalarCast Cast"
)
def scalar_cast(value_in: float, dtype: DType, round_mode: RoundMode, source: DType = FLOAT32) -> Any:
    """Converts a float32 to float16 or int32, with a mode of rounding."""
    require_range("round_mode", round_mode, 0, RoundMode.CAST_ODD)
    value, mode = np.array([scalar_raw(value_in, FLOAT32)]), RoundMode(round_mode)
    if dtype not in (FLOAT16, INT32) or source is not FLOAT32:
        raise unsupported(_("{source} to {target}").format(source=source, target=dtype), lambda family: False)
    return (to_integer(to_whole(value, mode), dtype) if dtype is INT32 else to_float(value, dtype, mode))[0]


@instruction("GetRuntimeUBSize", None, "() -> uint32_t")
def get_runtime_ub_size() -> int:
    """The bytes of UB that a kernel may use."""
    return current_core().chip.ub_bytes
