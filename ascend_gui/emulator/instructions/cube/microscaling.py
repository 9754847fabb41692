"""MX products: each 32 elements of A and B along K share a power of two, which lies in a buffer beside L0A or L0B."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import FRACTAL_BYTES, in_fractals, move
from ascend_gui.emulator.instructions.cube.load2d import LoadData2DParamsV2, load_2d_v2
from ascend_gui.emulator.instructions.cube.mmad import (
    MMAD_FORMS,
    Coding,
    MmadParams,
    multiply_in_l0,
    require_mmad_places,
)
from ascend_gui.emulator.machine.checks import (
    checked_route,
    not_a_multiple,
    require_limits,
    require_record,
    require_support,
    require_tensors,
)
from ascend_gui.emulator.machine.core import current_core, misalignment
from ascend_gui.emulator.machine.declaring import U8, U16, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Strided
from ascend_gui.emulator.machine.support import Support
from ascend_gui.tensors.dtypes import BLOCK_BYTES, DTYPES, Array
from ascend_gui.tensors.layouts import Layout

SCALED_RUN = 32  # elements with one scale
_PAIRS = ("e4m3", "e5m2"), ("float4_e2m1", "float4_e1m2")
MMAD_MX = Support(
    " ".join(f"{a},{b},f32" for kinds in _PAIRS for a in kinds for b in kinds) + " | | | | |", approximate="*"
)
_SCALE = DTYPES["float8_e8m0"]
_BYTES_PER_SCALE = 16  # of L0A or L0B, for each byte of the scales' buffer


@public
@dataclass
class LoadData2DMxParams:
    """In fractals of 16 x 2 scales. x goes along M or N, and y along K."""

    x_start_position: U16 = 0
    y_start_position: U16 = 0
    x_step: U8 = 0
    y_step: U8 = 0
    src_stride: U16 = 0  # from one x to the next
    dst_stride: U16 = 0


def scaled(values: Array, scales: Array) -> Array:
    """Both have K as their last axis."""
    products: Array = values * np.repeat(scales.astype(np.float64), SCALED_RUN, axis=1)[:, : values.shape[1]]
    return products


def _scales_beside(operand: Region) -> Region:
    memory, start = current_core().memory(f"{operand.memory.name}_MX"), operand.address // _BYTES_PER_SCALE
    return Region(memory, _SCALE, start, memory.size - start)


@instruction(
    "Load2DMx",
    Pipe.MTE1,
    "<T>(Local<T> dst, Local<T> src, Local<fp8_e8m0_t> src_mx, "
    "LoadData2DParamsV2 params, LoadData2DMxParams mx_params)",
    traits=Trait.MOVES | Trait.WHOLE_CALL,
    support=Support("e4m3 e5m2 fp4 | | | | |"),
    called_as="LoadData",
)
def load_2d_mx(
    dst: Region, src: Region, src_mx: Region, params: LoadData2DParamsV2, mx_params: LoadData2DMxParams
) -> None:
    """Load2Dv2 of an operand of MmadMx, with its scales."""
    checked_route(dst, src, {("L1", "L0A"), ("L1", "L0B")})
    require_support(src.dtype)
    require_record("mx_params", mx_params, LoadData2DMxParams)
    require_limits(
        mx_params, dict.fromkeys(vars(mx_params), (0, 65535)) | dict.fromkeys(("x_step", "y_step"), (0, 255))
    )
    scales = _scales_beside(dst)
    checked_route(scales, src_mx, {("L1", scales.memory.name)})
    load_2d_v2(dst, src, params)
    shape = mx_params.x_step, mx_params.y_step * BLOCK_BYTES
    start = (mx_params.x_start_position * mx_params.src_stride + mx_params.y_start_position) * BLOCK_BYTES
    source = Access(src_mx, Grid(shape, (mx_params.src_stride * BLOCK_BYTES, 1), start))
    move(
        Access(scales, Grid(shape, (mx_params.dst_stride * BLOCK_BYTES, 1))),
        source,
        dst,
        src,
        src_mx,
        params,
        mx_params,
    )


@instruction("MmadMx", Pipe.M, *MMAD_FORMS, traits=Trait.ACCUMULATES, support=MMAD_MX)
def mmad_mx(dst: Region, fm: Region, filter: Region, bias: Any = None, params: Any = None) -> None:
    """Mmad of 8-bit or 4-bit floats, each times its scale."""
    if params is None:
        bias, params = None, bias
    require_record("params", params, MmadParams)
    require_tensors(dst, fm, filter)
    require_support(fm.dtype, filter.dtype, dst.dtype)
    require_mmad_places(dst, fm, filter, bias, params)
    if params.k % (2 * SCALED_RUN):
        raise not_a_multiple("k", params.k, 2 * SCALED_RUN)
    codings = []
    for operand, rows in (fm, params.m), (filter, params.n):
        if operand.address % (alignment := FRACTAL_BYTES * operand.dtype.bits // 4):
            raise misalignment(operand, alignment)
        is_row = operand is fm and rows == 1 and not params.disable_gemv
        pattern = in_fractals("FRACTAL_ZZ", rows, params.k // SCALED_RUN, 2)
        pattern = Strided.of(Layout.plain(pattern.shape)) if is_row else pattern
        codings.append(Coding((Access(_scales_beside(operand), pattern),), scaled))
    multiply_in_l0(dst, fm, filter, bias, params, (codings[0], codings[1]))
