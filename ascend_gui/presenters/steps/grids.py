"""One instruction's operands as rows of blocks: what happens to each cell in a repeat, and the value that it holds."""

from enum import IntEnum
from functools import reduce
from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.cube.img2col import PAD, Taps
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.patterns import Lanes, offsets
from ascend_gui.emulator.machine.trace import Record, with_filler
from ascend_gui.presenters.steps.operands import BLOCK_BITS, StepOperand, all_lanes, operands, repeat_at, repeats
from ascend_gui.presenters.steps.repeats import after_repeats
from ascend_gui.presenters.steps.replay import Snapshot
from ascend_gui.tensors.dtypes import Array

MOST_COLUMNS = 16  # so that a number fits each; twice as many for single bits


class State(IntEnum):
    UNTOUCHED = 0  # it only shares a block with the operand
    SKIPPED = 1
    MASKED = 2
    WAITING = 3  # for a later repeat
    DONE = 4
    ACTIVE = 5
    PADDING = 6


class CellValues(NamedTuple):
    """One entry for each cell of a grid."""

    numbers: Array
    is_real: Array  # False if nothing wrote the cell or its sources
    is_known: Array  # False if a later repeat of this instruction overwrote the value


class OperandGrid:
    """Cells count through the operand's blocks. A line is a block, part of a block of narrow elements, or a gap."""

    def __init__(self, record: Record, operand: StepOperand, most_columns: int) -> None:
        self.operand = operand
        self.region, pattern = operand.access
        self.dtype, self.blocks = self.region.dtype, operand.blocks()
        self.size = self.blocks.size * self.dtype.per_block
        self.columns = min(self.dtype.per_block, 2 * MOST_COLUMNS if self.dtype.bits == 1 else most_columns)
        self.cells, self.turns = self._cells_and_turns(record, operand.access)
        self.lanes = pattern if isinstance(pattern, Lanes) else None
        self._lane_cells = self.cells_of(Access(self.region, all_lanes(self.lanes))) if self.lanes else self.cells[:0]
        self._extra_state = State.PADDING if record.flow is with_filler else State.ACTIVE
        self._extras = [self._cells_and_turns(record, extra) for extra in operand.extras]
        self._pads = self.cells[_pad_positions(record)] if operand.is_written else self.cells[:0]
        self.lines = self._lines()
        self._states: dict[int, Array] = {}  # of the last repeat that was asked for

    def _cells_and_turns(self, record: Record, access: Access) -> tuple[Array, Array]:
        """The cell and the repeat of each position of an access."""
        cells = self.cells_of(access)
        return cells, repeat_at(record, access, np.arange(cells.size))

    def _lines(self) -> Array:
        """Each line's first cell, or minus the number of blocks in a gap."""
        skipped = np.diff(self.blocks) - 1
        gaps = np.flatnonzero(skipped)
        lines_in_block = self.dtype.per_block // self.columns
        return np.insert(np.arange(0, self.size, self.columns), (gaps + 1) * lines_in_block, -skipped[gaps])

    def cells_of(self, access: Access, at: Array | None = None) -> Array:
        """The cells of an access, or of its offsets `at`. An element outside the grid gets `size`."""
        region, pattern = access
        return self._cells(region.address * 8 + (offsets(pattern) if at is None else at) * region.dtype.bits)

    def cell_at(self, address: int) -> int | None:
        cell = int(self._cells(np.array([address]))[0])
        return cell if cell < self.size else None

    def _cells(self, bits: Array) -> Array:
        if not self.size:
            return np.zeros_like(bits)
        if self.blocks[-1] - self.blocks[0] + 1 == self.blocks.size:  # without gaps there is nothing to search
            cells = (bits - self.blocks[0] * BLOCK_BITS) // self.dtype.bits
            return np.where((cells >= 0) & (cells < self.size), cells, self.size)
        rows = np.searchsorted(self.blocks, bits // BLOCK_BITS).clip(max=self.blocks.size - 1)
        cells = rows * self.dtype.per_block + bits % BLOCK_BITS // self.dtype.bits
        return np.where(self.blocks[rows] == bits // BLOCK_BITS, cells, self.size)

    def block(self, cell: int) -> int:
        """A cell's block, counted from the operand's start."""
        return int(self.blocks[cell // self.dtype.per_block]) - self.region.address * 8 // BLOCK_BITS

    def address(self, cell: int) -> int:
        """A cell's address, in bits."""
        row, within = divmod(cell, self.dtype.per_block)
        return int(self.blocks[row]) * BLOCK_BITS + within * self.dtype.bits

    def line(self, cell: int) -> int:
        return int(np.flatnonzero(self.lines >= 0)[cell // self.columns])

    def lines_in(self, repeat: int) -> range:
        """The lines of a repeat, including lanes that are off."""
        if self.lanes:
            cells = self._lane_cells[repeat * self.lanes.width :][: self.lanes.width]
        else:
            cells = self.cells[self.turns == repeat]
        cells = cells[cells < self.size]
        return range(self.line(cells.min()), self.line(cells.max()) + 1) if cells.size else range(0)

    def lane(self, cell: int, repeat: int) -> int | None:
        """A cell's lane in this repeat, or else in the first repeat that has the cell."""
        slots = np.flatnonzero(self._lane_cells == cell)
        if not self.lanes or not slots.size:
            return None
        return int(slots[np.argmax(slots // self.lanes.width == repeat)]) % self.lanes.width

    def written_after(self, repeat: int) -> Array:
        """By cell, whether a later repeat touches it."""
        later = np.zeros(self.size + 1, bool)
        for cells, turns in ((self.cells, self.turns), *self._extras):
            later[cells[turns > repeat]] = True
        return later[:-1]

    def states(self, repeat: int) -> Array:
        if repeat not in self._states:
            self._states = {repeat: self._find_states(repeat)}
        return self._states[repeat]

    def _find_states(self, repeat: int) -> Array:
        states = np.zeros(self.size + 1, np.uint8)
        states[self._lane_cells] = State.MASKED
        states[self.cells] = State.WAITING
        states[self.cells[self.turns < repeat]] = State.DONE
        for cells, turns in self._extras:
            states[cells[turns == repeat]] = self._extra_state
        states[self.cells[self.turns == repeat]] = State.ACTIVE
        states[self._pads] = State.PADDING
        rows = states[:-1].reshape(-1, self.dtype.per_block)
        rows[~rows.any(axis=1)] = State.SKIPPED
        return states[:-1]

    def decode(self, content: bytes, shadow: bytes) -> tuple[Array, Array]:
        numbers = self.dtype.decode(self.dtype.unpack(np.frombuffer(content, np.uint8))[: self.size])
        if not shadow:
            return numbers, np.ones(self.size, bool)
        marks = np.frombuffer(shadow, np.uint8)
        if self.dtype.bits < 8:
            return numbers, self.dtype.unpack(marks)[: self.size] != 0
        by_byte = (marks != 0).reshape(self.size, -1).T
        return numbers, reduce(np.logical_and, by_byte)  # `all` is slow along so short an axis


def _pad_positions(record: Record) -> Array:
    """The positions of a Load3D's destination that take the pad value."""
    window = record.reads[0].pattern if record.reads else None
    return np.flatnonzero(window.cell_offsets() == PAD) if isinstance(window, Taps) else np.arange(0)


class StepGrids:
    def __init__(self, chip: Chip, record: Record, snapshot: Snapshot | None, most_columns: int = MOST_COLUMNS) -> None:
        self.chip, self.snapshot = chip, snapshot
        self.record, self.repeats = record, repeats(record)
        self.grids = [OperandGrid(record, operand, most_columns) for operand in operands(record)]
        self.target = self.grids[-1] if record.writes else None
        self._held = []  # by grid, and then the target's after the instruction
        if snapshot:
            shown = zip([*self.grids, *self.grids[-1:]], snapshot.contents, snapshot.shadows, strict=False)
            self._held = [grid.decode(content, shadow) for grid, content, shadow in shown]

    def values(self, grid: OperandGrid, repeat: int) -> CellValues | None:
        """A source as the repeat finds it; the destination as the repeat leaves it."""
        if not self.snapshot:
            return None
        is_target = grid is self.target
        values = self._as_left(grid, repeat) if is_target else self._as_found(grid, repeat)
        if not values.is_known.all():
            done = repeat + 1 if is_target else repeat
            if redone := after_repeats(self.chip, self.record, self.snapshot, done):
                return CellValues(*grid.decode(*redone[self.grids.index(grid)]), np.ones(grid.size, bool))
        return values

    def _as_found(self, source: OperandGrid, repeat: int) -> CellValues:
        """A source's values. Those that an earlier repeat overwrote are unknown."""
        target, changed = self.target, np.zeros(source.size + 1, bool)
        if target and target.region.memory is source.region.memory and repeat:
            changed[source.cells_of(target.operand.access)[target.turns < repeat]] = True
            changed[:-1] &= source.states(repeat) == State.ACTIVE
        return CellValues(*self._held[self.grids.index(source)], ~changed[:-1])

    def _as_left(self, target: OperandGrid, repeat: int) -> CellValues:
        """The destination's values. Those that a later repeat overwrites are unknown."""
        before, after = self._held[-2:]
        if repeat == self.repeats - 1:
            return CellValues(*after, np.ones(target.size, bool))
        is_old, is_made = target.written_after(repeat), np.zeros(target.size + 1, bool)
        is_made[target.cells[target.turns <= repeat]] = True
        numbers, is_real = (np.where(is_old, old, new) for old, new in zip(before, after, strict=True))
        return CellValues(numbers, is_real, ~(is_old & is_made[:-1]))

    def sources(self, cell: int, repeat: int) -> dict[OperandGrid, Array]:
        """The cells that a cell of the destination is made from: in this repeat, or else in the last to write it."""
        target = self.target
        if not target or any(grid.operand.is_cut for grid in self.grids):
            return {}
        positions = np.flatnonzero(target.cells == cell)[::-1]
        if not positions.size:
            return {}
        made = self.record.sources(0, int(positions[np.argmax(target.turns[positions] == repeat)]))
        return {grid: grid.cells_of(grid.operand.access, at) for grid, at in zip(self.grids, made, strict=False)}
