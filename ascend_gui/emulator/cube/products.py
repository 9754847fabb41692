"""Mmad, the matrix product in L0C, and Fixpipe, which takes it out."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.cube.buffers import FRACTAL_BYTES, in_fractals
from ascend_gui.emulator.cube.load3d import buffer_format
from ascend_gui.emulator.cube.support import WITH_FIXPIPE, absence, mmad_refusal, require
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.operands import require_tensors
from ascend_gui.emulator.patterns import Axis, Span, Strided
from ascend_gui.emulator.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout
from ascend_gui.tensors.rounding import integer_limits
from ascend_gui.tensors.shapes import round_up

_UNTHREADED_PRODUCTS = 1 << 18
_STRIP = 32  # columns; a piece is fastest when it is about square
_MMAD_LIMITS = dict.fromkeys("mnk", (0, 4095))
_FIXPIPE_LIMITS = {
    "n_size": (0, 4095),
    **dict.fromkeys(("src_stride", "dst_stride", "nd_num", "src_nd_stride", "dst_nd_stride"), (0, 2**32 - 1)),
}
_ALIGNMENT = {"L0C": 2 * FRACTAL_BYTES, "L0A": FRACTAL_BYTES, "L0B": FRACTAL_BYTES}


@dataclass
class MmadParams:
    m: int = 0
    n: int = 0
    k: int = 0
    unit_flag: int = field(default=0, kw_only=True)  # only affects pipelining
    cmatrix_source: bool = field(default=False, kw_only=True)  # start from the bias table, not from L0C
    cmatrix_init_val: bool = field(default=True, kw_only=True)  # start from zero
    k_direction_align: bool = field(default=False, kw_only=True)
    disable_gemv: bool = field(default=False, kw_only=True)


def mmad(dst: Region, fm: Region, filter: Region, bias: Any = None, params: Any = None) -> None:
    """dst[m, n] = start + fm[m, k] × filter[k, n]. Ends in `bias, params`, or in `params` alone."""
    core = current_core()
    if params is None:
        bias, params = None, bias
    core.require_record("Mmad", "params", params, MmadParams)
    _check(core, dst, fm, filter, bias, params)
    m, n, k = params.m, params.n, params.k
    if not (m and n and k):
        core.issue("Mmad", (), (), params)
        return
    c = Access(dst, in_fractals("FRACTAL_NZ", m, n, FRACTAL_ROWS))
    a = Access(fm, _left_operand(core, fm, params))
    right = in_fractals("FRACTAL_ZN", k, n, filter.dtype.per_block)
    b = Access(filter, right)
    start = _start(core, c, bias, params)
    core.issue("Mmad", (c,), (a, b, start) if start else (a, b), params, flow=_row_and_column)
    wide = _exact_type(fm.dtype, filter.dtype, k)
    columns = _values(Access(filter, right.transposed), wide)  # which is the order that they lie in
    total, defined = _product(_values(a, wide), columns), _whole(a, axis=1) & _whole(b, axis=0)
    if start:
        total += dst.dtype.decode(start.read())
        defined = defined & start.defined()
    if dst.dtype.is_integral:
        total = total.clip(*integer_limits(dst.dtype))
    else:
        core.device.note(
            _(
                "The order and width of the chip's float sums are unknown. Each Mmad here sums in float64 "
                "and rounds once, so expect small differences from a device."
            )
        )
    c.write(dst.dtype.encode(total), defined if isinstance(defined, bool) else np.broadcast_to(defined, (m, n)))


def _row_and_column(record: Record, write: int, position: int) -> list[Array]:
    params = record.arguments[0]
    assert isinstance(params, MmadParams)
    (row, column), along = divmod(position, params.n), np.arange(params.k)
    starts = [np.array([column if type(start.pattern) is Span else position]) for start in record.reads[2:]]
    return [row * params.k + along, along * params.n + column, *starts]


def _check(core: Core, dst: Region, fm: Region, filter: Region, bias: Region | None, params: MmadParams) -> None:
    require_tensors(core, "Mmad", dst, fm, filter, *([] if bias is None else [bias]))
    require("Mmad", mmad_refusal(core.chip, fm.dtype, filter.dtype, dst.dtype, bias=bias is not None))
    for region, (memory, alignment) in zip((dst, fm, filter), _ALIGNMENT.items(), strict=True):
        if region.memory.name != memory or region.address % alignment:
            message = _("an operand must lie in {memory} at a multiple of {alignment} bytes.")
            require("Mmad", message.format(memory=memory, alignment=alignment))
    if bias is not None and bias.dtype is not dst.dtype:
        require("Mmad", _("the bias must have the dtype of the result, {dtype}.").format(dtype=dst.dtype))
    core.require_limits("Mmad", params, _MMAD_LIMITS)
    if fm.dtype.bits == 4 and params.k % 2 and core.chip.family == "A2":
        require("Mmad", _("k must be even for int4."))


def _left_operand(core: Core, fm: Region, params: MmadParams) -> Strided:
    m, k, is_950 = params.m, params.k, core.chip.family == "950"
    if m == 1 and not (is_950 and params.disable_gemv):
        core.device.note(_("With m = 1, Mmad reads A as k contiguous elements (GEMV), not as fractals."))
        return Strided.of(Layout.plain((1, k)))
    width = round_up(k, FRACTAL_ROWS) if params.k_direction_align else k
    down, across = in_fractals(buffer_format(core.chip), m, width, fm.dtype.per_block).axes
    return Strided((down, across._replace(length=k)))


def _start(core: Core, c: Access, bias: Region | None, params: MmadParams) -> Access | None:
    if bias is not None and params.cmatrix_init_val and core.chip.family == "A2":
        core.device.note(_("Mmad ignored its bias: on this chip a bias needs cmatrixInitVal false."))
    elif bias is not None:
        return Access(bias, Span(params.n))
    if params.cmatrix_init_val:
        return None
    if params.cmatrix_source:
        return Access(Region(core.memory("BT"), c.region.dtype, 0, 256), Span(params.n))
    return c


def _exact_type(a: DType, b: DType, k: int) -> type[np.floating[Any]]:
    """float64 holds every integer sum of one Mmad exactly. float32, at twice the speed, holds those up to 2^24."""
    return np.float32 if a.is_integral and k * (a.largest + 1) * (b.largest + 1) <= 2**24 else np.float64


def _values(operand: Access, wide: type[np.floating[Any]]) -> Array:
    return operand.region.dtype.decode(operand.read()).astype(wide)


def _product(rows: Array, columns: Array) -> Array:
    """In pieces too small for BLAS to start threads, which on a busy machine wait on each other for milliseconds."""
    (m, k), n = rows.shape, len(columns)
    band = min(m, _UNTHREADED_PRODUCTS // (k * _STRIP))
    whole, total = m - m % band, np.empty((m, n), rows.dtype)
    bands, results = rows[:whole].reshape(-1, band, k), total[:whole].reshape(-1, band, n)
    for first in range(0, n, _STRIP):
        strip = slice(first, first + _STRIP)
        np.matmul(bands, columns[strip].T, out=results[..., strip])
        if whole < m:
            np.matmul(rows[whole:], columns[strip].T, out=total[whole:, strip])
    return total.astype(np.float64, copy=False)


def _whole(operand: Access, axis: int) -> Array | bool:
    defined = operand.defined()
    return defined if isinstance(defined, bool) else np.asarray(defined.all(axis=axis, keepdims=True))


class CO2Layout(Enum):
    NZ = 0
    ROW_MAJOR = 1
    COLUMN_MAJOR = 2


class FixpipeConfig(NamedTuple):
    layout: CO2Layout = CO2Layout.ROW_MAJOR


CFG_NZ, CFG_ROW_MAJOR, CFG_COLUMN_MAJOR = map(FixpipeConfig, CO2Layout)


class QuantModes(Enum):
    """The conversions that need no scale, by the dtype that they round float32 to."""

    NoQuant = ""
    F322F16 = "float16"
    F322BF16 = "bfloat16"


@dataclass
class FixpipeParamsV220:
    n_size: int = 0
    m_size: int = 0
    src_stride: int = 0  # rows from one fractal column to the next
    dst_stride: int = 0  # elements from row to row; for NZ, blocks from one fractal column to the next
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: int = 0
    nd_num: int = 1
    src_nd_stride: int = 0  # in fractals
    dst_nd_stride: int = 0  # in elements
    relu_en: bool = False
    unit_flag: int = 0
    is_channel_split: bool = False


def fixpipe(dst: Region, src: Region, params: FixpipeParamsV220, config: FixpipeConfig = CFG_ROW_MAJOR) -> None:
    core, name = current_core(), "Fixpipe"
    require_tensors(core, name, dst, src)
    core.require_record(name, "params", params, FixpipeParamsV220)
    core.require_type(name, "quant_pre", params.quant_pre, QuantModes)
    core.require_type(name, "config", config, FixpipeConfig)
    core.require_type(name, "layout", config.layout, CO2Layout)
    if core.chip.family not in WITH_FIXPIPE:
        require(name, absence(name, core.chip))
    if config == CFG_COLUMN_MAJOR and core.chip.family != "950":
        require(name, absence("CFG_COLUMN_MAJOR", core.chip))
    if src.memory.name != "L0C":
        require(name, _("its source must lie in L0C (CO1)."))
    wanted = ("float32", params.quant_pre.value) if params.quant_pre.value else (src.dtype.name,) * 2
    if (src.dtype.name, dst.dtype.name) != wanted:
        message = _("quantPre {mode} does not turn {source} into {target}; it is never deduced from the types.")
        require(name, message.format(mode=params.quant_pre.name, source=src.dtype, target=dst.dtype))
    core.require_limits(name, params, _FIXPIPE_LIMITS)
    is_short = config != CFG_NZ and core.chip.family != "950"
    core.require_range(name, "m_size", params.m_size, 0, 8192 if is_short else 65535)
    if config == CFG_NZ and params.n_size % (width := _nz_width(params)):
        require(name, _("nSize must be a multiple of {width} for NZ.").format(width=width))
    copy_out(name, dst, src, params, config)


def copy_out(instruction: str, dst: Region, src: Region, params: FixpipeParamsV220, config: FixpipeConfig) -> None:
    """Fixpipe's movement without its limits."""
    m, n, count = params.m_size, params.n_size, 1 if config == CFG_NZ else params.nd_num
    columns = Axis(n, 1, FRACTAL_ROWS, params.src_stride * FRACTAL_ROWS)
    source = Access(src, Strided((Axis(count, params.src_nd_stride * FRACTAL_ROWS**2), Axis(m, FRACTAL_ROWS), columns)))
    width = _nz_width(params)
    axes = {
        CO2Layout.NZ: (Axis(m, width), Axis(n, 1, width, params.dst_stride * dst.dtype.per_block)),
        CO2Layout.ROW_MAJOR: (Axis(m, params.dst_stride), Axis(n, 1)),
        CO2Layout.COLUMN_MAJOR: (Axis(m, 1), Axis(n, params.dst_stride)),
    }[config.layout]
    target = Access(dst, Strided((Axis(count, params.dst_nd_stride), *axes)))
    current_core().issue(instruction, (target,), (source,), params, config)
    values = src.dtype.decode(source.read())
    target.write(dst.dtype.encode(np.maximum(values, 0) if params.relu_en else values), source.defined())


def _nz_width(params: FixpipeParamsV220) -> int:
    return FRACTAL_ROWS // 2 if params.is_channel_split else FRACTAL_ROWS
