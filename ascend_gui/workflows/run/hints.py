"""Hints for the diagnosis, from a run's config and trace."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.emulator.machine.lineage import Place, last_writers, output_memory
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.run.results import Output, Result


def hints_for(result: Result, output: Output) -> Hints:
    workspace, inputs = result.checked.workspace, []
    for spec in (spec for spec in result.checked.config.inputs if spec.is_stored):
        with suppress(UserError):  # a device's result is judged even if an input is damaged
            inputs.append(replace(workspace.open(spec), label=spec.name))
    hints, padded = Hints(tuple(inputs)), _padded(result.checked)
    if padded is not None and padded.size == output.tensor.size:
        hints = hints._replace(touches_padding=padded.take)
    return with_trace(hints, result.trace, output.spec.name, output.tensor) if result.trace else hints


def _padded(checked: CheckedConfig) -> Array | None:
    if not checked.operator or any(not error.about_data for error in checked.errors):
        return None
    return checked.operator.padded_outputs(checked.operator.bind(checked.config))


def with_trace(hints: Hints, trace: Sequence[Record], name: str, tensor: Tensor) -> Hints:
    memory, bits = output_memory(trace, name), tensor.dtype.bits
    if not memory:
        return hints

    def writer(at: int) -> str | None:
        for found in last_writers(trace, Place(memory, at * bits, bits)):
            record = trace[found.step]
            text = _("{instruction} on core {core}").format(instruction=record.name, core=record.core)
            return f"{text} ({record.source})"
        return None

    stores = [(record.core, write) for record in trace for write in record.writes if write.region.memory is memory]
    tiles = Counter(write.pattern.extent() for _core, write in stores if isinstance(write.pattern, Span))
    # From where the cores begin, since a launch may have fewer than the tiling is for.
    starts = {core: write.region.address * 8 // bits for core, write in reversed(stores)}
    share = starts.get(1, 0) - starts.get(0, 0)
    cores = -(-tensor.size // share) if share > 0 else trace[-1].core + 1
    return hints._replace(cores=cores, tile=max(tiles, key=tiles.__getitem__, default=None), writer=writer)
