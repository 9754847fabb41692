"""The cache through which GetValue and SetValue reach GM. Each core has its own, and copies go past it."""

from dataclasses import dataclass

import numpy as np

from ascend_gui.emulator.machine.hazards.findings import Place
from ascend_gui.emulator.machine.memory import Access, Memory
from ascend_gui.emulator.machine.patterns import offsets
from ascend_gui.emulator.machine.trace import length

LINE_BYTES = 64
Line = tuple[Memory, int]  # the address divided by LINE_BYTES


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


def lines_of(access: Access) -> dict[Line, int]:
    """The lines that an access touches, each with the mask of its bytes."""
    region, size = access.region, access.region.dtype.sizeof()
    if length(access.pattern) == 1:
        number, within = divmod(access.end() - size, LINE_BYTES)
        return {(region.memory, number): ((1 << size) - 1) << within}
    addresses = region.address + offsets(access.pattern) * region.dtype.bits // 8
    numbers, places = np.divmod(np.sort(addresses), LINE_BYTES)
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    masks = np.bitwise_or.reduceat(np.uint64((1 << size) - 1) << places.astype(np.uint64), starts)
    return {
        (region.memory, number): mask for number, mask in zip(numbers[starts].tolist(), masks.tolist(), strict=True)
    }


def content_of(line: Line) -> bytes:
    memory, number = line
    return memory.data[number * LINE_BYTES :][:LINE_BYTES].tobytes()
