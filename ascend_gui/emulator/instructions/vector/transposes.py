"""Instructions that change the order of elements: Transpose, TransDataTo5HD, Interleave and DeInterleave."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import require_apart, shares_bytes, work_space
from ascend_gui.emulator.instructions.vector.addressing import UB_ADDRESS_BITS
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_limits,
    require_one_dtype,
    require_range,
    require_record,
    require_support,
    require_type,
    type_problem,
    whole_number,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault, misalignment
from ascend_gui.emulator.machine.declaring import U8, U16, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid, Listed, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import side_by_side
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT64, DType

_SQUARE = Support("|".join(["s16 u16 f16"] * 6))
_PERMUTE = Support("H bf16 b8 fp8 | H b8 | | H b8 | | H b8")

_BLOCKS = 16  # in each list of TransDataTo5HD


@public
class TransposeType(IntEnum):
    TRANSPOSE_TYPE_NONE = 0
    TRANSPOSE_NZ2ND_0213 = 1
    TRANSPOSE_NZ2NZ_0213 = 2
    TRANSPOSE_NZ2NZ_012_WITH_N = 3
    TRANSPOSE_NZ2ND_012_WITH_N = 4
    TRANSPOSE_NZ2ND_012_WITHOUT_N = 5
    TRANSPOSE_NZ2NZ_012_WITHOUT_N = 6
    TRANSPOSE_ND2ND_ONLY = 7
    TRANSPOSE_ND2ND_B16 = 10  # this and the next two are the basic call's; the others are the library's
    TRANSPOSE_NCHW2NHWC = 11
    TRANSPOSE_NHWC2NCHW = 12
    TRANSPOSE_ND2ND_021 = 13
    TRANSPOSE_ND2ND_102 = 14
    TRANSPOSE_ND2ND_210 = 15


_PLAIN = TransposeType.TRANSPOSE_ND2ND_B16


@public
@dataclass
class TransposeParamsExt:
    n_size: U16 = 0
    c_size: U16 = 0
    h_size: U16 = 0
    w_size: U16 = 0
    transpose_type: TransposeType = TransposeType.TRANSPOSE_ND2ND_B16


@public
@dataclass
class TransDataTo5HDParams:
    dst_high_half: bool = False
    src_high_half: bool = False
    repeat_times: U8 = 1
    dst_rep_stride: U16 = 0
    src_rep_stride: U16 = 0


@instruction(
    "Transpose",
    Pipe.V,
    "<T>(Local<T> dst, Local<T> src)",
    "<T>(Local<T> dst, Local<T> src, Local<uint8_t> shared_tmp_buffer, TransposeParamsExt params)",
    support=_SQUARE,
)
def transpose(
    dst: Region, src: Region, shared_tmp_buffer: Any = None, params: TransposeParamsExt | None = None
) -> None:
    """Transposes one 16 x 16 matrix; or, with `params`, turns NCHW into NHWC or back."""
    core = current_core()
    require_in_ub(dst, src)
    require_one_dtype(dst, src)
    if shared_tmp_buffer is not None:
        require_in_ub(shared_tmp_buffer)
    if params is not None:
        require_record("params", params, TransposeParamsExt)
        require_range("transpose_type", params.transpose_type, 0, TransposeType.TRANSPOSE_NHWC2NCHW)
        require_range("transpose_type", params.transpose_type or _PLAIN, _PLAIN, TransposeType.TRANSPOSE_NHWC2NCHW)
    if params and params.transpose_type > _PLAIN:
        require_support(dst.dtype, support=_PERMUTE)
        channels, pixels = int(params.c_size), int(params.h_size * params.w_size)
        require_range("n_size", params.n_size, 0, 65535)
        require_range("c_size", channels, 0, 4095)
        require_range("h_size * w_size", pixels, 0, 4095)
        if pixels % dst.dtype.per_block:
            problem = _("a plane of {size} bytes is not a multiple of 32.")
            raise fault(problem.format(size=dst.dtype.nbytes(pixels)))
        from_nchw = params.transpose_type == TransposeType.TRANSPOSE_NCHW2NHWC
        images, (rows, columns) = int(params.n_size), (channels, pixels) if from_nchw else (pixels, channels)
        fractals = channels + 2 if from_nchw else 2 * channels + 1
        size = fractals * max(dst.dtype.per_block, 16) * BLOCK_BYTES
        work = () if shared_tmp_buffer is None else work_space(shared_tmp_buffer, size)
    else:
        require_support(dst.dtype)
        images, rows, columns = 1, 16, 16
        work = ()
    shape = images, columns, rows
    write = Access(dst, Span(images * rows * columns))
    read = Access(src, Grid(shape, (rows * columns, 1, columns)))
    core.issue((write, *work), (read,), *filter(None, (shared_tmp_buffer, params)))
    if dst.address != src.address or (params and params.transpose_type > _PLAIN):
        require_apart(write, read)
    raw, defined = read.read().flatten(), read.defined()
    for each in work:
        each.spoil()
    write.write(raw, defined if isinstance(defined, bool) else defined.ravel())


@instruction(
    "TransDataTo5HD",
    Pipe.V,
    *(
        f"<T dtype>({lists} dst_list, {lists} src_list, TransDataTo5HDParams params)"
        for lists in ("Local<T>[16]", "uint64_t[16]", "Local<uint64_t>")
    ),
    traits=Trait.REPEATS,
    support=Support("H b8 bf16 | H b8 bf16 | H b8 | H b8 | b8 s16 u16 f16 | H b8"),
)
def trans_data_to_5hd(dst_list: Any, src_list: Any, params: TransDataTo5HDParams, dtype: DType | None = None) -> None:
    """Transposes 16 blocks into 16 others. The lists hold tensors, or addresses and then `dtype` is needed."""
    core = current_core()
    require_record("params", params, TransDataTo5HDParams)
    require_limits(params, {"repeat_times": (0, 255), "dst_rep_stride": (0, 65535), "src_rep_stride": (0, 65535)})
    (dst, targets), (src, sources) = (_listed_blocks(core, each, dtype) for each in (dst_list, src_list))
    require_one_dtype(dst, src)
    require_support(dst.dtype)
    patterns = _transposed_blocks(targets, sources, dst.dtype.per_block, *vars(params).values())
    write, read = map(Access, (dst, src), patterns)
    core.issue((write,), (read,), params)
    if not shares_bytes(write, read):
        write.copy(read)
        return
    for target, source in zip(*(pattern.offsets for pattern in patterns), strict=True):
        Access(dst, Listed(target)).copy(Access(src, Listed(source)))


def _listed_blocks(core: Core, listed: Any, dtype: DType | None) -> tuple[Region, tuple[int, ...]]:
    """A region that starts at the lowest block of a list, and how many blocks from there each one lies."""
    if isinstance(listed, Region):
        require_in_ub(listed)
        listed = listed.typed(UINT64).raw[:_BLOCKS].tolist()
        dtype = dtype or core.registers.results.get("addressed dtype")
    require_type("list", listed, list, tuple, np.ndarray)
    require_range("len(list)", len(listed), _BLOCKS, _BLOCKS)
    ub = core.memory("UB")
    if isinstance(listed[0], Region):
        require_in_ub(*listed)
        dtype, addresses = listed[0].dtype, [each.address for each in listed]
    else:
        addresses = [whole_number("address", each) & UB_ADDRESS_BITS for each in listed]
    if not isinstance(dtype, DType):
        raise fault(type_problem("dtype", dtype, DType))
    if ragged := [each for each in addresses if each % BLOCK_BYTES]:
        raise misalignment(Region(ub, dtype, ragged[0], 0), BLOCK_BYTES)
    lowest = min(addresses)  # the lists often point between tensors, so only the end of UB is a limit
    region = Region(ub, dtype, lowest, max(ub.size - lowest, 0) * 8 // dtype.bits)
    return region, tuple((each - lowest) // BLOCK_BYTES for each in addresses)


@lru_cache(maxsize=64)
def _transposed_blocks(
    targets: tuple[int, ...], sources: tuple[int, ...], per_block: int, *fields: Any
) -> tuple[Listed, Listed]:
    """The offsets in dst and in src, by repeat. Column c of the 16 source blocks becomes 16 neighbours in dst."""
    params = TransDataTo5HDParams(*fields)
    column, row = np.indices((min(per_block, _BLOCKS), _BLOCKS))
    block, lane = divmod(column * _BLOCKS + row, min(per_block, _BLOCKS))
    half = _BLOCKS if per_block > _BLOCKS else 0  # bytes fill half a block
    target = np.array(targets)[block] * per_block + lane + half * bool(params.dst_high_half)
    source = np.array(sources)[row] * per_block + column + half * bool(params.src_high_half)
    # A single repeat already moves on by one stride.
    steps = (np.arange(params.repeat_times) + (params.repeat_times == 1))[:, None, None] * per_block
    return Listed(target + steps * params.dst_rep_stride), Listed(source + steps * params.src_rep_stride)


_WOVEN = Support("H bf16 b8 b64 | | | | |")
_FOUR = "<T>(Local<T> dst0, Local<T> dst1, Local<T> src0, Local<T> src1, int32_t count)"


@instruction("Interleave", Pipe.V, _FOUR, traits=Trait.WHOLE_CALL, support=_WOVEN)
def interleave(dst0: Region, dst1: Region, src0: Region, src1: Region, count: int) -> None:
    """Takes elements from src0 and src1 in turn, and fills dst0 and then dst1."""
    half = _half(count, dst0, dst1, src0, src1)
    for dst, start in (dst0, 0), (dst1, half):
        reads = [Access(src, Grid((half,), (1,), start)) for src in (src0, src1)]
        _weave([Access(dst, Grid((half,), (2,), at)) for at in (0, 1)], reads, dst0, dst1, src0, src1, count)


@instruction(
    "DeInterleave",
    Pipe.V,
    _FOUR,
    "<T>(Local<T> dst0, Local<T> dst1, Local<T> src0, int32_t count)",
    traits=Trait.WHOLE_CALL,
    support=_WOVEN,
)
def de_interleave(dst0: Region, dst1: Region, src0: Region, src1: Any = None, count: Any = None) -> None:
    """Puts the even elements of src0 and then src1 in dst0, and the odd ones in dst1."""
    if count is None:
        src1, count = None, src1
    sources = [src0] if src1 is None else [src0, src1]
    half = _half(count, dst0, dst1, *sources)
    for start, dst in enumerate((dst0, dst1)):
        writes = [Access(dst, Grid((half,), (1,), at * half)) for at in range(len(sources))]
        _weave(writes, [Access(src, Grid((half,), (2,), start)) for src in sources], dst0, dst1, *sources, count)


def _half(count: int, *operands: Region) -> int:
    require_in_ub(*operands)
    require_one_dtype(*operands)
    require_support(operands[0].dtype)
    require_range("count", count, 0, 2**31 - 1)
    if count % 2:
        raise fault(_("count must be even."))
    return int(count) // 2


def _weave(writes: list[Access], reads: list[Access], *arguments: object) -> None:
    current_core().issue(tuple(writes), tuple(reads), *arguments, flow=side_by_side)
    for write, read in zip(writes, reads, strict=True):
        require_apart(write, *reads)
        write.copy(read)
