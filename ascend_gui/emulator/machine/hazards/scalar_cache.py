"""The cache through which GetValue and SetValue reach GM. Each core has its own, and copies go past it."""

from dataclasses import dataclass

import numpy as np

from ascend_gui.emulator.machine.hazards.findings import Place
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.patterns import Grid, Span, offsets
from ascend_gui.emulator.machine.trace import length

LINE_BYTES = 64
_WHOLE_LINE, _LINES_IN_MEMORY = (1 << LINE_BYTES) - 1, 1 << 32
Line = int  # see `line_at`


@dataclass(slots=True)
class WrittenLine:
    """One core's scalar writes to a line. The whole line goes back to GM, over whatever others wrote there."""

    place: Place  # of the last write
    mask: int  # bit i says whether the core wrote byte i
    content: bytes
    cleaned_at: int | None = None


class ScalarCache:
    def __init__(self) -> None:
        self.loaded_at: dict[Line, int] = {}
        self.dirty: dict[Line, WrittenLine] = {}

    def clean(self, line: Line | None, step: int) -> None:
        """Writes back and drops a line, or else all."""
        for each in [line] if line else list(self.loaded_at):
            self.loaded_at.pop(each, None)
            if written := self.dirty.pop(each, None):
                written.cleaned_at = step


def line_at(memory: Memory, address: int) -> Line:
    """One number, since a long scalar loop touches so many lines that tuples would keep the garbage collector busy."""
    return id(memory) * _LINES_IN_MEMORY + address // LINE_BYTES


def start_of(line: Line) -> int:
    return line % _LINES_IN_MEMORY * LINE_BYTES


def lines_of(access: Access) -> dict[Line, int]:
    """The lines that an access touches, in order, each with the mask of its bytes."""
    region, size = access.region, access.region.dtype.sizeof()
    count, pattern = length(access.pattern), access.pattern
    if count == 1 or type(pattern) is Span or (type(pattern) is Grid and pattern.steps == (1,)):  # with no gap
        end = access.end()
        start = end - max(region.dtype.nbytes(count), size)
        first, last = line_at(region.memory, start), line_at(region.memory, end - 1)
        lines = dict.fromkeys(range(first, last + 1), _WHOLE_LINE)
        lines[first] &= _WHOLE_LINE << start % LINE_BYTES
        lines[last] &= _WHOLE_LINE >> -end % LINE_BYTES
        return lines
    addresses = region.address + offsets(access.pattern) * region.dtype.bits // 8
    numbers, places = np.divmod(np.sort(addresses), LINE_BYTES)
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    masks = np.bitwise_or.reduceat(np.uint64((1 << size) - 1) << places.astype(np.uint64), starts)
    return dict(zip(map(line_at(region.memory, 0).__add__, numbers[starts].tolist()), masks.tolist(), strict=True))
