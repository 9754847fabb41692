"""ConvertToTensor, which runs on the host."""

from collections.abc import Iterator, Sequence

from ascend_gui.config.problem import Problem
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.offchip import convert_to_tensor as host
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.vector.tiling import note_storage_order
from ascend_gui.tensors.dtypes import DTYPES, DType
from ascend_gui.tensors.shapes import Shape

_PIECE = 1 << 17  # elements converted between chances to cancel


def overload_of(case: Case) -> str:
    source = case.inputs[0]
    usual = next((name for name, taken in host.OVERLOADS.items() if source.dtype in taken), "pointer")
    if source.value is None and usual == "aclScalar":
        usual = "pointer"
    return str(case.attrs["overload"] or (usual if source.value is None else "aclScalar"))


def _listed(dtypes: frozenset[DType]) -> str:
    return ", ".join(name for name, dtype in DTYPES.items() if dtype in dtypes)


def _convert_constraints(case: Case) -> Iterator[Problem]:
    (source,), (output,), overload = case.inputs, case.outputs, overload_of(case)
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
    return [() if overload_of(case) == "aclScalar" else (case.inputs[0].size,)]


def _convert(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    overload, size = overload_of(case), case.inputs[0].size
    device.note(
        NoteKind.INFO, _("ConvertToTensor ran on the host, by its {overload} overload.").format(overload=overload)
    )
    note_storage_order(case, device)
    if overload == "char":
        device.note(
            NoteKind.INFO, _("char is int8 on x86 and uint8 on Arm Linux; the input's dtype chose between them.")
        )
    if not size:
        device.note(NoteKind.ASSUMED, _("What the host returns for an empty array is not known."))

    def pieces() -> Iterator[None]:
        for start in range(0, size, _PIECE):
            host.convert_to_tensor(outputs[0][start], inputs[0][start], min(_PIECE, size - start), overload)
            yield

    return device.launch(1, pieces)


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
        chip_error=lambda case, chip: None,
        run=_convert,
        exact=True,
    ),
]
