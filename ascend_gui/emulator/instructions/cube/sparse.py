"""Products with a right matrix that keeps two of each four rows. Each element has a 2-bit index that says which."""

from functools import partial

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import FRACTAL_BYTES, in_fractals, move, require_load_operands
from ascend_gui.emulator.instructions.cube.load2d import LoadData2DParams
from ascend_gui.emulator.instructions.cube.mmad import (
    PLAIN,
    Coding,
    MmadParams,
    first_sums,
    multiply,
    require_mmad_places,
)
from ascend_gui.emulator.instructions.cube.support import mmad_error
from ascend_gui.emulator.machine.checks import (
    checked_route,
    refuse,
    require_limits,
    require_record,
    require_support,
    require_tensors,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.tensors.dtypes import UINT8, Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

_SPARSE = Support("| s8 | | | |")
INDEXES_PER_BYTE = 4


def _indexes(right: Region) -> Region:
    """Where the indexes of a tensor in L0B lie."""
    memory, start = current_core().memory("SPARSE"), right.address // INDEXES_PER_BYTE
    return Region(memory, UINT8, start, memory.size - start)


@instruction(
    "LoadDataWithSparse",
    Pipe.MTE1,
    "<T = int8_t, U = uint8_t>(Local<T> dst, Local<T> src, Local<U> idx, LoadData2DParams load_data_params)",
    traits=Trait.MOVES | Trait.WHOLE_CALL,
    support=_SPARSE,
)
def load_data_with_sparse(dst: Region, src: Region, idx: Region, load_data_params: LoadData2DParams) -> None:
    """Copies fractals of such a matrix to L0B, and their indexes to a buffer beside it."""
    params = load_data_params
    require_load_operands(dst, src, params, LoadData2DParams)
    require_tensors(idx)
    checked_route(dst, src, {("L1", "L0B")})
    require_support(src.dtype)
    require_limits(params, {"start_index": (0, 65535), "repeat_times": (0, 255)})
    start, size = params.start_index * FRACTAL_BYTES, params.repeat_times * FRACTAL_BYTES
    move(Access(dst, Span(size)), Access(src, Grid((size,), (1,), start)), dst, src, idx, params)
    indexes = Access(idx.typed(UINT8), Grid((size // INDEXES_PER_BYTE,), (1,), start // INDEXES_PER_BYTE))
    move(Access(_indexes(dst), Span(size // INDEXES_PER_BYTE)), indexes, dst, src, idx, params)


@instruction(
    "MmadWithSparse",
    Pipe.M,
    "<T = int32_t, U = int8_t>(Local<T> dst, Local<U> fm, Local<U> filter, MmadParams mmad_params)",
    traits=Trait.ACCUMULATES,
    support=_SPARSE,
)
def mmad_with_sparse(dst: Region, fm: Region, filter: Region, mmad_params: MmadParams) -> None:
    """Mmad with the matrix of LoadDataWithSparse. `k` counts the columns of the left matrix."""
    core, params = current_core(), mmad_params
    require_record("mmad_params", params, MmadParams)
    require_tensors(dst, fm, filter)
    require_support(fm.dtype)
    refuse(mmad_error(core.chip, fm.dtype, filter.dtype, dst.dtype, bias=False))
    require_mmad_places(dst, fm, filter, None, params)
    m, n, k = params.m, params.n, round_up(params.k, 4)
    if not (m and n and k):
        core.issue((), (), params)
        return
    c, a = Access(dst, in_fractals("FRACTAL_NZ", m, n, FRACTAL_ROWS)), Access(fm, in_fractals("FRACTAL_ZZ", m, k, 32))
    b, start = Access(filter, in_fractals("FRACTAL_ZN", k // 2, n, 32)), first_sums(core, c, None, params)
    table = Access(_indexes(filter), in_fractals("FRACTAL_ZN", -(-k // 8), n, 32 // INDEXES_PER_BYTE).transposed)
    multiply(c, a, b, [start] if start else [], params, codings=(PLAIN, Coding((table,), partial(spread, depth=k))))


def spread(kept: Array, indexes: Array, depth: int) -> Array:
    """The whole matrix with its zeros, transposed: a row for each column."""
    column, place = np.indices(kept.shape)
    codes = indexes[column, place // INDEXES_PER_BYTE] >> 2 * (place % INDEXES_PER_BYTE) & 3
    whole = np.zeros((len(kept), round_up(depth, 4)), kept.dtype)
    np.add.at(whole, (column, place // 2 * 4 + place % 2 + codes.clip(max=2)), kept)
    return whole[:, :depth]
