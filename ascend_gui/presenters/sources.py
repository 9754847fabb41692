"""The things that can stand on either side of a comparison. Listing them reads no data."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ascend_gui.config.model import TensorSpec
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.pictures.overview import compare_and_draw
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import Stamp, stamp_if_any
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.loading import open_laid_out
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.compare.pairs import DUMP_SUFFIXES, Reading
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.saved_goldens import golden_notes
from ascend_gui.workflows.run.device_results import DeviceFile, device_files, stale_advice
from ascend_gui.workflows.run.results import Output, Result

EMULATOR, GOLDEN = "emulator", "golden"


@dataclass(frozen=True)
class Source:
    """Equal sources hold the same data."""

    key: str
    label: str
    version: object  # differs when the data does
    open: Callable[[], Tensor] = field(compare=False)
    path: Path | None = None
    description: str = ""  # for a verdict, where the label says too little
    notes: tuple[str, ...] = ()
    reading: Reading | None = None  # of `path`
    why_stale: str = ""  # of a device's result that is older than its inputs or kernel, and so gets no verdict
    is_own_output: bool = False  # of a golden that was saved from the emulator

    @property
    def is_stale(self) -> bool:
        return bool(self.why_stale)

    @classmethod
    def of_file(cls, path: Path, reading: Reading) -> "Source":
        return cls(str(path), path.name, stamp_if_any(path), partial(reading.open, path), path, reading=reading)

    @classmethod
    def of_tensor(cls, tensor: Tensor) -> "Source":
        if not (path := tensor.path):
            return cls(str(id(tensor)), tensor.label, tensor, lambda: tensor)

        def reopen() -> Tensor:
            return replace(open_laid_out(path, tensor.dtype, tensor.shape, tensor.layout), axis_names=tensor.axis_names)

        return cls(str(path), tensor.label, (stamp_if_any(path), tensor), reopen, path, reading=Reading.of(tensor))


@dataclass(frozen=True)
class Sighting:
    """What could be made of two sources."""

    actual: Tensor | None = None
    golden: Tensor | None = None
    comparison: Diagnosis | None = None
    failure: str = ""


def sources_of(checked: CheckedConfig, spec: TensorSpec, result: Result | None) -> list[Source]:
    """Device results, the fresh and the newest first; then the emulator's; then the config's own file."""
    if spec.is_absent or spec.is_scalar:
        return []
    workspace = checked.workspace
    files = device_files(workspace, [spec]) if spec.direction == "output" else []
    found = sorted((_device_source(checked, spec, file) for file in files), key=lambda source: source.is_stale)
    if result:
        found += [_emulated(result, output) for output in result.outputs if output.spec.path == spec.path]
    if spec.data_file:
        source = file_source(workspace.data_path(spec), spec)
        label = _("golden {file}").format(file=source.label) if spec.direction == "output" else source.label
        if not workspace.has_data(spec):
            source = replace(source, open=partial(workspace.open, spec))  # whose refusal knows the way out
        notes = tuple(golden_notes(checked, spec))
        found.append(replace(source, key=GOLDEN, label=label, notes=notes, is_own_output=bool(notes)))
    return found


def _device_source(checked: CheckedConfig, spec: TensorSpec, file: DeviceFile) -> Source:
    why_stale = file.why_stale(checked)
    return replace(
        file_source(file.path, spec),
        key=file.backend,
        label=f"{file.backend}/output/{file.path.name}",
        description=file.source,
        notes=() if why_stale else tuple(file.notes(checked)),
        why_stale=why_stale,
    )


def _emulated(result: Result, output: Output) -> Source:
    source = Source.of_tensor(output.tensor)
    return replace(source, key=EMULATOR, label=_("emulator"), description=result.maker, notes=tuple(result.notes))


def file_source(path: Path, spec: TensorSpec, dump: str | None = None) -> Source:
    """Any file, read as this tensor of the config."""
    source = Source.of_file(path, Reading(spec.dtype, spec.shape, spec.format, dump))
    if path.suffix.lower() in DUMP_SUFFIXES:
        return source
    return replace(source, open=lambda: open_laid_out(path, spec.dtype, spec.shape, spec.layout))


def sight(actual: Source | None, golden: Source | None, rule: Rule) -> Job[Sighting]:
    tensors: list[Tensor | None] = []
    failures = []
    for source in (actual, golden):
        try:
            tensors.append(source.open() if source else None)
        except EXPECTED as error:
            tensors.append(None)
            failures.append(explain(error))
    first, second = tensors
    if not first or not second:
        return Sighting(first, second, failure=next(iter(failures), ""))
    if actual and actual.is_stale:
        return Sighting(first, second, failure=join_sentences(actual.why_stale, stale_advice()))
    try:
        comparison = yield from compare_and_draw(first, second, rule)
    except EXPECTED as error:
        return Sighting(first, second, failure=explain(error))
    return Sighting(comparison.pair.actual, comparison.pair.golden, Diagnosis.of(comparison))


def input_stamps(checked: CheckedConfig) -> list[Stamp | None]:
    """Of the files that a run is known to depend on before it starts. `Result.changed_files` knows them all."""
    return [stamp_if_any(file) for file in checked.run_files]
