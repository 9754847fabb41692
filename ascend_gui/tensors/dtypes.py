"""Element types.

*Raw* arrays hold one `storage` item per element: the bit code, where NumPy lacks the type.
*Values* are arrays that NumPy computes with; floats narrower than float32 widen to it.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _

Array: TypeAlias = NDArray[Any]
BLOCK_BYTES = 32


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

    def __reduce__(self) -> tuple[object, ...]:
        return dtype_named, (self.name,)  # stays one object per type across processes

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

    def decode(self, raw: Array) -> Array:
        """The values of raw elements. May be `raw` itself."""
        if self.kind == "bool":
            return np.not_equal(raw, 0)
        if self is BFLOAT16:
            # Spares importing ml_dtypes, which takes longer than most comparisons.
            return np.left_shift(raw, 16, dtype=np.uint32).view(np.float32)
        if self is FLOAT16:
            return _float16_values().take(raw.view(np.uint16), mode="wrap")
        return raw

    def encode(self, values: ArrayLike) -> Array:
        """Raw elements, with floats rounded to nearest even."""
        numbers = np.asarray(values)
        with np.errstate(all="ignore"):
            if self.kind == "bool":
                return numbers.astype(bool).view(np.uint8)
            if self is BFLOAT16:
                import ml_dtypes

                return numbers.astype(ml_dtypes.bfloat16).view(np.uint16)
            return numbers.astype(self.storage)


@cache
def _float16_values() -> Array:
    with np.errstate(invalid="ignore"):
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


def _integer(name: str) -> DType:
    limits = np.iinfo(name)
    return DType(name, "int" if limits.min else "uint", limits.bits, np.dtype(name), largest=limits.max)


def _float(name: str) -> DType:
    limits = np.finfo(name)
    extremes = float(limits.max), float(limits.smallest_subnormal)
    return DType(name, "float", limits.bits, np.dtype(name), limits.nexp, limits.nmant, *extremes)


BOOL = DType("bool", "bool", 8, np.dtype("uint8"), largest=1)
INT8, INT16, INT32, INT64 = (_integer(f"int{bits}") for bits in (8, 16, 32, 64))
UINT8, UINT16, UINT32, UINT64 = (_integer(f"uint{bits}") for bits in (8, 16, 32, 64))
FLOAT16, FLOAT32, FLOAT64 = (_float(f"float{bits}") for bits in (16, 32, 64))
BFLOAT16 = DType("bfloat16", "float", 16, np.dtype("uint16"), 8, 7, 2.0**128 - 2.0**120, 2.0**-133)

DTYPES = {
    dtype.name: dtype
    for dtype in (
        *(FLOAT16, FLOAT32, BFLOAT16, FLOAT64),
        *(INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, BOOL),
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
}


def find_dtype(spelling: str) -> DType | None:
    """By any vendor spelling: `float16`, `half`, `DT_FLOAT16`, `int32_t`."""
    name = spelling.strip().lower().removeprefix("dt_").removesuffix("_t")
    return DTYPES.get(_ALIASES.get(name, name))


def dtype_named(spelling: str) -> DType:
    if dtype := find_dtype(spelling):
        return dtype
    raise UserError(_("“{name}” is not a dtype. {advice}").format(name=spelling, advice=suggest(spelling, DTYPES)))
