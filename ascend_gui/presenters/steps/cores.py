"""Which core stored each element of an output."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ascend_gui.config.model import TensorSpec
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.lineage import output_memory
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.patterns import Span, offsets
from ascend_gui.emulator.machine.trace import Record, Trace
from ascend_gui.tensors.dtypes import Array
from ascend_gui.workflows.run.results import Result


def writing_cores(result: Result, spec: TensorSpec) -> Callable[[Array], Array] | None:
    """The core that stored each storage index of an output, or -1. None without a complete trace."""
    trace = result.trace or Trace()
    memory = output_memory(trace, spec.name) if spec.direction == "output" and not trace.is_cut else None
    if not memory or not spec.dtype:
        return None
    bits = spec.dtype.bits
    lookup = cache(lambda: _owners(trace, memory, bits))  # nothing is worked out unless it is drawn
    return lambda indices: lookup()(np.asarray(indices))


def _owners(trace: Sequence[Record], memory: Memory, bits: int) -> Callable[[Array], Array]:
    stores = [(record, write) for record in trace for write in record.writes if write.region.memory is memory]
    if all(type(write.pattern) is Span for _record, write in stores):
        spans = [(write.region.address * 8 // bits, -(-write.end() * 8 // bits)) for _record, write in stores]
        edges = np.unique(spans)
        runs = np.full(edges.size + 1, -1)
        for (record, _write), (start, stop) in zip(stores, np.searchsorted(edges, spans, "right"), strict=True):
            runs[start:stop] = record.core
        return lambda indices: runs[np.searchsorted(edges, indices, "right")]
    cores = np.full(memory.size * 8 // bits + 1, -1, np.min_scalar_type(-1 - max(each.core for each in trace)))
    for record, write in stores:
        if record.has(Trait.REFORMATS):  # the framework only rearranges what the cores stored
            (read,) = record.reads
            cores[_indices(write, bits)] = _owners(trace, read.region.memory, bits)(_indices(read, bits))
        else:
            cores[_indices(write, bits)] = record.core
    return lambda indices: cores[indices.clip(-1, cores.size - 1)]


def _indices(access: Access, bits: int) -> Array:
    return np.asarray((access.region.address * 8 + offsets(access.pattern) * access.region.dtype.bits) // bits)
