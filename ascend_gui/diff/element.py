"""One element in memory: its position, its bits, and its bytes read as other dtypes."""

from typing import NamedTuple

from ascend_gui.tensors.dtypes import BLOCK_BYTES, BLOCKS_PER_REPEAT, DTYPES, DType
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.tensors.text import number_text

_COMMON_NAMES = "float16 bfloat16 float32 float64 int8 uint8 int16 uint16 int32 uint32 int64"
COMMON_DTYPES = tuple(DTYPES[name] for name in _COMMON_NAMES.split())


class MemoryPosition(NamedTuple):
    byte: int
    block: int
    lane: int  # in its repeat of 256 bytes


def place_of_element(dtype: DType, index: int) -> MemoryPosition:
    byte = index * dtype.bits // 8
    return MemoryPosition(byte, byte // BLOCK_BYTES, index % (BLOCKS_PER_REPEAT * dtype.per_block))


def bit_fields(tensor: Tensor, index: int) -> list[tuple[str, str, str]]:
    """Sign, exponent and mantissa; a complex number has two of them. An integer has no exponent."""
    dtype, raw = tensor.dtype, tensor.raw(index, index + 1)
    parts = 2 if dtype.kind == "complex" else 1
    width = dtype.bits // parts
    sign, exponent = _field_widths(dtype, width)
    codes = (f"{code:0{width}b}" for code in raw.view(f"u{raw.itemsize // parts}").tolist())
    return [(bits[:sign], bits[sign : sign + exponent], bits[sign + exponent :]) for bits in codes]


def _field_widths(dtype: DType, width: int) -> tuple[int, int]:
    """The widths of the sign and the exponent, in bits."""
    if dtype.kind == "int" or dtype.name == "hifloat8":  # the other fields of hifloat8 vary in width
        return 1, 0
    if dtype.is_integral:
        return 0, 0
    return width - dtype.exponent_bits - dtype.mantissa_bits, dtype.exponent_bits


def other_readings(tensor: Tensor, index: int) -> dict[str, str]:
    """The bytes from this element on, read as each other common dtype."""
    data = tensor.dtype.pack(tensor.raw(index, min(index + 16, tensor.size)))
    return {
        dtype.name: number_text(dtype.decode(dtype.unpack(data[: dtype.sizeof()]))[0], dtype)
        for dtype in COMMON_DTYPES
        if dtype is not tensor.dtype and dtype.sizeof() <= data.size
    }
