"""Operators that run off the Ascend core: ConvertToTensor on the host, and Fill on a DSP."""

import math
from collections.abc import Iterator, Sequence

from ascend_gui.config.problems import Problem
from ascend_gui.emulator import dsp, host
from ascend_gui.emulator.chips import DSPS
from ascend_gui.emulator.core import Device
from ascend_gui.emulator.memory import Region
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.forms import dtype_problems
from ascend_gui.operators.tiling import note_storage_order
from ascend_gui.tensors.dtypes import DTYPES, DType
from ascend_gui.tensors.shapes import Shape

_PIECE = 1 << 17  # elements converted between chances to cancel


def _overload(case: Case) -> str:
    source = case.inputs[0]
    usual = next((name for name, taken in host.OVERLOADS.items() if source.dtype in taken), "pointer")
    if source.value is None and usual == "aclScalar":
        usual = "pointer"
    return str(case.attrs["overload"] or (usual if source.value is None else "aclScalar"))


def _listed(dtypes: frozenset[DType]) -> str:
    return ", ".join(name for name, dtype in DTYPES.items() if dtype in dtypes)


def _convert_constraints(case: Case) -> Iterator[Problem]:
    (source,), (output,), overload = case.inputs, case.outputs, _overload(case)
    targets = host.SCALAR_DTYPES if overload == "aclScalar" else host.ARRAY_DTYPES
    if source.dtype not in host.OVERLOADS[overload]:
        message = _("The {overload} overload takes {names}, not {dtype}.")
        names = _listed(host.OVERLOADS[overload])
        yield Problem(message.format(overload=overload, names=names, dtype=source.dtype), (*source.path, "dtype"))
    if output.dtype not in targets:
        message = _("The {overload} overload returns nullptr for {dtype}. Its targets are {names}.")
        names = _listed(targets)
        yield Problem(message.format(overload=overload, names=names, dtype=output.dtype), (*output.path, "dtype"))
    if overload == "aclScalar" and source.size != 1:
        yield Problem(_("The aclScalar overload takes one value."), (*source.path, "shape"))
    if output.layout:
        yield Problem(_("The result of ConvertToTensor has the format ND."), (*output.path, "format"))


def _converted_shape(case: Case) -> list[Shape]:
    return [() if _overload(case) == "aclScalar" else (case.inputs[0].size,)]


def _convert(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    overload, size = _overload(case), case.inputs[0].size
    device.note(_("ConvertToTensor ran on the host, by its {overload} overload.").format(overload=overload))
    note_storage_order(case, device)
    if overload == "char":
        device.note(_("char is int8 on x86 and uint8 on Arm Linux; the input's dtype chose between them."))
    if not size:
        device.note(_("What the host returns for an empty array is not known."))

    def pieces() -> Iterator[None]:
        for start in range(0, size, _PIECE):
            host.convert_to_tensor(outputs[0][start], inputs[0][start], min(_PIECE, size - start), overload)
            yield

    return device.launch(1, pieces)


def _fill_constraints(case: Case) -> Iterator[Problem]:
    (value,), (output,) = case.inputs, case.outputs
    yield from dtype_problems(output.dtype, value)
    if value.size != 1:
        yield Problem(_("{name} must be a Scalar or one element.").format(name=value.name), (*value.path, "shape"))
    if not 1 <= output.size <= dsp.MAX_ELEMENTS:
        yield Problem(_("Fill takes 1 to {most:,} elements.").format(most=dsp.MAX_ELEMENTS), (*output.path, "shape"))
    if (case.attrs["elem_cnt_"] or 0) > output.size:
        message = _("elem_cnt_ is more than the {size:,} elements there are.")
        yield case.attr_problem("elem_cnt_", message.format(size=output.size))
    if case.attrs["type_size_"] not in (None, output.dtype.sizeof()):
        message = _("type_size_ must be {size}, the size of {dtype}.")
        yield case.attr_problem("type_size_", message.format(size=output.dtype.sizeof(), dtype=output.dtype))


def _fill(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    shape, dtype = case.outputs[0].stored_shape, case.outputs[0].dtype
    param = dsp.FillParameter(shape, len(shape), case.attrs["elem_cnt_"] or math.prod(shape), dtype.sizeof())
    yield from dsp.fill(device, inputs[0], outputs[0], case.attrs["core_mask"], param)
    device.note(_("The function is {name}.").format(name=device.trace[0].name))


OPERATORS = [
    Operator(
        name="ConvertToTensor",
        summary=N_("Turns a host array or scalar into a tensor of the output's dtype."),
        inputs=(Slot("value", "int64", (8,)),),
        outputs=(Slot("out", "float32", (8,)),),
        attrs=(
            Attr(
                "overload",
                "string",
                None,
                N_("Absent: aclScalar for a Scalar, or the acl array of the input's dtype, or else the pointer one."),
                choices=tuple(host.OVERLOADS),
            ),
        ),
        constraints=_convert_constraints,
        output_shapes=_converted_shape,
        refusal=lambda case, chip: None,
        run=_convert,
        exact=True,
    ),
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
            Attr("elem_cnt_", "int", None, N_("How many elements to fill. Absent: all."), (1, dsp.MAX_ELEMENTS)),
            Attr("type_size_", "int", None, N_("Bytes in an element. Absent: those of the dtype."), (1, 16)),
        ),
        constraints=_fill_constraints,
        output_shapes=lambda case: [case.outputs[0].shape],
        refusal=lambda case, chip: dsp.fill_refusal(chip, case.outputs[0].dtype, case.attrs["core_mask"]),
        run=_fill,
        exact=True,
        chips=DSPS,
    ),
]
