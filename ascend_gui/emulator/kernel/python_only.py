"""pyasc's names for what a C++ kernel has from its language or from our headers."""

import math
from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import Any

from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import PUBLIC, public
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DType

PUBLIC.update(static_range=range, DEFAULT_C0_SIZE=BLOCK_BYTES, ONE_BLK_SIZE=BLOCK_BYTES)
PUBLIC.update(TOTAL_L1_SIZE="L1", TOTAL_L0C_SIZE="L0C")
DataFormat = IntEnum("DataFormat", "ND NZ NCHW NC1HWC0 NHWC NCDHW NDC1HWC0 FRACTAL_Z_3D", start=0)
CacheMode = Enum("CacheMode", "CACHE_MODE_NORMAL CACHE_MODE_DISABLE CACHE_MODE_LAST CACHE_MODE_PERSISTENT")
CacheRwMode = Enum("CacheRwMode", "READ WRITE RW")
PUBLIC.update(DataFormat=DataFormat, CacheMode=CacheMode, CacheRwMode=CacheRwMode)


@public
class ShapeInfo:
    """A shape that a kernel keeps with a tensor. Only the library reads it."""

    def __init__(self, shape: Sequence[int] = (), original_shape: Sequence[int] = (), data_format: int = 0) -> None:
        self.sizes, self.original_sizes, self.data_format = tuple(shape), tuple(original_shape or shape), data_format

    def shape(self, dim: int) -> int:
        return self.sizes[dim]

    def original_shape(self, dim: int) -> int:
        return self.original_sizes[dim]


@public
def get_shape_size(shape_info: ShapeInfo) -> int:
    return math.prod(shape_info.sizes) if shape_info.sizes else 0


@public
def property(prop: int | str) -> int:
    """The value of one of the chip's constants."""
    return current_core().chip.memory_bytes[prop] if isinstance(prop, str) else prop


@public
def number(value: Any, dtype: DType) -> Any:
    """A value as that dtype holds it."""
    return dtype.decode(scalar_raw(value, dtype).reshape(1)).item()


@public
def array(dtype: DType, length_or_values: int | Sequence[Any], fill_value: Any = 0) -> list[Any]:
    values = [fill_value] * length_or_values if isinstance(length_or_values, int) else length_or_values
    return [number(value, dtype) for value in values]


@public
def ceildiv(x: int, y: int) -> int:
    return (x + y - 1) // y


@public
def static_assert(test: bool, message: str = "") -> None:
    if not test:
        raise AssertionError(message)


@public
def get_data_block_size_in_bytes() -> int:
    return BLOCK_BYTES


def _bits(value: int, wanted: int = 1) -> int:
    """The 64 bits of a value, with a 1 wherever it has the wanted bit."""
    return (int(value) if wanted else ~int(value)) % 2**64


@public
def scalar_get_count_of_value(value_in: int, count_value: int) -> int:
    return _bits(value_in, count_value).bit_count()


@public
def scalar_get_sff_value(value_in: int, count_value: int) -> int:
    """The place of the lowest bit that is `count_value`, or -1."""
    bits = _bits(value_in, count_value)
    return (bits & -bits).bit_length() - 1


@public
def scalar_count_leading_zero(value_in: int) -> int:
    return 64 - _bits(value_in).bit_length()


@public
def count_bits_cnt_same_as_sign_bit(value_in: int) -> int:
    """How many bits after the sign repeat it, or -1 if all do."""
    others = _bits(value_in, not _bits(value_in) >> 63)
    return 63 - others.bit_length() if others else -1
