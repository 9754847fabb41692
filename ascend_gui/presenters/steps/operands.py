"""An instruction as the Steps tab sees it: named operands, repeats, and the 32-byte blocks that each covers."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.cube.img2col import Taps
from ascend_gui.emulator.instructions.vector.addressing import REPEAT_BYTES
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Scratch
from ascend_gui.emulator.machine.patterns import Grid, Lanes, Listed, Pattern, Span, Strided, offsets
from ascend_gui.emulator.machine.trace import Record, length
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array

MOST_BYTES = 1 << 20  # of one operand; no buffer on a core is larger
BLOCK_BITS = BLOCK_BYTES * 8
_LONGEST_GAP = 3  # skipped blocks that are drawn one by one


class StepOperand(NamedTuple):
    role: str  # the parameter's name in Ascend C
    access: Access  # a vector instruction's has Lanes, in the count form too
    is_written: bool = False
    extras: tuple[Access, ...] = ()  # further writes: padding, or the index beside a maximum
    is_cut: bool = False  # only its first MOST_BYTES are shown

    def blocks(self) -> Array:
        """The numbers of the memory blocks that the operand touches, and of short gaps between them."""
        region = self.access.region
        first = region.address // BLOCK_BYTES
        parts = [
            _Part(each.address * 8 - first * BLOCK_BITS, each.dtype.bits, pattern)
            for each, pattern in (self.access, *self.extras)
        ]
        return _blocks(first, -(-region.span.stop // BLOCK_BYTES), *parts)


class _Part(NamedTuple):
    """An access without its memory, so that all tiles of one shape share their blocks."""

    lead: int  # bits from the start of the operand's first block
    bits: int  # of an element
    pattern: Pattern


def operands(record: Record) -> list[StepOperand]:
    """The sources in order, and then the destination."""
    width, found = _width(record), []
    for number, read in enumerate(record.reads):
        is_dst = record.has(Trait.ACCUMULATES) and number > 0 and read == record.writes[0]
        found.append(_operand("dst" if is_dst else record.instruction.role(number), read, width))
    if record.writes:
        target = _operand("dst", record.writes[0], 0 if record.has(Trait.TOTAL) else width)
        extras = tuple(write for write in record.writes[1:] if type(write) is not Scratch)
        found.append(StepOperand("dst", target.access, True, extras, target.is_cut))
    return found


def repeats(record: Record) -> int:
    counts = [operand.access.pattern.repeats for operand in operands(record) if type(operand.access.pattern) is Lanes]
    if record.has(Trait.REPEATS) and record.writes and isinstance(loops := record.writes[0].pattern, Grid | Strided):
        counts = [loops.shape[0]]
    return max([1, *counts])


def repeat_at(record: Record, access: Access, positions: Array) -> Array:
    """The repeat in which each of these positions of an operand is accessed."""
    pattern = access.pattern
    if isinstance(pattern, Listed):
        pattern = operands(record)[-1].access.pattern
    if isinstance(pattern, Lanes):
        return np.asarray(pattern.slots()[positions] // pattern.width)
    if record.has(Trait.REPEATS):
        return np.asarray(positions * repeats(record) // max(length(pattern), 1))
    return np.full(positions.shape, repeats(record) - 1)


def lanes_of(record: Record) -> Lanes | None:
    """The lanes that a vector instruction's mask or count chooses. For a reduction, those of its source."""
    patterns = (operand.access.pattern for operand in operands(record))
    return next((pattern for pattern in patterns if isinstance(pattern, Lanes)), None)


def all_lanes(lanes: Lanes) -> Lanes:
    """The same pattern with every lane switched on."""
    return lanes._replace(mask=(1 << lanes.width) - 1, limit=None)


def _width(record: Record) -> int:
    """Lanes in a repeat of the vector unit, or 0 for another unit's instruction."""
    if not record.has(Trait.LANES) or not record.writes:
        return 0
    instruction = record.instruction
    # A source of a fixed type, such as Gather's offsets, is not the data.
    data = [read for read, source in zip(record.reads, instruction.sources, strict=False) if len(source.element) == 1]
    return REPEAT_BYTES * 8 // max(access.region.dtype.bits for access in (record.writes[0], *data))


def _operand(role: str, access: Access, width: int) -> StepOperand:
    region, pattern = access
    if width and type(pattern) is Span:
        return StepOperand(role, Access(region, _counted(pattern.length, width)))
    if region.memory.is_global and length(pattern) > (most := MOST_BYTES * 8 // region.dtype.bits):
        return StepOperand(role, Access(region, Span(min(most, pattern.extent()))), is_cut=True)
    return StepOperand(role, access)


@lru_cache(maxsize=64)
def _counted(count: int, width: int) -> Lanes:
    mask, repeats = (1 << width) - 1, -(-count // width)
    return Lanes(mask, repeats, per_block=width, block_stride=1, repeat_stride=1, width=width, limit=count)


@lru_cache(maxsize=128)
def _blocks(first: int, stop: int, *parts: _Part) -> Array:
    blocks = first + _relative_blocks(*parts)
    return np.asarray(blocks[blocks < stop])


@lru_cache(maxsize=128)
def _relative_blocks(*parts: _Part) -> Array:
    blocks = _without_runs(np.sort(np.concatenate([_touched(*part) for part in parts])))
    gaps = np.diff(blocks) - 1
    short = np.flatnonzero((gaps > 0) & (gaps <= _LONGEST_GAP))
    if not short.size:
        return blocks
    between = [blocks[short[gaps[short] >= step]] + step for step in range(1, _LONGEST_GAP + 1)]
    return np.sort(np.concatenate([blocks, *between]))


def _touched(lead: int, bits: int, pattern: Pattern) -> Array:
    if type(pattern) is Span:
        return np.arange(lead // BLOCK_BITS, -(-(lead + pattern.length * bits) // BLOCK_BITS))
    if type(pattern) is Lanes:
        pattern = all_lanes(pattern)
    elif type(pattern) is Taps:  # one column stands for the channels that share its block
        geometry, rows, columns = pattern
        pattern = Taps(geometry, rows, columns[:: math.gcd(geometry.c0, geometry.channels, columns.start)])
    return _without_runs((lead + offsets(pattern) * bits) // BLOCK_BITS)


def _without_runs(blocks: Array) -> Array:
    is_new = np.ones(blocks.size, bool)
    is_new[1:] = blocks[1:] != blocks[:-1]
    return np.asarray(blocks[is_new])
