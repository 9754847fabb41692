"""Products with a right matrix that keeps two of each four rows. Each element has a 2-bit index that says which."""

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import FRACTAL_BYTES, in_fractals, move, require_load_operands
from ascend_gui.emulator.instructions.cube.load2d import LoadData2DParams
from ascend_gui.emulator.instructions.cube.mmad import MmadParams, first_sums, require_mmad_operands
from ascend_gui.emulator.machine.checks import (
    checked_route,
    require_limits,
    require_record,
    require_support,
    require_tensors,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Span, Strided, offsets
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record, length
from ascend_gui.tensors.dtypes import UINT8, Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.rounding import integer_limits
from ascend_gui.tensors.shapes import round_up

_SPARSE = Support("| s8 | | | |")
_PER_BYTE = 4  # indexes


def _indexes(right: Region, elements: int) -> Access:
    """Where the indexes of a tensor in L0B lie."""
    memory, start = current_core().memory("SPARSE"), right.address // _PER_BYTE
    return Access(Region(memory, UINT8, start, memory.size - start), Span(elements // _PER_BYTE))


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
    indexes = Access(idx.typed(UINT8), Grid((size // _PER_BYTE,), (1,), start // _PER_BYTE))
    move(_indexes(dst, size), indexes, dst, src, idx, params)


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
    require_mmad_operands(core, dst, fm, filter, None, params)
    require_support(fm.dtype)
    m, n, k = params.m, params.n, round_up(params.k, 4)
    c, a = Access(dst, in_fractals("FRACTAL_NZ", m, n, FRACTAL_ROWS)), Access(fm, in_fractals("FRACTAL_ZZ", m, k, 32))
    b = Access(filter, kept := in_fractals("FRACTAL_ZN", k // 2, n, 32))
    table, start = _indexes(filter, round_up(kept.extent(), _PER_BYTE)), first_sums(core, c, None, params)
    core.issue((c,), (a, b, *([start] if start else []), table), params, flow=_row_and_column)
    if not (m and n and k):
        return
    byte, place = divmod(kept.selector(), _PER_BYTE)
    row, column = np.indices(kept.shape)
    whole = np.zeros((k, n))
    picked = row // 2 * 4 + row % 2 + (table.read()[byte] >> 2 * place & 3).clip(max=2)
    np.add.at(whole, (picked, column), b.read())
    total = a.read() @ whole + (start.read() if start else 0)
    defined = all(each.defined() is True for each in (a, b, table)) and (not start or start.defined())
    c.write(dst.dtype.encode(total.clip(*integer_limits(dst.dtype))), defined)


def _row_and_column(record: Record, write: int, position: int) -> list[Array]:
    left, right = (read.pattern for read in record.reads[:2])
    assert isinstance(left, Strided) and isinstance(right, Strided)
    (_m, k), (half, n) = left.shape, right.shape
    column = np.arange(half) * n + position % n
    starts = [np.array([position % length(read.pattern)]) for read in record.reads[2:-1]]
    return [position // n * k + np.arange(k), column, *starts, np.unique(offsets(right)[column] // _PER_BYTE)]
