"""One case of an operator project: from a config's tensors to the ports of its definition."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import groupby

from ascend_gui.config.input_data import scalar_tensor
from ascend_gui.config.model import Config, TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.cpp.project.call import Call, Operand
from ascend_gui.cpp.project.definition import Definition, Port
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.host import Host, start_host
from ascend_gui.cpp.project.launch import run_operator
from ascend_gui.cpp.project.tiling import Tiling
from ascend_gui.emulator.kernel.launch import upload
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.shapes import Shape, format_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.run.stop import keeping_steps

Addresses = Mapping[JsonPath, GlobalAddress]
ByPort = list[list[TensorSpec]]


def host_for(checked: CheckedConfig, device: Device) -> Job[Host]:
    assert checked.project
    return start_host(Project(checked.project, checked.defines, checked.includes), device)


def run_project(
    checked: CheckedConfig, device: Device, addresses: Addresses, kept: Host | None
) -> Job[tuple[Tiling, list[str]]]:
    """Also gives the attrs that the definition lacks."""
    config = checked.config
    with nullcontext(kept) if kept else (yield from host_for(checked, device)) as host:
        definition = host.definition(config.op_type)
        call = call_of(config, definition, addresses)
        tiling = yield from host.tile(device, call)
        if not kept:  # a sweep shows no such notes
            yield from _note_inference(host, device, call, _outputs(config, definition))
        if checked.cores:
            device.note(NoteKind.INFO, _("The number of cores that you gave is not used: TilingFunc sets it."))
        yield from keeping_steps(device, run_operator(device, host, call, tiling), tiling)
    defined = {attr.name for attr in definition.attrs}
    return tiling, [attr.name for attr in config.attrs if attr.name not in defined]


def inferred_shapes(
    checked: CheckedConfig, inputs: Mapping[JsonPath, Tensor], host: Host
) -> Job[dict[JsonPath, Shape]]:
    """The outputs' shapes by InferShape, without those that it leaves open. It may read the inputs' values."""
    config, definition = checked.config, host.definition(checked.config.op_type)
    tensors = ((spec, scalar_tensor(spec) if spec.is_scalar else inputs[spec.path]) for spec in config.used_inputs)
    call = call_of(config, definition, {spec.path: upload(spec.name, tensor) for spec, tensor in tensors})
    shapes = yield from host.infer_shapes(Device(host.chip, timeout=checked.timeout), call)
    given = zip(_outputs(config, definition), shapes or (), strict=False)
    return {spec.path: shape for spec, shape in given if shape and min(shape) >= 0}


def call_of(config: Config, definition: Definition, addresses: Addresses) -> Call:
    inputs, outputs = (
        [[_operand(spec, addresses.get(spec.path)) for spec in specs] for specs in side]
        for side in _sides(config, definition)
    )
    return Call(config.op_type, inputs, outputs, {attr.name: attr.value for attr in config.attrs})


def _note_inference(host: Host, device: Device, call: Call, specs: Sequence[TensorSpec]) -> Job[None]:
    """Only a graph calls InferShape and InferDataType, so what is wrong with them does not stop a run."""
    operands = [operand for port in call.outputs for operand in port]
    text = _("{function} gives {name} {inferred}, and the config gives it {stated}. That matters only in a graph.")
    try:
        shapes, dtypes = (yield from host.infer_shapes(device, call)), (yield from host.infer_dtypes(device, call))
    except UserError as error:
        device.note(NoteKind.PITFALL, join_sentences(str(error).partition("\n")[0], _("That matters only in a graph.")))
        return
    for function, inferred, stated in (
        ("InferShape", map(format_shape, shapes or ()), (format_shape(operand.shape) for operand in operands)),
        ("InferDataType", dtypes or (), (operand.dtype for operand in operands)),
    ):
        for spec, theirs, ours in zip(specs, inferred, stated, strict=False):
            if theirs != ours and "-" not in str(theirs):  # a negative size is left open
                values = {"function": function, "name": spec.name, "inferred": theirs, "stated": ours}
                device.note(NoteKind.PITFALL, text.format(**values))


def tensors_by_port(config: Config, definition: Definition) -> list[list[TensorSpec]]:
    return [specs for side in _sides(config, definition) for specs in side]


def _outputs(config: Config, definition: Definition) -> list[TensorSpec]:
    return [spec for specs in _sides(config, definition)[1] for spec in specs]


def _sides(config: Config, definition: Definition) -> tuple[ByPort, ByPort]:
    """A definition may list no output for an input that its kernel changes. A config does, so that it is judged."""
    changed = set() if definition.outputs else {spec.name for spec in config.inputs}
    outputs = [spec for spec in config.outputs if spec.name not in changed]
    return _by_port(config.op_type, config.inputs, definition.inputs), _by_port(
        config.op_type, outputs, definition.outputs
    )


def _operand(spec: TensorSpec, address: GlobalAddress | None) -> Operand:
    assert spec.dtype
    if layout := spec.stated_layout:
        return Operand(spec.dtype, layout.shape, address, spec.format, layout.storage)
    return Operand(spec.dtype, spec.shape or (), address, spec.format)


def _by_port(op_type: str, specs: Sequence[TensorSpec], ports: Sequence[Port]) -> ByPort:
    """The tensors that are present. They go by name where every name is a port's, and else in order."""
    groups = [list(members) for _path, members in groupby(specs, lambda spec: spec.path[:2])]
    names = [port.name for port in ports]
    if len(groups) > len(ports):
        message = _("{operator} takes {names} as its {section}, but the config lists {count}.")
        section = f"{specs[0].direction}s"
        raise UserError(message.format(operator=op_type, names=", ".join(names), section=section, count=len(groups)))
    keys = [group[0].name if group[0].name in names else group[0].name.removesuffix("0") for group in groups]
    named = dict(zip(keys if len({*keys} & {*names}) == len(groups) else names, groups, strict=False))
    present = [[spec for spec in named.get(name, []) if not spec.is_absent] for name in names]
    for port, members in zip(ports, present, strict=True):
        if not members and port.presence == "required":
            message = _("{operator} needs {name}, which the config lacks.")
            raise UserError(message.format(operator=op_type, name=port.name))
        if members[1:] and port.presence != "dynamic":
            message = _("{operator} takes one tensor as {name}, but the config gives a TensorList.")
            raise UserError(message.format(operator=op_type, name=port.name))
    return present
