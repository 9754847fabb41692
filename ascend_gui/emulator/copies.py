"""DataCopy and DataCopyPad. Unlike vector strides, theirs are gaps from the end of one piece to the next."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.operands import overlap_fault, require_one_dtype, require_tensors, shares_bytes
from ascend_gui.emulator.patterns import Grid, Span
from ascend_gui.emulator.support import dtypes, require_family, support
from ascend_gui.emulator.tensors import scalar_raw
from ascend_gui.emulator.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, COMPLEX64, UINT8, DType

PLAIN_DTYPES = dtypes("bool s4 b8 H b64 f64")  # DataCopy takes these on every chip
_PADDED = support("bool b8 H bf16 b64 f64 c64 fp8 | bool b8 H bf16 b64 f64 | bool b8 H bf16 | | | ")
_ROUTES = {("GM", "UB"), ("UB", "GM"), ("UB", "UB"), ("GM", "L1"), ("L1", "GM"), ("L1", "BT")}
_ROUTES |= {("UB", "L1"), ("L1", "UB")}


class Conversion(ABC):
    """The parameters of a DataCopy that changes the layout on its way."""

    @abstractmethod
    def copy(self, dst: Region, src: Region) -> None: ...


@dataclass
class DataCopyParams:
    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@dataclass
class DataCopyExtParams(DataCopyParams):
    rsv: int = 0


@dataclass
class DataCopyPadParams:
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: Any = 0


@dataclass
class DataCopyPadExtParams:
    dtype: DType | None = None
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: Any = 0


def data_copy(
    dst: Region, src: Region, count: Any = None, *, repeat_params: Any = None, intri_params: Any = None
) -> None:
    """The third argument is a count of elements, a DataCopyParams or an Nd2NzParams."""
    how = intri_params or repeat_params or count
    if type(how) is not int and isinstance(how, Conversion):
        how.copy(dst, src)
        return
    core = current_core()
    route, dtype = _route(core, "DataCopy", dst, src), src.dtype
    if route == ("UB", "UB"):
        require_family(core, "DataCopy", _("a copy from UB to UB"), "950", "A2", "310P", "910")
    if dtype.bits == 6:  # a block would end inside an element; only the host knows such types
        require_family(core, "DataCopy", dtype.name)
    if dtype not in PLAIN_DTYPES and "UB" in route:
        require_family(core, "DataCopy", dtype.name, "950", *(("A2", "310B") if dtype is BFLOAT16 else ()))
    per_block = dtype.per_block
    if isinstance(how, DataCopyParams):
        _require_limits(core, "DataCopy", how, 65535, 65535)
        shape = how.block_count, how.block_len * per_block
        target = Access(dst, Grid(shape, (shape[1] + how.dst_stride * per_block, 1)))
        source = Access(src, Grid(shape, (shape[1] + how.src_stride * per_block, 1)))
    else:
        core.require_range("DataCopy", "count", how, 0, 2**32 - 1)
        if dropped := how % per_block:
            note = _("DataCopy moves whole 32-byte blocks, so it dropped the last {dropped} of {count} elements.")
            core.device.note(note.format(dropped=dropped, count=how))
        span = Span(int(how - dropped))
        target, source = Access(dst, span), Access(src, span)
    core.issue("DataCopy", (target,), (source,), how)
    if dst.memory is src.memory and dst.address != src.address and shares_bytes(target, source):
        raise overlap_fault(core, "DataCopy", target, source)
    target.write(source.read(), source.defined())


def set_pad_value(padding_value: Any) -> None:
    core = current_core()
    require_family(core, "SetPadValue", "SetPadValue", "950", "A2", "310B")
    scalar_raw(core, "SetPadValue", padding_value, COMPLEX64)  # any number; the copy gives it a dtype
    core.issue("SetPadValue", (), (), padding_value)
    core.registers["pad_value"] = padding_value


def data_copy_pad(
    dst: Region,
    src: Region,
    data_copy_params: DataCopyParams,
    pad_params: DataCopyPadParams | DataCopyPadExtParams | None = None,
) -> None:
    """`block_len` and the stride in global memory count bytes; the stride in UB counts blocks."""
    name, core, params = "DataCopyPad", current_core(), data_copy_params
    inward, dtype = _route(core, name, dst, src, {("GM", "UB"), ("UB", "GM")}) == ("GM", "UB"), src.dtype
    _PADDED.require(core, name, dtype)
    size, pad = dtype.sizeof(), DataCopyPadParams() if pad_params is None else pad_params
    core.require_record(name, "pad_params", pad, DataCopyPadParams, DataCopyPadExtParams)
    limits = (2**21 - 1, 2**32 - 1) if isinstance(params, DataCopyExtParams) else (65535, 65535)
    _require_limits(core, name, params, *limits, rereads=inward and core.chip.family == "950")
    if params.block_len % size:
        problem = _("block_len is {length} bytes, which is not a whole number of {dtype} elements.")
        raise core.fault(name, problem.format(length=params.block_len, dtype=dtype))
    for key in ("left_padding", "right_padding"):
        core.require_range(name, key, getattr(pad, key), 0, dtype.per_block if inward else 0)
    rows, length, left = params.block_count, params.block_len // size, pad.left_padding
    row = left + length + pad.right_padding
    row += -row % dtype.per_block
    global_gap, local_gap = (params.src_stride, params.dst_stride)[:: 1 if inward else -1]
    pitch = row + local_gap * dtype.per_block
    near = Access(dst if inward else src, Grid((rows, length), (pitch, 1), left))
    far = Access(src if inward else dst, Grid((rows, length), (length + global_gap // size, 1)))
    if global_gap % size and rows > 1:  # the pieces do not lie on whole elements, so both sides go by bytes
        shape = rows, length * size
        near = Access(near.region.typed(UINT8), Grid(shape, (pitch * size, 1), left * size))
        far = Access(far.region.typed(UINT8), Grid(shape, (length * size + global_gap, 1)))
    if not inward:
        core.issue(name, (far,), (near,), params)
        far.write(near.read(), near.defined())
        return
    sides = (0, left), (left + length, row - left - length)
    margins = [Grid((rows, width), (pitch, 1), start) for start, width in sides if width and length]
    fillers = [Access(dst, margin) for margin in margins]
    core.issue(name, (near, *fillers), (far,), params, pad, flow=with_filler)
    near.write(far.read(), far.defined())
    for filler, margin in zip(fillers, margins, strict=True):
        _pad(core, filler, Access(dst, Grid(margin.shape, (pitch, 0), left)), pad)


def _pad(core: Core, filler: Access, firsts: Access, pad: DataCopyPadParams | DataCopyPadExtParams) -> None:
    dtype = filler.region.dtype
    if not pad.left_padding and not pad.right_padding:
        if pad.is_pad:
            core.device.note(
                _(
                    "DataCopyPad with isPad and no padding fills the rest of the block with the first element here. "
                    "The vendor's pages disagree: it may be paddingValue."
                )
            )
        filler.write(firsts.read(), firsts.defined())
        return
    value = pad.padding_value if pad.is_pad else core.registers.get("pad_value")
    raw = scalar_raw(core, "DataCopyPad", 0 if value is None else value, dtype)
    if dtype.bits == 64 and value:
        raise core.fault("DataCopyPad", _("the padding value of a 64-bit type must be 0."))
    filler.write(raw, value is not None)


def _route(
    core: Core, instruction: str, dst: Region, src: Region, routes: set[tuple[str, str]] = _ROUTES
) -> tuple[str, str]:
    require_tensors(core, instruction, dst, src)
    start, end = "GM" if src.memory.is_global else src.memory.name, "GM" if dst.memory.is_global else dst.memory.name
    if (start, end) not in routes:
        raise core.fault(instruction, _("it does not copy from {start} to {end}.").format(start=start, end=end))
    require_one_dtype(core, instruction, dst, src)
    return start, end


def _require_limits(
    core: Core, instruction: str, params: DataCopyParams, length: int, stride: int, *, rereads: bool = False
) -> None:
    core.require_record(instruction, "data_copy_params", params, DataCopyParams)
    core.require_range(instruction, "block_count", params.block_count, 0, 4095)
    core.require_range(instruction, "block_len", params.block_len, 0, length)
    core.require_range(instruction, "src_stride", params.src_stride, -params.block_len if rereads else 0, stride)
    core.require_range(instruction, "dst_stride", params.dst_stride, 0, stride)
