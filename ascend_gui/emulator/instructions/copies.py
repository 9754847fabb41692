"""DataCopy and DataCopyPad. Unlike vector strides, theirs are gaps from the end of one piece to the next."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any

from ascend_gui.emulator.instructions.across_cores import reached
from ascend_gui.emulator.instructions.conversions import Conversion
from ascend_gui.emulator.instructions.cube.enhanced_copy import DataCopyEnhancedParams, copy_fractals
from ascend_gui.emulator.instructions.cube.fractals import move
from ascend_gui.emulator.instructions.loops import NdDmaParams, copied_in_loops, copy_nd
from ascend_gui.emulator.instructions.overlap import overlap_fault, shares_bytes
from ascend_gui.emulator.instructions.repeated_copies import copy_again, remember_copy
from ascend_gui.emulator.instructions.slices import copy_slices
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    checked_route,
    require_family,
    require_range,
    require_record,
    require_support,
    require_tensors,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, U8, U16, U32, CppRecord, Element, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region, access_of
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, span_of
from ascend_gui.emulator.machine.support import Support, dtypes
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, COMPLEX64, DTYPES, FLOAT16, FLOAT32, UINT8, DType

PLAIN_DTYPES = frozenset(dtypes("bool s4 b8 H b64 f64"))  # DataCopy takes these on every chip
_PADDED = Support("bool b8 H bf16 b64 f64 c64 fp8 | bool b8 H bf16 b64 f64 | bool b8 H bf16 | | | ")
_ROUTES = {("GM", "UB"), ("UB", "GM"), ("UB", "UB"), ("GM", "L1"), ("L1", "GM"), ("UB", "L1"), ("L1", "UB")}
_TABLES = "BT", "FB"


@public
@dataclass
class DataCopyParams:
    block_count: U16 = 1
    block_len: U16 = 0
    src_stride: U16 = 0
    dst_stride: U16 = 0


@public
@dataclass
class DataCopyExtParams(DataCopyParams):
    block_len: U32 = 0
    src_stride: Annotated[int, "On950<int64_t, uint32_t>"] = 0
    dst_stride: Annotated[int, "On950<int64_t, uint32_t>"] = 0
    rsv: U32 = 0


CPP_RECORDS[DataCopyParams] = CppRecord(names={"src_stride": "srcStride srcGap", "dst_stride": "dstStride dstGap"})


@public
class PaddingMode(IntEnum):
    Normal = 0
    Compact = 1  # the pieces follow each other in UB with no padding between them


@public
@dataclass
class DataCopyPadParams:
    is_pad: bool = False
    left_padding: U8 = 0
    right_padding: U8 = 0
    padding_value: Annotated[Any, "uint64_t"] = 0


@public
@dataclass
class DataCopyPadExtParams:
    dtype: DType | None = None
    is_pad: bool = False
    left_padding: U8 = 0
    right_padding: U8 = 0
    padding_value: Element = 0


@instruction(
    "DataCopy",
    None,
    "<T>(Tensor<T> dst, Tensor<T> src, uint32_t count)",
    "<T, U>(Tensor<T> dst, Tensor<U> src, DataCopyParams repeat_params)",
    "<T, U>(Tensor<T> dst, Tensor<U> src, DataCopyParams intri_params, DataCopyEnhancedParams enhanced_params)",
    "<T, bool enable_small_c0 = false>(Tensor<T> dst, Tensor<T> src, Nd2NzParams intri_params)",
    "<T, bool enable_small_c0 = false>(Tensor<T> dst, Tensor<T> src, Dn2NzParams intri_params)",
    "<T>(Tensor<T> dst, Tensor<T> src, Nz2NdParamsFull intri_params)",
    "<T, U>(Tensor<T> dst, Local<U> src, DataCopyCO12DstParams intri_params)",
    traits=Trait.MOVES | Trait.KEEPS_BITS,
)
def data_copy(
    dst: Region,
    src: Region,
    count: Any = None,
    *more: Any,
    repeat_params: Any = None,
    intri_params: Any = None,
    **named: Any,
) -> None:
    """Copies whole 32-byte blocks: a count of elements, pieces with gaps, or matrices between ND and NZ."""
    how = intri_params or repeat_params or count
    if type(how) is int and not (more or named) and copy_again(dst, src, how):
        return
    if type(how) is not int and isinstance(how, Conversion):
        how.copy(dst, src, *more, **named)
        return
    if (more or named or type(how) is NdDmaParams) and _copied_otherwise(dst, src, how, *more, **named):
        return
    core = current_core()
    if not isinstance(dst, Region) or not isinstance(src, Region):
        require_tensors(dst, src)
    if core.registers.loops and copied_in_loops(core, data_copy, dst, src, how):
        return
    if dst.memory.name in _TABLES:
        _copy_to_table(core, dst, src, how)
        return
    copy_plainly(dst, src, how)


def copy_plainly(dst: Region, src: Region, how: Any, sub_block: int = 0) -> None:
    core, dtype = current_core(), src.dtype
    if core.launch.is_mixed:
        dst = reached(core, dst, src, sub_block)
    if (key := (dst.memory, src.memory, dst.dtype, dtype)) not in core.checked_calls:
        core.checked_calls[key] = _require_plain_copy(dst, src)
    per_block = dtype.per_block
    if isinstance(how, DataCopyParams):
        _require_limits(how, 65535, 65535)
        shape = how.block_count, how.block_len * per_block
        target = Access(dst, Grid(shape, (shape[1] + how.dst_stride * per_block, 1)))
        source = Access(src, Grid(shape, (shape[1] + how.src_stride * per_block, 1)))
    else:
        if type(how) is not int or not 0 <= how < 2**32:
            require_range("count", how, 0, 2**32 - 1)
        if dropped := how % per_block:
            text = _("DataCopy moves whole 32-byte blocks, so it dropped the last {dropped} of {count} elements.")
            core.note(NoteKind.PITFALL, text.format(dropped=dropped, count=how))
        span = span_of(int(how - dropped))
        target, source = access_of((dst, span)), access_of((src, span))
    core.issue((target,), (source,), how)
    if type(how) is int:
        remember_copy(core, target, source, how)
    if dst.memory is src.memory and dst.address != src.address and shares_bytes(target, source):
        if dst.address > src.address or type(how) is not int:
            raise overlap_fault(target, source)
        core.note(NoteKind.ASSUMED, _("Assumed: DataCopy goes up the addresses, so it may move data down over itself."))
    target.copy(source)


def _copied_otherwise(dst: Region, src: Region, how: Any, *more: Any, **named: Any) -> bool:
    """Runs the forms that have more arguments. DataCopyEnhancedParams matters only to and from L0C."""
    if not isinstance(how, DataCopyParams):
        (copy_nd if isinstance(how, NdDmaParams) else copy_slices)(dst, src, *[how] * (how is not None), *more, **named)
        return True
    enhanced = named.get("enhanced_params", *more)
    require_record("enhanced_params", enhanced, DataCopyEnhancedParams)
    require_tensors(dst, src)
    if is_cube := "L0C" in (dst.memory.name, src.memory.name):
        _require_limits(how, 65535, 65535)
        copy_fractals(dst, src, how, enhanced)
    return is_cube


def _copy_to_table(core: Core, dst: Region, src: Region, how: Any) -> None:
    """From L1 to the bias table or the Fixpipe buffer. Their units are not blocks, and a 16-bit bias widens."""
    is_bias, family = dst.memory.name == "BT", core.chip.family
    widens = is_bias and dst.dtype is FLOAT32 and src.dtype in (FLOAT16, *[BFLOAT16] * (family == "950"))
    checked_route(dst.typed(src.dtype) if widens else dst, src, {("L1", dst.memory.name)})
    unit = (64 if is_bias else 128) // (1 if family in ("A2", "310B") else 2)
    per_unit = unit * 8 // src.dtype.bits
    if isinstance(params := how, DataCopyParams):
        _require_limits(how, 65535, 65535)
    else:
        require_range("count", how, 0, 2**32 - 1)
        params = DataCopyParams(1, int(how) // per_unit)
        if dropped := how % per_unit:
            text = _("DataCopy to {memory} moves {unit} bytes at a time, so it dropped the last {dropped} elements.")
            core.note(NoteKind.PITFALL, text.format(memory=dst.memory.name, unit=unit, dropped=dropped))
    shape = params.block_count, params.block_len * per_unit
    target = Access(dst, Grid(shape, (shape[1] + params.dst_stride * unit * 8 // dst.dtype.bits, 1)))
    move(target, Access(src, Grid(shape, (shape[1] + params.src_stride * src.dtype.per_block, 1))), how)


def _require_plain_copy(dst: Region, src: Region) -> tuple[str, str]:
    route, dtype = checked_route(dst, src, _ROUTES), src.dtype
    if route == ("L1", "GM"):
        require_family(_("a copy from L1 to GM"), "A2", "310B", "X90", "9030")
    if dtype.bits == 6:  # a block would end inside an element; only the host knows such types
        require_family(dtype.name)
    if dtype not in PLAIN_DTYPES and "UB" in route:
        require_family(dtype.name, "950", *(("A2", "310B") if dtype is BFLOAT16 else ()))
    return route


@instruction(
    "SetPadValue", Pipe.S, "<T, TPosition pos = TPosition::MAX>(T padding_value)", support=Support("* | * | * | | |")
)
def set_pad_value(padding_value: Any, pos: object = None) -> None:
    """Sets what DataCopyPad pads with when isPad is false."""
    core = current_core()
    require_support()
    scalar_raw(padding_value, COMPLEX64)  # any number; the copy gives it a dtype
    core.issue((), (), padding_value)
    core.registers.pad_value = padding_value


@instruction(
    "DataCopyPad",
    None,
    *(
        f"<T, PaddingMode mode = PaddingMode::Normal>({operands})"
        for params, pad in (("DataCopyExtParams", "DataCopyPadExtParams<T>"), ("DataCopyParams", "DataCopyPadParams"))
        for operands in (
            f"Local<T> dst, Global<T> src, {params} data_copy_params, {pad} pad_params",
            f"Global<T> dst, Local<T> src, {params} data_copy_params",
        )
    ),
    traits=Trait.MOVES | Trait.KEEPS_BITS,
    support=_PADDED,
)
def data_copy_pad(
    dst: Region,
    src: Region,
    data_copy_params: DataCopyParams,
    pad_params: DataCopyPadParams | DataCopyPadExtParams | None = None,
    mode: PaddingMode = PaddingMode.Normal,
) -> None:
    """Copies any number of bytes between GM and UB, with padding on the way in.

    `block_len` and the stride in GM count bytes; the stride in UB counts blocks.
    """
    core, params = current_core(), data_copy_params
    if core.registers.loops and copied_in_loops(core, data_copy_pad, dst, src, params, pad_params, mode):
        return
    routes = ("GM", "UB"), ("UB", "GM"), *[("GM", "L1")] * (core.chip.family == "950")
    inward, dtype = checked_route(dst, src, routes)[0] == "GM", src.dtype
    require_support(dtype)
    size, pad = dtype.sizeof(), DataCopyPadParams() if pad_params is None else pad_params
    require_record("pad_params", pad, DataCopyPadParams, DataCopyPadExtParams)
    limits = (2**21 - 1, 2**32 - 1) if isinstance(params, DataCopyExtParams) else (65535, 65535)
    _require_limits(params, *limits, rereads=inward and core.chip.family == "950")
    if params.block_len % size:
        problem = _("block_len is {length} bytes, which is not a whole number of {dtype} elements.")
        raise fault(problem.format(length=params.block_len, dtype=dtype))
    for key in ("left_padding", "right_padding"):
        require_range(key, getattr(pad, key), 0, dtype.per_block if inward else 0)
    rows, length, left = params.block_count, params.block_len // size, pad.left_padding
    row = left + length + pad.right_padding
    row += -row % dtype.per_block
    global_gap, local_gap = (params.src_stride, params.dst_stride)[:: 1 if inward else -1]
    pitch = row + local_gap * dtype.per_block
    sides = (0, rows, left), (left + length, rows, row - left - length)  # the start, rows and width of each margin
    if mode is not PaddingMode.Normal:
        require_range("mode", mode, 0, len(PaddingMode) - 1)
        require_family("PaddingMode::Compact", "950")
        left, pitch = 0, length
        sides = (0, 1, 0), (rows * length, 1, -rows * length % dtype.per_block)
    near = Access(dst if inward else src, Grid((rows, length), (pitch, 1), left))
    far = Access(src if inward else dst, Grid((rows, length), (length + global_gap // size, 1)))
    if global_gap % size and rows > 1:  # the pieces do not lie on whole elements, so both sides go by bytes
        shape = rows, length * size
        near = Access(near.region.typed(UINT8), Grid(shape, (pitch * size, 1), left * size))
        far = Access(far.region.typed(UINT8), Grid(shape, (length * size + global_gap, 1)))
    if not inward:
        core.issue((far,), (near,), params)
        far.copy(near)
        return
    margins = [Grid((count, width), (pitch, 1), start) for start, count, width in sides if width and length]
    fillers = [Access(dst, margin) for margin in margins]
    core.issue((near, *fillers), (far,), params, pad, flow=with_filler)
    near.copy(far)
    for filler, margin in zip(fillers, margins, strict=True):
        _pad(core, filler, Access(dst, Grid(margin.shape, (pitch, 0), left)), pad, mode)


def _pad(
    core: Core, filler: Access, firsts: Access, pad: DataCopyPadParams | DataCopyPadExtParams, mode: PaddingMode
) -> None:
    dtype = filler.region.dtype
    if not (pad.left_padding or pad.right_padding or mode or (pad.is_pad and core.chip.family == "950")):
        if pad.is_pad:
            core.note(
                NoteKind.ASSUMED,
                _(
                    "DataCopyPad with isPad and no padding fills the rest of the block with the first element here. "
                    "The vendor's pages disagree: it may be paddingValue."
                ),
            )
        filler.copy(firsts)
        return
    value = pad.padding_value if pad.is_pad else core.registers.pad_value
    raw = scalar_raw(0 if value is None else value, dtype)
    if pad.is_pad and isinstance(pad, DataCopyPadParams) and not dtype.is_integral:
        raw = scalar_raw(value, DTYPES[f"uint{dtype.bits}"]).view(dtype.storage)
        if value and abs(padded := dtype.decode(raw.reshape(1))[0]) < dtype.smallest * 2**dtype.mantissa_bits:
            text = _(
                "DataCopyPadParams holds raw bits, so {value} pads {dtype} data with {padded:.3g}. "
                "To give a number, use DataCopyPadExtParams."
            )
            core.note(NoteKind.PITFALL, text.format(value=value, dtype=dtype, padded=padded))
    if dtype.bits == 64 and value:
        raise fault(_("the padding value of a 64-bit type must be 0."))
    filler.write(raw, value is not None)


def _require_limits(params: DataCopyParams, length: int, stride: int, *, rereads: bool = False) -> None:
    require_record("data_copy_params", params, DataCopyParams)
    require_range("block_count", params.block_count, 0, 4095)
    require_range("block_len", params.block_len, 0, length)
    require_range("src_stride", params.src_stride, -params.block_len if rereads else 0, stride)
    require_range("dst_stride", params.dst_stride, 0, stride)
