"""Sorting and merging, greatest first; equal scores keep their order.

They move *entries*. Most chips keep a score and a uint32 index in 8 bytes. The 310P and the 910 keep a region proposal:
8 elements, which are x1, y1, x2, y2, score, label and two spare ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.overlap import require_apart, work_space
from ascend_gui.emulator.instructions.vector.addressing import MAX_REPEATS
from ascend_gui.emulator.instructions.vector.settings import left_by
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_limits,
    require_one_dtype,
    require_range,
    require_record,
    require_support,
    whole_number,
)
from ascend_gui.emulator.machine.core import current_core, fault, out_of_bounds
from ascend_gui.emulator.machine.declaring import U8, U16, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region, Scratch
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, Listed, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record, length, side_by_side
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, FLOAT32, UINT32, Array, DType

_PAIRS = Support("F | F | F | | | f16")
_PROPOSALS = Support("| | | F | f16 |")
_EITHER = Support("F | F | F | F | f16 | f16")
_Y1, _SCORE, _LABEL, _PROPOSAL_FIELDS = 1, 4, 5, 8
_LISTS = 4


@public
@dataclass
class MrgSort4Info:
    element_lengths: Annotated[Sequence[int], "uint16_t[4]"] = (0,) * _LISTS
    if_exhausted_suspension: bool = False  # stop when a list runs out
    valid_bit: U16 = 0  # a bit for each list that takes part
    repeat_times: U8 = 1


@public
@dataclass
class MrgSortSrcList:
    dtype: DType | None = None
    src1: Annotated[Any, "Local<T>"] = None
    src2: Annotated[Any, "Local<T>"] = None
    src3: Annotated[Any, "Local<T>"] = None
    src4: Annotated[Any, "Local<T>"] = None


class _Entry(NamedTuple):
    """How the running chip stores an entry, in elements."""

    size: int
    score: int
    group: int  # how many one repeat sorts

    @classmethod
    def of(cls, dtype: DType) -> "_Entry":
        if _PROPOSALS.takes(current_core().chip.family):
            return cls(_PROPOSAL_FIELDS, _SCORE, 16)
        return cls(8 // dtype.sizeof(), 0, 32)

    def field(self, entries: Region, at: int, count: int) -> Access:
        return Access(entries, Grid((count,), (self.size,), at))


@dataclass(frozen=True, eq=False)
class _Reordered:
    """The flow of moved entries. `order` numbers the entries of all reads, one read after another."""

    order: Array
    size: int

    def __call__(self, record: Record, write: int, position: int) -> list[Array]:
        entry, within = divmod(position, self.size)
        at, found = int(self.order[entry]) * self.size + within, []
        for read in record.reads:
            found.append(np.arange(at, at + (0 <= at < length(read.pattern))))
            at -= length(read.pattern)
        return found


def _checked(repeat_time: int, *operands: Region) -> tuple[_Entry, int]:
    """The chip's entry, and how many these repeats cover."""
    require_in_ub(*operands)
    require_one_dtype(*operands)
    require_support(operands[0].dtype)
    require_range("repeat_time", repeat_time, 0, MAX_REPEATS)
    return (entry := _Entry.of(operands[0].dtype)), int(repeat_time) * entry.group


def _scores(access: Access) -> Array:
    if access.end() > access.region.memory.size:
        raise out_of_bounds(access.region, access.pattern.extent())
    scores = access.region.dtype.decode(access.read())
    if np.isnan(scores).any():
        current_core().note(NoteKind.ASSUMED, _("Where a chip sorts NaN is not documented. Here it comes first."))
        return np.where(np.isnan(scores), np.inf, scores)
    return scores


def _ranked(scores: Access, group: int) -> tuple[Array, Array | bool]:
    """The order of each `group` scores. One unwritten score leaves the order of its whole group unknown."""
    rows = _scores(scores).reshape(-1, max(group, 1))
    order = np.argsort(-rows, axis=1, kind="stable") + np.arange(len(rows))[:, None] * group
    known = scores.defined()
    return order.ravel(), known is True or np.reshape(known, rows.shape).all(axis=1).repeat(group)


def _sort_pairs(
    dst: Region, scores: Region, index: Region, count: int, group: int, work: tuple[Scratch, ...], *arguments: object
) -> None:
    require_in_ub(index)
    if index.dtype is not UINT32:
        raise fault(_("{name} must be uint32, not {dtype}.").format(name="index", dtype=index.dtype))
    entry, (order, known) = _Entry.of(dst.dtype), _ranked(Access(scores, Span(count)), group)
    reads = Access(scores, Listed(order)), Access(index, Listed(order))
    writes = [entry.field(dst, 0, count), Access(dst.typed(UINT32), Grid((count,), (2,), 1))]
    writes += [entry.field(dst, 1, count)] * (dst.dtype is FLOAT16)  # a spare half
    current_core().issue((*writes, *work), reads, *arguments, flow=side_by_side)
    moved = [(read.read(), read.defined() & known) for read in reads]
    for each in work:
        each.spoil()
    for write, (raw, defined) in zip(writes, [*moved, (np.zeros((), np.float16), True)], strict=False):
        write.write(raw, defined)


def _move_entries(
    dst: Region, reads: Sequence[Access], order: Array, known: Array | bool, *arguments: object, alignment: int = 32
) -> None:
    size = _Entry.of(dst.dtype).size
    write, flow = Access(dst, Span(order.size * size)), _Reordered(order, size)
    current_core().issue((write,), tuple(reads), *arguments, flow=flow, read_alignment=alignment)
    raw = np.concatenate([read.read().ravel() for read in reads])
    defined = np.concatenate([np.broadcast_to(read.defined(), read.read().shape).ravel() for read in reads])
    defined = defined.reshape(-1, size)[order] & np.reshape(known, (-1, 1))
    write.write(raw.reshape(-1, size)[order].ravel(), bool(defined.all()) or defined.ravel())


def _sort_proposals(dst: Region, src: Region, count: int, group: int, *arguments: object) -> None:
    order, known = _ranked(_Entry.of(src.dtype).field(src, _SCORE, count), group)
    _move_entries(dst, [Access(src, Span(count * _PROPOSAL_FIELDS))], order, known, *arguments)


@instruction(
    "Sort32", Pipe.V, "<T>(Local<T> dst, Local<T> src0, Local<uint32_t> src1, int32_t repeat_time)", support=_PAIRS
)
def sort32(dst: Region, src0: Region, src1: Region, repeat_time: int) -> None:
    """Sorts each 32 scores, and stores each with its index in 8 bytes."""
    entry, count = _checked(repeat_time, dst, src0)
    _sort_pairs(dst, src0, src1, count, entry.group, (), repeat_time)


@instruction("RpSort16", Pipe.V, "<T>(Local<T> dst, Local<T> src, int32_t repeat_time)", support=_PROPOSALS)
def rp_sort16(dst: Region, src: Region, repeat_time: int) -> None:
    """Sorts each 16 region proposals by their scores."""
    entry, count = _checked(repeat_time, dst, src)
    _sort_proposals(dst, src, count, entry.group, repeat_time)


@instruction(
    "Sort",
    Pipe.V,
    "<T, bool is_full_sort>(Local<T> dst, Local<T> concat, Local<uint32_t> index, Local<T> tmp, int32_t repeat_time)",
    support=_EITHER,
)
def sort(dst: Region, concat: Region, index: Region, tmp: Region, repeat_time: int, is_full_sort: bool = False) -> None:
    """Sorts what Concat gave, with its indexes: all of it, or each repeat by itself."""
    entry, count = _checked(repeat_time, dst, concat)
    group = count if is_full_sort else entry.group
    work = work_space(tmp, dst.dtype.nbytes(count * entry.size)) if is_full_sort else ()
    if not entry.score:
        _sort_pairs(dst, concat, index, count, group, work, tmp, repeat_time)
        return
    require_in_ub(index)
    for proposals, indexes in _index_fields(concat, index, count):
        _move(proposals, indexes, tmp, repeat_time)
    _sort_proposals(dst, concat, count, group, index, tmp, repeat_time)
    for each in work:
        each.spoil()


def _index_fields(proposals: Region, index: Region, count: int) -> list[tuple[Access, Access]]:
    """Where proposals keep their indexes. float16 needs two fields. An empty tensor means that there are none."""
    entry, fields = _Entry.of(proposals.dtype), (_Y1, _LABEL) if proposals.dtype is FLOAT16 else (_LABEL,)
    parts = [Access(index.typed(proposals.dtype), Grid((count,), (len(fields),), at)) for at in range(len(fields))]
    return [(entry.field(proposals, at, count), part) for at, part in zip(fields, parts, strict=True) if index.size]


def _move(target: Access, source: Access, *arguments: object) -> None:
    current_core().issue((target,), (source,), *arguments)
    target.copy(source)


_FIELD = "<T>(Local<T> dst, Local<T> src, int32_t repeat_time, int32_t mode_number)"


@instruction("ProposalConcat", Pipe.V, _FIELD, support=_PROPOSALS)
def proposal_concat(dst: Region, src: Region, repeat_time: int, mode_number: int) -> None:
    """Fills one field of region proposals, 16 to a repeat."""
    entry, count = _checked(repeat_time, dst, src)
    require_range("mode_number", mode_number, 0, _LABEL)
    _move(entry.field(dst, int(mode_number), count), Access(src, Grid((count,), (1,))), repeat_time, mode_number)


@instruction("ProposalExtract", Pipe.V, _FIELD, support=_PROPOSALS)
def proposal_extract(dst: Region, src: Region, repeat_time: int, mode_number: int) -> None:
    """Takes one field of region proposals, 16 to a repeat."""
    entry, count = _checked(repeat_time, dst, src)
    require_range("mode_number", mode_number, 0, _LABEL)
    _move(Access(dst, Span(count)), entry.field(src, int(mode_number), count), repeat_time, mode_number)


@instruction("Concat", None, "<T>(Local<T>& concat, Local<T> src, Local<T> tmp, int32_t repeat_time)", support=_EITHER)
def concat(src: Region, tmp: Region, repeat_time: int) -> Region:
    """Gives the scores as Sort takes them: src itself, or region proposals in tmp."""
    require_support()
    if not _PROPOSALS.takes(current_core().chip.family):
        return src
    proposal_concat(tmp, src, repeat_time, _SCORE)
    return tmp


@instruction(
    "Extract",
    Pipe.V,
    "<T>(Local<T> dst_value, Local<uint32_t> dst_index, Local<T> sorted, int32_t repeat_time)",
    traits=Trait.WHOLE_CALL,
    support=_EITHER,
)
def extract(dst_value: Region, dst_index: Region, sorted: Region, repeat_time: int) -> None:
    """Splits sorted entries into scores and indexes."""
    entry, count = _checked(repeat_time, dst_value, sorted)
    require_in_ub(dst_index)
    parts = [(entry.field(sorted, entry.score, count), Access(dst_value, Span(count)))]
    if entry.score:
        parts += _index_fields(sorted, dst_index, count)
    else:
        parts.append((Access(sorted.typed(UINT32), Grid((count,), (2,), 1)), Access(dst_index, Span(count))))
    for source, target in parts:
        _move(target, source, dst_value, dst_index, sorted, repeat_time)


def _merge(dst: Region, src: MrgSortSrcList, params: MrgSort4Info) -> list[int]:
    """Gives how many entries each list gave."""
    require_record("src", src, MrgSortSrcList)
    require_record("params", params, MrgSort4Info)
    require_limits(params, {"valid_bit": (1, 15)})
    require_range("len(element_lengths)", len(params.element_lengths), _LISTS, _LISTS)
    chosen = [at for at in range(_LISTS) if params.valid_bit >> at & 1]
    lists = [(src.src1, src.src2, src.src3, src.src4)[at] for at in chosen]
    entry, _count = _checked(params.repeat_times, dst, *lists)
    for at in chosen:
        require_range("element_lengths", params.element_lengths[at], 0, 4095)
    counts, repeats = [int(params.element_lengths[at]) for at in chosen], params.repeat_times
    owners, stride = np.repeat(chosen, counts), sum(counts) * entry.size
    heads = [
        Access(each, Grid((repeats, n), (stride, entry.size), entry.score))
        for each, n in zip(lists, counts, strict=True)
    ]
    # A merge looks only at the heads of the lists, so no entry passes an earlier one of its own list.
    order = np.argsort(-np.hstack([np.minimum.accumulate(_scores(each), axis=1) for each in heads]), kind="stable")
    if params.if_exhausted_suspension and order.size:
        ends = (np.cumsum(counts) - 1)[np.flatnonzero(counts)]
        order = order[:1, : np.isin(order[0], ends).argmax() + 1]
    reads = [Access(each, Grid((repeats, n * entry.size), (stride, 1))) for each, n in zip(lists, counts, strict=True)]
    blocks = np.split(np.arange(repeats * sum(counts)), np.cumsum(counts[:-1], dtype=int) * repeats)
    numbers = np.hstack([block.reshape(repeats, n) for block, n in zip(blocks, counts, strict=True)])
    known = all(each.defined() is True for each in heads)
    _move_entries(dst, reads, np.take_along_axis(numbers[: len(order)], order, 1).ravel(), known, params, alignment=8)
    require_apart(Access(dst, Span(order.size * entry.size)), *reads)
    taken: list[int] = np.bincount(owners[order[:1].ravel()], minlength=_LISTS).tolist()
    current_core().registers.results["merged"] = taken
    return taken


@instruction(
    "MrgSort",
    Pipe.V,
    "<T>(Local<T> dst, MrgSortSrcList<T> sort_list, MrgSort4Info params)",
    "<T, bool is_exhausted_suspension = false>(Local<T> dst, MrgSortSrcList<T> sort_list, "
    "uint16_t[4] element_count_list, uint32_t[4]& sorted_num, uint16_t valid_bit, int32_t repeat_time)",
    support=_EITHER,
)
def mrg_sort(
    dst: Region,
    sort_list: MrgSortSrcList,
    element_count_list: Any = None,
    sorted_num: Any = None,
    valid_bit: int = 15,
    repeat_time: int = 1,
    is_exhausted_suspension: bool = False,
    *,
    params: Any = None,
) -> list[int]:
    """Merges up to four sorted lists, and gives how many entries each gave."""
    if isinstance(element_count_list, list | tuple | np.ndarray):
        params = MrgSort4Info(list(element_count_list), is_exhausted_suspension, valid_bit, repeat_time)
    taken = _merge(dst, sort_list, params or element_count_list)
    if sorted_num is not None and is_exhausted_suspension:
        sorted_num[:] = taken
    return taken


@instruction("MrgSort4", Pipe.V, "<T>(Local<T> dst, MrgSortSrcList<T> src, MrgSort4Info params)", support=_PROPOSALS)
def mrg_sort4(dst: Region, src: MrgSortSrcList, params: MrgSort4Info) -> None:
    """Merges up to four sorted lists of region proposals."""
    _merge(dst, src, params)


@instruction(
    "GetMrgSortResult",
    Pipe.S,
    "(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)",
    support=_EITHER,
)
def get_mrg_sort_result() -> tuple[int, ...]:
    """How many entries each list gave to the last merge."""
    current_core().issue((), ())
    return tuple(left_by("MrgSort", "merged"))


@instruction("GetSortLen", None, "<T dtype>(uint32_t elem_count) -> uint32_t")
def get_sort_len(elem_count: int, dtype: DType = FLOAT32) -> int:
    """How many elements that many sorted entries fill."""
    return whole_number("elem_count", elem_count) * _Entry.of(dtype).size


@instruction("GetSortOffset", None, "<T dtype>(uint32_t elem_offset) -> uint32_t")
def get_sort_offset(elem_offset: int, dtype: DType = FLOAT32) -> int:
    """The element at which a sorted entry starts."""
    return get_sort_len(elem_offset, dtype)
