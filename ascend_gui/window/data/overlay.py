"""What is drawn over a heatmap: numbers, hatching, the grid and the cursor."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QTransform

from ascend_gui.diff.pictures.colours import MARKS
from ascend_gui.diff.pictures.grids import Grouping, borders
from ascend_gui.diff.pictures.layers import FAILS, FILLER, UNWRITTEN, Layer, LayerCells, ValueLayer
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import Raster
from ascend_gui.tensors.dtypes import Array
from ascend_gui.window.data.cells import cell_text
from ascend_gui.window.widgets.theme import LIGHT, colours

_HATCHES = {UNWRITTEN: Qt.BrushStyle.BDiagPattern, FILLER: Qt.BrushStyle.Dense7Pattern}
_CURSOR_PIXELS = 11
_CORNER_PIXELS = 9
_MOST_CAPTIONS = 96


class Overlay:
    def __init__(self) -> None:
        self.layer: Layer | None = None
        self.raster: Raster | None = None
        self.cells: LayerCells | None = None
        self.pixels: Array | None = None
        self.cursor: tuple[int, int] | None = None
        self.grouping: Grouping | None = None
        self.caption = ""  # for each unit of the grid, with a place for its number
        self.lines: list[QLineF] = []
        self.captions: dict[int, QPointF] = {}

    def clear(self) -> None:
        self.layer = self.raster = self.cells = self.pixels = None

    def lay_grid(self, plane: Plane, rows: range, columns: range) -> None:
        self.lines = [QLineF(*line) for line in borders(self.grouping, plane, rows, columns)] if self.grouping else []
        self.captions = {}
        if self.grouping and self.caption:
            units = self.grouping(plane.offset(np.array(rows)[:, None], np.array(columns)))
            numbers, firsts = np.unique(units, return_index=True)
            for number, first in zip(numbers.tolist()[:_MOST_CAPTIONS], firsts.tolist(), strict=False):
                if number >= 0:
                    self.captions[number] = QPointF(columns[first % len(columns)], rows[first // len(columns)])

    def paint(self, painter: QPainter, to_scene: QTransform, frame: QRectF) -> None:
        painter.save()
        painter.setClipRect(frame)
        self._paint_cells(painter, to_scene)
        painter.setPen(QPen(QColor(colours().muted), 0))
        painter.drawLines([to_scene.map(line) for line in self.lines])
        self._paint_captions(painter, to_scene)
        painter.restore()
        if self.cursor:
            box = to_scene.mapRect(QRectF(self.cursor[1], self.cursor[0], 1, 1))
            # Around the cell and never on it, so that a failing pixel stays in sight.
            wider, taller = (max(_CURSOR_PIXELS - side, 0) / 2 + 1 for side in (box.width(), box.height()))
            # In two colours, since cells come in both.
            for colour, width, more in ((colours().text, 2, 0), (colours().surface, 1, 1.5)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawRect(box.adjusted(-wider - more, -taller - more, wider + more, taller + more))

    def _paint_captions(self, painter: QPainter, to_scene: QTransform) -> None:
        last = QRectF()
        for number, corner in self.captions.items():
            text = self.caption.format(number=number)
            box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(0, 0, 6, 0)
            box.moveTopLeft(to_scene.map(corner) + QPointF(2, 2))
            if not box.intersects(last):
                painter.fillRect(box, QColor(colours().surface))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                last = box

    def _paint_cells(self, painter: QPainter, to_scene: QTransform) -> None:
        if not self.cells or not self.raster or not self.layer or self.pixels is None:
            return
        metrics, rows, columns = painter.fontMetrics(), self.raster.rows, self.raster.columns
        for y, x in np.argwhere(self.cells.marks).tolist():
            box = to_scene.mapRect(QRectF(columns[x], rows[y], 1, 1))
            marks, value = int(self.cells.marks[y, x]), self.cells.values[y, x]
            is_dark = QColor(*self.pixels[y, x].tolist()).lightnessF() < 0.62
            for flag, style in _HATCHES.items():
                if marks & flag:
                    painter.fillRect(box, QBrush(QColor(255, 255, 255, 90) if is_dark else QColor(0, 0, 0, 60), style))
            if marks & FAILS and isinstance(self.layer, ValueLayer):
                _paint_corner(painter, box)
            painter.setPen(QPen(QColor(colours().surface), 0))
            painter.drawRect(box)
            texts = cell_text(self.layer, value, marks), f"{value * 1.0:.3g}", f"{value * 1.0:.1g}"
            painter.setPen(QColor(LIGHT.surface if is_dark else LIGHT.text))
            fitting = (text for text in texts if metrics.horizontalAdvance(text) < box.width() - 2)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, next(fitting, "…"))


def _paint_corner(painter: QPainter, box: QRectF) -> None:
    """Says that a cell fails, and leaves it the shade of its value."""
    corner = QPainterPath(box.topLeft())
    corner.lineTo(box.left() + _CORNER_PIXELS, box.top())
    corner.lineTo(box.left(), box.top() + _CORNER_PIXELS)
    painter.fillPath(corner, QColor(MARKS[FAILS].colour))
