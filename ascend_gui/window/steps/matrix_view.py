"""An instruction's operands as matrices of fractals, side by side. A cell of the result lights up its sources."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ascend_gui.i18n import _
from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.grids import OperandGrid, StepGrids
from ascend_gui.presenters.steps.matrices import Matrix, matrices
from ascend_gui.presenters.steps.words import cell_text
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.text import number_in_width
from ascend_gui.window.steps.shapes import draw_arrow, draw_box
from ascend_gui.window.widgets.drawing import CENTRED, LEFT, PADDING, blend, digits_in, smaller
from ascend_gui.window.widgets.theme import colours

_SIGN_ROOM, _LARGEST_CELL = 30, 34  # pixels
_SHADES = 16


class MatrixView(QWidget):
    described = Signal(str)  # the cell in focus; empty for none

    def __init__(self) -> None:
        super().__init__()
        self.grids: StepGrids | None = None
        self.matrices: list[Matrix] = []
        self.marked: dict[OperandGrid, Array] = {}  # cells
        self._buffers, self._step = Buffers([]), 0
        self._pinned: int | None = None  # a cell of the destination that stays in focus
        self.setMouseTracking(True)
        self.setAccessibleName(_("Matrices"))

    def show_step(self, grids: StepGrids, buffers: Buffers, step: int, address: int | None) -> None:
        self.grids, self.matrices, self._buffers, self._step = grids, matrices(grids), buffers, step
        self._pinned = grids.target.cell_at(address) if grids.target and address is not None else None
        self._focus(grids.target, self._pinned)

    def boxes(self) -> list[QRectF]:
        """All matrices have one cell size, so that their shapes can be compared."""
        top, shapes = 2 * self.fontMetrics().height(), [each.shape for each in self.matrices]
        room = self.width() - _SIGN_ROOM * (len(shapes) - 1) - 2
        height = min((self.height() - top - 2) / max(rows for rows, _columns in shapes), _LARGEST_CELL)
        width = min(room / sum(columns for _rows, columns in shapes), _LARGEST_CELL)
        width, height = min(width, 3 * height), min(height, 2 * width)
        spare = (room - width * sum(columns for _rows, columns in shapes)) / len(shapes)
        left, boxes = 1 + spare / 2, []
        for rows, columns in shapes:
            boxes.append(QRectF(left, top, columns * width, rows * height))
            left = boxes[-1].right() + _SIGN_ROOM + spare
        return boxes

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        for matrix, box in zip(self.matrices, self.boxes(), strict=True):
            point, (rows, columns) = event.position() - box.topLeft(), matrix.shape
            if 0 <= point.x() < box.width() and 0 <= point.y() < box.height():
                cell = matrix.cells[int(point.y() / box.height() * rows), int(point.x() / box.width() * columns)]
                self._focus(matrix.grid, int(cell))
                return
        self.leaveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._focus(self.grids.target if self.grids else None, self._pinned)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.matrices:
            return
        boxes = self.boxes()
        with QPainter(self) as painter:
            painter.setFont(smaller(self.font()))
            for matrix, box, before in zip(self.matrices, boxes, [boxes[0], *boxes], strict=False):
                self._paint_heading(painter, matrix, box, before)
                has_numbers = self._paint_values(painter, matrix, box)
                self._paint_fractals(painter, matrix, box, with_order=not has_numbers)
                self._paint_marked(painter, matrix, box)

    def _focus(self, grid: OperandGrid | None, cell: int | None) -> None:
        grids, text, self.marked = self.grids, "", {}
        if grids and grid and cell is not None and cell < grid.size:
            last = grids.repeats - 1
            self.marked = (grids.sources(cell, last) if grid is grids.target else {}) | {grid: np.array([cell])}
            text = cell_text(self._buffers, self._step, grids, last, grid, cell)
            for matrix in (each for each in self.matrices if each.grid is grid):
                text = "".join(f"[{row}, {column}], " for row, column in np.argwhere(matrix.cells == cell)[:1]) + text
        self.described.emit(text)
        self.update()

    def _paint_heading(self, painter: QPainter, matrix: Matrix, box: QRectF, before: QRectF) -> None:
        theme, line, grid = colours(), self.fontMetrics().height(), matrix.grid
        place = "GM" if grid.region.memory.is_global else grid.region.memory.name
        width = self.width() - box.left()
        painter.setPen(QColor(theme.good if grid.operand.is_written else theme.accent))
        painter.drawText(QRectF(box.left(), 0, width, line), LEFT, f"{grid.operand.role} · {place}")
        painter.setPen(QColor(theme.muted))
        painter.drawText(
            QRectF(box.left(), line - 2, width, line), LEFT, "{} × {} {}".format(*matrix.shape, matrix.format)
        )
        between = QRectF(QPointF(before.right(), box.top()), QPointF(box.left(), min(box.bottom(), before.bottom())))
        painter.setPen(QColor(theme.text))
        painter.drawText(between, CENTRED | Qt.TextFlag.TextDontClip, matrix.sign)

    def _paint_values(self, painter: QPainter, matrix: Matrix, box: QRectF) -> bool:
        """Shades each cell by its magnitude. Returns whether the numbers fit too."""
        assert self.grids
        theme, (rows, columns) = colours(), matrix.shape
        hue = theme.good if matrix.grid.operand.is_written else theme.accent
        if not (values := self.grids.values(matrix.grid, self.grids.repeats - 1)):
            painter.fillRect(box, blend(hue, 0.1))
            return False
        numbers, is_real = (each.take(matrix.cells, mode="clip") for each in (values.numbers, values.is_real))
        sizes = np.nan_to_num(np.abs(numbers.astype(float)), posinf=0)
        shades = np.where(is_real, np.ceil(sizes / (sizes.max() or 1) * (_SHADES - 1)), _SHADES).astype(np.uint8)
        image = QImage(shades.data, columns, rows, columns, QImage.Format.Format_Indexed8)
        table = [*(blend(hue, 0.06 + 0.4 * shade / _SHADES) for shade in range(_SHADES)), blend(theme.muted, 0.2)]
        image.setColorTable([colour.rgb() for colour in table])
        painter.drawImage(box, image)
        cell, metrics = _cell(matrix, box, 0, 0), painter.fontMetrics()
        if cell.height() < metrics.ascent() + 1 or (room := digits_in(cell.width(), metrics)) < 3:
            return False
        painter.setPen(QColor(theme.text))
        for row, column in np.argwhere(is_real).tolist():
            painter.drawText(
                _cell(matrix, box, row, column), CENTRED, number_in_width(numbers[row, column].item(), room)
            )
        return True

    def _paint_fractals(self, painter: QPainter, matrix: Matrix, box: QRectF, *, with_order: bool) -> None:
        theme, (rows, columns) = colours(), matrix.fractal or matrix.shape
        corners = matrix.fractal_order()
        fractals = [_cell(matrix, box, *corner, rows, columns) & box for corner in corners]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QColor(theme.muted))
        painter.drawRects([box, *fractals])
        if not with_order or not fractals:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        metrics = painter.fontMetrics()
        tag = QRectF(0, 0, metrics.horizontalAdvance(str(len(fractals))) + 6, metrics.height())
        if tag.width() < fractals[0].width() and tag.height() < fractals[0].height():
            painter.strokePath(_through(fractals), QPen(QColor(theme.muted), 1))
            for number, fractal in enumerate(fractals):
                tag.moveCenter(fractal.center())
                draw_box(painter, tag, QColor(theme.surface), [str(number)], theme.text)
        elif len(fractals) > 1:
            strip = (
                sum(corner[0] == 0 for corner in corners)
                if matrix.format[0] == "Z"
                else sum(corner[1] == 0 for corner in corners)
            )
            draw_arrow(painter, _through(fractals[: 2 * strip]), theme.text)  # two strips show the order
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_marked(self, painter: QPainter, matrix: Matrix, box: QRectF) -> None:
        if (places := np.argwhere(np.isin(matrix.cells, self.marked.get(matrix.grid, [])))).size:
            first, last = places.min(axis=0), places.max(axis=0)
            painter.setBrush(QColor(f"#96{PADDING[1:]}"))
            painter.setPen(QColor(colours().text))
            painter.drawRect(_cell(matrix, box, *first.tolist(), *(last - first + 1).tolist()))


def _through(boxes: list[QRectF]) -> QPainterPath:
    path = QPainterPath(boxes[0].center())
    for box in boxes[1:]:
        path.lineTo(box.center())
    return path


def _cell(matrix: Matrix, box: QRectF, row: int, column: int, rows: int = 1, columns: int = 1) -> QRectF:
    height, width = box.height() / matrix.shape[0], box.width() / matrix.shape[1]
    return QRectF(box.left() + column * width, box.top() + row * height, columns * width, rows * height)
