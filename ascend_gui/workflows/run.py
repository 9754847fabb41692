"""Running a config in the emulator."""

from dataclasses import replace

import numpy as np

from ascend_gui.config.model import TensorSpec
from ascend_gui.emulator.core import Device
from ascend_gui.emulator.memory import Memory, Region
from ascend_gui.errors import UserError
from ascend_gui.files import replacing
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import BLOCK_BYTES
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.results import Output, Result

MAX_BYTES = 4 << 30


def tensor_bytes(checked: Checked) -> int:
    return sum(spec.dtype.nbytes(spec.size) for spec in checked.config.tensors if spec.dtype and not spec.is_absent)


def emulate(checked: Checked) -> Job[Result]:
    """Run in memory. No file is written."""
    config, operator = checked.config, checked.operator
    if tensor_bytes(checked) > MAX_BYTES:
        raise UserError(
            _("{file} has more than 4 GiB of tensors, the limit for one run. Use smaller shapes.").format(
                file=checked.document.path
            )
        )
    goldens = {(*spec.path, "data_file") for spec in config.outputs}
    checked.refuse([error for error in checked.errors if not error.about_data])
    if not operator or not checked.chip:
        raise UserError(
            _(
                "{file}: {name} is not a built-in operator, so the emulator cannot run it. "
                "Run it on a device, then check that result with “ascend-gui compare”."
            ).format(file=checked.document.path, name=config.op_type)
        )
    checked.refuse([error for error in checked.errors if error.path not in goldens])
    specs = [spec for spec in config.outputs if not spec.is_absent]
    inputs = [_allocate(checked, spec) for spec in config.inputs if not spec.is_absent]
    regions = [_allocate(checked, spec) for spec in specs]
    device = Device(checked.chip)
    yield from operator.run(operator.bind(config), device, inputs, regions)
    outputs = [Output(spec, _collect(spec, region, device)) for spec, region in zip(specs, regions, strict=True)]
    if unread := operator.unread_attrs(config):
        device.note(
            _("Attrs that {operator} does not read: {names}.").format(operator=operator.name, names=", ".join(unread))
        )
    source = _("built-in {operator} (not your kernel)").format(operator=operator.name)
    return Result(checked, source, outputs, device.notes, device.chip.name, device.trace)


def write_outputs(result: Result) -> Result:
    workspace, outputs = result.checked.workspace, []
    data_files = {workspace.data_path(spec).resolve() for spec in workspace.config.tensors if spec.data_file}
    for output in result.outputs:
        file = workspace.emulator_output(output.spec)
        if file.resolve() in data_files:
            raise UserError(
                _("{file} is a data_file of this config, so a run may not replace it. Move it.").format(file=file)
            )
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file, durable=False) as stream:
            stream.write(output.tensor.dtype.pack(output.tensor.raw()).data)
        outputs.append(replace(output, file=file))
    return replace(result, outputs=outputs)


def _allocate(checked: Checked, spec: TensorSpec) -> Region:
    """Whole blocks, as the runtime allocates them, so that a kernel may copy past a ragged end."""
    assert spec.dtype
    size = spec.dtype.nbytes(spec.size)
    data = np.zeros(size + -size % BLOCK_BYTES, np.uint8)
    memory = Memory(spec.name, data, written=spec.direction == "input", is_global=True)
    region = Region(memory, spec.dtype, 0, data.size // spec.dtype.sizeof())
    if spec.direction == "input":
        raw = spec.dtype.encode(spec.value) if spec.is_scalar else checked.workspace.open(spec).raw()
        region.raw[: spec.size] = raw
    return region


def _collect(spec: TensorSpec, region: Region, device: Device) -> Tensor:
    shadow = region.memory.shadow[: region.dtype.nbytes(spec.size)]
    unwritten = None if shadow.all() else shadow.reshape(spec.size, -1).min(axis=1) == 0
    if unwritten is not None:
        note = _(
            "Nothing wrote {count:,} of the {size:,} elements of {name}. They are 0 here, and leftovers on a chip."
        )
        device.note(note.format(count=np.count_nonzero(unwritten), size=spec.size, name=spec.name))
    shape = spec.layout.storage if spec.layout else spec.shape or ()
    return Tensor(region.dtype, shape, region.raw[: spec.size], spec.name, unwritten, spec.layout)
