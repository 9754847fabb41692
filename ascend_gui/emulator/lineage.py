"""Walking a trace backwards: which instruction made an element, and from what."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.memory import Memory, Region
from ascend_gui.emulator.patterns import Lanes, offsets
from ascend_gui.emulator.trace import Record


class Place(NamedTuple):
    """An element, in bits, since one instruction's element may be part of another's."""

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
    repeat: int | None  # in the mask form
    sources: list[Place]


def output_memory(trace: Sequence[Record], name: str) -> Memory | None:
    """The global memory of this name that the run wrote to."""
    written = (write.region.memory for record in reversed(trace) for write in record.writes)
    return next((memory for memory in written if memory.is_global and memory.name == name), None)


def last_writers(trace: Sequence[Record], place: Place, before: int | None = None) -> list[Writer]:
    """Those of the last instruction that wrote there before a step: several if its elements are narrower."""
    for step in reversed(range(len(trace) if before is None else before)):
        if writers := list(_writers(step, trace[step], place)):
            return writers
    return []


def walk_back(trace: Sequence[Record], place: Place) -> Iterator[tuple[Place, Writer | None]]:
    """Depth first. A place with no writer is an input's element, or memory that nothing wrote."""
    pending, seen = [(place, len(trace))], set()
    while pending:
        if (visit := pending.pop()) not in seen:
            seen.add(visit)
            writers = last_writers(trace, *visit)
            if not writers:
                yield visit[0], None
            for writer in writers:
                yield visit[0], writer
                pending += [(source, writer.step) for source in reversed(writer.sources)]


def _writers(step: int, record: Record, place: Place) -> Iterator[Writer]:
    for write, access in enumerate(record.writes):
        region, pattern = access
        if region.memory is not place.memory or place.start >= access.end() * 8:
            continue
        start = place.start - region.address * 8
        for offset in range(max(start // region.dtype.bits, 0), -(-(start + place.bits) // region.dtype.bits)):
            for position in map(int, np.flatnonzero(offsets(pattern) == offset)[-1:]):  # the last repeat wins
                repeat = int(pattern.slots()[position]) // pattern.width if isinstance(pattern, Lanes) else None
                pairs = zip(record.reads, record.sources(write, position), strict=True)
                yield Writer(step, write, position, repeat, [Place.of(r.region, at) for r, ats in pairs for at in ats])
