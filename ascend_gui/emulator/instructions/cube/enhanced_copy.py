"""The calls with which the 310P and the 910, which have no Fixpipe, move fractals between L0C and UB."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import move
from ascend_gui.emulator.instructions.quantisation import scales, shifted
from ascend_gui.emulator.instructions.vector.arithmetic import result_raw
from ascend_gui.emulator.machine.checks import (
    checked_route,
    not_emulated,
    require_family,
    require_one_dtype,
    require_range,
    require_support,
    require_type,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import CPP_NAMES, U8, U64, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16
from ascend_gui.tensors.layouts import FRACTAL_ROWS

_FRACTAL = FRACTAL_ROWS**2  # elements, in L0C


@public
class BlockMode(IntEnum):
    BLOCK_MODE_NORMAL = 0
    BLOCK_MODE_MATRIX = 1
    BLOCK_MODE_VECTOR = 2
    BLOCK_MODE_SMALL_CHANNEL = 3
    BLOCK_MODE_DEPTHWISE = 4


@public
class DeqScale(IntEnum):
    DEQ_NONE = 0
    DEQ = 1
    VDEQ = 2
    DEQ8 = 3
    VDEQ8 = 4
    DEQ16 = 5
    VDEQ16 = 6


@public
class pad_t(IntEnum):
    PAD_NONE = 0


CPP_NAMES[pad_t] = "::pad_t"


@public
@dataclass
class DataCopyEnhancedParams:
    block_mode: BlockMode = BlockMode.BLOCK_MODE_NORMAL
    deq_scale: DeqScale = DeqScale.DEQ_NONE
    deq_value: U64 = 0
    sid_store_mode: U8 = 0
    is_relu: bool = False
    pad_mode: pad_t = pad_t.PAD_NONE
    pad_value: U64 = 0


def copy_fractals(dst: Region, src: Region, params: Any, enhanced: DataCopyEnhancedParams) -> None:
    """`block_len` and the gap in L0C count fractals; the gap in UB counts blocks."""
    checked_route(dst.typed(src.dtype), src, {("L0C", "UB"), ("UB", "L0C")})
    require_family(_("a DataCopy between L0C and UB"), "310P", "910")
    require_type("block_mode", enhanced.block_mode, BlockMode)
    require_type("deq_scale", mode := enhanced.deq_scale, DeqScale)
    if enhanced.block_mode is not BlockMode.BLOCK_MODE_MATRIX:
        raise not_emulated(enhanced.block_mode.name)
    if mode and (mode not in (DeqScale.DEQ, DeqScale.DEQ16) or dst.dtype is not FLOAT16):
        raise not_emulated(f"{mode.name} ({dst.dtype})")
    if not mode and (src.dtype.is_integral or dst.dtype.is_integral):
        require_one_dtype(dst, src)
    shape = params.block_count, params.block_len * _FRACTAL
    target, source = (
        Access(
            each, Grid(shape, (shape[1] + gap * (_FRACTAL if each.memory.name == "L0C" else each.dtype.per_block), 1))
        )
        for each, gap in ((dst, params.dst_stride), (src, params.src_stride))
    )
    (core := current_core()).issue((target,), (source,), params, enhanced)
    values, code = src.dtype.decode(source.read()), np.array([enhanced.deq_value], np.uint64)
    if mode:
        is_half = mode is DeqScale.DEQ
        values = values * float(code.view(np.float16)[0]) if is_half else shifted(values, code) * scales(code)
    is_relu = enhanced.is_relu or (mode is DeqScale.DEQ16 and enhanced.deq_value >> 47 & 1)
    target.write(result_raw(core, np.maximum(values, 0) if is_relu else values, dst.dtype), source.defined())


@instruction(
    "BroadCastVecToMM",
    Pipe.V,
    "<T, U>(Local<T> dst, Local<U> src, int32_t block_count, uint8_t block_len, uint8_t src_gap, uint8_t dst_gap)",
    traits=Trait.REPEATS,
    support=Support("| | | F s32 | F s32 |"),
)
def broad_cast_vec_to_mm(
    dst: Region, src: Region, block_count: int, block_len: int, src_gap: int, dst_gap: int
) -> None:
    """Fills each row of a fractal in L0C with 16 elements from UB."""
    checked_route(dst, src, {("UB", "L0C")})
    require_support(src.dtype)
    given = {"block_count": block_count, "block_len": block_len, "src_gap": src_gap, "dst_gap": dst_gap}
    for name, value in given.items():
        require_range(name, value, 0, 255)
    count, length, src_gap, dst_gap = map(int, given.values())
    shape, side = (count, length, FRACTAL_ROWS, FRACTAL_ROWS), FRACTAL_ROWS
    target = Access(dst, Grid(shape, ((length + dst_gap) * _FRACTAL, _FRACTAL, side, 1)))
    move(target, Access(src, Grid(shape, (length * side + src_gap * src.dtype.per_block, side, 0, 1))), *given.values())
