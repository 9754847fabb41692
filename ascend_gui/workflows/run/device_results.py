"""The results that the vendor's tools left in the work folder, and whether they are still fresh."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import BACKENDS, Workspace
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.files import stamp_if_any
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.filetypes import open_laid_out
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.references.goldens import Golden, reference_goldens
from ascend_gui.workflows.run.judging import judge
from ascend_gui.workflows.run.results import Failure, Output, Result

_GRACE_NS = 60 * 10**9  # files that are copied or checked out together get their times in any order


class DeviceFile(NamedTuple):
    backend: str
    path: Path
    written_ns: int

    @property
    def source(self) -> str:
        time = datetime.fromtimestamp(self.written_ns / 1e9).isoformat(" ", "seconds")
        return _("{backend} result of {time}").format(backend=self.backend, time=time)

    def why_stale(self, checked: CheckedConfig) -> str:
        """The reason why this result is stale, or "" if it is fresh."""
        if unknown := [spec.name for spec in checked.config.inputs if spec.path in checked.workspace.in_memory]:
            message = _("The input {name} has no up-to-date file, so it is unknown what the device read.")
            return message.format(name=unknown[0])
        if not (newer := _newer_files(checked, self.written_ns + _GRACE_NS)):
            return ""
        message = _("The {source} is older than {file}, so it is not judged.")
        return message.format(source=self.source, file=newer[0])

    def notes(self, checked: CheckedConfig) -> list[str]:
        message = _("This result is older than its input {file}; run the kernel again.")
        return [message.format(file=file) for file in _newer_files(checked, self.written_ns)]


def stale_advice() -> str:
    return _("Run the kernel again, or name the two files to compare.")


def device_files(workspace: Workspace, specs: Sequence[TensorSpec]) -> list[DeviceFile]:
    """The results that any backend has left for these outputs, the newest first."""
    found = []
    for backend, spec in product(BACKENDS, specs):
        path = workspace.device_output(spec, backend)
        if path and (written := stamp_if_any(path)) and not _is_golden(workspace, spec, path):
            found.append(DeviceFile(backend, path, written.modified_ns))
    return sorted(found, key=lambda file: -file.written_ns)


def judge_backends(checked: CheckedConfig, rule: Rule, backend: str | None = None) -> Job[list[Result | Failure]]:
    """Judge each backend that has a fresh result, or only the chosen one. Raises if nothing can be compared."""
    oldest = _oldest_files(checked, backend)
    stale = {file: why for file in oldest if (why := file.why_stale(checked))}
    if not (fresh := [file for file in oldest if file not in stale]):
        raise UserError(join_sentences(*stale.values(), stale_advice()))
    outcomes: list[Result | Failure] = []
    for done, file in enumerate(fresh):
        try:
            result = yield from subjob(judge(_result(checked, file), rule), done / len(fresh), (done + 1) / len(fresh))
            outcomes.append(replace(result, notes=[*result.notes, *stale.values()]))
        except EXPECTED as error:
            outcomes.append(Failure(checked.document.path, explain(error), file.source))
    return outcomes


def _oldest_files(checked: CheckedConfig, backend: str | None) -> list[DeviceFile]:
    """The oldest result file of each backend, which gives the age of its result. The newest backend is first."""
    workspace, outputs = checked.workspace, checked.config.outputs
    sections = (), ("outputs",), ("params",), ("kernel_info",)
    # A device ran the user's kernel, so the constraints of a built-in operator do not apply.
    errors = [error for error in checked.errors if error not in checked.operator_errors]
    checked.refuse([error for error in errors if error.path[:1] in sections and not error.about_data])
    if not (judged := [spec for spec in outputs if _has_golden(checked, spec)]):
        message = _("{file} names no golden, so nothing was compared. Give an output a data_file.")
        raise UserError(message.format(file=checked.document.path))
    oldest = {file.backend: file for file in device_files(workspace, judged) if backend in (None, file.backend)}
    if not oldest:
        raise _no_result(workspace, backend or "|".join(BACKENDS), judged[0])
    return list(oldest.values())


def _result(checked: CheckedConfig, oldest: DeviceFile) -> Result:
    workspace, outputs = checked.workspace, []
    for spec in checked.config.used_outputs:
        if file := next(
            (each.path for each in device_files(workspace, [spec]) if each.backend == oldest.backend), None
        ):
            outputs.append(Output(spec, open_laid_out(file, spec.dtype, spec.shape, spec.layout), file))
        elif _has_golden(checked, spec):
            raise _no_result(workspace, oldest.backend, spec)
    return Result(checked, oldest.source, outputs, oldest.notes(checked), goldens=_computed_goldens(checked))


def _has_golden(checked: CheckedConfig, spec: TensorSpec) -> bool:
    return bool(spec.data_file or checked.config.reference) and not spec.is_absent


def _computed_goldens(checked: CheckedConfig) -> dict[JsonPath, Golden]:
    if not checked.config.reference:
        return {}
    checked.refuse([error for error in checked.errors if error not in checked.operator_errors])
    return reference_goldens(checked)


def _no_result(workspace: Workspace, backend: str, spec: TensorSpec) -> UserError:
    message = _("{folder} holds no result for {name}. Run the kernel first, or give --work-dir.")
    return UserError(message.format(folder=workspace.operator_dirs[0] / backend / "output", name=spec.name))


def _is_golden(workspace: Workspace, spec: TensorSpec, file: Path) -> bool:
    """Whether a result file is also the golden. Compared with itself, it would always pass."""
    with suppress(OSError, ValueError):
        return file.samefile(workspace.data_path(spec))
    return False


def _newer_files(checked: CheckedConfig, time_ns: int) -> list[Path]:
    return [file for file in checked.run_files if (now := stamp_if_any(file)) and now.modified_ns > time_ns]
