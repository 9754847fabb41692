"""ReduceSum, ReduceMax and ReduceMin, which reduce a whole tensor to one value."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import work_space
from ascend_gui.emulator.instructions.vector import arithmetic as do
from ascend_gui.emulator.instructions.vector.addressing import (
    REPEAT_BYTES,
    Form,
    count_form,
    ending_fault,
    mask_form,
)
from ascend_gui.emulator.instructions.vector.reducing import RESULTS, extreme_lanes, reduced_by_tree, repeat_rows
from ascend_gui.emulator.machine.checks import (
    require_in_ub,
    require_one_dtype,
    require_range,
    require_support,
)
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import register
from ascend_gui.emulator.machine.instruction import Instruction, Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, Array, DType
from ascend_gui.tensors.shapes import round_up

_TENSORS = Support("F s32 u32 + b64 | F | F | F | f16 | F", approximate="A2")
_EXTREMES = Support("H + b64 | F | F | F | f16 | F")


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
            values, on, real = repeat_rows(read, kind, dtype)
            defined = bool(np.all(real))
            index = extreme_lanes(kind, dtype, values.ravel(), np.ravel(on)) if writes[1:] else None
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
    totals = reduced_by_tree(core, kind, dtype, rows, form.width)
    if in_turn and totals.size > 1:
        core.note(
            NoteKind.APPROXIMATE,
            _("ReduceSum adds its repeats one after another. A chip may do so in a wider type than was used here."),
        )
        return _running(core, dtype, totals[:, None])
    while totals.size > 1:
        spare = np.full(-totals.size % form.width, 0 if kind == "Sum" else totals[-1], totals.dtype)
        padded = np.concatenate([totals, spare])
        totals = reduced_by_tree(core, kind, dtype, padded, form.width)
    return totals


def _running(core: Core, dtype: DType, rows: Array) -> Array:
    """The sum of the rows, from first to last."""
    total: Array = np.add.accumulate(rows, dtype=rows.dtype)[-1]
    if dtype is FLOAT16 and not np.isfinite(total).all():  # saturation would act at each step
        total = rows[0]
        for row in rows[1:]:
            total = do.result_raw(core, total + row, dtype)
    return total


def _declare(kind: str, result: str) -> None:
    start = "<T, bool is_set_mask = true>(Local<T> dst, Local<T> src, Local<T> shared_tmp_buffer, "
    index, support = ("", _TENSORS) if kind == "Sum" else (", bool cal_index = false", _EXTREMES)
    extents = "int32_t count", "Mask mask, int32_t repeat_time, int32_t src_rep_stride"
    signatures = tuple(f"{start}{extent}{index})" for extent in extents)
    traits, summary = Trait.LANES | Trait.TOTAL, f"The {result} of a tensor."
    register(Instruction(f"Reduce{kind}", Pipe.V, signatures, traits, support, summary), _whole_tensor(kind))


for _kind, _result in RESULTS.items():
    _declare(_kind, _result)
