"""What a run leaves behind: one record per instruction, with addresses and arguments but no values.

A *position* counts the elements of one access in the order of execution (see `patterns.offsets`).
"""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ascend_gui.emulator.machine.instruction import ROUTES, Instruction, Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region, Scratch
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.patterns import Grid, Pattern, Span, Strided, offsets
from ascend_gui.tensors.dtypes import Array, DType

# From (record, which write, position in it) to the positions in each read that made the value. It must pickle.
Flow: TypeAlias = Callable[["Record", int, int], Sequence[Array]]


def length(pattern: Pattern) -> int:
    """How many positions a pattern has. Patterns that may cover a whole tensor are counted without listing them."""
    if isinstance(pattern, Span):
        return pattern.length
    return math.prod(pattern.shape) if isinstance(pattern, Grid | Strided) else offsets(pattern).size


def in_proportion(record: "Record", write: int, position: int) -> list[Array]:
    """The usual flow: one to one where a read is as long as the write; else each takes an equal share of the other."""
    written = length(record.writes[write].pattern)
    sizes = (length(read.pattern) for read in record.reads)
    return [np.arange(position * size // written, -(-(position + 1) * size // written)) for size in sizes]


def with_filler(record: "Record", write: int, position: int) -> list[Array]:
    """The flow of a padded copy: all writes but the first store padding."""
    return [np.arange(0)] * len(record.reads) if write else in_proportion(record, write, position)


def side_by_side(record: "Record", write: int, position: int) -> list[Array]:
    """The flow where each write copies the read of the same number."""
    return [np.arange(position, position + (read == write)) for read in range(len(record.reads))]


class Record(NamedTuple):
    instruction: Instruction
    core: int
    source: SourceLine  # of the kernel
    writes: tuple[Access, ...]
    reads: tuple[Access, ...]
    arguments: tuple[object, ...]  # those of the Ascend C call, without the operands above
    flow: Flow = in_proportion

    @property
    def name(self) -> str:
        return self.instruction.name

    @property
    def pipe(self) -> Pipe | None:
        if self.instruction.pipe or not (self.reads and self.writes):
            return self.instruction.pipe
        return ROUTES.get((self.reads[0].region.memory.kind, self.writes[0].region.memory.kind))

    def has(self, trait: Trait) -> bool:
        return bool(self.instruction.traits & trait)

    def sources(self, write: int, position: int) -> list[Array]:
        """For each read, the offsets of the elements that made the value at this position of a write."""
        return next(self.sources_of_each(write, [position]))

    def sources_of_each(self, write: int, positions: Iterable[int]) -> Iterator[list[Array]]:
        listed = [None if type(read.pattern) is Span else offsets(read.pattern) for read in self.reads]
        flow = with_filler if type(self.writes[write]) is Scratch else self.flow
        for position in positions:
            pairs = zip(listed, flow(self, write, position), strict=True)
            yield [at if every is None else every[at] for every, at in pairs]


class Allocation(NamedTuple):
    """A buffer that a TPipe handed out."""

    core: int
    step: int  # how many records came before
    label: str
    region: Region  # of bytes
    source: SourceLine


class Trace(list[Record]):
    def __init__(self) -> None:
        super().__init__()
        self.allocations: list[Allocation] = []
        self.wait_log = array("q")  # for each wait: the step of its set, its own step, and its two pipes as one number
        self.uncleared: set[SourceLine] = set()  # the atomic copies that met unwritten bytes
        self.unwritten_reads: dict[int, range] = {}  # by step: the unwritten bytes of GM that it read
        self.is_cut = False  # the run went on past its last record

    def waits(self) -> Iterator[tuple[int, Pipe, int, Pipe]]:
        """For each wait of a queue or a flag, in order: the step and pipe of the set, then its own."""
        numbers = iter(self.wait_log)
        pairs = {source << 4 | target: (source, target) for source in Pipe for target in Pipe}
        rows = zip(numbers, numbers, numbers, strict=True)
        return ((set_at, pairs[pipes][0], step, pairs[pipes][1]) for set_at, step, pipes in rows)


def snapshot(arguments: tuple[object, ...]) -> tuple[object, ...]:
    """Copies for a record, since kernels change and reuse their parameter records, masks and tensors."""
    for argument in arguments:
        if type(argument) is not int:
            return tuple([each if type(each) is int else _copy(each) for each in arguments])
    return arguments


def _copy(argument: object) -> object:
    if type(argument) is list:
        return argument.copy()
    if isinstance(argument, Region):
        return argument.pinned()
    if not hasattr(argument, "__dataclass_fields__") or isinstance(argument, DType):
        return argument
    twin, values = object.__new__(type(argument)), vars(argument)  # several times as fast as `copy`
    vars(twin).update(values)
    if list in map(type, values.values()):
        vars(twin).update({name: value.copy() for name, value in values.items() if type(value) is list})
    return twin
