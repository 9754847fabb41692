"""Taking a config elsewhere: to another folder, or to ascendebug."""

import filecmp
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ascend_gui.config.document import Edit
from ascend_gui.config.edits import set_values
from ascend_gui.config.syntax import JsonFault, JsonPath
from ascend_gui.config.workspace import Workspace
from ascend_gui.emulator.chips import Chip
from ascend_gui.files import exists, numbered, replacing, stamp_if_any
from ascend_gui.workflows.check import Checked


def keep_files_found(checked: Checked, folder: Path, *, copy: bool) -> Edit:
    """The edit with which a config, once saved in `folder`, still finds its files.

    With `copy`, those in its old folder, which is about to vanish, are copied beside it. No file is replaced.
    """
    old = checked.workspace
    if copy and isinstance(checked.document.parsed, JsonFault):  # there is no telling which files it names
        for file in old.folder.glob("*"):
            if file != checked.document.path and stamp_if_any(file):
                _copied(file, folder)
    moved = replace(old, folder=folder)
    values: dict[JsonPath, object] = {}
    for (path, before), (_path, after) in zip(_files(checked, old), _files(checked, moved), strict=True):
        if copy and before.is_relative_to(old.folder):
            # A file that is still to be made must not turn out to be someone else's of that name.
            free = (each for each in numbered(folder / before.name) if not exists(each))
            kept = _copied(before, folder) if stamp_if_any(before) else next(free)
            if after == before:  # it was given as an absolute path
                values[path] = kept.as_posix()
            elif kept != after and (exists(kept) or exists(after)):
                values[path] = moved.spelling(kept)
        elif not stamp_if_any(before):
            continue
        elif not (exists(after) and after.samefile(before)) and not (old.config.gen_data and path[-1] == "data_file"):
            values[path] = before.as_posix()
    return set_values(checked.document, values)


def _files(checked: Checked, workspace: Workspace) -> Iterator[tuple[JsonPath, Path]]:
    config = workspace.config
    for spec in config.tensors:
        if spec.data_file:
            yield (*spec.path, "data_file"), workspace.data_path(spec)
    if config.data_script:
        yield ("data_script",), workspace.folder / config.data_script
    if config.kernel_source:
        path = "kernel_info", "kernel_source"
        is_listed = isinstance(checked.document.value_at(path), list)
        yield (*path, 0) if is_listed else path, workspace.folder / config.kernel_source


def _copied(file: Path, folder: Path) -> Path:
    copies = numbered(folder / file.name)
    copy = next(each for each in copies if not exists(each) or filecmp.cmp(file, each, shallow=False))
    if not exists(copy):
        with file.open("rb") as source, replacing(copy) as stream:
            shutil.copyfileobj(source, stream)
    return copy


def ascendebug_command(checked: Checked, chip: Chip | None) -> str:
    """Quoted for a POSIX shell, since ascendebug runs on Linux. Its results land where we look for them."""
    words = ["ascendebug", "kernel", "--backend", "cpu", "--json-file", checked.document.path.as_posix()]
    words += ["--work-dir", checked.workspace.operator_dirs[0].parent.as_posix()]
    if checked.document.root.child("params"):
        words += ["--repo-type", "minimalist"]
    if chip and chip.name.startswith(("Ascend", "Kirin")):
        version = chip.name.replace("310P-VectorCore", "310P3 --core-type VectorCore")
        words += ["--chip-version", *(version.lower() if version.startswith("Kirin") else version).split()]
    return shlex.join(words)
