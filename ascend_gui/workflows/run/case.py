"""One case in the emulator: a program, its tensors and its attrs. No file is read or written here."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from ascend_gui.config.input_data import scalar_tensor
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.emulator.kernel.launch import allocate, download, launch, upload
from ascend_gui.emulator.kernel.tensors import GlobalAddress
from ascend_gui.emulator.machine.core import Device, Observer
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, in_parallel
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.kernels import bind, loaded
from ascend_gui.workflows.run.results import Output, Result
from ascend_gui.workflows.run.stop import keeping_steps

if TYPE_CHECKING:
    from ascend_gui.cpp.project.host import Host

Addresses: TypeAlias = Mapping[JsonPath, GlobalAddress]  # of the tensors that are present


def run_case(
    checked: CheckedConfig,
    read: Callable[[TensorSpec], Tensor],
    observer: Observer | None = None,
    host: "Host | None" = None,
) -> Job[Result]:
    """Run the config's kernel or built-in operator once. `read` gives the data of each input.

    `host` is the project's host program, where the caller keeps one for many cases.
    """
    assert checked.chip
    config, device = (
        checked.config,
        Device(checked.chip, cores=checked.cores, observer=observer, timeout=checked.timeout),
    )
    inputs, outputs = config.used_inputs, config.used_outputs
    uploads = in_parallel(lambda spec: upload(spec.name, scalar_tensor(spec) if spec.is_scalar else read(spec)), inputs)
    addresses = dict(zip((spec.path for spec in inputs), uploads, strict=True))
    yield 0
    for spec in outputs:
        assert spec.dtype
        twins = (addresses[twin.path] for twin in inputs if _is_in_place(spec, twin))
        addresses[spec.path] = next(twins, None) or allocate(spec.name, spec.dtype, spec.size)
    if checked.operator:
        program, name, source = _run_operator, checked.operator.name, _("built-in {operator} (not your kernel)")
    else:
        program, name, source = _run_kernel, str(checked.kernel), _("your kernel {kernel}")
    if checked.project:
        from ascend_gui.workflows.run.project_case import run_project

        tiling, unread = yield from run_project(checked, device, addresses, host)
    else:
        tiling, unread = None, (yield from keeping_steps(device, program(checked, device, addresses)))
    may_skip = bool(checked.operator)
    results = [Output(spec, _output_tensor(spec, addresses[spec.path], device, may_skip)) for spec in outputs]
    if unread:
        text = _("Attrs that {operator} does not read: {names}.")
        device.note(NoteKind.PITFALL, text.format(operator=name, names=", ".join(unread)))
    source = source.format(operator=name, kernel=name)
    return Result(
        checked,
        source,
        results,
        device.notes,
        device.chip.name,
        device.trace,
        hazards=list(device.hazards),
        cores=device.blocks,
        tiling=tiling,
    )


def _run_operator(checked: CheckedConfig, device: Device, addresses: Addresses) -> Job[list[str]]:
    """Run a built-in operator. Returns the names of the attrs that it did not read."""
    assert checked.operator
    case = checked.operator.bind(checked.config)
    sides = checked.config.used_inputs, checked.config.used_outputs
    inputs, outputs = ([addresses[spec.path].region for spec in specs] for specs in sides)
    yield from checked.operator.run(case, device, inputs, outputs)
    return checked.operator.unread_attrs(checked.config)


def _run_kernel(checked: CheckedConfig, device: Device, addresses: Addresses) -> Job[list[str]]:
    """Run a user's kernel, and return the attrs that it did not read. An absent tensor is passed as None."""
    assert checked.kernel
    config = checked.config
    arguments = [
        scalar_tensor(spec).values()[0].item() if spec.is_scalar and not spec.is_absent else addresses.get(spec.path)
        for spec in config.tensors
    ]
    if not checked.kernel.is_python:
        from ascend_gui.workflows.run.cpp_kernel import run_cpp_kernel

        return (yield from run_cpp_kernel(checked, device, arguments))
    with loaded(checked.kernel, checked.timeout) as kernel:
        named, used = bind(kernel.function, arguments, config)
        yield from launch(device, checked.cores or 1, kernel.function, arguments, named, kernel.options)
    return [attr.name for attr in config.attrs if attr.name not in used]


def _is_in_place(output: TensorSpec, twin: TensorSpec) -> bool:
    return (output.name, output.dtype, output.size) == (twin.name, twin.dtype, twin.size) and not twin.is_scalar


def _output_tensor(spec: TensorSpec, address: GlobalAddress, device: Device, may_skip: bool) -> Tensor:
    raw, unwritten = download(device, address, spec.layout, may_skip=may_skip)
    shape = spec.layout.storage if spec.layout else spec.shape or ()
    return Tensor(address.dtype, shape, raw, spec.name, unwritten, spec.layout, fails_unwritten=not may_skip)
