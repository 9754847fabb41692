"""What a picture can show of each element: a number, and flags."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.verdict.comparison import BLOCK, Comparison
from ascend_gui.diff.verdict.pair import Judged
from ascend_gui.diff.verdict.sides import in_steps, keep
from ascend_gui.tensors.boxes import RUN, Box, Runs
from ascend_gui.tensors.dtypes import BOOL, Array
from ascend_gui.tensors.gather import filler, read_runs, read_values
from ascend_gui.tensors.tensor import Tensor

PRESENT, FILLER, UNWRITTEN, INFINITE, NAN, FAILS, EXPLAINED = (1 << bit for bit in range(7))
Measure: TypeAlias = Literal["absolute", "relative", "ulp"]


class Cells(NamedTuple):
    values: Array  # exact
    marks: Array


@dataclass(frozen=True)
class Values:
    tensor: Tensor

    def read(self, runs: Runs) -> Cells:
        values = read_values(self.tensor, runs)
        return Cells(values, _marks(self.tensor, runs, values))


@dataclass(frozen=True, eq=False)
class Errors:
    comparison: Comparison
    measure: Measure = "absolute"
    explained: Callable[[Array], Array] | None = None  # which storage indices to highlight, if they fail
    only_failing: bool = False  # if the picture only shows which pixels fail, much need not be read

    @property
    def tensor(self) -> Tensor:
        return self.comparison.pair.actual

    def read(self, runs: Runs) -> Cells:
        number, last = (int(run) * RUN // BLOCK for run in (runs[0], runs[-1]))
        figures, span = self.comparison.metrics, slice(number, last + 1)
        is_finite = not any(figures[key] for key in ("actual_nan", "actual_inf", "golden_nan", "golden_inf"))
        is_equal = is_finite and not any(self.comparison.block_errors[span])
        if (is_equal or self.only_failing) and not any(self.comparison.block_failures[span]):
            return Cells(np.zeros((len(runs), RUN), np.float32), _marks(self.tensor, runs))
        judged = self.comparison.pair.judge(runs)
        cells = error_cells(self.tensor, runs, judged, self.measure)
        if self.explained and (places := np.flatnonzero(judged.fails)).size:
            indices = np.asarray(runs)[places // RUN] * RUN + places % RUN
            cells.marks.ravel()[places[self.explained(indices)]] |= EXPLAINED
        return cells


Layer: TypeAlias = Values | Errors


def error_cells(actual: Tensor, runs: Runs, judged: Judged, measure: Measure) -> Cells:
    sides, error = judged.sides, judged.sides.error
    with np.errstate(all="ignore"):
        if measure == "relative":
            error = keep(sides.relative, sides.size > 0)
        elif measure == "ulp":
            error = in_steps(error, sides.size, actual.dtype)
    marks = _marks(actual, runs, *((judged.actual, judged.golden) if sides.skipped else ()))
    if judged.fails.any():
        marks |= judged.fails.view(np.uint8) * np.uint8(FAILS)
    return Cells(error, marks)


def _marks(tensor: Tensor, runs: Runs, *sides: Array) -> Array:
    marks = np.full((len(runs), RUN), PRESENT, np.uint8)
    for values in sides:
        if not np.isfinite(values).all():
            marks |= np.isnan(values) * np.uint8(NAN) | np.isinf(values) * np.uint8(INFINITE)
    if tensor.unwritten is not None:
        flags = Tensor(BOOL, tensor.shape, tensor.unwritten.view(np.uint8))
        marks |= read_runs(flags, runs) * np.uint8(UNWRITTEN)
    if (padding := filler(tensor.layout, runs)) is not None:
        marks[padding] = FILLER
    if runs[-1] == tensor.size // RUN:
        marks[-1, tensor.size % RUN :] = 0
    return marks


def read_cells(layer: Layer, plane: Plane, rows: range, columns: range) -> Cells:
    """Every cell of a region. Those past the tensor's end have no mark."""
    shape = len(rows), len(columns)
    if not all(shape) or plane.offset(rows.start, columns.start) >= layer.tensor.size:
        return Cells(np.zeros(shape), np.zeros(shape, np.uint8))
    boxes, wanted = plane.boxes(rows, columns)
    bands = [_joined([_read_block(layer, *block) for block in band], axis=1) for band in boxes]
    return Cells(*(array[wanted] for array in _joined(bands, axis=0)))


def _read_block(layer: Layer, down: Box, across: Box) -> Cells:
    if down.axes[-1:] > across.axes[-1:]:  # NumPy copies fastest along a long last axis
        return Cells(*(array.T for array in _read_block(layer, across, down)))
    cells = (down + across).read(layer.read, layer.tensor.size)
    return Cells(*(array.reshape(down.size, across.size) for array in cells))


def _joined(parts: list[Cells], axis: int) -> Cells:
    return Cells(*(np.concatenate(arrays, axis) for arrays in zip(*parts, strict=True))) if parts[1:] else parts[0]
