"""Layers: a tensor's values or a comparison's errors, as a number and flags for each element."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.verdict.comparison import SCAN_SLICE, Comparison
from ascend_gui.diff.verdict.sides import JudgedChunks, in_steps, keep
from ascend_gui.tensors.boxes import CHUNK, Box, Chunks
from ascend_gui.tensors.dtypes import BOOL, Array
from ascend_gui.tensors.gather import filler, read_chunks, read_values
from ascend_gui.tensors.tensor import Tensor

PRESENT, FILLER, UNWRITTEN, INFINITE, NAN, FAILS, EXPLAINED, BELOW = (1 << bit for bit in range(8))
Measure: TypeAlias = Literal["absolute", "relative", "ulp"]


class LayerCells(NamedTuple):
    values: Array  # exact
    marks: Array


@dataclass(frozen=True)
class ValueLayer:
    tensor: Tensor

    def read(self, chunks: Chunks) -> LayerCells:
        values = read_values(self.tensor, chunks)
        return LayerCells(values, _marks(self.tensor, chunks, values))


@dataclass(frozen=True, eq=False)
class ErrorLayer:
    comparison: Comparison
    measure: Measure = "absolute"
    explained: Callable[[Array], Array] | None = None  # which storage indices to highlight, if they fail
    only_failing: bool = False  # if the picture only shows which pixels fail, much need not be read

    @property
    def tensor(self) -> Tensor:
        return self.comparison.pair.actual

    def read(self, chunks: Chunks) -> LayerCells:
        number, last = (int(run) * CHUNK // SCAN_SLICE for run in (chunks[0], chunks[-1]))
        figures, span = self.comparison.metrics, slice(number, last + 1)
        is_finite = not any(figures[key] for key in ("actual_nan", "actual_inf", "golden_nan", "golden_inf"))
        is_equal = is_finite and not any(self.comparison.slice_errors[span])
        if (is_equal or self.only_failing) and not any(self.comparison.slice_failures[span]):
            return LayerCells(np.zeros((len(chunks), CHUNK), np.float32), _marks(self.tensor, chunks))
        judged = self.comparison.pair.judge(chunks)
        cells = error_cells(self.tensor, chunks, judged, self.measure)
        if self.explained and (places := np.flatnonzero(judged.fails)).size:
            indices = np.asarray(chunks)[places // CHUNK] * CHUNK + places % CHUNK
            cells.marks.ravel()[places[self.explained(indices)]] |= EXPLAINED
        return cells


Layer: TypeAlias = ValueLayer | ErrorLayer


def error_cells(actual: Tensor, chunks: Chunks, judged: JudgedChunks, measure: Measure) -> LayerCells:
    sides, error = judged.sides, judged.sides.error
    with np.errstate(all="ignore"):
        if measure == "relative":
            error = keep(sides.relative, sides.size > 0)
        elif measure == "ulp":
            error = in_steps(error, sides.size, actual.dtype)
    marks = _marks(actual, chunks, *((judged.actual, judged.golden) if sides.skipped else ()))
    if judged.fails.any():
        marks |= judged.fails.view(np.uint8) * np.uint8(FAILS)
        marks |= (judged.fails & (sides.actual.real < sides.golden.real)).view(np.uint8) * np.uint8(BELOW)
    return LayerCells(error, marks)


def _marks(tensor: Tensor, chunks: Chunks, *sides: Array) -> Array:
    marks = np.full((len(chunks), CHUNK), PRESENT, np.uint8)
    for values in sides:
        if not np.isfinite(values).all():
            marks |= np.isnan(values) * np.uint8(NAN) | np.isinf(values) * np.uint8(INFINITE)
    if tensor.unwritten is not None:
        flags = Tensor(BOOL, tensor.shape, tensor.unwritten.view(np.uint8))
        marks |= read_chunks(flags, chunks) * np.uint8(UNWRITTEN)
    if (padding := filler(tensor.layout, chunks)) is not None:
        marks[padding] = FILLER
    if chunks[-1] == tensor.size // CHUNK:
        marks[-1, tensor.size % CHUNK :] = 0
    return marks


def read_cells(layer: Layer, plane: Plane, rows: range, columns: range) -> LayerCells:
    """Reads every cell of a region. Cells past the tensor's end have no mark."""
    shape = len(rows), len(columns)
    if not all(shape) or plane.offset(rows.start, columns.start) >= layer.tensor.size:
        return LayerCells(np.zeros(shape), np.zeros(shape, np.uint8))
    boxes, wanted = plane.boxes(rows, columns)
    bands = [_joined([_read_block(layer, *block) for block in band], axis=1) for band in boxes]
    return LayerCells(*(array[wanted] for array in _joined(bands, axis=0)))


def _read_block(layer: Layer, down: Box, across: Box) -> LayerCells:
    if down.axes[-1:] > across.axes[-1:]:  # NumPy copies fastest along a long last axis
        return LayerCells(*(array.T for array in _read_block(layer, across, down)))
    cells = (down + across).read(layer.read, layer.tensor.size)
    return LayerCells(*(array.reshape(down.size, across.size) for array in cells))


def _joined(parts: list[LayerCells], axis: int) -> LayerCells:
    return LayerCells(*(np.concatenate(arrays, axis) for arrays in zip(*parts, strict=True))) if parts[1:] else parts[0]
