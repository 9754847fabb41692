"""Running a config's `data_script` as ascendebug does: `python SCRIPT CONFIG DATA_FOLDER`."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_gui.config.document import Document
from ascend_gui.config.edits import make_strict
from ascend_gui.errors import UserError
from ascend_gui.files import exists, stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.workflows.check import Checked
from ascend_gui.workflows.generate import Written, refuse_unsound

_POLL_SECONDS = 0.05


def script_files(checked: Checked) -> list[Path]:
    """Those that the script should write."""
    names = (spec.data_file for spec in checked.config.tensors if spec.is_stored and spec.data_file)
    return list(dict.fromkeys(checked.workspace.data_dir / name for name in names))


def run_script(checked: Checked, show: Callable[[str], object], *, force: bool = False) -> Job[Written]:
    """`show` gets the script's output as it comes, on the job's thread."""
    workspace, script, files = checked.workspace, checked.workspace.script, script_files(checked)
    assert script
    refuse_unsound(checked, checked.config.tensors)
    before = {file: stamp_if_any(file) for file in files}
    if not force and (present := [file for file in files if before[file]]):
        if len(present) == len(files):
            return Written([], [_("All the data exists, so the script was not run. Give --force to run it.")])
        raise UserError(_("The script would replace {file}. Give --force to allow that.").format(file=present[0]))
    if not exists(script):
        raise UserError(_("The script {file} does not exist. Check the path.").format(file=script))
    stamp(script)  # which refuses a folder or a pipe
    workspace.data_dir.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="ascend-gui-") as scratch:
        arguments = script, _readable_config(checked.document, Path(scratch)), workspace.data_dir
        status = yield from _execute([*_python(), *map(str, arguments)], workspace.folder, Path(scratch) / "log", show)
    if status:
        message = _(
            "{script} failed with exit code {code}. Its output says why. "
            "If it lacks a module, set ASCEND_GUI_PYTHON to a Python that has it."
        )
        raise UserError(message.format(script=script, code=status))
    if missing := [str(file) for file in files if not exists(file)]:
        message = _("{script} did not write {files}. It should write into the folder that is its second argument.")
        raise UserError(message.format(script=script, files=", ".join(missing)))
    return Written([file for file in files if stamp_if_any(file) != before[file]])


def _python() -> list[str]:
    """Scripts often need torch, which lives in the user's environment rather than ours."""
    if not (chosen := os.environ.get("ASCEND_GUI_PYTHON")):
        return [sys.executable, "--as-python"] if getattr(sys, "frozen", False) else [sys.executable]
    if not (found := shutil.which(chosen)):
        raise UserError(_("ASCEND_GUI_PYTHON names {file}, which is not a program. Check it.").format(file=chosen))
    return [str(Path(found).absolute())]


def _readable_config(document: Document, scratch: Path) -> Path:
    """The config's own file if `json.load` would find this text in it, or else a strict copy."""
    strict = document.apply(make_strict(document)).text.encode(errors="replace")
    if exists(document.path) and document.path.read_bytes() == strict:
        return document.path
    copy = scratch / document.path.name
    copy.write_bytes(strict)
    return copy


def _execute(command: list[str], folder: Path, log: Path, show: Callable[[str], object]) -> Job[int]:
    """Output goes through a file, which unlike a pipe can be polled on every system."""
    environment = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    with log.open("wb") as sink, log.open(encoding="utf-8", errors="replace") as output:
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        )
        try:
            with _guarding(child.pid):
                while child.returncode is None:
                    yield 0
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_POLL_SECONDS)
                    if text := output.read():
                        show(text)
        finally:
            child.kill()
            child.wait()
    return child.returncode


@contextmanager
def _guarding(group: int) -> Iterator[None]:
    """Unless the block runs to its end, a guard kills the script and all that it started: even if we are killed."""
    if sys.platform == "win32":
        yield
        return
    # However we end, the guard's pipe closes. Only a line from us spares the script.
    command = ["/bin/sh", "-c", f"read spared || kill -s KILL -- -{group}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as guard:
        yield
        guard.communicate(b"\n")
