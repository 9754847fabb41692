"""Running and judging one case of a sweep. Of the run, only a few words and numbers are kept."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.config.edits import set_values
from ascend_gui.config.model import Config, TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.cpp.build import keeping_builds
from ascend_gui.cpp.project import tiling
from ascend_gui.cpp.project.call import HostError, Refused
from ascend_gui.cpp.project.host import Host
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.comparison import SCAN_SLICE
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.emulator.machine.core import Device, KernelFault
from ascend_gui.emulator.machine.hazards.findings import Hazard, errors_among
from ascend_gui.emulator.machine.notes import Note, SourceLine
from ascend_gui.emulator.machine.trace import Record, Trace, length
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import join_sentences
from ascend_gui.jobs import run_job
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig, derived_shapes
from ascend_gui.workflows.references.goldens import Golden, as_goldens, fraction_notes, other_shapes, run_reference
from ascend_gui.workflows.references.process import BadReference
from ascend_gui.workflows.run.blame import is_beside_the_values
from ascend_gui.workflows.run.case import run_case
from ascend_gui.workflows.run.files import require_runnable
from ascend_gui.workflows.run.judging import judge
from ascend_gui.workflows.run.project_case import host_for, inferred_shapes
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import RunStopped
from ascend_gui.workflows.sweep.cases import Case
from ascend_gui.workflows.sweep.plan import Tiling

Status: TypeAlias = Literal["pass", "uncompared", "mismatch", "hazard", "fault", "refused"]
_SHOWN = 32  # elements around the first mismatch
_BINS = 128
_TILE_STEPS = 200
_USUAL_SECONDS, _ELEMENTS_PER_SECOND, _STEPS_PER_SECOND = 20, 20_000, 2_000  # far slower than any computer
MOST_SLOWDOWN = 6  # by other work on the computer
_MOST_TIMED_STEPS = 1_000_000


class Excerpt(NamedTuple):
    """A few neighbouring elements of an output, and where in the whole of it the failures lie."""

    name: str
    size: int
    start: int
    packed: bytes  # a sweep keeps thousands, and lists of numbers are several times as large
    layout: str  # of `packed`, for NumPy
    failing_bins: bytes  # empty if none fails

    def elements(self) -> list[tuple[Any, Any, bool]]:
        """For each: the actual, the golden, and whether it fails."""
        return list(np.frombuffer(self.packed, self.layout).tolist())


@dataclass(frozen=True, slots=True)
class Outcome:
    case: Case  # once it has run, with the shapes of its outputs
    status: Status
    message: str = ""
    source: SourceLine | None = None  # the line of the kernel that the message is about
    excerpt: Excerpt | None = None
    tiling: Tiling = field(default_factory=Tiling)
    is_unusable: bool = False  # the kernel did not build or load, or the reference failed

    @property
    def fails(self) -> bool:
        return self.status not in ("pass", "uncompared", "refused")

    @property
    def has_finished(self) -> bool:
        return self.status not in ("fault", "refused")


class Prepared(NamedTuple):
    case: Case
    checked: CheckedConfig
    read: Callable[[TensorSpec], Tensor]
    goldens: dict[JsonPath, Golden]


def prepare(base: CheckedConfig, case: Case, host: Host | None = None) -> Prepared:
    """A case's config, inputs and goldens.

    An output gets its shape from the built-in operator or the reference, or else from the InferShape of `host`.
    """

    def with_shapes(shapes: dict[JsonPath, object]) -> tuple[Case, CheckedConfig]:
        if not shapes:
            return case, checked
        document = checked.document.apply(set_values(checked.document, shapes))
        return replace(case, values=case.values | shapes), base.with_document(document)

    checked = base.with_document(case.applied(base.document))
    case, checked = with_shapes(derived_shapes(checked))
    require_runnable(checked)
    inputs = {spec.path: checked.workspace.open(spec) for spec in checked.config.inputs if spec.is_stored}
    if not checked.config.reference:
        inferred = run_job(inferred_shapes(checked, inputs, host)) if host else {}
        case, checked = with_shapes({(*path, "shape"): list(shape or [1]) for path, shape in inferred.items()})
        require_runnable(checked)
        return Prepared(case, checked, lambda spec: inputs[spec.path], {})
    results = run_reference(checked, lambda spec: inputs[spec.path])
    case, checked = with_shapes({} if checked.operator else other_shapes(checked.config, results))
    require_runnable(checked)
    return Prepared(case, checked, lambda spec: inputs[spec.path], as_goldens(checked.config, results))


def time_for(checked: CheckedConfig, case: Case) -> float:
    """The seconds that the user's code gets for one case."""
    steps = min(case.steps, _MOST_TIMED_STEPS)
    return checked.timeout or _USUAL_SECONDS + case.size / _ELEMENTS_PER_SECOND + steps / _STEPS_PER_SECOND


class Trials:
    """Runs cases one after another. A project's host program stays for as long as it answers."""

    def __init__(self, base: CheckedConfig, rule: Rule) -> None:
        self.base, self.rule = base, rule
        self._host: Host | None = None
        self._hosting = ExitStack()
        self._builds: dict[str, Any] = {}

    def run(self, case: Case) -> Outcome:
        """A case that ran out of the default time on a busy computer runs again, with time for its share of a core."""
        seconds, began, used = time_for(self.base, case), time.monotonic(), _processor_seconds()
        outcome = self._run_within(case, seconds)
        elapsed = time.monotonic() - began
        slowdown = min(elapsed / max(_processor_seconds() - used, 0.001), MOST_SLOWDOWN)
        was_starved = outcome.status == "fault" and elapsed >= seconds and slowdown > 1.5 and not self.base.timeout
        return self._run_within(case, seconds * slowdown) if was_starved else outcome

    def _run_within(self, case: Case, seconds: float) -> Outcome:
        try:
            with keeping_builds(self._builds):
                return self._run(replace(self.base, timeout=seconds), case)
        except Refused as error:
            return Outcome(case, "refused", explain(error))
        except EXPECTED as error:
            if not isinstance(error, RunStopped):  # the host program may have crashed
                self._hosting.close()
                self._host = None
            return _stopped(case, error)

    def _run(self, base: CheckedConfig, case: Case) -> Outcome:
        host = self._kept_host()
        try:
            case, checked, read, goldens = prepare(base, case, host)
        except HostError:
            raise
        except EXPECTED as error:  # the case lies outside what the operator or the reference takes
            message = _without_place(explain(error), base)
            return Outcome(case, "refused", message, is_unusable=isinstance(error, BadReference))
        if self.rule == Rule() and (notes := fraction_notes(checked.config, goldens)):  # no kernel could pass
            return Outcome(case, "refused", notes[0])
        try:
            result = run_job(run_case(checked, read, host=host))
        except RunStopped as error:
            return _stopped(case, error)
        try:
            return _judged(case, run_job(judge(replace(result, goldens=goldens), self.rule)))
        except EXPECTED as error:  # nothing could be compared
            return Outcome(case, "refused", explain(error))

    def _kept_host(self) -> Host | None:
        if self.base.project and self.base.chip and not self._host:
            self._host = self._hosting.enter_context(run_job(host_for(self.base, Device(self.base.chip))))
        return self._host


def _processor_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return sum(os.times()[:4])


def _without_place(message: str, base: CheckedConfig) -> str:
    """The lines of a case's text are not those of the config."""
    before, _found, rest = message.partition(f"{base.document.path}:")
    return message if before or not rest else rest.lstrip("0123456789: ")


def _stopped(case: Case, error: Exception) -> Outcome:
    causes = [error]
    while isinstance(causes[-1].__cause__, Exception):
        causes.append(causes[-1].__cause__)
    faults = [each for each in causes if isinstance(each, KernelFault | HostError)]
    is_unusable = not faults and isinstance(causes[-1], UserError | SyntaxError | ImportError)
    source = next(filter(None, (getattr(each, "source", None) for each in causes)), None)
    return Outcome(
        case,
        "fault",
        explain(error),
        source,
        tiling=_tiling(error.trace, error.tiling) if isinstance(error, RunStopped) else Tiling(),
        is_unusable=is_unusable,
    )


def _judged(case: Case, result: Result) -> Outcome:
    trace = result.trace or Trace()
    outcome = Outcome(case, "uncompared", tiling=_tiling(trace, result.tiling))
    hazards = errors_among(result.hazards)
    compared = [(output, output.comparison) for output in result.outputs if isinstance(output.comparison, Diagnosis)]
    if compared:
        output, comparison = min(compared, key=lambda each: each[1].passed)
        outcome = replace(outcome, status="pass", excerpt=_excerpt(output.spec.name, comparison))
        if not comparison.passed:
            # A note often names the cause, such as a copy that rounds its count down; a hazard names the effect.
            notes = (each for each in result.notes if isinstance(each, Note) and each.severity == "warning")
            note = next((each for each in notes if each.source), None)
            hazard = next((each for each in hazards if not is_beside_the_values(each, trace)), None)
            words = [hazard.message] if hazard else [cause.summary for cause in comparison.causes[:1]]
            message = join_sentences(f"{output.spec.name}: {comparison.count_text}.", *words, note or "")
            return replace(outcome, status="mismatch", message=message, source=note.source if note else _line(hazard))
    if hazards:
        return replace(outcome, status="hazard", message=hazards[0].message, source=_line(hazards[0]))
    return outcome


def _line(hazard: Hazard | None) -> SourceLine | None:
    return hazard.places[-1].source if hazard and hazard.places else None


def _tiling(trace: Sequence[Record], decided: tiling.Tiling | None) -> Tiling:
    """The tile is the most that one of the first instructions reads from global memory."""
    reads = (read for record in trace[:_TILE_STEPS] for read in record.reads if read.region.memory.is_global)
    tile = max((length(read.pattern) for read in reads), default=0)
    return Tiling(
        max((record.core for record in trace), default=0) + 1, tile, len(trace), decided.key if decided else None
    )


def _excerpt(name: str, comparison: Diagnosis) -> Excerpt:
    size, first = comparison.pair.actual.size, None
    bins = np.zeros(min(_BINS, size), bool)
    for number in np.flatnonzero(comparison.slice_failures).tolist():
        places = number * SCAN_SLICE + np.flatnonzero(comparison.judge_slice(number).fails)
        bins[places * bins.size // size] = True
        first = int(places[0]) if first is None else first
    start = max(min((first or 0) - _SHOWN // 2, size - _SHOWN), 0)
    shown = comparison.pair.judge_range(start, start + _SHOWN)
    columns = shown.actual, shown.golden, shown.fails
    layout = ",".join(column.dtype.str for column in columns)
    packed = np.rec.fromarrays(columns, layout).tobytes()
    return Excerpt(name, size, start, packed, layout, bins.tobytes() * (first is not None))


def case_json(outcome: Outcome, config: Config) -> dict[str, Any]:
    values, stored = outcome.case.values, [spec for spec in config.tensors if spec.is_stored]
    return {
        "shapes": {spec.name: values.get((*spec.path, "shape"), list(spec.shape or ())) for spec in stored},
        "dtypes": {spec.name: values.get((*spec.path, "dtype"), str(spec.dtype)) for spec in stored},
        "attrs": outcome.case.attrs,
        "status": outcome.status,
        "message": outcome.message,
    }
