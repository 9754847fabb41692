"""Mmad, the matrix product in L0C."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial, reduce
from operator import and_
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import FRACTAL_BYTES, in_fractals
from ascend_gui.emulator.instructions.cube.load3d import buffer_format
from ascend_gui.emulator.instructions.cube.support import MMAD, mmad_error
from ascend_gui.emulator.machine.checks import refuse, require_limits, require_record, require_tensors
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, U8, U16, CppRecord, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Pattern, Span, Strided
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT32, Array, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout
from ascend_gui.tensors.rounding import RoundMode, integer_limits, to_whole
from ascend_gui.tensors.shapes import round_up

_UNTHREADED_PRODUCTS = 1 << 18
_STRIP = 32  # columns; a piece is fastest when it is about square
_MMAD_LIMITS = dict.fromkeys("mnk", (0, 4095))
_ALIGNMENT = {"L0C": 2 * FRACTAL_BYTES, "L0A": FRACTAL_BYTES, "L0B": FRACTAL_BYTES}


@public
@dataclass
class MmadParams:
    m: U16 = 0
    n: U16 = 0
    k: U16 = 0
    unit_flag: U8 = 0  # only affects pipelining
    cmatrix_source: bool = False  # start from the bias table, not from L0C
    cmatrix_init_val: bool = True  # start from zero
    _: KW_ONLY
    k_direction_align: bool = False
    disable_gemv: bool = False
    is_bias: bool = False  # the older way to say that cmatrix_init_val is false
    fm_offset: int = 0  # the vendor reserves these four
    en_ssparse: bool = False
    en_winograd_a: bool = False
    en_winograd_b: bool = False


CPP_RECORDS[MmadParams] = CppRecord(
    [
        "m n k unit_flag cmatrix_source cmatrix_init_val",
        "m n k is_bias fm_offset en_ssparse en_winograd_a en_winograd_b",
    ]
)


MMAD_FORMS = (
    "<T, U, S>(Local<T> dst, Local<U> fm, Local<S> filter, MmadParams params)",
    "<T, U, S, V>(Local<T> dst, Local<U> fm, Local<S> filter, Local<V> bias, MmadParams params)",
)


class Coding(NamedTuple):
    """How to get an operand's values from those that are stored, and from tables. All have K as their last axis."""

    tables: tuple[Access, ...] = ()
    decode: Callable[..., Array] = np.asarray


PLAIN = Coding()


@instruction("Mmad", Pipe.M, *MMAD_FORMS, traits=Trait.ACCUMULATES, support=MMAD)
def mmad(dst: Region, fm: Region, filter: Region, bias: Any = None, params: Any = None) -> None:
    """dst[m, n] = fm[m, k] × filter[k, n], plus a bias or what dst held."""
    if params is None:
        bias, params = None, bias
    require_record("params", params, MmadParams)
    require_tensors(dst, fm, filter)
    refuse(mmad_error(current_core().chip, fm.dtype, filter.dtype, dst.dtype, bias=bias is not None))
    require_mmad_places(dst, fm, filter, bias, params)
    multiply_in_l0(dst, fm, filter, bias, params)


def multiply_in_l0(
    dst: Region,
    fm: Region,
    filter: Region,
    bias: Region | None,
    params: MmadParams,
    codings: tuple[Coding, Coding] = (PLAIN, PLAIN),
) -> None:
    core, m, n, k = current_core(), params.m, params.n, params.k
    if not (m and n and k):
        core.issue((), (), params)
        return
    c = Access(dst, in_fractals("FRACTAL_NZ", m, n, FRACTAL_ROWS))
    a = Access(fm, _left_operand(core, fm, params))
    b = Access(filter, in_fractals("FRACTAL_ZN", k, n, filter.dtype.per_block))
    start = first_sums(core, c, bias, params)
    multiply(c, a, b, [start] if start else [], params, codings=codings)


def multiply(
    c: Access,
    a: Access,
    b: Access,
    starts: Sequence[Access],
    *arguments: object,
    sum_dtype: DType | None = None,
    convert: Callable[[Array], Array] = np.asarray,
    codings: tuple[Coding, Coding] = (PLAIN, PLAIN),
) -> None:
    """Records and computes c = a × b + starts. The sums are rounded to `sum_dtype`, or c's, and then converted."""
    core, left, right, dtype = current_core(), a.pattern, b.pattern, sum_dtype or c.region.dtype
    assert isinstance(left, Strided) and isinstance(right, Strided)
    of_a, of_b = codings[0].tables, codings[1].tables
    flow = partial(_row_and_column, len(of_a), len(of_b)) if of_a or of_b else _PLAIN_FLOW
    core.issue((c,), (a, b, *starts, *of_a, *of_b), *arguments, flow=flow)
    wide = _exact_type(a.region.dtype, b.region.dtype, left.shape[1])
    rows, real_rows = _values(a, codings[0], wide)
    columns, real_columns = _values(Access(b.region, right.transposed), codings[1], wide)  # as they lie in L0B
    total, defined = _product(rows, columns), real_rows & (real_columns is True or np.transpose(real_columns))
    for start in starts:
        total += start.region.dtype.decode(start.read())
        defined = defined & start.defined()
    if dtype.is_integral:
        total = total.clip(*integer_limits(dtype))
    else:
        text = _(
            "The order and width of the chip's float sums are unknown. Each Mmad here sums in float64 "
            "and rounds once, so expect small differences from a device."
        )
        core.note(NoteKind.APPROXIMATE, text)
    c.write(
        convert(dtype.encode(total)), defined if isinstance(defined, bool) else np.broadcast_to(defined, total.shape)
    )


def _row_and_column(tables_of_a: int, tables_of_b: int, record: Record, write: int, position: int) -> list[Array]:
    left, right, *others = (read.pattern for read in record.reads)
    assert isinstance(right, Strided)
    (k, n), first_table = right.shape, len(others) - tables_of_a - tables_of_b
    row, column = divmod(position, n)
    starts = [np.array([column if type(start) is Span else position]) for start in others[:first_table]]
    by_row = zip([left, *others[first_table:]], [row] * (1 + tables_of_a) + [column] * tables_of_b, strict=True)
    of_a, *of_tables = (_line(pattern, line) for pattern, line in by_row)
    return [of_a, np.arange(k) * n + column, *starts, *of_tables]


_PLAIN_FLOW = partial(_row_and_column, 0, 0)


def _line(pattern: Pattern, number: int) -> Array:
    assert isinstance(pattern, Strided)
    return number * pattern.shape[1] + np.arange(pattern.shape[1])


def require_mmad_places(dst: Region, fm: Region, filter: Region, bias: Region | None, params: MmadParams) -> None:
    require_tensors(*([] if bias is None else [bias]))
    for region, (memory, alignment) in zip((dst, fm, filter), _ALIGNMENT.items(), strict=True):
        if region.memory.name != memory or region.address % alignment:
            message = _("an operand must lie in {memory} at a multiple of {alignment} bytes.")
            refuse(message.format(memory=memory, alignment=alignment))
    if bias is not None and bias.dtype is not dst.dtype:
        refuse(_("the bias must have the dtype of the result, {dtype}.").format(dtype=dst.dtype))
    require_limits(params, _MMAD_LIMITS)
    if fm.dtype.bits == 4 and params.k % 2 and current_core().chip.family == "A2":
        refuse(_("k must be even for int4."))


def _left_operand(core: Core, fm: Region, params: MmadParams) -> Strided:
    m, k, is_950 = params.m, params.k, core.chip.family == "950"
    if m == 1 and not (is_950 and params.disable_gemv):
        core.note(NoteKind.PITFALL, _("With m = 1, Mmad reads A as k contiguous elements (GEMV), not as fractals."))
        return Strided.of(Layout.plain((1, k)))
    width = round_up(k, FRACTAL_ROWS) if params.k_direction_align else k
    down, across = in_fractals(buffer_format(core.chip), m, width, fm.dtype.per_block).axes
    return Strided((down, across._replace(length=k)))


def first_sums(core: Core, c: Access, bias: Region | None, params: MmadParams) -> Access | None:
    starts_empty = params.cmatrix_init_val and not params.is_bias
    if bias is not None and starts_empty and core.chip.family == "A2":
        core.note(NoteKind.PITFALL, _("Mmad ignored its bias: on this chip a bias needs cmatrixInitVal false."))
    elif bias is not None:
        return Access(bias, Span(params.n))
    if starts_empty:
        return None
    if params.cmatrix_source:
        return Access(Region(core.memory("BT"), c.region.dtype, 0, core.chip.memory_bytes["BT"] // 4), Span(params.n))
    return c


def _exact_type(a: DType, b: DType, k: int) -> type[np.floating[Any]]:
    """float64 holds every integer sum of one Mmad exactly. float32, at twice the speed, holds those up to 2^24."""
    return np.float32 if a.is_integral and k * (a.largest + 1) * (b.largest + 1) <= 2**24 else np.float64


def _values(operand: Access, coding: Coding, wide: type[np.floating[Any]]) -> tuple[Array, Array | bool]:
    """Its rows, and which of them are wholly real."""
    core, values = current_core(), operand.region.dtype.decode(operand.read())
    if operand.region.dtype is FLOAT32 and core.registers.cube.get("hf32"):
        bits = 10 if core.chip.family == "950" else 11
        core.note(NoteKind.ASSUMED, _("Assumed: HF32 keeps {bits} bits of fraction.").format(bits=bits))
        mode = RoundMode.CAST_ROUND if core.registers.cube.get("hf32 ties") else RoundMode.CAST_RINT
        fraction, exponent = np.frexp(values)
        values = np.ldexp(to_whole(fraction * 2 ** (bits + 1), mode), exponent - bits - 1)
    real = reduce(and_, map(_whole, (operand, *coding.tables)))
    tables = (table.region.dtype.decode(table.read()) for table in coding.tables)
    return coding.decode(values.astype(wide), *tables), real


def _product(rows: Array, columns: Array) -> Array:
    """In pieces too small for BLAS to start threads, which on a busy machine wait on each other for milliseconds."""
    (m, k), n = rows.shape, len(columns)
    band = min(m, _UNTHREADED_PRODUCTS // (k * _STRIP) or 1)
    whole, total = m - m % band, np.empty((m, n), rows.dtype)
    bands, results = rows[:whole].reshape(-1, band, k), total[:whole].reshape(-1, band, n)
    for first in range(0, n, _STRIP):
        strip = slice(first, first + _STRIP)
        np.matmul(bands, columns[strip].T, out=results[..., strip])
        if whole < m:
            np.matmul(rows[whole:], columns[strip].T, out=total[whole:, strip])
    return total.astype(np.float64, copy=False)


def _whole(operand: Access) -> Array | bool:
    defined = operand.defined()
    return defined if isinstance(defined, bool) else np.asarray(defined.all(axis=1, keepdims=True))
