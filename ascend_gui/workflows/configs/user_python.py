"""Running a user's script in the Python that they chose."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_gui.cpp.processes import limit_printed
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.termination import kill_group, run_if_killed

_POLL_SECONDS = 0.05


def run_python(
    arguments: Iterable[Path | str], folder: Path, show: Callable[[str], object], variables: Mapping[str, str] = {}
) -> Job[int]:
    """Gives the exit status. `show` gets the output as it comes. Closing the job ends the script."""
    with TemporaryDirectory(prefix="ascend-gui-") as scratch:
        return (
            yield from _execute([*users_python(), *map(str, arguments)], folder, Path(scratch) / "log", show, variables)
        )


def own_python() -> list[str]:
    return [sys.executable, "--as-python"] if getattr(sys, "frozen", False) else [sys.executable]


def users_python() -> list[str]:
    """The Python that runs scripts. They often need torch, which lives in the user's environment."""
    if not (chosen := os.environ.get("ASCEND_GUI_PYTHON")):
        return own_python()
    if not (found := shutil.which(chosen)):
        raise UserError(_("ASCEND_GUI_PYTHON names {file}, which is not a program. Check it.").format(file=chosen))
    return [str(Path(found).absolute())]


def _execute(
    command: list[str], folder: Path, log: Path, show: Callable[[str], object], variables: Mapping[str, str]
) -> Job[int]:
    """Run the script's process. Its output goes to a file, which unlike a pipe can be polled on every system."""
    environment = {**os.environ, **variables} | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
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
                    limit_printed(log.stat().st_size)
                    if text := output.read():
                        show(text)
        finally:
            child.kill()
            child.wait()
    return child.returncode


@contextmanager
def _guarding(group: int) -> Iterator[None]:
    """The script's children end with it, if the block ends early or we are killed."""
    with run_if_killed(["/bin/sh", "-c", f"kill -s KILL -- -{group} 2>/dev/null"]):
        try:
            yield
        except BaseException:
            kill_group(group)
            raise
