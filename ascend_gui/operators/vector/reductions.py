"""The reductions, as operators."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.vector.addressing import REPEAT_BYTES
from ascend_gui.emulator.instructions.vector.reductions import widened
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.i18n import N_, _
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.vector import attrs
from ascend_gui.operators.vector.tiling import Plan
from ascend_gui.tensors.dtypes import DType

_STRIDES = (
    Attr("dstRepStride", "int", 1, N_("From one repeat's results to the next, in units of their size."), (0, 65535)),
    Attr("srcBlkStride", "int", 1, N_("Blocks from the start of one block to the next."), (0, 65535)),
    Attr("srcRepStride", "int", 8, N_("Blocks from the start of one repeat to the next."), (0, 65535)),
)
_ORDER = attrs.mode_attr(
    "order", asc.ReduceOrder, asc.ReduceOrder.ORDER_VALUE_INDEX, N_("What each repeat writes. An index is raw bits.")
)
_INDEX = Attr("calIndex", "bool", False, N_("Also write the position, as raw bits in a second element."))


def _constraints(name: str, case: Case) -> Iterator[Problem]:
    dtype = case.inputs[0].dtype
    return attrs.dtype_problems(widened(dtype) if name == "WholeReduceSum" else dtype, *case.outputs)


def _partial(name: str, summary: str, results: int) -> Operator:
    """Declare a reduction that gives one result for each pair, block or repeat."""
    by_repeat = name.startswith("Whole")
    order = [_ORDER] * (by_repeat and not name.endswith("Sum"))

    def group(case: Case) -> tuple[int, int]:
        """How many elements go in, and how many come out."""
        dtype = case.inputs[0].dtype
        if not by_repeat:
            return 2 if name.startswith("Pair") else dtype.per_block, 1
        sizes = {"ORDER_ONLY_VALUE": 1, "ORDER_ONLY_INDEX": max(32 // dtype.bits, 1)}
        return REPEAT_BYTES * 8 // dtype.bits, sizes.get(case.attrs["order"], 2) if order else 1

    def step(case: Case, dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        if attrs.is_masked(case):
            mask, repeats, strides = attrs.mask_of(case), case.attrs["repeatTimes"], attrs.values_of(case, _STRIDES)
        else:
            asc.set_mask_count()
            mask, repeats, strides = count, 1, [stride.default for stride in _STRIDES]
        orders = [asc.ReduceOrder[value] for value in attrs.values_of(case, order)]
        getattr(asc, snake_case(name))(
            dst, *sources, *((mask, repeats) if by_repeat else (repeats, mask)), *strides, *orders
        )

    def plan(case: Case) -> Plan:
        taken, given = group(case)
        return Plan(partial(step, case), case.inputs[0].size, [1, Fraction(given, taken)])

    return attrs.vector_operator(
        name,
        summary,
        (Slot("x"), Slot("z", shape=(8, results))),
        (*order, *attrs.FORM, *_STRIDES, attrs.SATURATE),
        plan,
        partial(_constraints, name),
        lambda case: attrs.holding(case, -(-case.inputs[0].size // group(case)[0]) * group(case)[1]),
    )


def _work_size(repeats: int, dtype: DType) -> int:
    """Enough for every round of a search for the index."""
    return 2 * repeats + repeats // 8 + 3 * dtype.per_block


def _total(name: str, summary: str) -> Operator:
    call, index = getattr(asc, snake_case(name)), [] if name == "ReduceSum" else [_INDEX]

    def step(case: Case, dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        core, (src,) = current_core(), sources
        repeats = case.attrs["repeatTimes"] if attrs.is_masked(case) else -(-src.dtype.nbytes(src.size) // REPEAT_BYTES)
        work = asc.LocalTensor(src.dtype, asc.TPosition.VECCALC, dst.span.stop, _work_size(repeats, src.dtype))
        extent = attrs.extent(case, count, _STRIDES[2:])
        if not start:
            call(dst, src, work, *extent, *attrs.values_of(case, index))
            return
        if case.attrs.get("calIndex"):
            raise fault(_("with calIndex, the tensor must fit UB."), call=name)
        if not index:
            core.note(
                NoteKind.APPROXIMATE,
                _("This sum is too long for UB, so the sums of its tiles were added one after another."),
            )
        call(dst[1], src, work, count)
        call(dst, dst, work, 2)

    def plan(case: Case) -> Plan:
        return Plan(partial(step, case), case.inputs[0].size, [1, None])

    return attrs.vector_operator(
        name,
        summary,
        (Slot("x"), Slot("z", shape=(1,))),
        (*index, attrs.COUNT, attrs.MASK, replace(attrs.REPEATS, limits=(0, 65535)), _STRIDES[2], attrs.SATURATE),
        plan,
        partial(_constraints, name),
        lambda case: attrs.holding(case, 2 if case.attrs.get("calIndex") else 1),
    )


OPERATORS = [
    _partial("PairReduceSum", N_("Adds each two neighbouring elements."), 1024),
    _partial("BlockReduceSum", N_("The sum of each 32-byte block."), 128),
    _partial("BlockReduceMax", N_("The greatest element of each 32-byte block."), 128),
    _partial("BlockReduceMin", N_("The least element of each 32-byte block."), 128),
    _partial("WholeReduceSum", N_("The sum of each 256-byte repeat."), 16),
    _partial("WholeReduceMax", N_("The greatest element of each 256-byte repeat, and its lane."), 32),
    _partial("WholeReduceMin", N_("The least element of each 256-byte repeat, and its lane."), 32),
    _total("ReduceSum", N_("The sum of all elements.")),
    _total("ReduceMax", N_("The greatest of all elements.")),
    _total("ReduceMin", N_("The least of all elements.")),
]
