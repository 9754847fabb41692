"""The heatmap. A worker reduces the visible region to at most a cell per pixel; this only shows that."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from ascend_gui.diff.colours import MARKS, paint
from ascend_gui.diff.pair import Pair
from ascend_gui.diff.raster import PRESENT, UNWRITTEN, Plane, Raster, rasterize
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.runner import Runner
from ascend_gui.window.theme import colours

_CELL_PIXELS = 2  # the least, so that one failing element can be seen


class Heatmap(pg.PlotWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__(background=colours().surface, enableMenu=False)
        self.runner = runner
        self.source: Tensor | Pair | None = None
        self.plane = Plane(1, 1)
        self.raster: Raster | None = None
        self.scale_to = 0.0
        self.image = pg.ImageItem(axisOrder="row-major")
        self.camera = self.getViewBox()
        self.camera.invertY()
        self.camera.addItem(self.image)
        self.hideButtons()
        self.camera.sigRangeChanged.connect(self._request)
        self.camera.sigResized.connect(self._request)

    def display(self, source: Tensor | Pair | None) -> None:
        self.source, self.raster, self.scale_to = source, None, 0
        self.image.clear()
        if source and (plane := Plane.of(source.shape)) != self.plane:
            self.plane = plane
            self.camera.setLimits(xMin=0, xMax=plane.width, yMin=0, yMax=plane.height, minXRange=1, minYRange=1)
            self.fit()
        self._request()

    def fit(self) -> None:
        self.camera.setRange(QRectF(0, 0, self.plane.width, self.plane.height), padding=0)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        """Numbers and hatching, once cells are large enough."""
        raster = self.raster
        cell = self.camera.mapViewToScene(QRectF(0, 0, 1, 1)).boundingRect() if raster else QRectF()
        if not raster or cell.width() < 44 or cell.height() < 16:
            return
        painter.setClipRect(self.camera.sceneBoundingRect())
        for y, x in np.argwhere(raster.marks & PRESENT):
            box = cell.translated(raster.columns[x] * cell.width(), raster.rows[y] * cell.height())
            marks, value = int(raster.marks[y, x]), float(raster.values[y, x])
            if marks & UNWRITTEN:
                painter.fillRect(box, QBrush(QColor(255, 255, 255, 110), Qt.BrushStyle.BDiagPattern))
            painter.setPen(QColor(colours().surface))
            painter.drawRect(box)
            painter.setPen(QColor("white" if marks > PRESENT or abs(value) > self.scale_to / 2 else "#1f2430"))
            symbols = [symbol for flag, (_colour, symbol, _name) in MARKS.items() if marks & flag & ~UNWRITTEN]
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "".join(symbols) or f"{value:.4g}")

    def _request(self) -> None:
        if not self.source:
            self.runner.cancel("raster")
            return
        (left, right), (top, bottom) = self.camera.viewRange()
        rows = _cells(top, bottom, self.plane.height, self.camera.height())
        columns = _cells(left, right, self.plane.width, self.camera.width())
        self.runner.start("raster", rasterize(self.source, self.plane, rows, columns), self._show)

    def _show(self, raster: Raster) -> None:
        self.raster = raster
        self.scale_to = max(self.scale_to, float(np.abs(raster.values).max(initial=0)))
        rows, columns = raster.rows, raster.columns
        self.image.setImage(paint(raster, self.scale_to), levels=None, autoLevels=False)
        self.image.setRect(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        self.viewport().update()


def _cells(low: float, high: float, size: int, pixels: float) -> range:
    start, stop = max(0, math.floor(low)), min(size, math.ceil(high))
    return range(start, stop, max(1, math.ceil((stop - start) * _CELL_PIXELS / max(pixels, 1))))
