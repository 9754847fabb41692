"""The operands of a cube instruction as matrices, with the order in which their fractals lie in memory."""

from typing import NamedTuple

import numpy as np

from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.presenters.steps.grids import OperandGrid, StepGrids
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS


class Matrix(NamedTuple):
    grid: OperandGrid
    down: Axis
    across: Axis
    sign: str  # stands before it

    @property
    def shape(self) -> tuple[int, int]:
        return self.down.length, self.across.length

    @property
    def cells(self) -> Array:
        """The grid's cell at each row and column."""
        return self.grid.cells.reshape(self.shape)

    @property
    def fractal(self) -> tuple[int, int] | None:
        """Rows and columns of one fractal. None for a plain matrix."""
        if not self.across.group:
            return (self.down.group, FRACTAL_ROWS) if self.down.group else None
        return self.down.group or FRACTAL_ROWS, self.across.group  # in NZ, the rows need no group of their own

    @property
    def format(self) -> str:
        """The vendor's name: first the order of the fractals, then the order within one. Z is by rows, N by columns."""
        if not self.fractal:
            return "ND" if self.across.step <= self.down.step else "DN"
        rows, columns = self.fractal
        return "NZ"[self.across.offset(columns) <= self.down.offset(rows)] + "NZ"[self.across.step < self.down.step]

    def fractal_order(self) -> list[tuple[int, int]]:
        """The first row and column of each fractal, in the order of their addresses."""
        if not self.fractal:
            return []
        starts = [np.arange(0, length, size) for length, size in zip(self.shape, self.fractal, strict=True)]
        addresses = np.add.outer(self.down.offsets()[starts[0]], self.across.offsets()[starts[1]])
        rows, columns = np.unravel_index(addresses.argsort(axis=None), addresses.shape)
        return list(zip(starts[0][rows].tolist(), starts[1][columns].tolist(), strict=True))


def matrices(step: StepGrids) -> list[Matrix]:
    """The operands that are matrices. Empty unless the destination is one, and some operand lies in fractals."""
    found: list[Matrix] = []
    is_product = step.record.pipe is Pipe.M
    accumulates = sum(grid.operand.role == "dst" for grid in step.grids) > 1
    for grid in step.grids:
        pattern, is_target = grid.operand.access.pattern, grid is step.target
        axes = pattern.axes if isinstance(pattern, Strided) else ()
        if len(axes) >= 2 and all(axis.length == 1 for axis in axes[:-2]) and (is_target or grid.operand.role != "dst"):
            sign = ("→ +" if accumulates else "=") if is_product and is_target else "×" if is_product else "→"
            found.append(Matrix(grid, axes[-2], axes[-1], sign if found else ""))
    is_drawn = found and found[-1].grid is step.target and any(each.fractal for each in found)
    return found if is_drawn and all(each.grid.cells.size for each in found) else []
