"""Running a config in the emulator."""

import os
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.workspace import Workspace, config_in
from ascend_gui.emulator.core import Device, Observer
from ascend_gui.emulator.launching import launch
from ascend_gui.emulator.memory import Access, Memory, Region
from ascend_gui.emulator.patterns import Span
from ascend_gui.emulator.tensors import GlobalAddress
from ascend_gui.errors import UserError
from ascend_gui.files import numbered, real, replacing, stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, in_parallel
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array, DType
from ascend_gui.tensors.shapes import round_up
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.kernels import bind, loaded
from ascend_gui.workflows.results import Output, Result
from ascend_gui.workflows.steps.faults import keeping_steps
from ascend_gui.workflows.user_files import recording_reads

MAX_BYTES = 4 << 30
_LARGE_BYTES = 1 << 20
_READ_ELEMENTS = 1 << 17


def tensor_bytes(checked: Checked) -> int:
    return sum(spec.dtype.nbytes(spec.size) for spec in checked.config.tensors if spec.dtype and not spec.is_absent)


def emulate(checked: Checked, observer: Observer | None = None) -> Job[Result]:
    """Run in memory; no file is written. A user's kernel runs in this process, where it cannot be cancelled."""
    require_runnable(checked)
    assert checked.chip
    made_from = {file: stamp_if_any(file) for file in checked.run_files}
    config, device = checked.config, Device(checked.chip, cores=checked.cores, observer=observer)
    inputs, outputs = ([spec for spec in specs if not spec.is_absent] for specs in (config.inputs, config.outputs))
    loads = in_parallel(partial(_load, checked), inputs)
    regions = dict(zip((spec.path for spec in inputs), loads, strict=True))
    yield 0
    for spec in outputs:
        twins = (regions[twin.path] for twin in inputs if _is_in_place(spec, twin))
        regions[spec.path] = next(twins, None) or _region(spec, _zeros(spec))
    if operator := checked.operator:
        sources, targets = ([regions[spec.path] for spec in specs] for specs in (inputs, outputs))
        yield from keeping_steps(device.trace, operator.run(operator.bind(config), device, sources, targets))
        name, unread = operator.name, operator.unread_attrs(config)
        source = _("built-in {operator} (not your kernel)").format(operator=name)
    else:
        job = _run_kernel(checked, device, [regions.get(spec.path) for spec in config.tensors])
        with recording_reads(made_from):
            unread = yield from keeping_steps(device.trace, job)
        name, source = str(checked.kernel), _("your kernel {kernel}").format(kernel=checked.kernel)
    results = [Output(spec, _collect(spec, regions[spec.path], device)) for spec in outputs]
    if unread:
        device.note(_("Attrs that {operator} does not read: {names}.").format(operator=name, names=", ".join(unread)))
    return Result(checked, source, results, device.notes, device.chip.name, device.trace, made_from)


def write_outputs(result: Result) -> Result:
    workspace = result.checked.workspace
    data_files = [workspace.data_path(spec) for spec in workspace.config.tensors if spec.data_file]
    kept = set(map(real, [*data_files, *result.made_from, result.checked.document.path]))
    with ExitStack() as undo:
        files = workspace.emulator_outputs(_claim_output_folder(workspace, undo))
        if file := next((file for file in files.values() if real(file) in kept), None):
            raise UserError(_("This config uses {file}, so a run may not replace it. Move it.").format(file=file))
        for output in result.outputs:
            _write(files[output.spec.path], output.tensor.dtype.pack(output.tensor.raw()))
        undo.pop_all()
    return replace(result, outputs=[replace(output, file=files[output.spec.path]) for output in result.outputs])


def _claim_output_folder(workspace: Workspace, undo: ExitStack) -> Path:
    """Of the configs of one op_type, the first to run keeps `output`, the next `output_2`, and so on."""
    config, folders = real(workspace.folder / workspace.name), numbered(workspace.emulator_dir / "output")
    workspace.emulator_dir.mkdir(parents=True, exist_ok=True)
    home = real(workspace.emulator_dir)
    # Relative where it can be, so that a project keeps its folders when it is moved or copied.
    claim = os.fsencode(os.path.relpath(config, home) if config.drive == home.drive else config)
    while True:
        folder = next(folders)
        marker = folder.with_suffix(".owner")
        with suppress(FileExistsError), marker.open("xb") as stream:  # exclusive, as two runs may start at once
            undo.callback(marker.unlink)
            stream.write(claim)
        stamp(marker)
        if (held := marker.read_bytes()) == claim:
            break
        owner = config_in(home / os.fsdecode(held))
        if held and not (owner and owner.op_type in ("", workspace.config.op_type)):  # "": it is being edited
            with replacing(marker, durable=False) as stream:
                stream.write(claim)
            break
    folder.mkdir(exist_ok=True)
    return folder


def _write(file: Path, content: Array) -> None:
    with replacing(file, durable=False) as stream:
        if sys.platform == "linux" and content.size > _LARGE_BYTES:
            with suppress(OSError):  # without its blocks, ext4 makes the rename wait for the disk
                os.posix_fallocate(stream.fileno(), 0, content.size)
        stream.write(content.data)


def require_runnable(checked: Checked) -> None:
    file = checked.document.path
    if tensor_bytes(checked) > MAX_BYTES:
        message = _("{file} has more than 4 GiB of tensors, the limit for one run. Use smaller shapes.")
        raise UserError(message.format(file=file))
    checked.refuse([error for error in checked.errors if not error.about_data])
    if not checked.operator and not checked.kernel:
        message = _(
            "{file}: {name} is not a built-in operator. Attach your own kernel (--kernel FILE.py:FUNC, or Kernel in "
            "the window), or run it on a device and check that result with “ascend-gui compare”."
        )
        raise UserError(message.format(file=file, name=checked.config.op_type))
    if checked.kernel and not checked.kernel.is_python:
        message = _(
            "{file} names the kernel {kernel}, and only Python kernels run here. Run it on a device and check that "
            "result with “ascend-gui compare”, or attach a Python kernel (--kernel FILE.py:FUNC, or Kernel in the "
            "window). To run a built-in operator, remove kernel_info."
        )
        raise UserError(message.format(file=file, kernel=checked.kernel.file.name))
    goldens = {(*spec.path, "data_file") for spec in checked.config.outputs}
    checked.refuse([error for error in checked.errors if error.path not in goldens])


def _run_kernel(checked: Checked, device: Device, regions: list[Region | None]) -> Job[list[str]]:
    """Gives the attrs that it did not read. An absent tensor is None, as it is a null pointer on a device."""
    assert checked.kernel
    config, arguments = checked.config, list[Any]()
    for spec, region in zip(config.tensors, regions, strict=True):
        if region and spec.is_scalar:
            arguments.append(region.dtype.decode(region.raw)[0].item())
        else:
            arguments.append(region and GlobalAddress(region.memory, region.dtype, spec.size))
    with loaded(checked.kernel) as function:
        named, used = bind(function, arguments, config)
        yield from launch(device, checked.cores or 1, function, arguments, named)
    return [attr.name for attr in config.attrs if attr.name not in used]


def _is_in_place(output: TensorSpec, twin: TensorSpec) -> bool:
    return (output.name, output.dtype, output.size) == (twin.name, twin.dtype, twin.size) and not twin.is_scalar


def _region(spec: TensorSpec, content: Array) -> Region:
    assert spec.dtype
    memory = Memory(spec.name, content, written=spec.direction == "input", is_global=True)
    return Region(memory, spec.dtype, 0, content.size * 8 // spec.dtype.bits)


def _zeros(spec: TensorSpec) -> Array:
    """Whole blocks, as the runtime allocates them, so that a kernel may copy past a ragged end."""
    assert spec.dtype
    return np.zeros(round_up(spec.dtype.nbytes(spec.size), BLOCK_BYTES), np.uint8)


def _load(checked: Checked, spec: TensorSpec) -> Region:
    dtype = spec.dtype
    assert dtype
    tensor = (
        Tensor(dtype, (), scalar_elements(dtype, spec.value).ravel())
        if spec.is_scalar
        else checked.workspace.open(spec)
    )
    if tensor.path and dtype.bits >= 8 and not tensor.size % dtype.per_block:
        return _region(spec, dtype.pack(tensor.raw()))
    content = _zeros(spec)
    with tensor.reader() as read:  # in pieces, so that it is never held twice
        for start in range(0, tensor.size, _READ_ELEMENTS):
            packed = dtype.pack(read(start, min(start + _READ_ELEMENTS, tensor.size)))
            content[dtype.nbytes(start) :][: packed.size] = packed
    return _region(spec, content)


def scalar_elements(dtype: DType, value: Any) -> Array:
    """Infinity and NaN come as text, and a complex value as [re, im]."""
    if dtype.is_integral:
        return dtype.encode(int(value))
    return dtype.encode(complex(*map(float, value)) if isinstance(value, list) else float(value))


def _collect(spec: TensorSpec, region: Region, device: Device) -> Tensor:
    access = Access(region, Span(spec.size))
    defined = access.defined()
    unwritten = None if defined is True else np.logical_not(defined)
    if unwritten is not None:
        note = _(
            "Nothing wrote {count:,} of the {size:,} elements of {name}, or the memory that they were made from. "
            "Such memory holds 0 here, and leftovers on a chip."
        )
        device.note(note.format(count=np.count_nonzero(unwritten), size=spec.size, name=spec.name))
    shape = spec.layout.storage if spec.layout else spec.shape or ()
    return Tensor(region.dtype, shape, access.read(), spec.name, unwritten, spec.layout)
