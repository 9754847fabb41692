"""What a run leaves behind: one record per instruction, with addresses and arguments but no values.

A *position* counts the elements of one access in the order of execution (see `patterns.offsets`).
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.patterns import Grid, Pattern, Span, Strided, offsets
from ascend_gui.tensors.dtypes import Array

# From (record, which write, position in it) to the positions in each read that made the value. It must pickle.
Flow: TypeAlias = Callable[["Record", int, int], Sequence[Array]]


def length(pattern: Pattern) -> int:
    """How many positions it has. Those that may cover a whole tensor are counted without listing them."""
    if isinstance(pattern, Span):
        return pattern.length
    return math.prod(pattern.shape) if isinstance(pattern, Grid | Strided) else offsets(pattern).size


def in_proportion(record: "Record", write: int, position: int) -> list[Array]:
    """One to one where a read is as long as the write; else each takes an equal share of the other."""
    written = length(record.writes[write].pattern)
    sizes = (length(read.pattern) for read in record.reads)
    return [np.arange(position * size // written, -(-(position + 1) * size // written)) for size in sizes]


def with_filler(record: "Record", write: int, position: int) -> list[Array]:
    """All writes but the first store padding."""
    return [np.arange(0)] * len(record.reads) if write else in_proportion(record, write, position)


class Record(NamedTuple):
    name: str  # as in Ascend C
    core: int
    source: tuple[str, int]  # the kernel's file and line
    writes: tuple[Access, ...]
    reads: tuple[Access, ...]
    arguments: tuple[object, ...]  # those that follow the tensors in the Ascend C call
    flow: Flow = in_proportion

    @property
    def place(self) -> str:
        return f"{Path(self.source[0]).name}:{self.source[1]}"

    def sources(self, write: int, position: int) -> list[Array]:
        """For each read, the offsets of the elements that made the value at this position of a write."""
        return next(self.sources_of_each(write, [position]))

    def sources_of_each(self, write: int, positions: Iterable[int]) -> Iterator[list[Array]]:
        listed = [None if type(read.pattern) is Span else offsets(read.pattern) for read in self.reads]
        for position in positions:
            pairs = zip(listed, self.flow(self, write, position), strict=True)
            yield [at if every is None else every[at] for every, at in pairs]


class Allocation(NamedTuple):
    """A buffer that a TPipe handed out."""

    core: int
    step: int  # how many instructions came before
    label: str
    region: Region  # of bytes


class Trace(list[Record]):
    def __init__(self) -> None:
        super().__init__()
        self.allocations: list[Allocation] = []
