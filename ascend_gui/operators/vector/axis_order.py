"""Element-wise operators pair elements by their logical place, also where formats such as NCHW and NHWC meet."""

from collections.abc import Sequence
from dataclasses import replace

from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Case, Operand, Operator
from ascend_gui.operators.vector.attrs import is_masked
from ascend_gui.tensors.layouts import axis_names


def in_one_order(operator: Operator) -> Operator:
    """The operator, with its inputs transposed into the output's order first."""

    def run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
        regions, ordered = list(inputs), _ordered(case)
        for number, (old, new) in enumerate(zip(case.inputs, ordered.inputs, strict=True)):
            if new is not old:
                regions[number] = _transposed(inputs[number], old, new)
                note = _("{name} was transposed from {old} to {new} first. Your kernel must do that too.")
                device.note(NoteKind.INFO, note.format(name=old.name, old=old.format, new=new.format))
        return operator.run(ordered, device, regions, outputs)

    return replace(
        operator,
        constraints=lambda case: operator.constraints(_ordered(case)),
        output_shapes=lambda case: operator.output_shapes(_ordered(case)),
        chip_error=lambda case, chip: operator.chip_error(_ordered(case), chip),
        run=run,
    )


def _names(operand: Operand) -> str:
    names = axis_names(operand.format)
    return names if not operand.layout and len(names) == len(operand.shape) else ""


def _ordered(case: Case) -> Case:
    """The case with its inputs in the output's order. The mask form is unchanged: its strides say what is read."""
    target = next(filter(None, map(_names, (*case.outputs, *case.inputs))), "")

    def ordered(operand: Operand) -> Operand:
        names = _names(operand)
        if names == target or sorted(names) != sorted(target):
            return operand
        return operand._replace(format=target, shape=tuple(operand.shape[names.index(axis)] for axis in target))

    return case if is_masked(case) else replace(case, inputs=list(map(ordered, case.inputs)))


def _transposed(region: Region, old: Operand, new: Operand) -> Region:
    order = [_names(old).index(axis) for axis in new.format]
    packed = old.dtype.pack(Access(region, Span(old.size)).read().reshape(old.shape).transpose(order).ravel())
    content = region.memory.data.copy()
    content[: packed.size] = packed
    memory = Memory(f"{old.name} ({new.format})", content, written=True, is_global=True)
    return Region(memory, old.dtype, 0, content.size * 8 // old.dtype.bits)
