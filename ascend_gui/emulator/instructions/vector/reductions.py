"""Reductions. Sums go up a balanced tree of neighbouring lanes, and every node is rounded."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats, work_space
from ascend_gui.emulator.instructions.vector import arithmetic as do
from ascend_gui.emulator.instructions.vector.addressing import (
    REPEAT_BYTES,
    Form,
    Mask,
    count_form,
    ending_fault,
    mask_form,
)
from ascend_gui.emulator.instructions.vector.settings import left_by
from ascend_gui.emulator.machine.checks import (
    require_family,
    require_in_ub,
    require_one_dtype,
    require_range,
    require_support,
    require_type,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import instruction, public, register
from ascend_gui.emulator.machine.instruction import Instruction, Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, Lanes, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, UINT32, Array, DType
from ascend_gui.tensors.rounding import integer_limits
from ascend_gui.tensors.shapes import round_up

_BLOCKS = Support("F | F | F | F | f16 | F")
_PAIRS = Support("F | F | F | F | f16 |")
_REPEATS = Support("H | F | F | F | f16 | F")
_TENSORS = Support("F s32 u32 + b64 | F | F | F | f16 | F", approximate="A2")
_EXTREMES = Support("H + b64 | F | F | F | f16 | F")
_EXTREME_REGISTER = Support("| F | | F | |")
_COMBINE = {"Sum": do.overflowing(np.add), "Max": do.maximum, "Min": do.minimum}


@public
class ReduceType(IntEnum):
    SUM = 0
    MAX = 1
    MIN = 2


@public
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
    """The source of a reduction as a matrix, with a row for each repeat."""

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
    """Reduces each `width` neighbouring values to one, pair by pair."""
    values = values.ravel()
    while width > 1:
        values = do.result_raw(core, _COMBINE[kind](core, dtype, values[::2], values[1::2]), dtype)
        width //= 2
    return values


def _all(real: Array | bool, width: int) -> Array | bool:
    return real if isinstance(real, bool) else np.asarray(real.reshape(-1, width).all(axis=1))


def _source(
    core: Core, src: Region, mask: Mask, repeats: int, strides: tuple[int, int, int], is_set_mask: bool
) -> tuple[Form, Access]:
    for key, value in zip(("dst_rep_stride", "src_blk_stride", "src_rep_stride"), strides, strict=True):
        require_range(key, value, int(key == "dst_rep_stride" and core.chip.family == "910"), 65535)
    form = mask_form(core, src.dtype, mask, repeats, [(int(strides[1]), int(strides[2]))], is_set_mask, ())
    return form, form.accesses(src)[0]


@lru_cache(maxsize=64)
def _live_groups(mask: int, width: int) -> int:
    """A bit for each run of `width` lanes that has one on."""
    return sum({1 << lane // width for lane in range(mask.bit_length()) if mask >> lane & 1})


def _by_group(kind: str, *, by_pair: bool = False) -> Callable[..., None]:
    def run(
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
        shown: tuple[object, ...] = (),
    ) -> None:
        core, strides = current_core(), (dst_rep_stride, src_blk_stride, src_rep_stride)
        require_in_ub(dst, src)
        require_one_dtype(dst, src)
        dtype, family, repeats = src.dtype, core.chip.family, repeat if repeat_time is None else repeat_time
        require_support(dtype)
        form, read = _source(core, src, mask, repeats, strides, is_set_mask)
        width = 2 if by_pair else dtype.per_block
        groups, with_empty = form.width // width, family in ("950", "310B")
        live = (1 << groups) - 1 if with_empty else _live_groups(form.mask, width)
        total = None if form.total is None or with_empty else -(-form.total // width)
        results = Lanes(live, form.repeats, groups, 1, int(dst_rep_stride), groups, total)
        write, alignment = Access(dst, results), 32 if by_pair else 8 * dtype.sizeof()
        flow = _Groups(width, with_empty)
        core.issue((write,), (read,), *(shown or (repeats, mask, *strides)), flow=flow, write_alignment=alignment)
        check_repeats(write, read, form.width)
        if live.bit_count() < groups and family != "A2" and not (by_pair and family == "310P"):
            text = _("What {chip} writes for a group with no lane on is not documented; here it writes nothing.")
            core.note(NoteKind.ASSUMED, text.format(chip=core.chip.name))
        values, on, real = _rows(read, kind, dtype)
        reduced, defined = _tree(core, kind, dtype, values, width), _all(real, width)
        if family == "310B" and dtype is FLOAT16 and on is not True:
            reduced = np.where(_all(np.logical_not(on), width), reduced.clip(-dtype.largest, dtype.largest), reduced)
        if (slots := results.slots()).size < reduced.size:
            reduced, defined = reduced[slots], defined if isinstance(defined, bool) else defined[slots]
        write.write(reduced, defined)

    return run


def _by_repeat(kind: str) -> Callable[..., None]:
    def run(
        dst: Region,
        src: Region,
        mask: Mask,
        repeat_time: int,
        dst_rep_stride: int = 1,
        src_blk_stride: int = 1,
        src_rep_stride: int = 8,
        order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
        is_set_mask: bool = True,
        *,
        shown: tuple[object, ...] = (),
    ) -> None:
        core, strides = current_core(), (dst_rep_stride, src_blk_stride, src_rep_stride)
        require_in_ub(dst, src)
        dtype = widened(src.dtype) if kind == "Sum" else src.dtype
        require_one_dtype(dst, src.typed(dtype))
        require_support(src.dtype)
        arguments: tuple[object, ...] = (mask, repeat_time, *strides)
        parts = ["value"]
        if kind == "Sum":
            is_set_mask = is_set_mask and order is not False  # type: ignore[comparison-overlap]  # it has no order
        else:
            require_range("order", order, 0, len(ReduceOrder) - 1)
            order = ReduceOrder(order)
            arguments, parts = (*arguments, order), _PARTS[order]
            if order in _ORDER_FAMILIES:
                require_family(order.name, *_ORDER_FAMILIES[order])
        form, read = _source(core, src, mask, repeat_time, strides, is_set_mask)
        index_dtype = UINT32 if parts == ["index"] else DTYPES[f"uint{dtype.bits}"]
        results = Lanes(int(form.mask != 0), form.repeats, len(parts), 1, int(dst_rep_stride), 1)
        slot = dst.typed(index_dtype if parts == ["index"] else dtype)
        writes = tuple(
            Access(slot[at].typed(index_dtype if part == "index" else dtype), results) for at, part in enumerate(parts)
        )
        size = slot.dtype.sizeof()
        core.issue(writes, (read,), *(shown or arguments), flow=_Groups(form.width, False), write_alignment=size)
        _require_aligned(dst, size * len(parts))
        if not form.mask:
            return
        check_repeats(writes[0], read, form.width)
        values, on, real = _rows(read, kind, dtype)
        reduced = _tree(core, kind, dtype, values, form.width)
        raws = [reduced if part == "value" else _winners(kind, dtype, values, on) for part in parts]
        if kind != "Sum" and reduced.size:
            _keep_extreme(core, kind, dtype, values, on, reduced)
        for write, raw in zip(writes, raws, strict=True):
            write.write(raw, _all(real, form.width))

    return run


def _keep_extreme(core: Core, kind: str, dtype: DType, values: Array, on: Array | bool, by_repeat: Array) -> None:
    """Leaves the extreme of all repeats, and its index, for GetReduceMaxMinCount."""
    if _EXTREME_REGISTER.takes(core.chip.family):
        repeat = int(by_repeat.argmax() if kind == "Max" else by_repeat.argmin())
        lane = _winners(kind, dtype, values[repeat], on if isinstance(on, bool) else on[repeat])
        core.registers.results["extreme"] = by_repeat[repeat], repeat * values.shape[1] + int(lane)


def widened(source: DType) -> DType:
    """The dtype of WholeReduceSum's result: 16-bit integers widen."""
    return DTYPES[f"{source.kind}32"] if source.is_integral and source.bits == 16 else source


def _require_aligned(dst: Region, size: int) -> None:
    if dst.address % size:
        problem = _("dst starts at byte {address} of UB, which is not a multiple of {size}.")
        raise fault(problem.format(address=dst.address, size=size))


def _winners(kind: str, dtype: DType, values: Array, on: Array | bool) -> Array:
    """The first lane of each row that is on and holds its extreme."""
    wide = dtype.decode(values)
    best = (wide.max if kind == "Max" else wide.min)(axis=-1, keepdims=True)
    return np.asarray((((wide == best) | (wide != wide)) & on).argmax(axis=-1))


def _whole_tensor(kind: str) -> Callable[..., None]:
    def run(dst: Region, src: Region, shared_tmp_buffer: Region, *extent: Any, **named: Any) -> None:
        core = current_core()
        require_in_ub(dst, src, shared_tmp_buffer)
        require_one_dtype(dst, src, shared_tmp_buffer)
        dtype, masked = src.dtype, len(extent) > 2 or "mask" in named or "src_rep_stride" in named
        in_turn = kind == "Sum" and core.chip.family == "A2" and not masked
        keeps_mask = not named.pop("is_set_mask", True) and in_turn
        keys = [*(("mask", "repeat_time", "src_rep_stride") if masked else ("count",)), "cal_index"]
        given: dict[str, Any] = dict(zip(keys, extent, strict=False)) | named
        if given.keys() - keys or len(extent) > len(keys) or {*keys[:-1]} - given.keys():
            raise ending_fault("mask, repeat_time, src_rep_stride")
        arguments = tuple(given[key] for key in keys if key in given)
        require_support(dtype, masked=masked)
        if masked:
            stride = given["src_rep_stride"]
            require_range("src_rep_stride", stride, 0, 65535)
            repeats = given["repeat_time"]
            form = mask_form(core, dtype, given["mask"], repeats, (), True, (), max_repeats=65535)
        elif keeps_mask:
            form, stride = mask_form(core, dtype, None, 1, (), False, ()), 8
        else:
            form, stride = count_form(core, dtype, given["count"]), 8
        read = Access(src, form.lanes(dtype.per_block, 1, int(stride)))
        writes = [Access(dst, Span(int(read.pattern.extent() > 0)))]
        if given.get("cal_index") and kind != "Sum" and read.pattern.extent():
            writes.append(Access(dst.typed(DTYPES[f"uint{dtype.bits}"]), Grid((1,), (1,), 1)))
        has_work = not in_turn and core.chip.family != "950" and read.pattern.extent()
        size = _work_elements(kind, dtype, form, with_index=len(writes) > 1) if has_work else 0
        work, alignment = work_space(shared_tmp_buffer, dtype.nbytes(size)), len(writes) * dtype.sizeof()
        core.issue((*writes, *work), (read,), shared_tmp_buffer, *arguments, write_alignment=alignment)
        if core.chip.family != "950":  # the vendor's code ends on the scalar unit, which waits for V
            core.order.join(Pipe.V, Pipe.S, core.device.steps)
        if read.pattern.extent():
            values, on, real = _rows(read, kind, dtype)
            defined = bool(np.all(real))
            index = _winners(kind, dtype, values.ravel(), np.ravel(on)) if writes[1:] else None
            total = _total(core, kind, dtype, values, form, in_turn=in_turn).copy()
            core.registers.results["sum" if kind == "Sum" else "extreme"] = total[0], 0
            for each in work:
                each.spoil()
            writes[0].write(total, defined)
            if index is not None:
                writes[1].write(index.astype(writes[1].region.dtype.storage), defined)

    return run


def _work_elements(kind: str, dtype: DType, form: Form, *, with_index: bool) -> int:
    """Each repeat leaves a sum, or a value and an index. To find the index, each round keeps those of the last."""
    repeats = max(form.repeats if form.total is None else form.total // form.width, 1)
    if not with_index:
        return repeats if kind == "Sum" else 2 * repeats
    start, size = 0, 2 * repeats
    while size > 2:
        start, size = start + round_up(size, dtype.per_block), 2 * -(-size // form.width)
    return start and start + size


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
        core.note(
            NoteKind.APPROXIMATE,
            _("ReduceSum adds its repeats one after another. A chip may do so in a wider type than was used here."),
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


_STRIDES = "int32_t dst_rep_stride, int32_t src_blk_stride, int32_t src_rep_stride"
_ORDER = ", ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX"


def _declare(kind: str, result: str) -> None:
    is_sum, strides = kind == "Sum", _STRIDES
    start = "<T, bool is_set_mask = true>(Local<T> dst, Local<T> src, "
    grouped = f"{start}int32_t repeat, Mask mask, {strides})"
    order = "" if is_sum else _ORDER
    index = "" if is_sum else ", bool cal_index = false"
    totals = [
        f"{start}Local<T> shared_tmp_buffer, {extent}{index})"
        for extent in ("int32_t count", "Mask mask, int32_t repeat_time, int32_t src_rep_stride")
    ]
    whole = f"{start}Mask mask, int32_t repeat_time, {strides}{order})"
    rows = [
        ("BlockReduce", "each 32-byte block", [grouped], Trait.LANES, _BLOCKS, _by_group(kind)),
        ("WholeReduce", "each 256-byte repeat", [whole], Trait.LANES, _REPEATS, _by_repeat(kind)),
        (
            "Reduce",
            "a tensor",
            totals,
            Trait.LANES | Trait.TOTAL,
            _TENSORS if is_sum else _EXTREMES,
            _whole_tensor(kind),
        ),
        ("PairReduce", "each two neighbours", [grouped], Trait.LANES, _PAIRS, _by_group(kind, by_pair=True)),
    ]
    for prefix, scope, signatures, traits, support, run in rows if is_sum else rows[:-1]:
        register(Instruction(prefix + kind, Pipe.V, (*signatures,), traits, support, f"The {result} of {scope}."), run)


_declare("Sum", "sum")
_declare("Max", "greatest element")
_declare("Min", "least element")


def _declare_by_type(name: str, summary: str, support: Support, run_of: Callable[[str], Callable[..., None]]) -> None:
    """The newer names, which take the kind of reduction as a template argument."""
    has_order = run_of is _by_repeat

    def run(
        reduce_type: ReduceType, dst: Region, src: Region, mask: Mask, repeat_time: int, *strides: Any, **named: Any
    ) -> None:
        require_range("reduce_type", reduce_type, 0, 0 if support is _PAIRS else len(ReduceType) - 1)
        shown = ReduceType(reduce_type), mask, repeat_time, *strides, *(named[key] for key in named if "set" not in key)
        extent = (mask, repeat_time) if has_order else (repeat_time, mask)
        run_of(ReduceType(reduce_type).name.title())(dst, src, *extent, *strides, shown=shown, **named)

    signature = (
        "<ReduceType reduce_type, T, U, bool is_set_mask = true>(Local<T> dst, Local<U> src, Mask mask, "
        f"int32_t repeat_time, {_STRIDES}{_ORDER * has_order})"
    )
    register(Instruction(name, Pipe.V, (signature,), Trait.LANES, support, summary), run)


_declare_by_type("ReduceDataBlock", "The sum or the extreme of each 32-byte block.", _BLOCKS, _by_group)
_declare_by_type("ReduceRepeat", "The sum or the extreme of each 256-byte repeat.", _REPEATS, _by_repeat)
_declare_by_type("ReducePairElem", "The sum of each two neighbours.", _PAIRS, partial(_by_group, by_pair=True))


@instruction(
    "RepeatReduceSum",
    Pipe.V,
    "<T, bool is_set_mask = true>(Local<T> dst, Local<T> src, int32_t repeat_time, int32_t mask, "
    "int32_t dst_blk_stride, int32_t src_blk_stride, int32_t dst_rep_stride, int32_t src_rep_stride)",
    traits=Trait.LANES,
    support=_REPEATS,
)
def repeat_reduce_sum(
    dst: Region,
    src: Region,
    repeat_time: int,
    mask: int,
    dst_blk_stride: int,
    src_blk_stride: int,
    dst_rep_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """The sum of each 256-byte repeat. It ignores `dst_blk_stride`."""
    shown = repeat_time, mask, dst_blk_stride, src_blk_stride, dst_rep_stride, src_rep_stride
    strides = dst_rep_stride, src_blk_stride, src_rep_stride
    _by_repeat("Sum")(dst, src, mask, repeat_time, *strides, is_set_mask=is_set_mask, shown=shown)


@instruction(
    "GetAccVal",
    Pipe.S,
    "<T dtype>() -> T",
    "() -> int64_t",
    support=Support("* | * | | | |", approximate="A2"),
    called_as="GetAccVal GetReduceRepeatSumSpr",
)
def get_acc_val(dtype: DType | None = None) -> Any:
    """The result of the last ReduceSum: its bits as that dtype, or with none as a whole number."""
    require_support()
    current_core().issue((), ())
    total, _index = left_by("ReduceSum", "sum")
    return _bits_as(total, dtype) if dtype else int(total.view(f"u{total.itemsize}"))


@instruction(
    "GetReduceMaxMinCount",
    Pipe.S,
    "<T dtype>(T& value, T& index)",
    "<T dtype, bool with_index = false>(T& value)",
    support=_EXTREME_REGISTER,
    called_as="GetReduceMaxMinCount GetReduceRepeatMaxMinSpr",
)
def get_reduce_max_min_count(dtype: DType, with_index: bool = True) -> Any:
    """The extreme of all repeats of the last WholeReduceMax or Min, and the bits of its index as that dtype."""
    require_support()
    current_core().issue((), ())
    value, index = left_by("WholeReduceMax / WholeReduceMin", "extreme")
    return (_bits_as(value, dtype), _bits_as(np.uint32(index), dtype)) if with_index else _bits_as(value, dtype)


def _bits_as(number: np.generic, dtype: DType) -> Any:
    require_type("dtype", dtype, DType)
    return np.frombuffer(number.tobytes().ljust(8, b"\0"), dtype.storage)[0]
