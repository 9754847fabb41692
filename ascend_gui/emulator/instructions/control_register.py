"""The register CTRL, whose bits are another way to the saturation and the atomic mode."""

import numpy as np

from ascend_gui.emulator.instructions.vector.settings import SaturationMode, saturates
from ascend_gui.emulator.kernel.atomics import atomic_mode, set_mode
from ascend_gui.emulator.machine.checks import not_emulated, require_range, require_support
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.support import Support, dtypes

_BITS = "<int8_t start_bit, int8_t end_bit>"
_SUPPORT = Support("* | * | | | |")
_SATURATION = {48: (SaturationMode.FLOAT, 0), 53: (SaturationMode.INT, 1), 59: (SaturationMode.CAST, 0)}  # and when
_DTYPE_AT, _DTYPES = 6, [None, *dtypes("f32 f16 s16 s32 s8 bf16")]
_COMBINE_AT = 9
_COMBINES: list[np.ufunc] = [np.add, np.maximum, np.minimum]
_ATOMIC = 0b11111 << _DTYPE_AT
_DEFAULT = 1 << 60  # which makes the bits for saturation count for all instructions
_EMULATED = _ATOMIC | sum(1 << bit for bit in _SATURATION)


def _mask(start_bit: int, end_bit: int) -> int:
    require_support()
    require_range("end_bit", end_bit, 0, 63)
    require_range("start_bit", start_bit, 0, end_bit)
    return (2 << end_bit) - (1 << start_bit)


def _value(core: Core) -> int:
    combine, dtype = atomic_mode(core)
    combines = _COMBINES.index(combine) if combine else core.registers.results.get("atomic combine", 0)
    saturation = (int(saturates(core, mode) == when) << bit for bit, (mode, when) in _SATURATION.items())
    return int(_DEFAULT | sum(saturation) | _DTYPES.index(dtype) << _DTYPE_AT | combines << _COMBINE_AT)


def _write(mask: int, bits: int) -> None:
    core = current_core()
    value = _value(core) & ~mask | bits & mask
    if other := (value ^ _DEFAULT) & ~_EMULATED:
        raise not_emulated(f"CTRL[{other.bit_length() - 1}] = {value >> other.bit_length() - 1 & 1}")
    for bit, (mode, when) in _SATURATION.items():
        if mask >> bit & 1:
            core.registers.saturation[mode.value] = value >> bit & 1 == when
    if mask & _ATOMIC:
        require_range("CTRL[8:6]", dtype := value >> _DTYPE_AT & 7, 0, len(_DTYPES) - 1)
        require_range("CTRL[10:9]", combine := value >> _COMBINE_AT & 3, 0, len(_COMBINES) - 1)
        core.registers.results["atomic combine"] = combine  # which stays while the mode is off
        set_mode(core, _COMBINES[combine], _DTYPES[dtype])


@instruction("SetCtrlSpr", Pipe.S, f"{_BITS}(int64_t value)", support=_SUPPORT)
def set_ctrl_spr(start_bit: int, end_bit: int, value: int) -> None:
    """Sets bits of the control register: 6 to 10 for the atomic mode, and 48, 53 and 59 for saturation."""
    require_range("value", value, 0, (mask := _mask(start_bit, end_bit)) >> start_bit)
    current_core().issue((), (), start_bit, end_bit, value)
    _write(mask, int(value) << start_bit)


@instruction("GetCtrlSpr", Pipe.S, f"{_BITS}() -> int64_t", support=_SUPPORT)
def get_ctrl_spr(start_bit: int, end_bit: int) -> int:
    """Reads such bits."""
    return (_mask(start_bit, end_bit) & _value(current_core())) >> start_bit


@instruction("ResetCtrlSpr", Pipe.S, f"{_BITS}()", support=_SUPPORT)
def reset_ctrl_spr(start_bit: int, end_bit: int) -> None:
    """Puts such bits back to the register's default, in which floats saturate."""
    current_core().issue((), (), start_bit, end_bit)
    _write(_mask(start_bit, end_bit), _DEFAULT)


@instruction("SetOverflow", Pipe.S, "(uint64_t keeps_infinity)")
def set_overflow(keeps_infinity: int) -> None:
    """AscendCUtils::SetOverflow: with 1, floats overflow to infinity; with 0 they saturate."""
    (core := current_core()).issue((), (), keeps_infinity)
    core.registers.saturation[SaturationMode.FLOAT.value] = not keeps_infinity
