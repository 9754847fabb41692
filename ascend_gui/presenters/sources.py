"""What a config's tensor can be compared with. Listing the sources reads no data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.workspace import BACKENDS
from ascend_gui.files import Stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.tensors.filetypes import open_laid_out, type_of
from ascend_gui.tensors.filetypes.reading import ReadOptions
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.compare.comparison_set import Source
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.saved_goldens import golden_notes
from ascend_gui.workflows.programs.results import ProgramOutput, ProgramResult
from ascend_gui.workflows.run.device_results import DeviceFile, device_files
from ascend_gui.workflows.run.results import Output, Result

EMULATOR, GOLDEN = "emulator", "golden"


def sources_of(checked: CheckedConfig, spec: TensorSpec, result: Result | None) -> list[Source]:
    """Device results, the fresh and the newest first; then the emulator's; then the config's own file."""
    if spec.is_absent or spec.is_scalar:
        return []
    workspace = checked.workspace
    files = device_files(workspace, [spec]) if spec.direction == "output" else []
    found = sorted((_device_source(checked, spec, file) for file in files), key=lambda source: source.is_stale)
    if result:
        found += [_emulated(result, output) for output in result.outputs if output.spec.path == spec.path]
    if checked.config.reference and spec.direction == "output":
        if golden := result and result.goldens.get(spec.path):
            found.append(replace(Source.of_tensor(golden.tensor), key=GOLDEN, label=checked.config.reference))
    elif spec.path in workspace.in_memory:
        found.append(Source(GOLDEN, _("generated in memory"), (spec, str(spec.recipe)), partial(workspace.open, spec)))
    elif spec.data_file:
        source = file_source(workspace.data_path(spec), spec)
        needs_role = spec.direction == "output" and "golden" not in source.label.casefold()
        label = _("golden {file}").format(file=source.label) if needs_role else source.label
        if not workspace.has_data(spec):
            source = replace(source, open=partial(workspace.open, spec))  # its error says how to get the data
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


def program_sources(result: ProgramResult, output: ProgramOutput) -> list[Callable[[], Source]]:
    """An output of a program, and its golden if it has one."""
    actual = replace(Source.of_tensor(output.tensor), key=str(output.file), description=result.source_of(output))
    sides = [replace(actual, notes=tuple(result.notes)), *([Source.of_tensor(output.golden)] if output.golden else [])]
    return [partial(replace, side, path=None) for side in sides]  # a work copy is nothing to watch or to open again


def file_source(path: Path, spec: TensorSpec, dump: str | None = None) -> Source:
    """Any file, read as this tensor of the config."""
    source = Source.of_file(path, ReadOptions(spec.dtype, spec.shape, spec.format, dump))

    def open_as_specified() -> Tensor:
        return (
            open_laid_out(path, spec.dtype, spec.shape, spec.layout)
            if type_of(path) in ("raw", "npy")
            else source.open()
        )

    return replace(source, open=open_as_specified)


def input_stamps(checked: CheckedConfig) -> list[Stamp | None]:
    """Of the files that a run is known to depend on before it starts. `Result.changed_files` knows them all."""
    return [stamp_if_any(file) for file in checked.run_files]


def devices_among(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if source.key in BACKENDS]


def device_to_show(devices: Sequence[Source], shown: str | None, fails: Callable[[Source], bool]) -> str | None:
    """A device result that fails; else a fresh one, the shown or the newest. If none is left, the side stays empty."""
    best = min(devices, key=lambda device: (not fails(device), device.is_stale, device.key != shown), default=None)
    return best.key if best else shown
