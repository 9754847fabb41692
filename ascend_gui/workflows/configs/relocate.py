"""Taking a config elsewhere: to another folder, or to ascendebug."""

import filecmp
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import remove, set_values
from ascend_gui.config.model import OWN_KEYS, TensorSpec, read_config
from ascend_gui.config.provenance import RECORD, record_copy
from ascend_gui.config.reference import function_in
from ascend_gui.config.syntax import JsonFault, JsonPath
from ascend_gui.config.workspace import Workspace
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.files import copy_file, exists, local_path, numbered, real, stamp_if_any, unused
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.projects import project_of


def keep_files_found(checked: CheckedConfig, folder: Path, *, copy: bool) -> Edit:
    """The edit with which a config, once saved in `folder`, still finds its files.

    With `copy`, those in its old folder, which is about to vanish, are copied beside it. No file is replaced.
    """
    old = checked.workspace
    if copy and isinstance(checked.document.parsed, JsonFault):  # there is no telling which files it names
        for file in old.folder.glob("*"):
            if file != checked.document.path and file.name != RECORD and stamp_if_any(file):
                _copied(file, folder)
    moved = replace(old, folder=folder)
    values: dict[JsonPath, object] = {}
    scripted = {(*spec.path, "data_file"): spec for spec in old.config.tensors if old.config.gen_data}
    for (path, before), (_path, after) in zip(_files(checked, old), _files(checked, moved), strict=True):
        spec = scripted.get(path)
        if spec and folder != old.folder and stamp_if_any(before) and _is_in_data_dir(moved, spec):
            # The script writes this name, so the file moves and the name stays.
            first = moved.candidates(spec)[0]
            if (kept := _copied(before, first.parent)) != first:
                values[path] = Path(spec.data_file).with_name(kept.name).as_posix()
        elif copy and before.is_relative_to(old.folder):
            # A file that is still to be made must not turn out to be someone else's of that name.
            kept = _copied(before, folder) if stamp_if_any(before) else unused(folder / before.name)
            if after == before:  # it was given as an absolute path
                values[path] = kept.as_posix()
            elif kept != after and (exists(kept) or exists(after)):
                values[path] = moved.spelling(kept)
        elif not stamp_if_any(before):
            continue
        elif not (exists(after) and after.samefile(before)):
            values[path] = before.as_posix()
    function = function_in(old.config.reference, old.folder)
    if function and function != function_in(old.config.reference, folder):
        is_vanishing = copy and function.file.is_relative_to(old.folder) and stamp_if_any(function.file)
        file = Path(_copied(function.file, folder).name) if is_vanishing else function.file
        values["reference",] = str(function._replace(file=file))
    if checked.project and checked.project != project_of(old.config, folder / checked.document.path.name):
        goes_along = copy and checked.project.is_relative_to(old.folder)
        values["project",] = copied_project(checked.project, folder) if goes_along else checked.project.as_posix()
    return set_values(checked.document, values)


def copied_project(project: Path, folder: Path) -> str:
    """Gives the name of the copy."""
    copy = unused(folder / project.name)
    for part in "op_host", "op_kernel":
        shutil.copytree(project / part, copy / part)
    return copy.name


def _is_in_data_dir(workspace: Workspace, spec: TensorSpec) -> bool:
    return real(workspace.candidates(spec)[0]).is_relative_to(real(workspace.data_dir))


def _files(checked: CheckedConfig, workspace: Workspace) -> Iterator[tuple[JsonPath, Path]]:
    config = workspace.config
    for spec in config.tensors:
        if spec.data_file:
            yield (*spec.path, "data_file"), workspace.data_path(spec)
    if config.data_script:
        yield ("data_script",), workspace.folder / config.data_script
    path = "kernel_info", "kernel_source"
    sources = checked.document.value_at(path)
    for place in [(*path, index) for index in range(len(sources))] if isinstance(sources, list) else [path]:
        if isinstance(source := checked.document.value_at(place), str) and source:
            yield place, workspace.folder / local_path(source)


def _copied(file: Path, folder: Path) -> Path:
    copies = numbered(folder / file.name)
    copy = next(each for each in copies if not exists(each) or filecmp.cmp(file, each, shallow=False))
    if not exists(copy):
        copy_file(file, copy)
        record_copy(file, copy)
    return copy


def without_own_keys(document: Document) -> Document:
    """The config as the vendor's tools know it."""
    recipes = [(*spec.path, "generate") for spec in read_config(document).tensors]
    own = [path for path in (*((key,) for key in OWN_KEYS), *recipes) if document.root.find(path)]
    return document.apply(remove(document, *own)) if own else document


def _file_for_vendor(checked: CheckedConfig) -> Path:
    """The config's own file, or else a copy in the work folder without our keys and with absolute paths."""
    if without_own_keys(checked.document) == checked.document:
        return checked.document.path
    workspace = checked.workspace
    paths = {path: file.as_posix() for path, file in _files(checked, workspace)}
    if workspace.config.gen_data:  # the script writes these names
        paths = {path: file for path, file in paths.items() if path[-1] != "data_file"}
    copy = without_own_keys(checked.document.apply(set_values(checked.document, paths)))
    copy = replace(copy, path=workspace.operator_dirs[0] / "for_ascendebug" / checked.document.path.name)
    copy.path.parent.mkdir(parents=True, exist_ok=True)
    copy.save()
    return copy.path


def ascendebug_command(checked: CheckedConfig, chip: Chip | None) -> str:
    """The ascendebug command for a config, quoted for a POSIX shell. It writes where we look for results."""
    words = ["ascendebug", "kernel", "--backend", "cpu", "--json-file", _file_for_vendor(checked).as_posix()]
    words += ["--work-dir", checked.workspace.operator_dirs[0].parent.as_posix()]
    if checked.document.root.child("params"):
        words += ["--repo-type", "minimalist"]
    if chip and chip.name.startswith(("Ascend", "Kirin")):
        version = chip.name.replace("310P-VectorCore", "310P3 --core-type VectorCore")
        words += ["--chip-version", *(version.lower() if version.startswith("Kirin") else version).split()]
    return shlex.join(words)
