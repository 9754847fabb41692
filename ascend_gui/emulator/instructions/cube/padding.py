"""The padding register. It holds bits and no type, and it keeps them until the next write."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.cube.support import PADDING, padding_error
from ascend_gui.emulator.machine.checks import refuse, require_range, require_type
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.notes import Note, NoteKind
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT32, INT32, DType, dtype_named
from ascend_gui.tensors.rounding import integer_limits

_CUT_TO_16_BITS = ("950", "310B")
_SIGN_EXTENDED = ("310B", "310P", "X90")


@public
class FmatrixMode(IntEnum):
    """Which of the two sets of registers. Only the 950 has a second padding register."""

    FMATRIX_LEFT = 0
    FMATRIX_RIGHT = 1


class PadValue(NamedTuple):
    """A value for the padding register: a number and its C++ type."""

    number: float
    dtype: DType

    @classmethod
    def field(cls, number: float, data: DType) -> "PadValue":
        """The padValue of a load, which for 8-bit floats is their raw byte."""
        return cls(number, dtype_named("uint8") if data.kind == "float" and data.bits == 8 else data)

    def value_error(self) -> str | None:
        dtype, (low, high) = self.dtype, integer_limits(self.dtype)
        if not isinstance(self.number, int | float | np.generic):
            return _("it takes a number, not {value!r}.").format(value=self.number)
        if dtype.is_integral and not (low <= self.number <= high and self.number == int(self.number)):
            message = _("A pad value of type {dtype} is a whole number from {low} to {high}.")
            return message.format(dtype=dtype, low=low, high=high)
        return None

    @property
    def bits(self) -> int:
        return _encoded(str(int(self.number) if self.dtype.is_integral else self.number + 0), self.dtype)

    def __str__(self) -> str:
        return f"({self.dtype}){format_number(self.number)}"


@lru_cache(maxsize=16)
def _encoded(text: str, dtype: DType) -> int:
    """As text, -0.0 differs from 0.0, and a whole number too large for a float becomes infinity."""
    raw = dtype.encode([int(text) if dtype.is_integral else float(text)])
    return _repeated(int(raw.view(f"u{dtype.sizeof()}")[0]), dtype)


def format_number(number: float) -> str:
    return str(number) if isinstance(number, int) else f"{number:.7g}"


def format_register(bits: int) -> str:
    return f"0x{bits:0{8 if bits >> 16 else 4}X}"


def pad_element(bits: int, data: DType) -> Any:
    """The raw element that a load takes from the register: its low bits."""
    return np.array([bits & (1 << data.bits) - 1], f"u{data.sizeof()}").view(data.storage)[0]


def pad_number(bits: int, data: DType) -> float:
    number: float = data.decode(np.array([pad_element(bits, data)])).item()
    return number


def pad_warnings(value: PadValue, data: DType, chip: Chip | None) -> list[str]:
    """What is surprising or unknown about padding `data` with this value."""
    bits, family, warnings = value.bits, chip and chip.family, []
    if bits and PadValue.field(0, data).dtype is not value.dtype:
        message = _(
            "The padding register holds untyped bits: {value} is {bits}, which pads {dtype} data with {padded}."
        )
        padded = format_number(pad_number(bits, data))
        warnings.append(message.format(value=value, bits=format_register(bits), dtype=data, padded=padded))
    if data.bits <= 8 and bits & 0xFFFF != _repeated(bits & (1 << data.bits) - 1, data):
        message = _("For {dtype} data the low 16 bits of {bits} must repeat one element; the chip's result is unknown.")
        warnings.append(message.format(dtype=data, bits=format_register(bits)))
    if data.bits == 32 > value.dtype.bits and family == "A2":
        warnings.append(_("A narrow pad value leaves the register's high 16 bits indeterminate. They are 0 here."))
    cut = bits >> 16 and data.bits == 32 and family in _CUT_TO_16_BITS
    extended = value.dtype.name == "int8" and value.number < -1 and family in _SIGN_EXTENDED
    if chip and (cut or extended):
        message = _(
            "The emulator pads with {value} as documented, but the vendor's headers for {chip} write {bits} "
            "to the register. Check it on the device."
        )
        written = format_register(bits & 0xFFFF if cut else bits | 0xFF00)
        warnings.append(message.format(value=value, chip=chip.name, bits=written))
    return warnings


def _repeated(code: int, dtype: DType) -> int:
    """A value narrower than 16 bits is repeated to fill them."""
    return code * {4: 0x1111, 8: 0x0101}.get(dtype.bits, 1)


def overridden(value: PadValue, field: PadValue, data: DType) -> str:
    message = _(
        "SetLoadDataPaddingValue({value}) has no effect on a load whose isSetPadding is true: "
        "that load writes its padValue to the register, and pads with {padded}."
    )
    return message.format(value=value, padded=format_number(pad_number(field.bits, data)))


@dataclass
class _Write:
    """The register's last write, for the notes."""

    value: PadValue
    by_setter: bool
    unused_note: Note | None = None  # stands among the notes until a load reads or replaces the value


@instruction("SetLoadDataPaddingValue", Pipe.S, "<T dtype>(T pad_value)", support=PADDING)
def set_load_data_padding_value(
    pad_value: Any, dtype: DType | None = None, mode: FmatrixMode = FmatrixMode.FMATRIX_LEFT
) -> None:
    """Sets the bits that Load3D pads with.

    As in C++ the type follows the argument: int32, float32 or that of a NumPy scalar, unless `dtype` names one.
    """
    core = current_core()
    require_range("mode", mode, 0, len(FmatrixMode) - 1)
    if dtype is not None:
        require_type("dtype", dtype, DType)
    if isinstance(pad_value, np.generic | np.ndarray) and pad_value.size == 1:
        dtype, pad_value = dtype or dtype_named(pad_value.dtype.name), pad_value.item()
    value = PadValue(pad_value, dtype or (INT32 if isinstance(pad_value, int) else FLOAT32))
    refuse(padding_error(core.chip, value.dtype) or value.value_error())
    core.issue((), (), pad_value, value.dtype)
    text = _("SetLoadDataPaddingValue({value}) was called, but no Load3D read that value.").format(value=value)
    _write(core, _register(core, mode), _Write(value, True, core.note(NoteKind.PITFALL, text)))


def padding_for_load(core: Core, data: DType, field: PadValue | None, mode: int) -> int:
    """The bits of the padding register, as a Load3D finds them. `field` is its padValue while isSetPadding is true."""
    if field:
        if (last := core.registers.padding_writes.get(0)) and last.unused_note:
            _withdraw_note(core, last)
            core.note(NoteKind.PITFALL, overridden(last.value, field, data))
        _write(core, 0, _Write(field, False))
    register = _register(core, mode)
    bits, last = core.registers.padding.get(register), core.registers.padding_writes.get(register)
    if bits is None:
        core.note(
            NoteKind.ASSUMED,
            _("Load3D read the padding register before anything set it. It is 0 here; on a chip, unknown."),
        )
        return 0
    if last and last.value.bits != bits:
        core.note(
            NoteKind.PITFALL,
            _("A TPipe reset the padding register to 0, so {value} was lost.").format(value=last.value),
        )
    elif last:
        _withdraw_note(core, last)
        for warning in pad_warnings(last.value, data, core.chip):
            core.note(NoteKind.PITFALL, warning)
        if not field and not last.by_setter:
            message = _(
                "A load with isSetPadding false pads with {padded}, "
                "which an earlier load with isSetPadding true left in the register."
            )
            core.note(NoteKind.PITFALL, message.format(padded=format_number(pad_number(bits, data))))
    return bits


def _register(core: Core, mode: int) -> int:
    return int(bool(mode) and core.chip.family == "950")


def _write(core: Core, register: int, write: _Write) -> None:
    core.registers.padding[register], core.registers.padding_writes[register] = write.value.bits, write


def _withdraw_note(core: Core, write: _Write) -> None:
    if write.unused_note:
        core.device.notes.remove(write.unused_note)
    write.unused_note = None
