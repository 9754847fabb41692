"""The 64-bit codes that hold a scale and an offset, for CastDeq and Fixpipe."""

import numpy as np

from ascend_gui.tensors.dtypes import Array

_SCALE_BITS = 0xFFFFE000  # a float32 with 10 bits of fraction
_OFFSET_SHIFT, _SIGNED_SHIFT = 37, 46


def quant_code(scale: float, offset: int = 0, is_signed: bool = False) -> int:
    bits = int(np.float32(scale).view(np.uint32))
    return bits | (int(offset) & 0x1FF) << _OFFSET_SHIFT | int(is_signed) << _SIGNED_SHIFT


def scales(codes: Array) -> Array:
    return np.asarray((codes & np.uint64(_SCALE_BITS)).astype(np.uint32).view(np.float32))


def to_byte(scaled: Array, codes: Array) -> Array:
    """Rounds to 9 bits, adds the offset, and holds the sum within a byte, which the code makes signed or not."""
    offsets = ((codes >> np.uint64(_OFFSET_SHIFT)).astype(np.int32) + 256 & 0x1FF) - 256
    lowest = np.where(codes >> np.uint64(_SIGNED_SHIFT) & np.uint64(1), -128, 0)
    whole = np.rint(np.nan_to_num(scaled).clip(-256, 255)).astype(np.int32)
    return np.asarray((whole + offsets).clip(lowest, lowest + 255).astype(np.uint8))


def shifted(values: Array, codes: Array) -> Array:
    """Sums as float32. Where a code asks for it, a whole one is first shifted right and held within int16."""
    if values.dtype.kind != "i" or not (asked := codes >> np.uint64(36) & np.uint64(1)).any():
        return values.astype(np.float32)
    bits = (codes >> np.uint64(32) & np.uint64(15)).astype(np.int32) + 1
    return np.where(asked, (values >> bits).clip(-(2**15), 2**15 - 1), values).astype(np.float32)
