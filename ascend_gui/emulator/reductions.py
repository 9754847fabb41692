"""Reductions. Sums go up a balanced tree of neighbouring lanes, and every node is rounded."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator import arithmetic as do
from ascend_gui.emulator.core import Core, current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.operands import check_repeats, require_in_ub, require_one_dtype
from ascend_gui.emulator.patterns import Grid, Lanes, Span
from ascend_gui.emulator.support import require_family, support
from ascend_gui.emulator.trace import Record
from ascend_gui.emulator.vector import REPEAT_BYTES, Form, Mask, count_form, ending_fault, mask_form
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, UINT32, Array, DType
from ascend_gui.tensors.rounding import integer_limits

_BLOCKS = support("F | F | F | F | f16 | F")
_PAIRS = support("F | F | F | F | f16 |")
_REPEATS = support("H | F | F | F | f16 | F")
_TENSORS = support("F s32 u32 + b64 | F | F | F | f16 | F")
_COMBINE = {"Sum": do.overflowing(np.add), "Max": do.maximum, "Min": do.minimum}


class ReduceOrder(IntEnum):
    ORDER_VALUE_INDEX = 0
    ORDER_INDEX_VALUE = 1
    ORDER_ONLY_VALUE = 2
    ORDER_ONLY_INDEX = 3


_PARTS = {  # what each repeat writes
    ReduceOrder.ORDER_VALUE_INDEX: ["value", "index"],
    ReduceOrder.ORDER_INDEX_VALUE: ["index", "value"],
    ReduceOrder.ORDER_ONLY_VALUE: ["value"],
    ReduceOrder.ORDER_ONLY_INDEX: ["index"],
}
_ORDER_FAMILIES = {
    ReduceOrder.ORDER_INDEX_VALUE: ("950", "A2", "310P", "X90", "9030"),
    ReduceOrder.ORDER_ONLY_VALUE: ("950", "A2", "310B"),
    ReduceOrder.ORDER_ONLY_INDEX: ("950", "A2"),
}


@dataclass(frozen=True)
class _Groups:
    """The flow of a reduction: each result comes from the lanes that are on in its run of `width`."""

    width: int
    with_empty: bool

    def __call__(self, record: Record, write: int, position: int) -> list[Array]:
        lanes = record.reads[0].pattern
        assert isinstance(lanes, Lanes)
        groups = lanes.slots() // self.width
        return [np.flatnonzero(groups == (position if self.with_empty else np.unique(groups)[position]))]


class _Rows(NamedTuple):
    """A row for each repeat."""

    values: Array  # neutral in the lanes that are off; may be a view of the memory
    on: Array | bool  # True if all are
    real: Array | bool


def _rows(read: Access, kind: str, dtype: DType) -> _Rows:
    lanes = read.pattern
    assert isinstance(lanes, Lanes)
    shape, raw, defined = (lanes.repeats, lanes.width), read.read(), read.defined()
    if raw.size == lanes.repeats * lanes.width:
        values = raw.reshape(shape).astype(dtype.storage, copy=False)
        return _Rows(values, True, defined is True or np.reshape(defined, shape))
    low, high = integer_limits(dtype) if dtype.is_integral else (-np.inf, np.inf)
    values = np.full(shape, {"Sum": 0, "Max": low, "Min": high}[kind], dtype.storage)
    on, real, slots = np.zeros(shape, bool), np.ones(shape, bool), lanes.slots()
    values.ravel()[slots], on.ravel()[slots], real.ravel()[slots] = raw, True, defined
    return _Rows(values, on, defined is True or real)


def _tree(core: Core, kind: str, dtype: DType, values: Array, width: int) -> Array:
    """One value for each run of `width`, flat."""
    values = values.ravel()
    while width > 1:
        values = do.result_raw(core, _COMBINE[kind](core, dtype, values[::2], values[1::2]), dtype)
        width //= 2
    return values


def _all(real: Array | bool, width: int) -> Array | bool:
    return real if isinstance(real, bool) else np.asarray(real.reshape(-1, width).all(axis=1))


def _source(
    core: Core, name: str, src: Region, mask: Mask, repeats: int, strides: tuple[int, int, int], is_set_mask: bool
) -> tuple[Form, Access]:
    for key, value in zip(("dst_rep_stride", "src_blk_stride", "src_rep_stride"), strides, strict=True):
        core.require_range(name, key, value, int(key == "dst_rep_stride" and core.chip.family == "910"), 65535)
    form = mask_form(core, name, src.dtype, mask, repeats, [(int(strides[1]), int(strides[2]))], is_set_mask, ())
    return form, form.accesses(src)[0]


@lru_cache(maxsize=64)
def _live_groups(mask: int, width: int) -> int:
    """A bit for each run of `width` lanes that has one on."""
    return sum({1 << lane // width for lane in range(mask.bit_length()) if mask >> lane & 1})


def _by_group(name: str, kind: str) -> Callable[..., None]:
    by_pair = name == "PairReduceSum"

    def instruction(
        dst: Region,
        src: Region,
        repeat: Any = None,
        mask: Any = None,
        dst_rep_stride: int = 1,
        src_blk_stride: int = 1,
        src_rep_stride: int = 8,
        is_set_mask: bool = True,
        *,
        repeat_time: int | None = None,
    ) -> None:
        core, strides = current_core(), (dst_rep_stride, src_blk_stride, src_rep_stride)
        require_in_ub(core, name, dst, src)
        require_one_dtype(core, name, dst, src)
        dtype, family, repeats = src.dtype, core.chip.family, repeat if repeat_time is None else repeat_time
        (_PAIRS if by_pair else _BLOCKS).require(core, name, dtype)
        form, read = _source(core, name, src, mask, repeats, strides, is_set_mask)
        width = 2 if by_pair else dtype.per_block
        groups, with_empty = form.width // width, family in ("950", "310B")
        live = (1 << groups) - 1 if with_empty else _live_groups(form.mask, width)
        total = None if form.total is None or with_empty else -(-form.total // width)
        results = Lanes(live, form.repeats, groups, 1, int(dst_rep_stride), groups, total)
        write, alignment = Access(dst, results), 32 if by_pair else 8 * dtype.sizeof()
        flow = _Groups(width, with_empty)
        core.issue(name, (write,), (read,), repeats, mask, *strides, flow=flow, write_alignment=alignment)
        check_repeats(core, name, write, read, form.width)
        if live.bit_count() < groups and family != "A2" and not (by_pair and family == "310P"):
            note = _("What {chip} writes for a group with no lane on is not documented; here it writes nothing.")
            core.device.note(note.format(chip=core.chip.name))
        values, on, real = _rows(read, kind, dtype)
        reduced, defined = _tree(core, kind, dtype, values, width), _all(real, width)
        if family == "310B" and dtype is FLOAT16 and on is not True:
            reduced = np.where(_all(np.logical_not(on), width), reduced.clip(-dtype.largest, dtype.largest), reduced)
        if (slots := results.slots()).size < reduced.size:
            reduced, defined = reduced[slots], defined if isinstance(defined, bool) else defined[slots]
        write.write(reduced, defined)

    return instruction


def _by_repeat(name: str, kind: str) -> Callable[..., None]:
    def instruction(
        dst: Region,
        src: Region,
        mask: Mask,
        repeat_time: int,
        dst_rep_stride: int = 1,
        src_blk_stride: int = 1,
        src_rep_stride: int = 8,
        order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
        is_set_mask: bool = True,
    ) -> None:
        core, strides = current_core(), (dst_rep_stride, src_blk_stride, src_rep_stride)
        require_in_ub(core, name, dst, src)
        dtype = result_dtype(name, src.dtype)
        require_one_dtype(core, name, dst, src.typed(dtype))
        _REPEATS.require(core, name, src.dtype)
        arguments: tuple[object, ...] = (mask, repeat_time, *strides)
        parts = ["value"]
        if kind == "Sum":
            is_set_mask = is_set_mask and order is not False  # type: ignore[comparison-overlap]  # it has no order
        else:
            core.require_range(name, "order", order, 0, len(ReduceOrder) - 1)
            order = ReduceOrder(order)
            arguments, parts = (*arguments, order), _PARTS[order]
            if order in _ORDER_FAMILIES:
                require_family(core, name, order.name, *_ORDER_FAMILIES[order])
        form, read = _source(core, name, src, mask, repeat_time, strides, is_set_mask)
        index_dtype = UINT32 if parts == ["index"] else DTYPES[f"uint{dtype.bits}"]
        results = Lanes(int(form.mask != 0), form.repeats, len(parts), 1, int(dst_rep_stride), 1)
        slot = dst.typed(index_dtype if parts == ["index"] else dtype)
        writes = tuple(
            Access(slot[at].typed(index_dtype if part == "index" else dtype), results) for at, part in enumerate(parts)
        )
        size = slot.dtype.sizeof()
        core.issue(name, writes, (read,), *arguments, flow=_Groups(form.width, False), write_alignment=size)
        _require_aligned(core, name, dst, size * len(parts))
        if not form.mask:
            return
        check_repeats(core, name, writes[0], read, form.width)
        values, on, real = _rows(read, kind, dtype)
        reduced = _tree(core, kind, dtype, values, form.width)
        raws = [reduced if part == "value" else _winners(kind, dtype, values, on) for part in parts]
        for write, raw in zip(writes, raws, strict=True):
            write.write(raw, _all(real, form.width))

    return instruction


def result_dtype(name: str, source: DType) -> DType:
    """16-bit integer sums widen."""
    widens = name == "WholeReduceSum" and source.is_integral and source.bits == 16
    return DTYPES[f"{source.kind}32"] if widens else source


def _require_aligned(core: Core, name: str, dst: Region, size: int) -> None:
    if dst.address % size:
        problem = _("dst starts at byte {address} of UB, which is not a multiple of {size}.")
        raise core.fault(name, problem.format(address=dst.address, size=size))


def _winners(kind: str, dtype: DType, values: Array, on: Array | bool) -> Array:
    """The first lane of each row that is on and holds its extreme."""
    wide = dtype.decode(values)
    best = (wide.max if kind == "Max" else wide.min)(axis=-1, keepdims=True)
    return np.asarray((((wide == best) | (wide != wide)) & on).argmax(axis=-1))


def _whole_tensor(name: str, kind: str) -> Callable[..., None]:
    def instruction(dst: Region, src: Region, shared_tmp_buffer: Region, *extent: Any, **named: Any) -> None:
        """Ends in `count`, or in `mask, repeat_time, src_rep_stride`; for Max and Min, then `cal_index`."""
        core = current_core()
        require_in_ub(core, name, dst, src, shared_tmp_buffer)
        require_one_dtype(core, name, dst, src, shared_tmp_buffer)
        dtype, masked = src.dtype, len(extent) > 2 or "mask" in named or "src_rep_stride" in named
        keys = [*(("mask", "repeat_time", "src_rep_stride") if masked else ("count",)), "cal_index"]
        given: dict[str, Any] = dict(zip(keys, extent, strict=False)) | named
        if given.keys() - keys or len(extent) > len(keys) or {*keys[:-1]} - given.keys():
            raise ending_fault(core, name, "mask, repeat_time, src_rep_stride")
        arguments = tuple(given[key] for key in keys if key in given)
        (_TENSORS if kind == "Sum" else _REPEATS).require(core, name, dtype, masked=masked)
        if masked:
            stride = given["src_rep_stride"]
            core.require_range(name, "src_rep_stride", stride, 0, 65535)
            repeats = given["repeat_time"]
            form = mask_form(core, name, dtype, given["mask"], repeats, (), True, (), max_repeats=65535)
        else:
            form, stride = count_form(core, name, dtype, given["count"]), 8
        read = Access(src, form.lanes(dtype.per_block, 1, int(stride)))
        in_turn = kind == "Sum" and core.chip.family == "A2" and not masked
        if not in_turn and shared_tmp_buffer.size < form.repeats:
            problem = _("its work buffer has {size} elements, but needs one for each of {repeats} repeats.")
            raise core.fault(name, problem.format(size=shared_tmp_buffer.size, repeats=form.repeats))
        writes = [Access(dst, Span(int(read.pattern.extent() > 0)))]
        if given.get("cal_index") and kind != "Sum" and read.pattern.extent():
            writes.append(Access(dst.typed(DTYPES[f"uint{dtype.bits}"]), Grid((1,), (1,), 1)))
        core.issue(name, tuple(writes), (read,), *arguments, write_alignment=len(writes) * dtype.sizeof())
        if read.pattern.extent():
            values, on, real = _rows(read, kind, dtype)
            defined = bool(np.all(real))
            index = _winners(kind, dtype, values.ravel(), np.ravel(on)) if writes[1:] else None
            writes[0].write(_total(core, kind, dtype, values, form, in_turn=in_turn), defined)
            if index is not None:
                writes[1].write(index.astype(writes[1].region.dtype.storage), defined)

    return instruction


def _total(core: Core, kind: str, dtype: DType, rows: Array, form: Form, *, in_turn: bool) -> Array:
    if kind != "Sum":
        wide = dtype.decode(rows)
        best = wide.max() if kind == "Max" else wide.min()
        if best and math.isfinite(best):  # only NaN, saturation and the sign of zero need the tree
            return dtype.encode([best])
    counted_bytes = (form.total or 0) * dtype.sizeof()
    if core.chip.family == "950" and kind == "Sum" and (REPEAT_BYTES <= counted_bytes <= 1024 or dtype.bits == 64):
        rows = _running(core, dtype, rows)
    totals = _tree(core, kind, dtype, rows, form.width)
    if in_turn and totals.size > 1:
        core.device.note(
            _("ReduceSum adds its repeats one after another. A chip may do so in a wider type than was used here.")
        )
        return _running(core, dtype, totals[:, None])
    while totals.size > 1:
        spare = np.full(-totals.size % form.width, 0 if kind == "Sum" else totals[-1], totals.dtype)
        padded = np.concatenate([totals, spare])
        totals = _tree(core, kind, dtype, padded, form.width)
    return totals


def _running(core: Core, dtype: DType, rows: Array) -> Array:
    """The sum of the rows, from first to last."""
    total: Array = np.add.accumulate(rows, dtype=rows.dtype)[-1]
    if dtype is FLOAT16 and not np.isfinite(total).all():  # saturation would act at each step
        total = rows[0]
        for row in rows[1:]:
            total = do.result_raw(core, total + row, dtype)
    return total


CALLS = {
    "PairReduceSum": _by_group("PairReduceSum", "Sum"),
    **{
        f"{scope}{kind}": make(f"{scope}{kind}", kind)
        for scope, make in (("BlockReduce", _by_group), ("WholeReduce", _by_repeat), ("Reduce", _whole_tensor))
        for kind in _COMBINE
    },
}
