"""Where an output's elements came from: the instructions that made one, and the core that stored each."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ascend_gui.config.model import TensorSpec
from ascend_gui.emulator.core import MAX_RECORDS
from ascend_gui.emulator.lineage import Place, output_memory, walk_back
from ascend_gui.emulator.memory import Access, Memory, Region
from ascend_gui.emulator.patterns import Span, offsets
from ascend_gui.emulator.trace import Record
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.workflows.results import Output, Result
from ascend_gui.workflows.steps.buffers import Buffers
from ascend_gui.workflows.steps.operands import MOVES, operands, repeat_at, repeats

_MOST_PLACES = 100_000  # a sum over a whole tensor is followed only so far
_MOST_HOPS = 4
_MOST_LISTED = 3


class Hop(NamedTuple):
    step: int
    repeat: int
    address: int  # of the element that it wrote, in bits
    text: str


class Origin(NamedTuple):
    hops: list[Hop]  # the store, and then the instructions that computed the value, the latest first
    inputs: str  # the elements that it came from, or why there are none

    @property
    def maker(self) -> Hop | None:
        """The instruction that gave the value its last form."""
        return self.hops[:2][-1] if self.hops else None

    @property
    def text(self) -> str:
        stored = [_("Stored by {instruction}.").format(instruction=hop.text) for hop in self.hops[:1]]
        made = [_("Computed by {instruction}.").format(instruction=hop.text) for hop in self.hops[1:2]]
        others = [*dict.fromkeys(hop.text for hop in self.hops[1:])][1:]  # a sum has many steps that read alike
        earlier = [_("Before that: {instruction}.").format(instruction=text) for text in others]
        return "\n".join([*stored, *made, *earlier, self.inputs])


def origin(result: Result, output: Output, index: int) -> Job[Origin]:
    """Of the element at a storage index."""
    trace, spec, tensor = result.trace or [], output.spec, output.tensor
    if len(trace) >= MAX_RECORDS:
        return Origin([], _("The trace holds only the start of this run, so the element cannot be followed."))
    memory, bits = output_memory(trace, spec.name), tensor.dtype.bits
    hops: dict[int, Hop] = {}
    ends: list[Place] = []
    visits = 0
    for place, writer in islice(walk_back(trace, Place(memory, index * bits, bits)) if memory else (), _MOST_PLACES):
        visits += 1
        if not writer:
            ends.append(place)
        elif writer.step not in hops and len(hops) < _MOST_HOPS and _tells(trace[writer.step], hops):
            hops[writer.step] = _hop(result, writer.step, writer.write, writer.position, place)
        yield 0
    if not hops:
        return Origin([], _("No instruction wrote this element."))
    found, blank = list(hops.values()), [place for place in ends if not place.memory.is_input]
    if tensor.unwritten is not None and tensor.unwritten[index] and not blank and visits < _MOST_PLACES:
        return Origin(
            found[:1], _("Nothing computed it: it was copied from a part of the buffer that this tile skips.")
        )
    lines = [_inputs(result, [place for place in ends if place.memory.is_input])] * (len(blank) < len(ends))
    if blank:
        place = min(blank, key=lambda place: place.start)
        region = Region(place.memory, tensor.dtype, place.start // 8, 1)
        name, start = Buffers(trace).tensor(region, found[0].step)
        element = f"{name}[{(place.start - start * 8) // place.bits}]"
        lines.append(_("It comes from {element}, which nothing wrote.").format(element=element))
    if visits == _MOST_PLACES:
        lines = [_("It comes from more elements than can be followed.")]
    return Origin(found, join_sentences(*lines) or _("It comes from no input: it is a constant or padding."))


def writing_cores(result: Result, spec: TensorSpec) -> Callable[[Array], Array] | None:
    """The core that stored each storage index of an output, or -1. None where no whole trace tells."""
    trace = result.trace or []
    memory = output_memory(trace, spec.name) if spec.direction == "output" and len(trace) < MAX_RECORDS else None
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
        if record.name == "TransData":  # the framework only rearranges what the cores stored
            (read,) = record.reads
            cores[_indices(write, bits)] = _owners(trace, read.region.memory, bits)(_indices(read, bits))
        else:
            cores[_indices(write, bits)] = record.core
    return lambda indices: cores[indices.clip(-1, cores.size - 1)]


def _indices(access: Access, bits: int) -> Array:
    return np.asarray((access.region.address * 8 + offsets(access.pattern) * access.region.dtype.bits) // bits)


def _tells(record: Record, hops: dict[int, Hop]) -> bool:
    """Whether it is the core's store, or does more than copy."""
    return record.name != "TransData" and (not hops or record.name not in MOVES - {"Load3D", "SetValue"})


def _hop(result: Result, step: int, write: int, position: int, place: Place) -> Hop:
    assert result.trace
    record = result.trace[step]
    access = record.writes[write] if write else operands(record)[-1].access
    repeat = int(repeat_at(record, access, np.array([position]))[0])
    has_repeats = repeats(record) > 1 or hasattr(access.pattern, "repeats")
    text = _("{instruction} on core {core}, repeat {repeat}") if has_repeats else _("{instruction} on core {core}")
    text = text.format(instruction=record.name, core=record.core, repeat=repeat)
    return Hop(step, repeat, place.start, f"{text} ({record.place})" if result.checked.kernel else text)


def _inputs(result: Result, places: list[Place]) -> str:
    parts = []
    for spec in result.checked.config.inputs:
        if not spec.dtype:
            continue
        layout, bits = spec.layout or Layout.plain(spec.shape or (1,)), spec.dtype.bits
        own = [place for place in places if place.memory.name == spec.name]
        indices = sorted({at for p in own for at in range(p.start // bits, -(-(p.start + p.bits) // bits))})
        names = [
            spec.name + format_shape(layout.position(at)) if at < layout.size else _past_the_end(spec, at)
            for at in (indices if len(indices) <= _MOST_LISTED else (indices[0], indices[-1]))
        ]
        if len(indices) > _MOST_LISTED:
            names = [
                _("{count:,} elements from {first} to {last}").format(count=len(indices), first=names[0], last=names[1])
            ]
        parts += names
    return _("It comes from {elements}.").format(elements=", ".join(parts))


def _past_the_end(spec: TensorSpec, index: int) -> str:
    return _("element {index:,}, past the end of {name}").format(index=index, name=spec.name)
