"""Finding a C++ compiler that will do, and running it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import gettempdir
from typing import NamedTuple

from ascend_gui.cpp import cache
from ascend_gui.cpp.processes import started
from ascend_gui.errors import UserError
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, run_job

_SYSTEM_NAMES = "g++", "clang++", "c++"
_POLL_SECONDS = 0.02
_PROBE = b"_Float16 halves(_Float16 x) { return x + x; }\ninline constexpr int since_cpp17 = 1;\n"
INSTALL_COMMAND = sys.executable, "-m", "pip", "install", "ziglang>=0.14"


class NoCompiler(UserError):
    """The window and `./run` answer it with an offer to run INSTALL_COMMAND."""


class Compiler(NamedTuple):
    command: tuple[str, ...]
    is_clang: bool
    version: str  # changes when the program does

    @property
    def is_zig(self) -> bool:
        return Path(self.command[0]).stem == "zig"


def find_compiler() -> Job[Compiler]:
    """`CXX`; else a system compiler that has `_Float16`; else the one of the ziglang package."""
    if chosen := os.environ.get("CXX"):
        words = [chosen] if shutil.which(chosen) else shlex.split(chosen, posix=os.name == "posix")
        if compiler := (yield from _probed(words)):
            return compiler
        message = _("CXX is “{command}”, which is not a C++17 compiler with _Float16. Unset it, or name another.")
        raise UserError(message.format(command=chosen))
    for command in _candidates():
        if compiler := (yield from _probed(command)):
            return compiler
    if getattr(sys, "frozen", False):
        raise UserError(_("C++ kernels need a compiler. Install g++ 12, clang 15 or zig, or a later one, on the PATH."))
    message = _("C++ kernels need a compiler. Install g++ 12 or clang 15, or a later one; or run: {command}")
    raise NoCompiler(message.format(command=shlex.join(INSTALL_COMMAND)))


def _candidates() -> Iterator[Sequence[str]]:
    yield from ([name] for name in _SYSTEM_NAMES)
    yield "zig", "c++"
    if (package := find_spec("ziglang")) and package.origin:
        yield str(Path(package.origin).with_name("zig")), "c++"


def _probed(command: Sequence[str]) -> Job[Compiler | None]:
    if not command or not (program := shutil.which(command[0])):
        return None
    command = program, *command[1:]
    answer = cache.entry(".compiler", command, stamp(Path(program)))
    if not cache.is_cached(answer):
        with cache.making(answer) as draft:
            (source := draft.with_suffix(".cpp")).write_bytes(_PROBE)
            status, printed = yield from run_tool([*command, "-std=c++17", "-c", source, "-o", draft.with_suffix(".o")])
            if not status:
                _status, macros = yield from run_tool([*command, "-dM", "-E", source])
                draft.write_text("clang" if "__clang__" in macros else "gcc")
            elif "_Float16" in printed or "c++17" in printed:  # it is too old; any other failure may pass
                draft.write_text("")
    kind = answer.read_text() if answer.exists() else ""
    return Compiler(command, kind == "clang", answer.stem) if kind else None


def run_tool(command: Sequence[str | Path]) -> Job[tuple[int, str]]:
    """Gives a program's exit status and all that it printed. Closing the job ends it."""
    environment = os.environ | {"LC_ALL": "C"}  # we read its messages
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with started(command, env=environment, **pipes) as tool:
        printed = None
        while printed is None:
            yield 0
            with suppress(subprocess.TimeoutExpired):
                printed = tool.communicate(timeout=_POLL_SECONDS)[0].decode(errors="replace")
    is_full = tool.returncode and re.search("No space left on device|Disk quota exceeded|NoSpaceLeft", printed)
    if is_full and command != INSTALL_COMMAND:  # pip names its own folder
        message = _("The compiler ran out of disk space. Make room in {builds} and in the temporary folder, {folder}.")
        raise UserError(message.format(builds=cache.cache_folder(), folder=os.environ.get("TMPDIR") or gettempdir()))
    return tool.returncode, printed


if __name__ == "__main__":  # ./run asks whether there is a compiler
    try:
        run_job(find_compiler())
    except UserError:
        sys.exit(1)
