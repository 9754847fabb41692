"""An instruction as the Steps tab sees it: named operands, repeats, and the 32-byte blocks that each covers."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.cube.strided import Strided
from ascend_gui.emulator.memory import Access
from ascend_gui.emulator.patterns import Grid, Lanes, Listed, Pattern, Span, offsets
from ascend_gui.emulator.trace import Record, length
from ascend_gui.emulator.vector import REPEAT_BYTES
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array

MOST_BYTES = 1 << 20  # of one operand; no buffer on a core is larger
BLOCK_BITS = BLOCK_BYTES * 8
_FRAMEWORK = "TransData", "BroadcastTo", "DumpTensor"
MOVES = frozenset(("DataCopy", "DataCopyPad", "Load2D", "Load3D", "Fixpipe", "GetValue", "SetValue", *_FRAMEWORK))
_LONGEST_GAP = 3  # skipped blocks that are drawn one by one
_SOURCES = {
    "Select": ("selMask", "src0", "src1"),
    "Gather": ("src", "srcOffset"),
    "Mmad": ("fm", "filter", "bias"),
    "Axpy": ("src", "dst"),
}


class Operand(NamedTuple):
    role: str  # the parameter's name in Ascend C
    access: Access  # a vector instruction's has Lanes, in the count form too
    is_written: bool = False
    extras: tuple[Access, ...] = ()  # further writes: padding, or the index beside a maximum
    is_cut: bool = False  # only its first MOST_BYTES are shown

    def blocks(self) -> Array:
        """The numbers, in its memory, of those that it touches and of short gaps between them."""
        region = self.access.region
        first = region.address // BLOCK_BYTES
        parts = [(r.address - first * BLOCK_BYTES, r.dtype.bits, pattern) for r, pattern in (self.access, *self.extras)]
        return _blocks(first, -(-region.span.stop // BLOCK_BYTES), *parts)


def operands(record: Record) -> list[Operand]:
    """The sources in order, and then the destination."""
    roles = _SOURCES.get(record.name) or (("src",) if len(record.reads) == 1 else ("src0", "src1"))
    width, found = _width(record), []
    for role, read in zip(roles, record.reads, strict=False):
        found.append(_operand("dst" if role == "bias" and read == record.writes[0] else role, read, width))
    if record.writes:
        target = _operand("dst", record.writes[0], 0 if record.name.startswith("Reduce") else width)
        found.append(Operand("dst", target.access, True, record.writes[1:], target.is_cut))
    return found


def repeats(record: Record) -> int:
    counts = [operand.access.pattern.repeats for operand in operands(record) if type(operand.access.pattern) is Lanes]
    match record.name, record.writes:
        case "Brcb", [Access(pattern=Grid(shape=shape))]:
            counts = [shape[0]]
        case "Load2D", [Access(pattern=Strided(axes=axes))]:
            counts = [axes[0].length]
    return max([1, *counts])


def repeat_at(record: Record, access: Access, positions: Array) -> Array:
    """The repeat in which each of these positions of an operand has its turn."""
    pattern = access.pattern
    if isinstance(pattern, Listed):
        pattern = operands(record)[-1].access.pattern
    if isinstance(pattern, Lanes):
        return np.asarray(pattern.slots()[positions] // pattern.width)
    if record.name in ("Brcb", "Load2D"):
        return np.asarray(positions * repeats(record) // max(length(pattern), 1))
    return np.full(positions.shape, repeats(record) - 1)


def lanes_of(record: Record) -> Lanes | None:
    """Those that a vector instruction's mask or count chooses. A reduction's are its source's."""
    patterns = (operand.access.pattern for operand in operands(record))
    return next((pattern for pattern in patterns if isinstance(pattern, Lanes)), None)


def all_lanes(lanes: Lanes) -> Lanes:
    """With those that the mask or the count leaves off."""
    return lanes._replace(mask=(1 << lanes.width) - 1, limit=None)


def _width(record: Record) -> int:
    """Lanes in a repeat of the vector unit, or 0 for another unit's instruction."""
    if record.name in MOVES or record.name == "Transpose" or not record.writes:
        return 0
    target = record.writes[0].region
    if target.memory.is_global or target.memory.name != "UB":
        return 0
    sized = record.reads[:1] if record.name == "Gather" else record.reads[record.name == "Select" :]
    return REPEAT_BYTES * 8 // max([target.dtype.bits, *(read.region.dtype.bits for read in sized)])


def _operand(role: str, access: Access, width: int) -> Operand:
    region, pattern = access
    if width and type(pattern) is Span:
        return Operand(role, Access(region, _counted(pattern.length, width)))
    if region.memory.is_global and length(pattern) > (most := MOST_BYTES * 8 // region.dtype.bits):
        return Operand(role, Access(region, Span(min(most, pattern.extent()))), is_cut=True)
    return Operand(role, access)


@lru_cache(maxsize=64)
def _counted(count: int, width: int) -> Lanes:
    return Lanes((1 << width) - 1, -(-count // width), width, 1, 1, width, count)


@lru_cache(maxsize=128)
def _blocks(first: int, stop: int, *parts: tuple[int, int, Pattern]) -> Array:
    blocks = first + _relative_blocks(*parts)
    return np.asarray(blocks[blocks < stop])


@lru_cache(maxsize=128)
def _relative_blocks(*parts: tuple[int, int, Pattern]) -> Array:
    touched = []
    for lead, bits, pattern in parts:
        if type(pattern) is Span:
            touched.append(np.arange(lead // BLOCK_BYTES, -(-(lead * 8 + pattern.length * bits) // BLOCK_BITS)))
        else:
            blocks = (
                lead * 8 + offsets(all_lanes(pattern) if type(pattern) is Lanes else pattern) * bits
            ) // BLOCK_BITS
            touched.append(blocks[np.diff(blocks, prepend=-1) != 0])
    blocks = np.unique(np.concatenate(touched))
    gaps = np.diff(blocks) - 1
    between = [blocks[:-1][(gaps >= step) & (gaps <= _LONGEST_GAP)] + step for step in range(1, _LONGEST_GAP + 1)]
    return np.sort(np.concatenate([blocks, *between]))
