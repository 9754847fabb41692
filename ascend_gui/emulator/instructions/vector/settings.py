"""The instructions that set the vector unit's mask and saturation for later ones."""

from enum import Enum
from typing import Any

from ascend_gui.emulator.machine.checks import (
    require_family,
    require_range,
    require_type,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType


@public
class MaskMode(Enum):
    NORMAL = 0
    COUNTER = 1


@public
class SaturationMode(Enum):
    FLOAT = "FLOAT"  # float16 and bfloat16 arithmetic, and casts to narrow floats
    INT = "INT"  # integer arithmetic
    CAST = "CAST"  # casts to integers


@instruction("SetSaturationFlag", Pipe.S, "<SaturationMode mode>(bool enable)")
def set_saturation_flag(mode: SaturationMode, enable: bool) -> None:
    """Chooses whether results that overflow are held at the largest value."""
    core = current_core()
    require_type("mode", mode, SaturationMode)
    if saturates(core, mode) != bool(enable) and mode is SaturationMode.FLOAT and core.chip.family in ("310P", "910"):
        require_family(_("results that do not saturate"), "A2", "950")
    core.issue((), (), mode, enable)
    core.registers.saturation[mode.value] = bool(enable)


def saturates(core: Core, mode: SaturationMode) -> bool:
    if (chosen := core.registers.saturation.get(mode._value_)) is not None:
        return chosen
    return mode is SaturationMode.CAST or (mode is SaturationMode.FLOAT and core.chip.family in ("310P", "910"))


@instruction("SetMaskCount", Pipe.S, "()")
def set_mask_count() -> None:
    """Makes the mask count the elements of all repeats."""
    (core := current_core()).issue((), ())
    core.registers.counter_mode = True


@instruction("SetMaskNorm", Pipe.S, "()")
def set_mask_norm() -> None:
    """Makes the mask pick the lanes of each repeat."""
    (core := current_core()).issue((), ())
    core.registers.counter_mode = False


@instruction("ResetMask", Pipe.S, "()")
def reset_mask() -> None:
    """Turns all lanes on."""
    (core := current_core()).issue((), ())
    core.registers.mask = None


@instruction(
    "SetVectorMask",
    Pipe.S,
    "<T, MaskMode mode = MaskMode::NORMAL>(int32_t length)",
    "<T, MaskMode mode = MaskMode::NORMAL>(uint64_t mask_high, uint64_t mask_low)",
)
def set_vector_mask(*words: Any, dtype: DType | None = None, mode: object = None, **named: int) -> None:
    """Sets the mask. Its two words come high first, the other way round from an instruction's mask."""
    given = [word for word in words if not isinstance(word, DType | Enum)]
    given += [named[key] for key in ("length", "len", "mask_high", "mask_low") if key in named]
    if len(given) not in (1, 2):
        raise fault(_("it takes (length) or (mask_high, mask_low)."))
    for word in given:
        require_range("mask", word, 0, 2**64 - 1)
    (core := current_core()).issue((), (), *given)
    core.registers.mask = given[::-1]


@instruction("GetSaturationFlag", Pipe.S, "<SaturationMode mode>() -> bool")
def get_saturation_flag(mode: SaturationMode) -> bool:
    """Whether results that overflow are held at the largest value."""
    require_type("mode", mode, SaturationMode)
    return saturates(current_core(), mode)


def left_by(call: str, result: str) -> Any:
    """What an earlier instruction left in a register."""
    if (value := current_core().registers.results.get(result)) is None:
        raise fault(
            _("no {call} has left a result for it to read.").format(call=call),
            call=call * (not current_core().instruction),
        )
    return value
