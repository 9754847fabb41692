"""Element types.

*Raw* arrays hold one `storage` item per element: the bit code, where NumPy lacks the type.
*Values* are arrays that NumPy computes with; floats narrower than float32 widen to it.
"""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _
from ascend_gui.tensors.minifloats import ML_DTYPES_NAMES, code_values, nearest_codes

Array: TypeAlias = NDArray[Any]
BLOCK_BYTES = 32
BLOCKS_PER_REPEAT = 8


@dataclass(frozen=True, eq=False)
class DType:
    name: str
    kind: Literal["bool", "int", "uint", "float", "complex"]
    bits: int
    storage: np.dtype[Any]
    exponent_bits: int = 0
    mantissa_bits: int = 0
    largest: float = 0
    smallest: float = 1  # positive value

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str | tuple[object, ...]:
        return "BIT" if self is BIT else (dtype_named, (self.name,))  # stays one object per type across processes

    @property
    def is_integral(self) -> bool:
        return self.kind in ("bool", "int", "uint")

    @property
    def per_block(self) -> int:
        """Elements in a 32-byte block."""
        return BLOCK_BYTES * 8 // self.bits

    def sizeof(self) -> int:
        return self.storage.itemsize

    def nbytes(self, count: int) -> int:
        return -(-count * self.bits // 8)

    def decode(self, raw: Array, out: Array | None = None) -> Array:
        """The values of raw elements: `raw` itself, or a new array, or for a narrow float the float32 `out`."""
        if self.kind == "bool":
            return np.not_equal(raw, 0)
        if self is INT4:
            return (raw << 4).view(np.int8) >> 4
        if self is BFLOAT16:
            # Spares importing ml_dtypes, which takes longer than most comparisons.
            codes = None if out is None else out.view(np.uint32)
            return np.left_shift(raw, 16, dtype=np.uint32, out=codes).view(np.float32)
        if self is FLOAT16:
            return _float16_values().take(raw.view(np.uint16), out=out, mode="wrap")
        if self.kind == "float" and self.bits <= 8:
            return code_values(self.name, self.bits).take(raw, out=out, mode="wrap")
        return raw

    def encode(self, values: ArrayLike) -> Array:
        """Raw elements, with floats rounded to nearest."""
        numbers = np.asarray(values)
        with np.errstate(all="ignore"):
            if self.kind == "bool":
                return numbers.astype(bool).view(np.uint8)
            if self is INT4:
                return np.asarray(numbers.astype(np.int8).view(np.uint8) & 0xF)
            if self is BFLOAT16:
                return _bfloat16_codes(_odd_float32(numbers))
            if self.name in ML_DTYPES_NAMES:
                import ml_dtypes

                return _odd_float32(numbers).astype(getattr(ml_dtypes, ML_DTYPES_NAMES[self.name])).view(self.storage)
            if self.kind == "float" and self.bits <= 8:
                return nearest_codes(self.name, self.bits, numbers.astype(np.float64))
            return numbers.astype(self.storage)

    def pack(self, raw: Array) -> Array:
        """The device's bytes. Narrow elements form a little-endian stream of bits (for 6 bits, we assume so)."""
        if self.bits >= 8:
            return raw.ravel().view(np.uint8)
        if self.bits == 1:
            return np.packbits(raw, bitorder="little")
        if self.bits == 4:
            packed = raw.ravel()[::2] & 0xF
            packed[: raw.size // 2] |= raw.ravel()[1::2] << 4
            return packed
        stream = np.unpackbits(raw.reshape(-1, 1), axis=1, count=self.bits, bitorder="little")
        return np.packbits(stream, bitorder="little")

    def unpack(self, packed: Array) -> Array:
        """All the raw elements in these bytes; a ragged end may give a few too many."""
        if self.bits >= 8:
            return packed.view(self.storage)
        if self.bits == 1:
            return np.unpackbits(packed, bitorder="little")
        if self.bits == 4:
            return np.stack([packed & 0xF, packed >> 4], axis=-1).ravel()
        low, middle, high = np.pad(packed, (0, -packed.size % 3)).reshape(-1, 3).T
        codes: Array = np.stack([low, low >> 6 | middle << 2, middle >> 4 | high << 4, high >> 2], axis=-1)
        return codes.ravel() & 0x3F


@cache
def _float16_values() -> Array:
    with np.errstate(invalid="ignore"):
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


def _odd_float32(numbers: Array) -> Array:
    """Narrowed so that a further rounding gives what a single one would: an inexact result is made odd."""
    narrow = numbers.astype(np.float32, copy=False)
    if narrow is numbers:
        return narrow
    wide = numbers.astype(np.float64)
    codes = narrow.view(np.uint32) - (np.abs(narrow) > np.abs(wide))
    return np.asarray(codes | (narrow != wide), np.uint32).view(np.float32)


def _bfloat16_codes(values: Array) -> Array:
    bits = values.view(np.uint32)
    nearest = (bits + (bits >> np.uint32(16) & np.uint32(1)) + np.uint32(0x7FFF)) >> np.uint32(16)
    codes = np.asarray(nearest).astype(np.uint16)
    codes[np.isnan(values)] = 0x7FC0
    return codes


def _integer(name: str) -> DType:
    limits = np.iinfo(name)
    return DType(name, "int" if limits.min else "uint", limits.bits, np.dtype(name), largest=limits.max)


def _float(name: str) -> DType:
    limits = np.finfo(name)
    extremes = float(limits.max), float(limits.smallest_subnormal)
    return DType(name, "float", limits.bits, np.dtype(name), limits.nexp, limits.nmant, *extremes)


BOOL = DType("bool", "bool", 8, np.dtype("uint8"), largest=1)
BIT = DType("bit", "bool", 1, np.dtype("uint8"), largest=1)  # what Compare writes and Select reads; no tensor has it
INT8, INT16, INT32, INT64 = (_integer(f"int{bits}") for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (_integer(f"uint{bits}") for bits in (8, 16, 32, 64))
FLOAT16, FLOAT32, FLOAT64 = (_float(f"float{bits}") for bits in (16, 32, 64))
BFLOAT16 = DType("bfloat16", "float", 16, np.dtype("uint16"), 8, 7, 2.0**128 - 2.0**120, 2.0**-133)
INT4 = DType("int4", "int", 4, np.dtype("uint8"), largest=7)
COMPLEX64, COMPLEX128 = (
    replace(part, name=f"complex{bits}", kind="complex", bits=bits, storage=np.dtype(f"complex{bits}"))
    for part, bits in ((FLOAT32, 64), (FLOAT64, 128))
)
_MINIFLOATS = (
    DType("float8_e5m2", "float", 8, np.dtype("uint8"), 5, 2, 57344, 2**-16),
    DType("float8_e4m3fn", "float", 8, np.dtype("uint8"), 4, 3, 448, 2**-9),
    DType("float8_e8m0", "float", 8, np.dtype("uint8"), 8, 0, 2.0**127, 2.0**-127),
    DType("hifloat8", "float", 8, np.dtype("uint8"), 4, 3, 32768, 2**-22),  # its fields vary; these are the widest
    DType("float6_e3m2", "float", 6, np.dtype("uint8"), 3, 2, 28, 2**-4),
    DType("float6_e2m3", "float", 6, np.dtype("uint8"), 2, 3, 7.5, 2**-3),
    DType("float4_e2m1", "float", 4, np.dtype("uint8"), 2, 1, 6, 0.5),
    DType("float4_e1m2", "float", 4, np.dtype("uint8"), 1, 2, 1.75, 0.25),
)

DTYPES = {
    dtype.name: dtype
    for dtype in (
        *(FLOAT16, FLOAT32, BFLOAT16, FLOAT64),
        *(INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, BOOL),
        *(INT4, COMPLEX64, COMPLEX128, *_MINIFLOATS),
    )
}
_ALIASES = {
    "half": "float16",
    "fp16": "float16",
    "float": "float32",
    "fp32": "float32",
    "double": "float64",
    "fp64": "float64",
    "bf16": "bfloat16",
    **{theirs: ours for ours, theirs in ML_DTYPES_NAMES.items()},
}
_PREFIX = re.compile(r"^((torch|np|numpy|ml_dtypes|mindspore|ms|tf|asc)\.|(ge|ascendc|std)::)?(dt_|acl_)?")


def find_dtype(spelling: str) -> DType | None:
    """By any vendor spelling: `float16`, `half`, `DT_FLOAT16`, `int32_t`, `torch.float16`, `ACL_FLOAT16`."""
    name = _PREFIX.sub("", spelling.strip().lower()).removesuffix("_t")
    return DTYPES.get(_ALIASES.get(name, name))


def dtype_named(spelling: str) -> DType:
    if dtype := find_dtype(spelling):
        return dtype
    raise UserError(_("“{name}” is not a dtype. {advice}").format(name=spelling, advice=suggest(spelling, DTYPES)))
