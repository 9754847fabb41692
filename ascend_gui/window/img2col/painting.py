"""Draws a block of a grid's cells, and the outlines that link them."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QImage, QPainter, QPen, QRegion

from ascend_gui.diff.pictures.colours import MARKS, NEGATIVE
from ascend_gui.diff.pictures.layers import INFINITE, NAN, UNWRITTEN
from ascend_gui.emulator.instructions.cube.img2col import PAD, UNDEFINED
from ascend_gui.presenters.img2col.grid import CellBlock, CellGrid, Outline
from ascend_gui.presenters.img2col.scene import DATA
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import power_of_two
from ascend_gui.tensors.text import number_in_width
from ascend_gui.window.widgets.drawing import CENTRED, PADDING, RIGHT, digits_in, smaller
from ascend_gui.window.widgets.theme import DARK, colours

_SMALLEST_LINED = 6  # pixels of a cell


class VisibleCells(NamedTuple):
    """Where the visible cells lie in a widget."""

    left: int
    top: int
    width: int  # of a cell
    height: int
    rows: range
    columns: range

    def box(self, rows: range, columns: range) -> QRect:
        """The rectangle of a block of cells, cut one cell beyond the visible ones so that it stays within 32 bits."""
        top, bottom = (min(max(row - self.rows.start, -1), len(self.rows) + 1) for row in (rows.start, rows.stop))
        left, right = (
            min(max(column - self.columns.start, -1), len(self.columns) + 1) for column in (columns.start, columns.stop)
        )
        x, y = self.left + left * self.width, self.top + top * self.height
        return QRect(x, y, (right - left) * self.width, (bottom - top) * self.height)

    def cell(self, row: int, column: int) -> QRect:
        """The rectangle of a cell, by its place among the visible cells."""
        return QRect(self.left + column * self.width, self.top + row * self.height, self.width, self.height)

    @property
    def area(self) -> QRect:
        return self.box(self.rows, self.columns)


def paint_grid(painter: QPainter, grid: CellGrid, frame: VisibleCells, number_font: QFont) -> None:
    cells = grid.cells(np.array(frame.rows)[:, None], np.array(frame.columns))
    cells = cells._replace(kinds=np.broadcast_to(cells.kinds, cells.values.shape))
    _fill(painter, frame, cells, grid.scale)
    _hatch(painter, frame, cells.kinds)
    if min(frame.width, frame.height) >= _SMALLEST_LINED:
        _rule(painter, frame, (1, 1), QPen(QColor(colours().surface)))
    if grid.fractal:
        _rule(painter, frame, grid.fractal, QPen(QColor(colours().text), 2))
    label_font = smaller(painter.font())
    painter.setFont(number_font)
    metrics = painter.fontMetrics()
    has_numbers = frame.height >= metrics.ascent() + 2 and frame.width >= metrics.horizontalAdvance("000")
    if has_numbers:
        _write_values(painter, frame, cells)
    painter.setFont(label_font)
    _write_labels(painter, grid, frame)
    if grid.fractal and not has_numbers:
        _tag_fractals(painter, grid, frame, *grid.fractal)


def _rgb(colour: str) -> Array:
    return np.array([*bytes.fromhex(colour[1:])], np.float32)


def _fill(painter: QPainter, frame: VisibleCells, cells: CellBlock, scale: float) -> None:
    theme, values, kinds = colours(), cells.values, cells.kinds
    with np.errstate(over="ignore"):
        strength = np.where(values == 0, 0.05, 0.12 + 0.58 * np.fmin(np.abs(values) / scale, 1))
    hues = np.where(values[..., None] < 0, _rgb(NEGATIVE), _rgb(theme.accent))
    for where, colour, share in (
        (np.isinf(values), MARKS[INFINITE].colour, 1),
        (np.isnan(values), MARKS[NAN].colour, 0.6),
        (kinds == PAD, PADDING, 0.28),
        (kinds == UNDEFINED, MARKS[UNWRITTEN].colour, 0.3),
    ):
        hues[where], strength[where] = _rgb(colour), share
    pixels = (_rgb(theme.surface) + (hues - _rgb(theme.surface)) * strength[..., None]).astype(np.uint8, order="C")
    height, width = values.shape
    painter.drawImage(frame.area, QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888))


def _hatch(painter: QPainter, frame: VisibleCells, kinds: Array) -> None:
    stripes = QColor(PADDING)
    stripes.setAlpha(70 if colours() is DARK else 255)  # or they would drown the light numbers
    for kind, brush in (
        (PAD, QBrush(stripes, Qt.BrushStyle.BDiagPattern)),
        (UNDEFINED, QBrush(QColor(MARKS[UNWRITTEN].colour), Qt.BrushStyle.Dense7Pattern)),
    ):
        edges = np.argwhere(np.diff(kinds == kind, prepend=False, append=False))
        for row, start, _row, stop in edges.reshape(-1, 4).tolist():
            painter.fillRect(frame.cell(row, start).united(frame.cell(row, stop - 1)), brush)


def _multiples(visible: range, step: int) -> range:
    """The places among the visible cells, their far edge included, at which a multiple of `step` begins."""
    return range(-visible.start % step, len(visible) + 1, step)


def _rule(painter: QPainter, frame: VisibleCells, steps: tuple[int, int], pen: QPen) -> None:
    area = QRectF(frame.area)
    ys = (area.top() + row * frame.height for row in _multiples(frame.rows, steps[0]))
    xs = (area.left() + column * frame.width for column in _multiples(frame.columns, steps[1]))
    painter.setPen(pen)
    painter.drawLines(
        [*(QLineF(area.left(), y, area.right(), y) for y in ys), *(QLineF(x, area.top(), x, area.bottom()) for x in xs)]
    )


def _write_values(painter: QPainter, frame: VisibleCells, cells: CellBlock) -> None:
    metrics = painter.fontMetrics()
    room, values = digits_in(frame.width, metrics), cells.values.tolist()
    for kind, colour in ((DATA, colours().text), (PAD, colours().warning)):
        painter.setPen(QColor(colour))
        for row, column in np.argwhere(cells.kinds == kind).tolist():
            text = cells.texts[row][column] if cells.texts else number_in_width(values[row][column], room)
            if not cells.texts or metrics.horizontalAdvance(text) <= frame.width:
                painter.drawText(frame.cell(row, column), CENTRED, text)


def _write_labels(painter: QPainter, grid: CellGrid, frame: VisibleCells) -> None:
    theme, metrics = colours(), painter.fontMetrics()
    line, room = metrics.height(), metrics.horizontalAdvance(grid.column_label(frame.columns[-1])) + 4
    painter.setPen(QColor(theme.muted))
    for row in _spaced(frame.rows, line / frame.height):
        middle = frame.cell(row, 0).center().y()
        box = QRect(0, middle - line, frame.left - 7, 2 * line)
        painter.drawText(box, RIGHT, grid.row_label(frame.rows[row]))
    for column in _spaced(frame.columns, room / frame.width):
        box = QRect(frame.cell(0, column).center().x() - room, frame.top - line - 3, 2 * room, line)
        painter.drawText(box, CENTRED, grid.column_label(frame.columns[column]))


def _tag_fractals(painter: QPainter, grid: CellGrid, frame: VisibleCells, height: int, width: int) -> None:
    theme, metrics = colours(), painter.fontMetrics()
    for row in _multiples(frame.rows[:-1], height):
        for column in _multiples(frame.columns[:-1], width):
            text = grid.fractal_label(frame.rows[row], frame.columns[column])
            tag = QRect(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height())
            if text and tag.width() <= width * frame.width:
                tag.moveTopLeft(frame.cell(row, column).topLeft())
                painter.fillRect(tag.translated(1, 1), QColor(theme.surface))
                painter.setPen(QColor(theme.text))
                painter.drawText(tag, CENTRED, text)


def _spaced(visible: range, cells_per_label: float) -> range:
    """The places that get a label: every second, fourth and so on where labels need more than a cell."""
    return _multiples(visible[:-1], power_of_two(cells_per_label))


def paint_marks(painter: QPainter, frame: VisibleCells, marks: list[Outline]) -> None:
    theme = colours()
    pens = {
        "load": QPen(QColor(theme.text), 1.5, Qt.PenStyle.DashLine),
        "window": QPen(QColor(theme.accent), 3),
        "tap": QPen(QColor(theme.accent), 1.5),
        "cell": QPen(QColor(theme.text), 2.5),
    }
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(frame.area.adjusted(-2, -2, 2, 2))
    for style, rows, columns in marks:
        box = frame.box(rows, columns)
        if style == "load":
            _veil(painter, frame.area, box)
        painter.setPen(pens[style])
        painter.drawRoundedRect(box.adjusted(3, 3, -3, -3) if style == "tap" else box, 1.5, 1.5)


def _veil(painter: QPainter, area: QRect, clear: QRect) -> None:
    veil = QColor(colours().surface)
    veil.setAlphaF(0.6)
    painter.save()
    painter.setClipRegion(QRegion(area) - QRegion(clear))
    painter.fillRect(area, veil)
    painter.restore()
