"""Fixpipe, and the DataCopy that does the same: they take a result out of L0C."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.across_cores import reached
from ascend_gui.emulator.instructions.conversions import Conversion
from ascend_gui.emulator.instructions.cube.quant_modes import QuantModes, converted, require_conversion
from ascend_gui.emulator.instructions.cube.settings import setting
from ascend_gui.emulator.instructions.cube.support import FIXPIPE, absence
from ascend_gui.emulator.machine.checks import (
    checked_route,
    refuse,
    require_family,
    require_limits,
    require_range,
    require_record,
    require_tensors,
    require_type,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import (
    CPP_RECORDS,
    PUBLIC,
    U8,
    U16,
    U32,
    U64,
    CppRecord,
    instruction,
    public,
)
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Axis, Grid, Strided
from ascend_gui.emulator.machine.trace import Record, length
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT64, Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS


@public
class CO2Layout(Enum):
    NZ = 0
    ROW_MAJOR = 1
    COLUMN_MAJOR = 2


@public
class FixpipeConfig(NamedTuple):
    layout: CO2Layout = CO2Layout.ROW_MAJOR
    is_to_ub: bool = False

    @classmethod
    def cfg_nz(cls) -> "FixpipeConfig":
        return CFG_NZ

    @classmethod
    def cfg_row_major(cls) -> "FixpipeConfig":
        return CFG_ROW_MAJOR


CFG_NZ, CFG_ROW_MAJOR, CFG_COLUMN_MAJOR = map(FixpipeConfig, CO2Layout)
PUBLIC.update(CFG_NZ=CFG_NZ, CFG_ROW_MAJOR=CFG_ROW_MAJOR, CFG_COLUMN_MAJOR=CFG_COLUMN_MAJOR)


@public
@dataclass
class FixpipeParamsV220:
    n_size: U16 = 0
    m_size: U16 = 0
    src_stride: U16 = 0  # rows from one fractal column to the next
    dst_stride: U32 = 0  # elements from row to row; for NZ, blocks from one fractal column to the next
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: U64 = 0
    nd_num: U16 = 1
    src_nd_stride: U16 = 0  # in fractals; on the 950 in their rows
    dst_nd_stride: U16 = 0  # in elements
    relu_en: bool = False
    unit_flag: U8 = 0
    is_channel_split: bool = False


@public
@dataclass
class Nz2NdParams:
    """The matrices of a Fixpipe on the 950. C++ has other names for its fields when they go out column by column."""

    nd_num: U16 = 1
    src_nd_stride: U16 = 0  # in rows of 16
    dst_nd_stride: U32 = 0
    src_nz_c0_stride: U16 = 0  # from row to row, for COLUMN_MAJOR


@public
@dataclass
class FixpipeParamsArch3510:
    n_size: U16 = 0
    m_size: U16 = 0
    src_stride: U16 = 0
    dst_stride: U32 = 0  # in elements, for NZ too
    quant_pre: QuantModes = QuantModes.NoQuant
    deq_scalar: U64 = 0
    relu_en: bool = False
    unit_flag: U8 = 0
    dual_dst_ctl: U8 = 0  # 1 gives each vector core half the rows, and 2 half the columns
    sub_block_id: bool = False
    params: Nz2NdParams = field(default_factory=Nz2NdParams)
    is_channel_split: bool = False


@public
@dataclass
class DataCopyCO12DstParams(Conversion):
    """A Fixpipe that takes its matrices and its scales from registers."""

    n_size: U16 = 0
    m_size: U16 = 0
    dst_stride: U32 = 0
    src_stride: U16 = 0
    quant_pre: QuantModes = QuantModes.NoQuant
    relu_pre: U8 = 0
    channel_split: bool = False
    nz2nd_en: bool = False
    unit_flag: U8 = 0

    def copy(self, dst: Region, src: Region, enable_small_c0: bool = False) -> None:
        core = current_core()
        require_record("intri_params", self, DataCopyCO12DstParams)
        require_limits(self, {"relu_pre": (0, 1)})
        layout, mode = CO2Layout.ROW_MAJOR if self.nz2nd_en else CO2Layout.NZ, self.quant_pre
        _check(core, dst, src, self, layout, self.channel_split)
        count, src_stride, dst_stride = setting(core, "matrices", "SetFixpipeNz2ndFlag") if self.nz2nd_en else (1, 0, 0)
        is_950 = core.chip.family == "950"
        matrices = Nz2NdParams(count, src_stride * (1 if is_950 else FRACTAL_ROWS), dst_stride)
        pitch = self.dst_stride * (1 if self.nz2nd_en else dst.dtype.per_block)
        codes = mode.is_scaled and (
            setting(core, "codes", "SetFixPipeConfig")
            if mode.by_column
            else setting(core, "code", "SetFixpipePreQuantFlag")
        )
        sizes = self.n_size, self.m_size, self.src_stride, pitch
        whole = FixpipeParamsArch3510(*sizes, mode, 0, bool(self.relu_pre), params=matrices)
        _copy(dst, src, replace(whole, is_channel_split=self.channel_split), layout, codes, self)


_SIZES = "n_size m_size src_stride dst_stride"
_ALL = f"{_SIZES} relu_en quant_pre deq_scalar nd_num src_nd_stride dst_nd_stride unit_flag"
CPP_RECORDS.update(
    {
        FixpipeConfig: CppRecord(["layout", "layout is_to_ub"], {"layout": "format", "is_to_ub": "isToUB"}),
        FixpipeParamsV220: CppRecord([f"{_SIZES} relu_en", _ALL, f"{_ALL} is_channel_split"]),
        FixpipeParamsArch3510: CppRecord([_SIZES], template="CO2Layout format = CO2Layout::ROW_MAJOR"),
        Nz2NdParams: CppRecord(
            ["nd_num src_nd_stride dst_nd_stride", "nd_num src_nd_stride dst_nd_stride src_nz_c0_stride"],
            {
                "nd_num": "ndNum dnNum",
                "src_nd_stride": "srcNdStride srcNzMatrixStride",
                "dst_nd_stride": "dstNdStride dstDnMatrixStride",
            },
        ),
        DataCopyCO12DstParams: CppRecord(
            ["n_size m_size dst_stride src_stride quant_pre relu_pre channel_split nz2nd_en"],
            members="uint8_t sid = 0;",
        ),
    }
)


@instruction(
    "Fixpipe",
    Pipe.FIX,
    *(
        f"<T, U, FixpipeConfig config = CFG_ROW_MAJOR>(Tensor<T> dst, Local<U> src, {scales}{record} params)"
        for record in ("FixpipeParamsV220", "FixpipeParamsArch3510<config.format>")
        for scales in ("", "Local<uint64_t> cbuf_workspace, ")
    ),
    traits=Trait.MOVES,
    support=FIXPIPE,
)
def fixpipe(dst: Region, src: Region, *rest: Any, **named: Any) -> None:
    """Copies a matrix out of L0C. It may change its layout, make negative values 0, and scale it to another dtype."""
    has_table = "cbuf_workspace" in named or (rest and isinstance(rest[0], Region))
    given: tuple[Any, ...] = rest if has_table else (None, *rest)
    _fixpipe(dst, src, *given, **named)


def _fixpipe(dst: Region, src: Region, cbuf_workspace: Any, params: Any, config: FixpipeConfig = CFG_ROW_MAJOR) -> None:
    core = current_core()
    require_record("params", params, FixpipeParamsV220, FixpipeParamsArch3510)
    require_type("config", config, FixpipeConfig)
    require_type("layout", config.layout, CO2Layout)
    _check(core, dst, src, params, config.layout, params.is_channel_split)
    if isinstance(params, FixpipeParamsV220):
        require_limits(params, dict.fromkeys(("nd_num", "src_nd_stride", "dst_nd_stride"), (0, 65535)))
    else:
        require_family("FixpipeParamsArch3510", "950")
        require_record("params.params", params.params, Nz2NdParams)
        require_limits(params, {"dual_dst_ctl": (0, 2)})
    require_limits(params, {"deq_scalar": (-(2**63), 2**64 - 1)})
    if params.quant_pre.by_column and cbuf_workspace is None:
        cbuf_workspace = setting(core, "codes", "SetFixPipeConfig")
    copy_out(dst, src, params, config, cbuf_workspace if params.quant_pre.by_column else None)


def _check(core: Core, dst: Region, src: Region, params: Any, layout: CO2Layout, is_split: bool) -> None:
    require_tensors(dst, src)
    require_type("quant_pre", params.quant_pre, QuantModes)
    if not FIXPIPE.takes(core.chip.family):
        refuse(absence("Fixpipe", core.chip))
    if layout is CO2Layout.COLUMN_MAJOR and core.chip.family != "950":
        refuse(absence("CFG_COLUMN_MAJOR", core.chip))
    if src.memory.name != "L0C":
        refuse(_("its source must lie in L0C (CO1)."))
    checked_route(
        dst.typed(src.dtype), src, {("L0C", "GM"), ("L0C", "L1"), *[("L0C", "UB")] * (core.chip.family != "A2")}
    )
    require_conversion(params.quant_pre, src.dtype, dst.dtype)
    is_short, is_nz = layout is not CO2Layout.NZ and core.chip.family != "950", layout is CO2Layout.NZ
    require_limits(params, {"n_size": (0, 4095), "m_size": (0, 8192 if is_short else 65535), "src_stride": (0, 65535)})
    takes_stride = params.n_size > FRACTAL_ROWS if is_nz else params.m_size > 1 and params.n_size > 0
    require_range("dst_stride", params.dst_stride, int(takes_stride), 2**32 - 1)
    if is_nz and params.n_size % (width := FRACTAL_ROWS // (2 if is_split else 1)):
        refuse(_("nSize must be a multiple of {width} for NZ.").format(width=width))


def copy_out(dst: Region, src: Region, params: Any, config: FixpipeConfig, table: Region | None = None) -> None:
    """Fixpipe's movement without its limits."""
    whole = params
    if isinstance(params, FixpipeParamsV220):
        core, is_nz = current_core(), config.layout is CO2Layout.NZ
        pitch, is_950 = params.dst_stride * (dst.dtype.per_block if is_nz else 1), core.chip.family == "950"
        unit = 1 if is_950 else FRACTAL_ROWS
        if is_950 and is_nz:
            text = _(
                "Assumed: for NZ, dstStride of FixpipeParamsV220 counts blocks on the 950 too. It may count elements."
            )
            core.note(NoteKind.ASSUMED, text)
        matrices = Nz2NdParams(params.nd_num, params.src_nd_stride * unit, params.dst_nd_stride, 1)
        whole = FixpipeParamsArch3510(params.n_size, params.m_size, params.src_stride, pitch, params.quant_pre)
        whole.relu_en, whole.params, whole.is_channel_split = params.relu_en, matrices, params.is_channel_split
    _copy(dst, src, whole, config.layout, params.deq_scalar if table is None else table, params, config)


def _copy(
    dst: Region, src: Region, params: FixpipeParamsArch3510, layout: CO2Layout, codes: Any, *arguments: object
) -> None:
    """`codes` is one code for all columns, or a tensor with one for each."""
    core, matrices = current_core(), params.params
    if isinstance(codes, Region):
        require_tensors(codes)
    count = 1 if layout is CO2Layout.NZ else matrices.nd_num
    row_step = FRACTAL_ROWS * (matrices.src_nz_c0_stride if layout is CO2Layout.COLUMN_MAJOR else 1)
    for place, rows, columns, axes in _pieces(core, dst, src, params, layout):
        down = Axis(len(rows), row_step, start=rows.start)
        across = Axis(len(columns), 1, FRACTAL_ROWS, params.src_stride * FRACTAL_ROWS, columns.start)
        source = Access(src, Strided((Axis(count, matrices.src_nd_stride * FRACTAL_ROWS), down, across)))
        target, reads = Access(place, Strided((Axis(count, matrices.dst_nd_stride), *axes))), [source]
        if isinstance(codes, Region):
            reads.append(Access(codes.typed(UINT64), Grid((len(columns),), (1,), columns.start)))
        core.issue((target,), tuple(reads), *arguments, flow=_with_its_column)
        given = reads[1].read() if reads[1:] else np.array([codes % 2**64], np.uint64)
        values = src.dtype.decode(source.read())
        raw = converted(core, np.maximum(values, 0) if params.relu_en else values, params.quant_pre, given, dst.dtype)
        defined = source.defined() & reads[-1].defined()
        target.write(raw, defined is True or np.broadcast_to(defined, raw.shape))


def _pieces(
    core: Core, dst: Region, src: Region, params: FixpipeParamsArch3510, layout: CO2Layout
) -> Iterator[tuple[Region, range, range, tuple[Axis, Axis]]]:
    """Where each part of the matrix goes, its rows and columns, and their axes there."""
    pitch = params.dst_stride
    for place, rows, columns in _shares(core, dst, src, params):
        m, n = len(rows), len(columns)
        if layout is not CO2Layout.NZ:
            by_row = layout is CO2Layout.ROW_MAJOR
            yield place, rows, columns, (Axis(m, pitch if by_row else 1), Axis(n, 1 if by_row else pitch))
            continue
        # Bytes go in fractals of 32 columns, but for a last one of 16.
        width = FRACTAL_ROWS // 2 if params.is_channel_split else max(FRACTAL_ROWS, dst.dtype.per_block)
        whole = n - n % width
        yield place, rows, columns[:whole], (Axis(m, width), Axis(whole, 1, width, pitch))
        if whole < n:
            yield place[whole // width * pitch], rows, columns[whole:], (Axis(m, n - whole), Axis(n - whole, 1))


def _shares(core: Core, dst: Region, src: Region, params: FixpipeParamsArch3510) -> list[tuple[Region, range, range]]:
    """On the 950 a result may go to the UB of either vector core, or half of it to each."""
    rows, columns = range(params.m_size), range(params.n_size)
    if dst.memory.kind == "UB" and (params.dual_dst_ctl or params.sub_block_id) and not core.launch.is_mixed:
        raise fault(_("it writes to a second vector core, which only a mixed launch has."))
    if dst.memory.kind != "UB" or not params.dual_dst_ctl:
        return [(reached(core, dst, src, params.sub_block_id), rows, columns)]
    by_rows = params.dual_dst_ctl == 1
    whole, unit = (rows, 2) if by_rows else (columns, 2 * FRACTAL_ROWS)
    if len(whole) % unit:
        raise fault(
            _("to be halved, {name} must be a multiple of {unit}.").format(name="nm"[by_rows] + "Size", unit=unit)
        )
    halves = enumerate((whole[: len(whole) // 2], whole[len(whole) // 2 :]))
    return [
        (reached(core, dst, src, at), half if by_rows else rows, columns if by_rows else half) for at, half in halves
    ]


def _with_its_column(record: Record, write: int, position: int) -> list[Array]:
    return [np.array([position % length(read.pattern)]) for read in record.reads]
