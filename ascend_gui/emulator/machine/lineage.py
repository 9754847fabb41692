"""Walking a trace backwards: which instruction made an element, and from what."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.patterns import Span, offsets
from ascend_gui.emulator.machine.trace import Record


class Place(NamedTuple):
    """Where an element lies. It counts bits, since one instruction's element may be part of another's."""

    memory: Memory
    start: int
    bits: int

    @classmethod
    def of(cls, region: Region, offset: int) -> "Place":
        return cls(region.memory, region.address * 8 + int(offset) * region.dtype.bits, region.dtype.bits)


class Writer(NamedTuple):
    step: int
    write: int  # which of the record's writes
    position: int
    sources: list[Place]


def output_memory(trace: Sequence[Record], name: str) -> Memory | None:
    """The global memory of this name that the run wrote to."""
    written = (write.region.memory for record in reversed(trace) for write in record.writes)
    return next((memory for memory in written if memory.is_global and memory.name == name), None)


def last_writers(trace: Sequence[Record], place: Place) -> list[Writer]:
    """The last instruction that wrote a place, once for each of its elements that lies there."""
    for step in reversed(range(len(trace))):
        if found := list(_writers(step, trace[step], {place.memory: {place}})):
            return [writer for _place, writer in found]
    return []


def walk_back(trace: Sequence[Record], place: Place) -> Iterator[tuple[Place, Writer | None]]:
    """Each place that went into this one, with its writer, from the last step to the first.

    Then come the places with no writer: an input's elements, and memory that nothing wrote.
    """
    pending = {place.memory: {place}}
    for step in reversed(range(len(trace))):
        found = []
        for pair in _writers(step, trace[step], pending):
            found.append(pair)
            yield pair
        for made, _writer in found:
            pending[made.memory].discard(made)
        for source in (source for _made, writer in found for source in writer.sources):
            pending.setdefault(source.memory, set()).add(source)
    for places in pending.values():
        yield from ((left, None) for left in places)


def _writers(step: int, record: Record, wanted: dict[Memory, set[Place]]) -> Iterator[tuple[Place, Writer]]:
    for write, access in enumerate(record.writes):
        if (places := wanted.get(access.region.memory)) and (hits := _positions(access, places)):
            made = record.sources_of_each(write, (position for _place, position in hits))
            for (place, position), sources in zip(hits, made, strict=True):
                pairs = zip(record.reads, sources, strict=True)
                whole = [Place.of(read.region, at) for read, ats in pairs for at in ats]
                if record.has(Trait.KEEPS_BITS) and place.bits < (bits := access.region.dtype.bits):
                    within = (place.start - access.region.address * 8) % bits
                    whole = [Place(each.memory, each.start + within, place.bits) for each in whole]
                yield place, Writer(step, write, position, whole)


def _positions(access: Access, places: Collection[Place]) -> list[tuple[Place, int]]:
    """Where an access touches these places."""
    region, pattern = access
    base, bits, extent = region.address * 8, region.dtype.bits, pattern.extent()
    within = [
        (place, offset)
        for place in places
        if base - place.bits < place.start < base + extent * bits
        for offset in range((place.start - base) // bits, -(-(place.start - base + place.bits) // bits))
        if 0 <= offset < extent
    ]
    if not within or type(pattern) is Span:
        return within
    every = offsets(pattern)
    hits = np.flatnonzero(np.isin(every, [offset for _place, offset in within]))
    last = dict(zip(every[hits].tolist(), hits.tolist(), strict=True))  # the last repeat wins
    return [(place, last[offset]) for place, offset in within if offset in last]
