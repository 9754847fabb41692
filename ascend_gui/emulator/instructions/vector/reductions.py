"""Reductions of each pair, block or repeat, and the registers that reductions leave their results in."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats
from ascend_gui.emulator.instructions.vector.addressing import (
    Form,
    Mask,
    mask_form,
)
from ascend_gui.emulator.instructions.vector.reducing import RESULTS, extreme_lanes, reduced_by_tree, repeat_rows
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
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, UINT32, Array, DType

_BLOCKS = Support("F | F | F | F | f16 | F")
_PAIRS = Support("F | F | F | F | f16 |")
_REPEATS = Support("H | F | F | F | f16 | F")
_EXTREME_REGISTER = Support("| F | | F | |")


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
        values, on, real = repeat_rows(read, kind, dtype)
        reduced, defined = reduced_by_tree(core, kind, dtype, values, width), _all(real, width)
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
        values, on, real = repeat_rows(read, kind, dtype)
        reduced = reduced_by_tree(core, kind, dtype, values, form.width)
        raws = [reduced if part == "value" else extreme_lanes(kind, dtype, values, on) for part in parts]
        if kind != "Sum" and reduced.size:
            _keep_extreme(core, kind, dtype, values, on, reduced)
        for write, raw in zip(writes, raws, strict=True):
            write.write(raw, _all(real, form.width))

    return run


def _keep_extreme(core: Core, kind: str, dtype: DType, values: Array, on: Array | bool, by_repeat: Array) -> None:
    """Leaves the extreme of all repeats, and its index, for GetReduceMaxMinCount."""
    if _EXTREME_REGISTER.takes(core.chip.family):
        repeat = int(by_repeat.argmax() if kind == "Max" else by_repeat.argmin())
        lane = extreme_lanes(kind, dtype, values[repeat], on if isinstance(on, bool) else on[repeat])
        core.registers.results["extreme"] = by_repeat[repeat], repeat * values.shape[1] + int(lane)


def widened(source: DType) -> DType:
    """The dtype of WholeReduceSum's result: 16-bit integers widen."""
    return DTYPES[f"{source.kind}32"] if source.is_integral and source.bits == 16 else source


def _require_aligned(dst: Region, size: int) -> None:
    if dst.address % size:
        problem = _("dst starts at byte {address} of UB, which is not a multiple of {size}.")
        raise fault(problem.format(address=dst.address, size=size))


_STRIDES = "int32_t dst_rep_stride, int32_t src_blk_stride, int32_t src_rep_stride"
_ORDER = ", ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX"


def _declare(kind: str, result: str) -> None:
    is_sum = kind == "Sum"
    start = "<T, bool is_set_mask = true>(Local<T> dst, Local<T> src, "
    grouped = f"{start}int32_t repeat, Mask mask, {_STRIDES})"
    order = "" if is_sum else _ORDER
    whole = f"{start}Mask mask, int32_t repeat_time, {_STRIDES}{order})"
    rows = [
        ("BlockReduce", "each 32-byte block", grouped, _BLOCKS, _by_group(kind)),
        ("WholeReduce", "each 256-byte repeat", whole, _REPEATS, _by_repeat(kind)),
        ("PairReduce", "each two neighbours", grouped, _PAIRS, _by_group(kind, by_pair=True)),
    ]
    for prefix, scope, signature, support, run in rows if is_sum else rows[:-1]:
        summary = f"The {result} of {scope}."
        register(Instruction(prefix + kind, Pipe.V, (signature,), Trait.LANES, support, summary), run)


for _kind, _result in RESULTS.items():
    _declare(_kind, _result)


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
