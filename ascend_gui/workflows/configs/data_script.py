"""Running a config's `data_script` as ascendebug does: `python SCRIPT CONFIG DATA_FOLDER`."""

import filecmp
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_gui.config.document import Document
from ascend_gui.config.edits import make_strict
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.provenance import record_generated, stale_tensors, unchanged_generated
from ascend_gui.config.workspace import Workspace, base_name
from ascend_gui.errors import UserError
from ascend_gui.files import copy_file, exists, stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.workflows.configs.backups import restoring
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.generate import Written, refuse_misnamed, refuse_unsound
from ascend_gui.workflows.configs.user_python import run_python

_USUAL_FOLDERS = ("", "input", "output")  # in the config's folder, where the scripts of the vendor's samples write
_DATA_SUFFIXES = (".bin", ".npy")


def script_files(checked: CheckedConfig) -> list[Path]:
    """The files that the script may write: the config's data, and other data in the usual folders."""
    workspace = checked.workspace
    folders = workspace.data_dir, *(workspace.folder / name for name in _USUAL_FOLDERS)
    others = (file for folder in folders for file in folder.glob("*") if file.suffix.lower() in _DATA_SUFFIXES)
    named = (file for spec in _scripted(workspace) for file in _places(workspace, spec))
    return list(dict.fromkeys((*named, *others)))


def run_script(checked: CheckedConfig, show: Callable[[str], object], *, force: bool = False) -> Job[Written]:
    """Run the data script. `show` gets its output, on the job's thread. A failure leaves the data unchanged."""
    workspace, specs = checked.workspace, _scripted(checked.workspace)
    refuse_unsound(checked, checked.config.tensors)
    refuse_misnamed(checked, specs)
    stale = {spec.path for spec in stale_tensors(workspace)}
    files = script_files(checked)
    spare = unchanged_generated(files) if stale else set()  # the script makes them all together
    present = [workspace.data_path(spec) for spec in specs if workspace.has_data(spec)]
    if not force:
        if present and len(present) == len(specs) and not stale:
            return Written([], [_("All the data exists, so the script was not run. Give --force to run it.")])
        _refuse_replacing([file for file in present if file not in spare])
    with restoring(files) as backups:
        before = {file: stamp_if_any(file) for file in backups}
        yield from _run(checked, show)
        changed = {file for file in files if stamp_if_any(file) not in (None, before.get(file))}
        if not force:
            _refuse_replacing([file for file in backups if file not in spare and not _same(file, backups[file])])
        made = [(file, spec) for spec in specs for file in _places(workspace, spec) if file in changed]
        done = {spec.path for _file, spec in made}
        unmade = (spec for spec in specs if spec.path not in done)
        if missing := [spec.data_file for spec in unmade if spec.path in stale or not workspace.has_data(spec)]:
            message = _("{script} did not write {files}. It should write into the folder that is its second argument.")
            raise UserError(message.format(script=workspace.script, files=", ".join(missing)))
        firsts = {spec.path: file for file, spec in reversed(made)}
        found = [(_found(workspace, spec, firsts[spec.path]), spec) for spec in specs if spec.path in done]
        record_generated([*made, *found], checked.config)
    return Written(list(dict.fromkeys(file for file, _spec in found)))


def _scripted(workspace: Workspace) -> list[TensorSpec]:
    return [spec for spec in workspace.config.tensors if spec.is_stored and spec.data_file]


def _places(workspace: Workspace, spec: TensorSpec) -> list[Path]:
    """The paths at which a script may write this tensor. There are several only for a bare file name."""
    folders = _USUAL_FOLDERS if spec.data_file == base_name(spec.data_file) else ()
    return [*workspace.candidates(spec), *(workspace.folder / name / spec.data_file for name in folders)]


def _found(workspace: Workspace, spec: TensorSpec, file: Path) -> Path:
    """Find the file that the script wrote. If the lookup would miss it, copy it to where the lookup tries first."""
    if file != workspace.data_path(spec):
        copy_file(file, workspace.candidates(spec)[0])
    return workspace.data_path(spec)


def _same(file: Path, backup: Path) -> bool:
    return exists(file) and filecmp.cmp(file, backup, shallow=False)


def _refuse_replacing(files: list[Path]) -> None:
    if files:
        raise UserError(_("The script would replace {file}. Give --force to allow that.").format(file=files[0]))


def _run(checked: CheckedConfig, show: Callable[[str], object]) -> Job[None]:
    workspace, script = checked.workspace, checked.workspace.script
    assert script
    if not exists(script):
        raise UserError(_("The script {file} does not exist. Check the path.").format(file=script))
    stamp(script)  # which refuses a folder or a pipe
    workspace.data_dir.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="ascend-gui-") as scratch:
        arguments = script, _readable_config(checked.document, Path(scratch)), workspace.data_dir
        status = yield from run_python(arguments, workspace.folder, show)
    if status:
        message = _(
            "{script} failed with exit code {code}. Its output says why. "
            "If it lacks a module, set ASCEND_GUI_PYTHON to a Python that has it."
        )
        raise UserError(message.format(script=script, code=status))


def _readable_config(document: Document, scratch: Path) -> Path:
    """The config's own file if `json.load` would find this text in it, or else a strict copy."""
    strict = document.apply(make_strict(document)).text.encode(errors="replace")
    if exists(document.path) and document.path.read_bytes() == strict:
        return document.path
    copy = scratch / document.path.name
    copy.write_bytes(strict)
    return copy
