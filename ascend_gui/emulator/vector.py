"""The vector unit: 8 blocks of 32 bytes per repeat."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.patterns import Lanes, Span
from ascend_gui.i18n import _

BLOCKS_PER_REPEAT = 8
_COMMON = ("int16", "int32", "float16", "float32")
ADD_DTYPES = {
    **dict.fromkeys(("A2", "310B", "310P", "X90", "9030"), _COMMON),
    "950": (*_COMMON, "uint16", "uint32", "bfloat16"),
    "310P-VectorCore": (),
    "910": ("int32", "float16", "float32"),
}


@dataclass
class BinaryRepeatParams:
    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


def add(
    dst: Region,
    src0: Region,
    src1: Region,
    mask: int | Sequence[int],
    repeat_times: int | None = None,
    repeat_params: BinaryRepeatParams | None = None,
) -> None:
    """Without `repeat_times`, the fourth argument is a count of elements."""
    core, dtype, operands = current_core(), dst.dtype, (dst, src0, src1)
    if any(operand.dtype is not dtype for operand in operands):
        raise core.fault("Add", _("its operands must have one dtype."))
    if dtype.name not in ADD_DTYPES[core.chip.family]:
        raise core.fault("Add", _("{chip} does not take {dtype}.").format(chip=core.chip.name, dtype=dtype))
    if repeat_times is None:
        assert isinstance(mask, int)
        target, *sources = (Access(operand, Span(mask)) for operand in operands)
        core.issue("Add", (target,), tuple(sources), mask)
        _add(target, *sources)
        return
    params = asdict(repeat_params or BinaryRepeatParams())
    for name, value in {"repeat_times": repeat_times, **params}.items():
        core.require_range("Add", name, value, int(name == "dst_blk_stride"), 255)
    strides = list(params.values())
    bits = _lane_bits(core, mask, BLOCKS_PER_REPEAT * dtype.per_block)
    lanes = [
        Lanes(bits, repeat_times, dtype.per_block, strides[i], strides[i + 3], 8 * dtype.per_block) for i in range(3)
    ]
    target, *sources = map(Access, operands, lanes)
    core.issue("Add", (target,), tuple(sources), mask, repeat_times, repeat_params)
    for repeat in range(repeat_times):  # in order, since a repeat may read what the last one wrote
        _add(
            *(
                Access(operand[repeat * own.repeat_stride * own.per_block], own._replace(repeats=1))
                for operand, own in zip(operands, lanes, strict=True)
            )
        )


def _add(dst: Access, src0: Access, src1: Access) -> None:
    dtype = dst.region.dtype
    total = np.add(dtype.decode(src0.read()), dtype.decode(src1.read()))
    dst.write(dtype.encode(total), src0.defined() & src1.defined())


def _lane_bits(core: Core, mask: int | Sequence[int], lanes: int) -> int:
    if isinstance(mask, int):
        core.require_range("Add", "mask", mask, 0, lanes)
        return (1 << mask) - 1
    low, high = mask
    return (low | high << 64) & ((1 << lanes) - 1)
