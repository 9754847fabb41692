"""Races in a core's own memories.

A kernel's loops touch the same few sets of bytes again and again. So each such footprint is kept once, with the
footprints that it conflicts with, and an access only compares their last steps with its pipe's clock.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import nlargest
from operator import attrgetter
from typing import Any

import numpy as np

from ascend_gui.emulator.machine.hazards.buffers import Buffer, Buffers
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.patterns import Pattern, Span
from ascend_gui.emulator.machine.strided_views import view_of
from ascend_gui.emulator.machine.trace import Record

# Offsets that come from data never repeat. So that memory stays bounded, each pipe then keeps only its latest.
_MOST_FOOTPRINTS, _KEPT_PER_PIPE = 8192, 1024
_start = attrgetter("start")


@dataclass(eq=False, slots=True)
class Footprint:
    access: Access
    pipe: Pipe
    writes: bool
    start: int
    end: int
    buffer: Buffer | None
    record: Record  # of its last use
    step: int = -1
    rivals: list["Footprint"] = field(default_factory=list)  # those that must have finished before it starts


class Footprints(dict[Hashable, Footprint]):
    """`must_wait` says whether an access needs a wait for an earlier one on a given pipe, which writes or not."""

    def __init__(self, buffers: Buffers, must_wait: Callable[[Pipe, bool, Pipe], bool]) -> None:
        super().__init__()
        self._buffers, self._must_wait = buffers, must_wait
        self.checked_calls: dict[Hashable, Any] = {}  # a core's cache, whose entries may hold footprints
        # By pipe, direction and a length that none of them reaches. Each list is in the order of their starts.
        self._alike: dict[Memory, dict[tuple[Pipe, bool, int], list[Footprint]]] = defaultdict(dict)

    def add(self, key: Hashable, access: Access, pipe: Pipe, writes: bool, record: Record) -> Footprint:
        if len(self) >= _MOST_FOOTPRINTS:
            self._forget_oldest()
        region, buffer = access.region, self._buffers.at(access.region)
        self[key] = footprint = Footprint(access, pipe, writes, region.address, access.end(), buffer, record)
        self._link(footprint)
        return footprint

    def find_buffers(self) -> None:
        """Call this when buffers have been handed out anew."""
        for footprint in self.values():
            footprint.buffer = self._buffers.at(footprint.access.region)

    def release(self) -> None:
        for footprint in self.values():
            footprint.rivals = []  # which refer to each other, and would keep their records alive
        self.clear()
        self._alike.clear()
        self.checked_calls.clear()

    def _link(self, new: Footprint) -> None:
        groups = self._alike[new.access.region.memory]
        longest = 4 ** ((new.end - new.start).bit_length() // 2 + 1)
        insort(groups.setdefault((new.pipe, new.writes, longest), []), new, key=_start)
        for (pipe, writes, longest), group in groups.items():
            if not (writes or new.writes):
                continue
            waits, is_awaited = self._must_wait(pipe, writes, new.pipe), self._must_wait(new.pipe, new.writes, pipe)
            if not (waits or is_awaited):
                continue
            first, last = bisect_left(group, new.start - longest, key=_start), bisect_left(group, new.end, key=_start)
            for old in group[first:last]:
                if new.start < old.end and shared_bytes(old, new):
                    if waits:
                        new.rivals.append(old)
                    if is_awaited and old is not new:
                        old.rivals.append(new)

    def _forget_oldest(self) -> None:
        by_pipe = ([item for item in self.items() if item[1].pipe is pipe] for pipe in Pipe)
        kept = [item for items in by_pipe for item in nlargest(_KEPT_PER_PIPE, items, key=lambda item: item[1].step)]
        self.release()
        for key, footprint in kept:
            self[key] = footprint
            self._link(footprint)


def shared_bytes(one: Footprint, other: Footprint) -> range:
    """From the first byte that both touch to the last. Empty if their strides interleave."""
    low, high = (one, other) if one.start <= other.start else (other, one)
    (low_region, low_pattern), (high_region, high_pattern) = low.access, high.access
    if type(low_pattern) is Span and type(high_pattern) is Span:
        return range(high.start, min(one.end, other.end))
    distance = high.start - low.start
    first, end = _in_both(low_pattern, low_region.dtype.bits, high_pattern, high_region.dtype.bits, distance)
    return range(high.start + first, high.start + end)


@lru_cache(maxsize=4096)  # each core asks the same
def _in_both(low: Pattern, low_bits: int, high: Pattern, high_bits: int, distance: int) -> tuple[int, int]:
    """The first byte in common and the one after the last, counted from the start of the higher access."""
    both = _byte_mask(low, low_bits) >> distance & _byte_mask(high, high_bits)
    return max((both & -both).bit_length() - 1, 0), both.bit_length()


@lru_cache(maxsize=512)
def _byte_mask(pattern: Pattern, bits: int) -> int:
    """Bit i says whether the pattern touches byte i."""
    if type(pattern) is Span:
        return (1 << -(-pattern.length * bits // 8)) - 1
    if bits >= 8 and (view := view_of(pattern, bits // 8)) and view.dense_bytes:
        return ((1 << view.dense_bytes) - 1) << view.start
    touched = np.zeros(pattern.extent(), bool)
    touched[pattern.selector()] = True
    by_byte = np.repeat(touched, bits // 8) if bits >= 8 else np.packbits(np.repeat(touched, bits)) != 0
    return int.from_bytes(np.packbits(by_byte, bitorder="little").tobytes(), "little")
