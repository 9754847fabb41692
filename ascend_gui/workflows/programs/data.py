"""Running the scripts that make a program's inputs and goldens."""

import json
import re
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ascend_gui.bundled import resource
from ascend_gui.cpp.programs.scripts import Script
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import DType, find_dtype
from ascend_gui.tensors.shapes import Shape
from ascend_gui.workflows.configs.user_python import run_python
from ascend_gui.workflows.programs.work_copy import WorkCopy

_TAIL = 2000  # characters of output, which hold the cause of a failure


class Saved(NamedTuple):
    """What a raw file holds."""

    dtype: DType | None
    shape: Shape


def run_data_script(
    script: Script, copy: WorkCopy, variables: Mapping[str, str], deadline: float | None
) -> Job[dict[Path, Saved]]:
    """Gives the arrays that the script saved with `tofile`. What it prints goes to standard output."""
    log, tail = copy.folder.with_name("saved.jsonl"), ""
    log.write_bytes(b"")

    def show(text: str) -> None:
        nonlocal tail
        tail = (tail + text)[-_TAIL:]
        sys.stdout.write(text)

    arguments: list[Path | str] = [
        resource("run_data_script.py"),
        log,
        copy.twin(script.file),
        *copy.arguments(script.arguments),
    ]
    copy.make_folders([script.cwd])
    if (yield from _until(deadline, script, run_python(arguments, copy.twin(script.cwd), show, variables))):
        raise _failure(script, tail)
    copy.printed[script.file.name] = tail
    rows = map(json.loads, log.read_bytes().splitlines())
    return {Path(file): Saved(find_dtype(dtype), tuple(shape)) for file, dtype, shape in rows}


def _until(deadline: float | None, script: Script, run: Job[int]) -> Job[int]:
    with closing(run):
        while deadline is None or time.monotonic() < deadline:
            try:
                yield next(run)
            except StopIteration as end:
                return int(end.value)
    raise UserError(_("{script} was still running at the time limit, and was stopped.").format(script=script.file))


def _failure(script: Script, printed: str) -> UserError:
    if missing := re.search(r"No module named '([^'.]+)", printed):
        message = _(
            "{script} needs the module {name}, which this Python lacks. Set ASCEND_GUI_PYTHON to a Python that has it."
        )
        return UserError(message.format(script=script.file, name=missing[1]))
    last = printed.strip().rpartition("\n")[2][:300]
    return UserError(_("{script} failed, so the program has no data. {reason}").format(script=script.file, reason=last))
