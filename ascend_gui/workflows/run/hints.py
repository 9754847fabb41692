"""Hints for the diagnosis, from a run's config and trace."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.emulator.machine.hazards.findings import Hazard
from ascend_gui.emulator.machine.lineage import output_memory
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.errors import UserError
from ascend_gui.tensors.dtypes import FLOAT16, Array
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.run.blame import blame
from ascend_gui.workflows.run.results import Output, Result


def hints_for(result: Result, output: Output) -> Hints:
    workspace, inputs = result.checked.workspace, []
    for spec in (spec for spec in result.checked.config.inputs if spec.is_stored):
        with suppress(UserError):  # a device's result is judged even if an input is damaged
            inputs.append(replace(workspace.open(spec), label=spec.name))
    hints, padded = Hints(tuple(inputs)), _padded(result.checked)
    if padded is not None and padded.size == output.tensor.size:
        hints = hints._replace(touches_padding=padded.take)
    if result.trace:
        hints = with_trace(hints, result.trace, result.hazards, output.spec.name, output.tensor)
    is_built_in = result.checked.operator and not result.checked.kernel  # its lines are not the user's
    return hints._replace(blame=None, half_sum="") if is_built_in else hints


def _padded(checked: CheckedConfig) -> Array | None:
    if not checked.operator or any(not error.about_data for error in checked.errors):
        return None
    return checked.operator.padded_outputs(checked.operator.bind(checked.config))


def with_trace(hints: Hints, trace: Trace, hazards: Sequence[Hazard], name: str, tensor: Tensor) -> Hints:
    memory, bits = output_memory(trace, name), tensor.dtype.bits
    if not memory or trace.is_cut:
        return hints
    stores = [(record.core, write) for record in trace for write in record.writes if write.region.memory is memory]
    cores = np.full(tensor.size, -1, np.int16)
    for core, (region, pattern) in stores:
        if region.dtype.bits != bits:
            return hints
        start, index = region.address * 8 // bits, pattern.selector()
        cores[start:][index if isinstance(index, slice) else index[index < cores.size - start]] = core
    tiles = Counter(write.pattern.extent() for _core, write in stores if isinstance(write.pattern, Span))
    tile = max(tiles, key=tiles.__getitem__, default=None)
    sums = (
        each
        for each in trace
        if each.name.endswith("ReduceSum") and any(read.region.dtype is FLOAT16 for read in each.reads)
    )
    hints = hints._replace(half_sum=next((f"{each.name} ({each.source})" for each in sums), ""))
    return hints._replace(core_of=cores.take, tile=tile, blame=partial(blame, trace, hazards, memory, bits))
