"""One heatmap. It draws at once from a pyramid, and a worker refines the region that is in view."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QToolTip

from ascend_gui.diff.pictures.colours import Scale, paint
from ascend_gui.diff.pictures.layers import FAILS, ErrorLayer, Layer, LayerCells, read_cells
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import Pyramid, Raster, pixel_cells, rasterize
from ascend_gui.errors import EXPECTED
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.window.data.axis import CellAxis
from ascend_gui.window.data.cells import cell_text, judged_cells
from ascend_gui.window.data.overlay import Overlay
from ascend_gui.window.state.runner import Runner
from ascend_gui.window.state.session import ignore_failure
from ascend_gui.window.widgets.theme import colours

_LEAST_PIXELS = 2  # for a cell of the image, so that one failing element can be seen
_NUMBER_PIXELS = 22, 15
_GRID_PIXELS = 3  # between lines, at least
_AIM_PIXELS = 4
_READING_PIXELS = 64, 26
_ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


class Shown(NamedTuple):
    layer: Layer
    pyramid: Pyramid
    scale: Scale
    errors: ErrorLayer | None


class Heatmap(pg.PlotWidget):
    picked = Signal(object)  # a cell: row, column
    flipped = Signal(bool)

    def __init__(self, runner: Runner, channel: str) -> None:
        self.row_axis, self.column_axis = CellAxis("left"), CellAxis("bottom")
        axes = {"left": self.row_axis, "bottom": self.column_axis}
        super().__init__(background=colours().surface, enableMenu=False, axisItems=axes)
        self.runner, self.channel = runner, channel
        self.plane = Plane.folded(1)
        self.shown: Shown | None = None
        self.overlay = Overlay()
        self._pressed_at = QPointF()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.camera = self.getViewBox()
        self.camera.invertY()
        self.camera.addItem(self.image, ignoreBounds=True)
        self.camera.disableAutoRange()
        self.getPlotItem().setContentsMargins(0, 8, 10, 0)
        self.hideButtons()
        self.setAccessibleName(_("Heatmap"))
        self.camera.sigRangeChanged.connect(self.redraw)
        self.camera.sigResized.connect(self.redraw)

    def set_plane(self, plane: Plane) -> None:
        """The camera stays where it is, unless the size of the plane changes."""
        resized, self.plane = (plane.height, plane.width) != (self.plane.height, self.plane.width), plane
        self.shown = None
        self.runner.cancel(self.channel)
        self.row_axis.picture = self.column_axis.picture = None
        if resized:
            height, width = plane.height, plane.width
            self.image.clear()
            self.camera.setLimits(
                xMin=0, xMax=width, yMin=0, yMax=height, minXRange=min(2, width), minYRange=min(2, height)
            )
            self.fit()

    def display(self, shown: Shown | None) -> None:
        self.shown = shown
        self.redraw()

    def fit(self) -> None:
        self.camera.setRange(QRectF(0, 0, self.plane.width, self.plane.height), padding=0)

    def zoom(self, factor: float, centre: QPointF | None = None) -> None:
        """When zooming in, only the crowded axis grows until the cells have a readable shape."""
        width, height = self._cell_pixels()
        target = min(width / 2, height) * factor
        factors = (max(2 * target / width, 1), max(target / height, 1)) if factor > 1 else (factor, factor)
        self.camera.scaleBy((1 / factors[0], 1 / factors[1]), centre)

    def reveal(self, row: int, column: int, *, readable: bool = False) -> None:
        view, centre = self.camera.viewRect(), QPointF(column + 0.5, row + 0.5)
        if readable:
            view.setWidth(min(view.width(), self.camera.width() / _READING_PIXELS[0]))
            view.setHeight(min(view.height(), self.camera.height() / _READING_PIXELS[1]))
        if readable or not view.contains(centre):
            view.moveCenter(centre)
            self.camera.setRange(view, padding=0)

    def redraw(self) -> None:
        self.runner.cancel(self.channel)
        if not self.shown:
            self.image.clear()
            self.overlay.clear()
            self.viewport().update()
            return
        rows, columns = self._visible(_LEAST_PIXELS)
        raster = self.shown.pyramid.cut(rows, columns)
        self.overlay.layer = self.shown.layer
        self.overlay.lay_grid(self.plane, *self._visible(_GRID_PIXELS))
        self._draw((raster, None))
        has_numbers = all(have >= need for have, need in zip(self._cell_pixels(), _NUMBER_PIXELS, strict=True))
        if has_numbers or (raster.rows.step, raster.columns.step) != (rows.step, columns.step):
            job = _refined(self.shown, self.plane, rows, columns, has_numbers)
            self.runner.start(self.channel, job, self._draw, ignore_failure)

    def drawForeground(self, painter: QPainter, rect: QRectF | Any) -> None:
        if self.shown:
            painter.setClipRect(self.camera.sceneBoundingRect().adjusted(-5, -5, 5, 5))
            self.overlay.paint(painter, self.camera.childGroup.sceneTransform(), self.camera.sceneBoundingRect())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0025 ** event.angleDelta().y(), self._point(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.position() - self._pressed_at).manhattanLength() < _AIM_PIXELS and (
            cell := self._cell(event.position())
        ):
            self._pick_near(*cell)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = QPointF(-9, -9)  # its release must not pick what the zoom puts under the pointer
        if cell := self._cell(event.position()):
            self.reveal(*cell, readable=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, column = self.overlay.cursor or (0, 0)
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.flipped.emit(True)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.reveal(row, column, readable=True)
        elif step := _ARROWS.get(Qt.Key(event.key())):
            self.picked.emit((row + step[0], column + step[1]))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.flipped.emit(False)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.shown and (cell := self._cell(QPointF(event.pos()))):
            with suppress(*EXPECTED):
                QToolTip.showText(event.globalPos(), _described(self.shown.layer, self.plane, *cell), self)
            return True
        return bool(super().viewportEvent(event))

    def _pick_near(self, row: int, column: int) -> None:
        """Where cells are too small to aim at, a click beside a failing one means that one."""
        assert self.shown
        width, height = self._cell_pixels()
        rows, columns = (
            range(size)[max(at - int(_AIM_PIXELS / pixels), 0) : at + int(_AIM_PIXELS / pixels) + 1]
            for at, size, pixels in ((row, self.plane.height, height), (column, self.plane.width, width))
        )
        job = _nearest_failure(self.shown.layer, self.plane, rows, columns, (row, column))
        self.runner.start("pick", job, self.picked.emit, ignore_failure)

    def _point(self, position: QPointF) -> QPointF:
        return QPointF(self.camera.mapSceneToView(self.mapToScene(position.toPoint())))

    def _cell(self, position: QPointF) -> tuple[int, int] | None:
        point = self._point(position)
        return (int(point.y()), int(point.x())) if self.shown and self.camera.viewRect().contains(point) else None

    def _cell_pixels(self) -> tuple[float, float]:
        view = self.camera.viewRect()
        return max(self.camera.width(), 1) / view.width(), max(self.camera.height(), 1) / view.height()

    def _visible(self, pixels: int) -> tuple[range, range]:
        (left, right), (top, bottom) = self.camera.viewRange()
        return (
            pixel_cells(top, bottom, self.plane.height, self.camera.height() / pixels),
            pixel_cells(left, right, self.plane.width, self.camera.width() / pixels),
        )

    def _draw(self, picture: tuple[Raster, LayerCells | None]) -> None:
        assert self.shown
        raster, cells = picture
        rows, columns = raster.rows, raster.columns
        pixels = paint(raster, self.shown.scale)
        self.overlay.raster, self.overlay.cells, self.overlay.pixels = raster, cells, pixels
        self.image.setImage(pixels, levels=None, autoLevels=False)
        # Squeezed to the plane's edge, so that a last pixel that covers few cells is as wide as the others.
        height = min(len(rows) * rows.step, self.plane.height - rows.start)
        width = min(len(columns) * columns.step, self.plane.width - columns.start)
        self.image.setRect(columns.start, rows.start, width, height)
        self.viewport().update()


def _refined(
    shown: Shown, plane: Plane, rows: range, columns: range, exact: bool
) -> Job[tuple[Raster, LayerCells | None]]:
    raster = yield from rasterize(shown.layer, plane, rows, columns)
    return raster, judged_cells(shown.layer, shown.errors, plane, rows, columns) if exact else None


def _described(layer: Layer, plane: Plane, row: int, column: int) -> str:
    values, marks = read_cells(layer, plane, range(row, row + 1), range(column, column + 1))
    position = format_shape(layer.tensor.arrangement.position(plane.offset(row, column)))
    return f"{position}  {cell_text(layer, values[0, 0], int(marks[0, 0]))}" if marks[0, 0] else ""


def _nearest_failure(
    layer: Layer, plane: Plane, rows: range, columns: range, cell: tuple[int, int]
) -> Job[tuple[int, int]]:
    yield 0
    failing = np.argwhere(read_cells(layer, plane, rows, columns).marks & FAILS) + np.array([rows.start, columns.start])
    if not failing.size:
        return cell
    row, column = failing[(np.abs(failing - cell) / (len(rows), len(columns))).sum(axis=1).argmin()].tolist()
    return row, column
