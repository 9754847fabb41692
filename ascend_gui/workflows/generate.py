"""Writing a config's data: inputs from a recipe, and goldens from a result."""

import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from ascend_gui.config.findings import excerpt
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.values import holds
from ascend_gui.errors import UserError
from ascend_gui.files import exists, real, replacing
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, stage
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.generating import Recipe, generated_blocks, whole_elements
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.check import Checked

_BLOCK = 1 << 20


@dataclass(frozen=True)
class Written:
    files: list[Path]
    notes: list[str] = field(default_factory=list)


def stored_inputs(checked: Checked) -> list[TensorSpec]:
    return [spec for spec in checked.config.inputs if spec.is_stored]


def refuse_unsound(checked: Checked, specs: Sequence[TensorSpec]) -> None:
    """Only the faults of the text and of these tensors keep their data from being made."""
    paths = {spec.path for spec in specs}
    faults = (error for error in checked.errors if not error.about_data)
    checked.refuse([fault for fault in faults if not fault.path or fault.path[:2] in paths or fault.path[:3] in paths])


def own_recipe(checked: Checked, spec: TensorSpec) -> Any:
    """What the tensor's entry says of its values: a `pattern` and a `range`, or the `values` themselves."""
    return checked.document.value_at((*spec.path, "generate"))


def generate_missing(checked: Checked, recipe: Recipe, *, force: bool = False, overrule: bool = False) -> Job[Written]:
    refuse_unsound(checked, checked.config.inputs)
    specs = [spec for spec in stored_inputs(checked) if force or not checked.workspace.has_data(spec)]
    written = yield from generate_inputs(checked, specs, recipe, overrule=overrule)
    if len(specs) < len(stored_inputs(checked)):
        written.notes.append(_("The inputs that exist were kept. Give --force to replace them."))
    return written


def generate_inputs(
    checked: Checked, specs: Sequence[TensorSpec], recipe: Recipe, *, overrule: bool = False
) -> Job[Written]:
    """Replaces what is there. Nothing is written unless every one of them can be.

    A tensor's own recipe counts before the given one, unless that is to `overrule` it.
    """
    refuse_unsound(checked, specs)
    plans: dict[Path, tuple[TensorSpec, Iterator[Array]]] = {}
    for spec, file in zip(specs, targets(checked, specs), strict=True):
        blocks = _blocks(spec, recipe, None if overrule else own_recipe(checked, spec))
        first, _its_blocks = plans.setdefault(file, (spec, blocks))
        if (first.dtype, first.size) != (spec.dtype, spec.size):
            message = _("{one} and {other} name the same file, but differ in dtype or size. Give each its own.")
            raise UserError(message.format(one=first.name, other=spec.name))
    for number, (file, (spec, blocks)) in enumerate(plans.items()):
        yield from stage(_write(file, spec, blocks), number / len(plans), (number + 1) / len(plans))
    workspace = checked.workspace
    stale = [spec.data_file for spec in checked.config.outputs if plans and workspace.has_data(spec)]
    note = _("The goldens are stale now, since they belong to other inputs: {files}.").format(files=", ".join(stale))
    return Written(list(plans), [note] if stale else [])


def save_golden(checked: Checked, spec: TensorSpec, tensor: Tensor) -> Job[Written]:
    (file,) = targets(checked, [spec])
    with tensor.reader() as read:
        blocks = (read(start, min(start + _BLOCK, tensor.size)) for start in range(0, tensor.size, _BLOCK))
        yield from _write(file, spec, blocks)
    return Written([file])


def targets(checked: Checked, specs: Sequence[TensorSpec]) -> Iterator[Path]:
    """For each, where the lookup tries first. A config may be a stranger's, so it cannot lead us just anywhere."""
    workspace, directions = checked.workspace, {spec.direction for spec in specs}
    folders = [real(folder) for folder in (workspace.folder, *workspace.operator_dirs)]
    others = (other for other in checked.config.tensors if other.direction not in directions and other.data_file)
    taken = {real(checked.document.path), *(real(workspace.candidates(other)[0]) for other in others)}
    for spec in specs:
        if not spec.data_file:
            raise UserError(workspace.why_no_data(spec))
        file = workspace.candidates(spec)[0]
        place = real(file)
        if not any(map(place.is_relative_to, folders)):
            message = _(
                "{file} lies outside the config's folder and the work folder, so it is not written. "
                "Give {name} a data_file inside one of them."
            )
            raise UserError(message.format(file=place, name=spec.name))
        if place in taken:
            message = _(
                "{file} has another use in this config, so it is not written. Give {name} a data_file of its own."
            )
            raise UserError(message.format(file=file, name=spec.name))
        yield file


def _blocks(spec: TensorSpec, recipe: Recipe, own: dict[str, Any] | None) -> Iterator[Array]:
    assert spec.dtype
    if own and "values" in own:
        return iter([_listed(spec, own["values"])])
    if own:
        limits = tuple(own["range"]) if "range" in own else None
        recipe = replace(recipe, pattern=own.get("pattern", "uniform"), limits=limits)
    try:
        return generated_blocks(recipe, spec.dtype, spec.size, spec.name, spec.layout)
    except UserError as error:
        raise UserError(f"{spec.name}: {error}") from error


def _listed(spec: TensorSpec, values: list[Any]) -> Array:
    """They fill the shape as the config writes it, which may be a layout's logical one."""
    dtype, layout, count = spec.dtype, spec.layout, math.prod(spec.shape or ())
    assert dtype
    if len(values) != count:
        message = _("The shape of {name} has the size {count:,}, but its list of values {listed:,}. Make them agree.")
        raise UserError(message.format(name=spec.name, count=count, listed=len(values)))
    for value in values:
        if not holds(dtype, value):
            message = _("{value} is not a value of {dtype}.").format(value=excerpt(value), dtype=dtype)
            raise UserError(f"{spec.name}: {message}")
    raw = whole_elements(dtype, values) if dtype.is_integral else dtype.encode(np.array(values, np.float64))
    return layout.to_storage(raw) if layout and layout.shape == spec.shape else raw


def _write(file: Path, spec: TensorSpec, blocks: Iterator[Array]) -> Job[None]:
    assert spec.dtype
    free = shutil.disk_usage(next(filter(exists, file.parents))).free
    needed = spec.dtype.nbytes(spec.size)
    if needed > free:
        message = _("{file} needs {needed:,} bytes, but its disk has {free:,} free. Use a smaller shape.")
        raise UserError(message.format(file=file, needed=needed, free=free))
    is_npy = file.suffix.lower() == ".npy"
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file, durable=False) as stream:
        if is_npy:
            _begin_npy(stream, spec)
        done = 0
        for raw in blocks:
            stream.write(raw.tobytes() if is_npy else spec.dtype.pack(raw).data)
            done += raw.size
            yield done / max(spec.size, 1)


def _begin_npy(stream: BinaryIO, spec: TensorSpec) -> None:
    """A dtype that NumPy lacks is saved as its codes."""
    assert spec.dtype
    stored = np.dtype(bool) if spec.dtype.kind == "bool" else spec.dtype.storage
    shape = spec.layout.storage if spec.layout else spec.shape
    npy.write_array_header_1_0(stream, {"descr": stored.str, "fortran_order": False, "shape": shape})
