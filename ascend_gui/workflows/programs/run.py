"""Building a folder's program, making its data, and running it in the emulator."""

import filecmp
import os
import re
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO

from ascend_gui.cpp.build import build
from ascend_gui.cpp.compile_errors import BuildError
from ascend_gui.cpp.programs.acl import Runtime
from ascend_gui.cpp.programs.aclnn.calls import AclnnCalls
from ascend_gui.cpp.programs.aclnn.operators import Operator, find_operator
from ascend_gui.cpp.programs.folder import Overrides, ProgramFolder, read_program
from ascend_gui.cpp.programs.printed import Printed
from ascend_gui.cpp.programs.scripts import DATA_SUFFIXES, is_golden
from ascend_gui.cpp.programs.units import aclnn_calls, code_by_source, units_of
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.in_program import HOST_REQUESTS
from ascend_gui.cpp.refusals import refuse_unemulated
from ascend_gui.cpp.server import run_program
from ascend_gui.emulator.machine.chips import CHIPS, Chip
from ascend_gui.emulator.machine.core import Device, Observer
from ascend_gui.errors import UserError
from ascend_gui.files import stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob
from ascend_gui.workflows.programs.data import Saved, run_data_script
from ascend_gui.workflows.programs.outputs import Outputs
from ascend_gui.workflows.programs.results import ProgramResult
from ascend_gui.workflows.programs.work_copy import WorkCopy, make_copy
from ascend_gui.workflows.run.stop import RunStopped, keeping_steps

_NAMED_INPUT_BYTES = 64 << 20


class _Run(NamedTuple):
    status: int
    printed: Printed
    runtime: Runtime
    aclnn: AclnnCalls


@dataclass(frozen=True)
class _Built:
    program: ProgramFolder
    chip: Chip
    executable: Path
    operators: Mapping[str, Operator]  # by the name of their aclnn call
    sources: list[Path]

    def run(self, copy: WorkCopy, runtime: Runtime, shown: TextIO | None) -> Job[_Run]:
        program, printed = self.program, Printed(shown)
        arguments, cwd = copy.arguments(program.arguments), copy.twin(program.cwd)
        with redirect_stdout(printed), AclnnCalls(self.operators, runtime) as aclnn:
            requests = HOST_REQUESTS | runtime.requests() | aclnn.requests()
            running = run_program(
                runtime.device, self.executable, arguments, cwd=cwd, requests=requests, variables=program.exported
            )
            status = yield from keeping_steps(runtime.device, running)
        printed.finish()
        return _Run(status, printed, runtime, aclnn)


def run_folder(
    program: ProgramFolder, work_dir: Path | None = None, timeout: float | None = None
) -> Job[ProgramResult]:
    """Gives a result that is not judged yet. What the scripts and the program print goes to standard output.

    The data scripts have `timeout` seconds, and so has the program.
    """
    built = yield from subjob(_build(program), 0, 0.4)
    made_from = {file: stamp_if_any(file) for file in (*built.sources, *program.read_from)}
    copy = yield from make_copy(program.folder, work_dir)
    saved: dict[Path, Saved] = {}
    copy.make_folders(program.made_folders)
    deadline = None if timeout is None else time.monotonic() + timeout
    for script in program.data_scripts:
        saved |= yield from run_data_script(script, copy, program.exported, deadline)
    made = copy.written()
    copy.make_folders([program.cwd, program.cwd / "output", *(check.output.parent for check in program.checks)])
    copy.forget_writes()
    device = Device(built.chip, timeout=timeout)
    try:
        run = yield from subjob(built.run(copy, Runtime(device, _inputs(copy)), sys.stdout), 0.5, 0.9)
    except RunStopped as stopped:
        stopped.made_from, stopped.program, stopped.copy = made_from, program, copy
        raise
    made_from |= {file: stamp_if_any(file) for file in run.aclnn.sources}
    outputs = Outputs(copy, saved, run.runtime.results, device.trace, device.hazards)
    outputs.gather(program.checks, made)
    failures = [*_own_failures(run), *outputs.failures]
    success, doubts = ("", []) if failures else (yield from _weigh(built, copy, run, outputs, timeout))
    return ProgramResult(
        program,
        copy,
        built.chip.name,
        outputs.found,
        status=run.status,
        launches=run.runtime.launches,
        failures=failures,
        doubts=doubts,
        success=success,
        notes=[*program.notes, *outputs.notes, *device.notes],
        printed_success=bool(run.printed.successes),
        trace=device.trace,
        made_from=made_from,
        hazards=list(device.hazards),
        cores=run.aclnn.tiling.block_dim if run.aclnn.tiling else run.runtime.blocks,
        tiling=run.aclnn.tiling,
        projects=list(dict.fromkeys(operator.project.folder for operator in built.operators.values())),
    )


def read_and_run(folder: Path, chip: Chip | None, work_dir: Path | None) -> Job[ProgramResult]:
    return run_folder(read_program(folder, Overrides(chip=chip)), work_dir)


def replay_folder(
    program: ProgramFolder, copy: WorkCopy, observer: Observer, timeout: float | None = None
) -> Job[None]:
    """Runs the program again on the data of an earlier run, whose files stay as they are."""
    built = yield from _build(program)
    with TemporaryDirectory(prefix="ascend-gui-") as scratch:
        again = copy.copied_to(Path(scratch), copy.written())
        yield from built.run(again, Runtime(Device(built.chip, observer=observer, timeout=timeout)), None)


def _build(program: ProgramFolder) -> Job[_Built]:
    by_source = code_by_source(program)
    code = {file: text for files in by_source.values() for file, text in files.items()}
    refuse_unemulated(code)
    given, operators = program.overrides, {}
    for call in aclnn_calls(code):
        folder, op_type = find_operator(call, program.folder, given.project)
        operators[call] = Operator(Project(folder, given.defines, given.includes), op_type)
    chip = program.chip or next((operator.project.usual_chip() for operator in operators.values()), CHIPS[0])
    try:
        executable = yield from build(units_of(program, by_source, operators), chip)
    except BuildError:
        refuse_unemulated(code, conditional=True)
        raise
    return _Built(program, chip, executable, operators, [*code])


def _inputs(copy: WorkCopy) -> Mapping[str, bytes]:
    files = (file for file in copy.files() if file.suffix in DATA_SUFFIXES and not is_golden(file))
    small = (file for file in files if file.parent.name != "output" and file.stat().st_size <= _NAMED_INPUT_BYTES)
    return {file.stem: file.read_bytes() for file in small}


def _own_failures(run: _Run) -> list[str]:
    failures = [_("The program ended with status {status}.").format(status=run.status)] * bool(run.status)
    failures += [_("The program printed a failure: “{line}”").format(line=run.printed.failure)] * bool(
        run.printed.failure
    )
    return failures + run.runtime.failures


def _weigh(
    built: _Built, copy: WorkCopy, run: _Run, outputs: Outputs, timeout: float | None
) -> Job[tuple[str, Sequence[str]]]:
    """Gives the program's own word of success if that can be believed, and what keeps the run from passing.

    A match of bytes that a kernel stored needs no more proof. Any other success must vanish in a second run,
    in which the kernels' results are spoilt.
    """
    judged = {
        each.file: each.golden.path for each in outputs.found if each.golden and each.golden.size and each.golden.path
    }
    successes = run.printed.successes
    if not run.runtime.launches:
        return "", [_("The program launched no kernel, so none was checked.")]
    is_proved = bool(set(judged) - set(outputs.from_host))
    success = ""
    if (successes or judged) and (not is_proved or (successes and outputs.lone_goldens)):
        lost, changed = yield from _spoilt_run(built, copy, run, judged, timeout)
        success, is_proved = "".join(lost[-1:]), is_proved or changed
        if not success and not is_proved:
            text = (
                _("The outputs still match when the kernel's results are spoilt, so they do not check the kernel.")
                if judged
                else _("The program also prints “{line}” when the kernel's results are spoilt, so that is no check.")
            )
            return "", [text.format(line="".join(successes[-1:]))]
    text = _("No output of the program goes with {golden}, so that was not compared.")
    return success, [text.format(golden=outputs.spelling(file)) for file in outputs.lone_goldens if not success]


def _spoilt_run(
    built: _Built, copy: WorkCopy, run: _Run, judged: Mapping[Path, Path], timeout: float | None
) -> Job[tuple[list[str], bool]]:
    """Gives the lines of success that no longer hold, and whether any output has become wrong."""
    runtime = Runtime(Device(built.chip, timeout=timeout), spoil_after=run.runtime.launches)
    with TemporaryDirectory(prefix="ascend-gui-") as scratch:
        again = copy.copied_to(Path(scratch), copy.written())
        try:
            spoilt = yield from subjob(built.run(again, runtime, None), 0.9, 1)
        except UserError:  # such as a failed assert in the program's check
            return run.printed.successes, True
        changed = any(_has_become_wrong(file, golden, copy, again) for file, golden in judged.items())
    kept = [] if spoilt.status or spoilt.printed.failure else list(map(_wording, spoilt.printed.successes))
    return [line for line in run.printed.successes if _wording(line) not in kept], changed


def _has_become_wrong(output: Path, golden: Path, first: WorkCopy, second: WorkCopy) -> bool:
    """Whether the second run's output is neither the first one's nor its own golden."""
    new, new_golden = (second.folder / os.path.relpath(file, first.folder) for file in (output, golden))
    return not any(
        new.exists() and each.exists() and filecmp.cmp(new, each, shallow=False) for each in (output, new_golden)
    )


def _wording(line: str) -> str:
    """Without its numbers, such as a time, which differ from run to run."""
    return re.sub(r"[-+]?\d[\w.+-]*|\b(inf|nan)\b", "", line)
