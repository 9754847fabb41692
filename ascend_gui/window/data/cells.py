"""Cells that are shown with their numbers."""

from typing import Any

from ascend_gui.diff.pictures.layers import FAILS, INFINITE, NAN, ErrorLayer, Layer, LayerCells, ValueLayer, read_cells
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.tensors.text import number_text


def judged_cells(layer: Layer, errors: ErrorLayer | None, plane: Plane, rows: range, columns: range) -> LayerCells:
    """For cells of the actual or the golden, `errors` says which of them fail."""
    cells = read_cells(layer, plane, rows, columns)
    if errors and errors is not layer:
        return cells._replace(marks=cells.marks | read_cells(errors, plane, rows, columns).marks & FAILS)
    return cells


def cell_text(layer: Layer, value: Any, marks: int) -> str:
    if isinstance(layer, ValueLayer):
        return number_text(value, layer.tensor.dtype)
    return "NaN" if marks & NAN else "Inf" if marks & INFINITE else f"{value:.4g}"
