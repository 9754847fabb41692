"""Running a config in the emulator."""

import os
import sys
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from ascend_gui.config.input_data import MAX_BYTES
from ascend_gui.config.reference import function_in
from ascend_gui.config.workspace import Workspace, config_in
from ascend_gui.emulator.machine.core import Observer
from ascend_gui.errors import UserError
from ascend_gui.files import numbered, real, replacing, stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.user_files import Stamps, recording_reads
from ascend_gui.workflows.references.goldens import fraction_notes, reference_goldens
from ascend_gui.workflows.run.case import run_case
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import RunStopped

_LARGE_BYTES = 1 << 20


def tensor_bytes(checked: CheckedConfig) -> int:
    return sum(spec.dtype.nbytes(spec.size) for spec in checked.config.tensors if spec.dtype and not spec.is_absent)


def emulate(checked: CheckedConfig, observer: Observer | None = None) -> Job[Result]:
    """Runs a config on its data files, and writes no file. A user's kernel runs in this process."""
    require_runnable(checked)
    made_from = known_sources(checked)
    goldens = reference_goldens(checked) if checked.config.reference and not observer else {}
    try:
        with recording_reads(made_from) if checked.kernel else nullcontext():
            result = yield from run_case(checked, checked.workspace.open, observer)
    except RunStopped as stopped:
        stopped.made_from = made_from
        raise
    notes = [*_generated_notes(checked), *fraction_notes(checked.config, goldens), *result.notes]
    return replace(result, made_from=made_from, goldens=goldens, notes=notes)


def known_sources(checked: CheckedConfig) -> Stamps:
    """The files that a result depends on, as far as they are known before the run."""
    function = function_in(checked.config.reference, checked.workspace.folder)
    return {file: stamp_if_any(file) for file in (*checked.run_files, *([function.file] if function else []))}


def goldens_alone(checked: CheckedConfig) -> Job[Result]:
    """For a config that only a device can run: a result with the reference's goldens, and no output."""
    checked.refuse(checked.errors)
    made_from = known_sources(checked)
    yield 0
    return Result(checked, "", [], [], made_from=made_from, goldens=reference_goldens(checked))


def _generated_notes(checked: CheckedConfig) -> list[str]:
    """A misspelt path must not pass unnoticed."""
    unread = [spec for spec in checked.config.inputs if spec.data_file and spec.path in checked.workspace.in_memory]
    message = _("These inputs were generated in memory, since their files are missing or stale: {names}.")
    return [message.format(names=", ".join(spec.name for spec in unread))] if unread else []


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
    """Choose the output folder. Of the configs of one op_type, the first gets `output`, the next `output_2`."""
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


def require_runnable(checked: CheckedConfig) -> None:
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
    goldens = {(*spec.path, "data_file") for spec in checked.config.outputs}
    checked.refuse([error for error in checked.errors if error.path not in goldens])
