"""Fill, which runs on a DSP."""

import math
from collections.abc import Iterator, Sequence

from ascend_gui.config.problem import Problem
from ascend_gui.emulator.machine.chips import DSPS
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.offchip import dsp_fill
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.vector.attrs import dtype_problems


def _fill_constraints(case: Case) -> Iterator[Problem]:
    (value,), (output,) = case.inputs, case.outputs
    yield from dtype_problems(output.dtype, value)
    if value.size != 1:
        yield Problem(_("{name} must be a Scalar or one element.").format(name=value.name), (*value.path, "shape"))
    if not 1 <= output.size <= dsp_fill.MAX_ELEMENTS:
        yield Problem(
            _("Fill takes 1 to {most:,} elements.").format(most=dsp_fill.MAX_ELEMENTS), (*output.path, "shape")
        )
    if (case.attrs["elem_cnt_"] or 0) > output.size:
        message = _("elem_cnt_ is more than the {size:,} elements there are.")
        yield case.attr_problem("elem_cnt_", message.format(size=output.size))
    if case.attrs["type_size_"] not in (None, output.dtype.sizeof()):
        message = _("type_size_ must be {size}, the size of {dtype}.")
        yield case.attr_problem("type_size_", message.format(size=output.dtype.sizeof(), dtype=output.dtype))


def _fill(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    shape, dtype = case.outputs[0].stored_shape, case.outputs[0].dtype
    param = dsp_fill.FillParameter(shape, len(shape), case.attrs["elem_cnt_"] or math.prod(shape), dtype.sizeof())
    yield from dsp_fill.fill(device, inputs[0], outputs[0], case.attrs["core_mask"], param)
    device.note(NoteKind.INFO, _("The function is {name}.").format(name=device.trace[0].name))


OPERATORS = [
    Operator(
        name="Fill",
        summary=N_("Fills a tensor with one value, on an FT78NE or MT7004 DSP."),
        inputs=(Slot("value", "float32", None),),
        outputs=(Slot("output", "float32", (1024,)),),
        attrs=(
            Attr(
                "core_mask",
                "int",
                None,
                N_("A bit for each core that shares the work. Absent: private memory."),
                (1, 255),
            ),
            Attr("elem_cnt_", "int", None, N_("How many elements to fill. Absent: all."), (1, dsp_fill.MAX_ELEMENTS)),
            Attr("type_size_", "int", None, N_("Bytes in an element. Absent: those of the dtype."), (1, 16)),
        ),
        constraints=_fill_constraints,
        output_shapes=lambda case: [case.outputs[0].shape],
        chip_error=lambda case, chip: dsp_fill.fill_error(chip, case.outputs[0].dtype, case.attrs["core_mask"]),
        run=_fill,
        exact=True,
        chips=DSPS,
    ),
]
