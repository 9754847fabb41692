"""Writing a config's data: inputs from a recipe, and goldens from a result."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from ascend_gui.config.checks.files import why_foreign
from ascend_gui.config.input_data import input_blocks
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.provenance import record_generated, recorded_recipe, stale_tensors
from ascend_gui.errors import UserError
from ascend_gui.files import CODE_SUFFIXES, exists, is_foreign, real, replacing
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.generating import Recipe
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.saved_goldens import remember_saved

_BLOCK = 1 << 20
_KEPT_SUFFIXES = *CODE_SUFFIXES, ".sh", ".json", ".ini"


@dataclass(frozen=True)
class Written:
    files: list[Path]
    notes: list[str] = field(default_factory=list)


def stored_inputs(checked: CheckedConfig) -> list[TensorSpec]:
    return [spec for spec in checked.config.inputs if spec.is_stored]


def refuse_unsound(checked: CheckedConfig, specs: Sequence[TensorSpec]) -> None:
    """Raise if the text or these tensors have an error. Other errors do not prevent making their data."""
    paths = {spec.path for spec in specs}
    faults = [error for error in checked.errors if not error.about_data]
    faults += [each for each in checked.problems if "generate" in each.path]  # a misspelt range would be ignored
    checked.refuse([fault for fault in faults if not fault.path or fault.path[:2] in paths or fault.path[:3] in paths])


def due_inputs(checked: CheckedConfig) -> list[TensorSpec]:
    """The inputs with no data, or with stale data that we generated. Writing them loses nothing."""
    stale = {spec.path for spec in stale_tensors(checked.workspace)}
    return [spec for spec in stored_inputs(checked) if spec.path in stale or not checked.workspace.has_data(spec)]


def outdated_inputs(checked: CheckedConfig) -> list[tuple[TensorSpec, Recipe]]:
    """The stale inputs that we generated from a recipe, each with it. A script's files are not among them."""
    workspace = checked.workspace
    stale = (spec for spec in stale_tensors(workspace) if spec.direction == "input" and not workspace.script)
    return [(spec, recipe) for spec in stale if (recipe := recorded_recipe(workspace.data_path(spec)))]


def regenerate(checked: CheckedConfig) -> Job[Written]:
    files = []
    for spec, recipe in outdated_inputs(checked):
        files += (yield from generate_inputs(checked, [spec], recipe)).files
    return Written(files)


def generate_missing(
    checked: CheckedConfig, recipe: Recipe, *, force: bool = False, overrule: bool = False
) -> Job[Written]:
    refuse_unsound(checked, checked.config.inputs)
    specs = stored_inputs(checked) if force else due_inputs(checked)
    written = yield from generate_inputs(checked, specs, recipe, overrule=overrule)
    if len(specs) < len(stored_inputs(checked)):
        written.notes.append(_("The inputs that exist were kept. Give --force to replace them."))
    return written


def generate_inputs(
    checked: CheckedConfig, specs: Sequence[TensorSpec], recipe: Recipe, *, overrule: bool = False
) -> Job[Written]:
    """Write the inputs' files, replacing any that exist. If one cannot be written, none is.

    A tensor's own recipe wins over the given one, unless `overrule` is set.
    """
    refuse_unsound(checked, specs)
    plans: dict[Path, tuple[TensorSpec, Iterator[Array]]] = {}
    files = list(files_to_write(checked, specs))
    for spec, file in zip(specs, files, strict=True):
        blocks = input_blocks(spec, recipe, None if overrule else spec.recipe)
        first, _its_blocks = plans.setdefault(file, (spec, blocks))
        if (first.dtype, first.size) != (spec.dtype, spec.size):
            message = _("{one} and {other} name the same file, but differ in dtype or size. Give each its own.")
            raise UserError(message.format(one=first.name, other=spec.name))
    with ExitStack() as drafts:
        for number, (file, (spec, blocks)) in enumerate(plans.items()):
            yield from subjob(_write(drafts, file, spec, blocks), number / len(plans), (number + 1) / len(plans))
    record_generated(zip(files, specs, strict=True), recipes=dict.fromkeys(files, recipe))
    workspace = checked.workspace
    stale = [spec.data_file for spec in checked.config.outputs if plans and workspace.has_data(spec)]
    note = _("The goldens are stale now, since they belong to other inputs: {files}.").format(files=", ".join(stale))
    return Written(list(plans), [note] if stale else [])


def save_golden(checked: CheckedConfig, spec: TensorSpec, tensor: Tensor) -> Job[Written]:
    (file,) = files_to_write(checked, [spec])
    with ExitStack() as drafts, tensor.reader() as read:
        blocks = (read(start, min(start + _BLOCK, tensor.size)) for start in range(0, tensor.size, _BLOCK))
        yield from _write(drafts, file, spec, blocks)
    remember_saved(checked, spec, file)
    return Written([file])


def files_to_write(checked: CheckedConfig, specs: Sequence[TensorSpec]) -> Iterator[Path]:
    """The file to write for each tensor. It must lie in our folders, since the config may come from a stranger."""
    workspace, directions = checked.workspace, {spec.direction for spec in specs}
    folders = [real(folder) for folder in (workspace.folder, *workspace.operator_dirs)]
    rivals = (
        other for other in checked.config.tensors if other.direction not in directions or _is_other_golden(other, specs)
    )
    refuse_misnamed(checked, specs, [workspace.data_path(other) for other in rivals if other.data_file])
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
        yield file


def _is_other_golden(spec: TensorSpec, specs: Sequence[TensorSpec]) -> bool:
    return spec.direction == "output" and all(spec.path != each.path for each in specs)


def refuse_misnamed(checked: CheckedConfig, specs: Sequence[TensorSpec], taken: Sequence[Path] = ()) -> None:
    """Raise if data would replace source code, the config or a `taken` file, or go to a missing drive."""
    workspace, config = checked.workspace, checked.config
    named = (workspace.folder / name for name in (config.kernel_source, config.data_script) if name)
    used = set(map(real, (checked.document.path, *named, *taken)))
    for spec in (spec for spec in specs if spec.data_file):
        if is_foreign(spec.data_file):
            raise UserError(why_foreign(spec))
        file = workspace.candidates(spec)[0]
        if (place := real(file)) in used or (place.suffix.lower() in _KEPT_SUFFIXES and exists(place)):
            message = _("{file} has another use, so it is not written. Give {name} a data_file of its own.")
            raise UserError(message.format(file=file, name=spec.name))


def _write(drafts: ExitStack, file: Path, spec: TensorSpec, blocks: Iterator[Array]) -> Job[None]:
    """Write a draft of the file. It replaces the file only when `drafts` closes without an error."""
    assert spec.dtype
    free = shutil.disk_usage(next(filter(exists, file.parents))).free
    needed = spec.dtype.nbytes(spec.size)
    if needed > free:
        message = _("{file} needs {needed:,} bytes, but its disk has {free:,} free. Use a smaller shape.")
        raise UserError(message.format(file=file, needed=needed, free=free))
    is_npy = file.suffix.lower() == ".npy"
    file.parent.mkdir(parents=True, exist_ok=True)
    with drafts.enter_context(replacing(file, durable=False)) as stream:
        if is_npy:
            _begin_npy(stream, spec)
        done = 0
        for raw in blocks:
            stream.write(raw.tobytes() if is_npy else spec.dtype.pack(raw).data)
            done += raw.size
            yield done / max(spec.size, 1)


def _begin_npy(stream: BinaryIO, spec: TensorSpec) -> None:
    """Write the .npy header. A dtype that NumPy lacks is saved as its bit codes."""
    assert spec.dtype
    stored = np.dtype(bool) if spec.dtype.kind == "bool" else spec.dtype.storage
    npy.write_array_header_1_0(stream, {"descr": stored.str, "fortran_order": False, "shape": spec.stored_shape})
