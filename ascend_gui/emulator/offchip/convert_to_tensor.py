"""ConvertToTensor, which runs on the host. Its rules are those of the vendor's C++, not those of Cast."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.support import dtypes
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, BOOL, DTYPES, FLOAT16, FLOAT32, FLOAT64, INT4, UINT16, Array, DType
from ascend_gui.tensors.rounding import RoundMode, integer_limits, to_grid, to_integer

ARRAY_DTYPES = frozenset(dtypes("bool b8 H bf16 b64 f64"))
SCALAR_DTYPES = frozenset(DTYPES.values()) - {INT4}
OVERLOADS = {  # and the dtypes that each takes
    "aclIntArray": frozenset(dtypes("s64")),
    "aclBoolArray": frozenset(dtypes("bool")),
    "aclFloatArray": frozenset(dtypes("f32")),
    "aclFp16Array": frozenset(dtypes("f16")),
    "aclBf16Array": frozenset(dtypes("bf16")),
    "pointer": ARRAY_DTYPES,
    "char": frozenset(dtypes("b8")),  # the pointer overload; char is signed on x86 and unsigned on Arm
    "aclScalar": SCALAR_DTYPES,
}
_DATA_TYPES = {"float32": "FLOAT", "float64": "DOUBLE", "bfloat16": "BF16"}
Notify: TypeAlias = Callable[[str], object]


@instruction("ConvertToTensor", None, traits=Trait.WHOLE_CALL)
def convert_to_tensor(dst: Region, src: Region, count: int, overload: str) -> None:
    """Turns a host array or scalar into a tensor."""
    core = current_core()
    write, read = Access(dst, Span(count)), Access(src, Span(count))
    core.issue((write,), (read,), src.memory.name, "DT_" + _DATA_TYPES.get(dst.dtype.name, dst.dtype.name.upper()))
    write.write(
        converted(
            read.read(), src.dtype, dst.dtype, partial(core.note, NoteKind.PITFALL), scalar=overload == "aclScalar"
        )
    )


def converted(raw: Array, source: DType, target: DType, note: Notify, *, scalar: bool) -> Array:
    """Raw elements of the target dtype."""
    if source is target and source is not BOOL:
        return raw
    values = source.decode(raw)
    if source.name == "float8_e8m0" and (raw == 0).any():
        note(_("The host reads the float8_e8m0 code 0 as 0, not as 2^-127."))
        values = np.where(raw == 0, np.float32(0), values)
    if target.kind == "complex":
        return target.encode(values)
    if source.kind == "complex":
        note(_("The host converts a complex value to a real type as 0. It does not take the real part."))
        return np.zeros(raw.shape, target.storage)
    if target is BOOL:
        return _to_bool(values, 2.0**-52 if scalar and source is FLOAT64 else 2.0**-23, note)
    if target.is_integral:
        if source.is_integral:
            return target.encode(values)
        if source is FLOAT16 and not scalar:
            return _halves_to_integer(raw, target, note)
        return _truncated(values, target, note, scalar=scalar)
    if target is FLOAT16:
        return _to_half(values, source, note, scalar=scalar)
    if target in (FLOAT32, FLOAT64):
        return target.encode(values)
    single = FLOAT32.encode(values)
    return target.encode(single) if target is BFLOAT16 else _to_minifloat(single, target, note)


def _to_bool(values: Array, epsilon: float, note: Notify) -> Array:
    truth = np.abs(values) >= epsilon if values.dtype.kind == "f" else values != 0
    if (truth != (values != 0)).any():
        note(_("The host takes NaN, and any magnitude below {epsilon:.3g}, as false.").format(epsilon=epsilon))
    return BOOL.encode(truth)


def _halves_to_integer(raw: Array, target: DType, note: Notify) -> Array:
    note(_("For a float16 array the host rounds to the nearest even integer and clamps, where C++ would truncate."))
    values = np.rint(FLOAT16.decode(raw))
    values = np.where(np.isnan(values), np.where(np.signbit(raw), -np.inf, np.inf), values)
    limited = DTYPES[f"{target.kind}32"] if target.bits == 64 else target
    return target.encode(to_integer(values, limited))


def _truncated(values: Array, target: DType, note: Notify, *, scalar: bool) -> Array:
    """Out of range, this is x86-64's result: the lowest int32 or int64, of which a narrow type keeps the low bits."""
    whole = np.trunc(values).astype(np.float64)
    low, high = integer_limits(DTYPES["int16"] if scalar and target is UINT16 else target)
    if ((whole >= low) & (whole < float(high + 1))).all() and (target.kind == "int" or (whole >= 0).all()):
        return target.encode(whole)
    note(
        _(
            "C++ leaves the conversion of NaN, infinity or an out-of-range float to {dtype} undefined. "
            "These results are as on x86-64; Arm gives others."
        ).format(dtype=target)
    )
    bound = 2.0**63 if target.bits == 64 or target.name == "uint32" else 2.0**31
    if target.name == "uint64":
        whole = np.where((whole >= bound) & (whole < 2 * bound), whole - 2 * bound, whole)
    return target.encode(np.where((whole >= -bound) & (whole < bound), whole, -bound).astype(np.int64))


def _to_half(values: Array, source: DType, note: Notify, *, scalar: bool) -> Array:
    if source is UINT16 and not scalar:
        note(_("The host reads the bits of a uint16 array as float16, so 15360 becomes 1. It does not convert them."))
        return values.view(np.float16)
    if source.kind == "int" and source.bits >= 32 and (values == -(2**31)).any():
        note(_("The host's conversion of -2147483648 to float16 is undefined: it gives -0.5 or, as here, -inf."))
    halves = FLOAT16.encode(values)
    if source.kind == "float":
        halves.view(np.uint16)[np.isnan(values)] |= 0x7FFF
    return halves


def _to_minifloat(values: Array, target: DType, note: Notify) -> Array:
    nearest = target.encode(values)
    if target.name == "hifloat8":
        wraps = (values != 0) & (np.abs(values) < 2.0**-128)
        codes = target.encode(np.where(wraps, np.copysign(np.float32(np.inf), values), values))
    elif target.name == "float8_e8m0":
        bits = values.view(np.uint32)
        codes = np.minimum((bits >> 23 & 0xFF) + (bits >> 22 & 1), 0xFE).astype(np.uint8)
        codes[np.isnan(values) | (values < 0)] = 0xFF
    else:
        rounded = to_grid(values.astype(np.float64), target, RoundMode.CAST_RINT, subnormals=False)
        rounded = to_grid(rounded, target, RoundMode.CAST_TRUNC)
        if target.name == "float8_e4m3fn":
            rounded = np.where(np.abs(rounded) >= 256, np.copysign(target.largest, rounded), rounded)
        elif target.bits < 8:
            rounded = rounded.clip(-target.largest, target.largest)
        codes = target.encode(rounded)
        codes[np.isnan(values)] = (1 << target.bits - 1) - 1  # NaN in 8 bits, and the largest value in fewer
    if not np.array_equal(target.decode(codes), target.decode(nearest), equal_nan=True):
        note(_("The host's conversion to {dtype} does not give the nearest value here.").format(dtype=target))
    return codes
