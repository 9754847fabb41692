"""Fixpipe, which takes a result out of L0C."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.cube.support import FIXPIPE, absence
from ascend_gui.emulator.machine.checks import (
    refuse,
    require_limits,
    require_range,
    require_record,
    require_tensors,
    require_type,
)
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import CPP_NAMES, PUBLIC, U8, U16, U32, U64, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import FRACTAL_ROWS

_FIXPIPE_LIMITS = {
    "n_size": (0, 4095),
    **dict.fromkeys(("src_stride", "dst_stride", "nd_num", "src_nd_stride", "dst_nd_stride"), (0, 2**32 - 1)),
}


@public
class CO2Layout(Enum):
    NZ = 0
    ROW_MAJOR = 1
    COLUMN_MAJOR = 2


@public
class FixpipeConfig(NamedTuple):
    layout: CO2Layout = CO2Layout.ROW_MAJOR


CFG_NZ, CFG_ROW_MAJOR, CFG_COLUMN_MAJOR = map(FixpipeConfig, CO2Layout)
PUBLIC.update(CFG_NZ=CFG_NZ, CFG_ROW_MAJOR=CFG_ROW_MAJOR, CFG_COLUMN_MAJOR=CFG_COLUMN_MAJOR)


@public
class QuantModes(Enum):
    """The conversions that need no scale, by the dtype that they round float32 to."""

    NoQuant = ""
    F322F16 = "float16"
    F322BF16 = "bfloat16"


CPP_NAMES[QuantModes] = "::QuantMode_t"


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
    src_nd_stride: U16 = 0  # in fractals
    dst_nd_stride: U16 = 0  # in elements
    relu_en: bool = False
    unit_flag: U8 = 0
    is_channel_split: bool = False


@instruction(
    "Fixpipe",
    Pipe.FIX,
    "<T, U, FixpipeConfig config = CFG_ROW_MAJOR>(Tensor<T> dst, Local<U> src, FixpipeParamsV220 params)",
    traits=Trait.MOVES,
    support=FIXPIPE,
)
def fixpipe(dst: Region, src: Region, params: FixpipeParamsV220, config: FixpipeConfig = CFG_ROW_MAJOR) -> None:
    """Copies a matrix out of L0C, and may change its layout and dtype."""
    core = current_core()
    require_tensors(dst, src)
    require_record("params", params, FixpipeParamsV220)
    require_type("quant_pre", params.quant_pre, QuantModes)
    require_type("config", config, FixpipeConfig)
    require_type("layout", config.layout, CO2Layout)
    if not FIXPIPE.takes(core.chip.family):
        refuse(absence("Fixpipe", core.chip))
    if config == CFG_COLUMN_MAJOR and core.chip.family != "950":
        refuse(absence("CFG_COLUMN_MAJOR", core.chip))
    if src.memory.name != "L0C":
        refuse(_("its source must lie in L0C (CO1)."))
    wanted = ("float32", params.quant_pre.value) if params.quant_pre.value else (src.dtype.name,) * 2
    if (src.dtype.name, dst.dtype.name) != wanted:
        message = _("quantPre {mode} does not turn {source} into {target}; it is never deduced from the types.")
        refuse(message.format(mode=params.quant_pre.name, source=src.dtype, target=dst.dtype))
    require_limits(params, _FIXPIPE_LIMITS)
    is_short = config != CFG_NZ and core.chip.family != "950"
    require_range("m_size", params.m_size, 0, 8192 if is_short else 65535)
    if config == CFG_NZ and params.n_size % (width := _nz_width(params)):
        refuse(_("nSize must be a multiple of {width} for NZ.").format(width=width))
    copy_out(dst, src, params, config)


def copy_out(dst: Region, src: Region, params: FixpipeParamsV220, config: FixpipeConfig) -> None:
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
    current_core().issue((target,), (source,), params, config)
    values = src.dtype.decode(source.read())
    target.write(dst.dtype.encode(np.maximum(values, 0) if params.relu_en else values), source.defined())


def _nz_width(params: FixpipeParamsV220) -> int:
    return FRACTAL_ROWS // 2 if params.is_channel_split else FRACTAL_ROWS
