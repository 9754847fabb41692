"""One operand, as rows of 32-byte blocks. Only the rows in sight are drawn."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QWidget

from ascend_gui.i18n import _, ngettext
from ascend_gui.presenters.steps.grids import CellValues, OperandGrid, State
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.text import number_in_width
from ascend_gui.window.steps.cell_styles import NEVER_WRITTEN, CellStyle, cell_styles
from ascend_gui.window.widgets.drawing import CENTRED, RIGHT, digits_in, smaller
from ascend_gui.window.widgets.rows import Rows
from ascend_gui.window.widgets.theme import colours


class BlockView(Rows):
    hovered = Signal(object)  # a cell, or None
    swept = Signal(int, int)  # the cells on which the button went down and came up

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.grid: OperandGrid | None = None
        self.values: CellValues | None = None
        self.states: Array | None = None
        self.marked: Collection[int] = set()
        self._pressed: int | None = None

    def show_grid(self, grid: OperandGrid, values: CellValues | None, repeat: int) -> None:
        self.grid, self.values, self.states = grid, values, grid.states(repeat)
        self.setAccessibleName(grid.operand.role)
        self.set_rows(grid.lines.size, self.row_height)

    def mark(self, cells: Collection[int]) -> None:
        if cells != self.marked:
            self.marked = cells
            self.viewport().update()

    def box(self, line: int, column: int, columns: int = 1) -> QRectF:
        assert self.grid
        gutter = self.fontMetrics().horizontalAdvance(_("block {number}").format(number="0000"))
        width = (self.width() - gutter - self.verticalScrollBar().sizeHint().width()) / self.grid.columns
        left, right = (gutter + round(at * width) for at in (column, column + columns))
        top = (line - self.top) * self.row_height
        return QRectF(left, top, right - left - 1, self.row_height - 1)

    def cell_at(self, point: QPointF) -> int | None:
        grid, line = self.grid, self.row_at(point)
        if not grid or not 0 <= line < grid.lines.size or grid.lines[line] < 0:
            return None
        whole = self.box(line, 0, grid.columns)
        column = int((point.x() - whole.left()) * grid.columns // max(whole.width() + 1, 1))
        return int(grid.lines[line]) + column if 0 <= column < grid.columns else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self.cell_at(event.position())
        self.hovered.emit(cell)
        if self._pressed is not None and cell is not None:
            self.mark(range(min(self._pressed, cell), max(self._pressed, cell) + 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self.cell_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        first, last = self._pressed, self.cell_at(event.position())
        self._pressed = None
        if first is not None and last is not None:
            self.swept.emit(first, last)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def paint_rows(self, painter: QPainter, rows: range) -> None:
        grid = self.grid
        assert grid and self.states is not None
        theme, palette = colours(), cell_styles(is_written=grid.operand.is_written)
        boxes = [self.box(rows.start, column) for column in range(grid.columns)]
        painter.setFont(self._font(boxes[0]))
        room, marked = digits_in(boxes[0].width() + 1, painter.fontMetrics()), []
        for row, start in enumerate(grid.lines[rows.start : rows.stop].tolist()):
            if start < 0:
                self._paint_gap(painter, palette[State.SKIPPED], self.box(rows[row], 0, grid.columns), -start)
                continue
            states, top = self.states[start : start + grid.columns].tolist(), row * self.row_height
            if not row or not start % grid.dtype.per_block:
                painter.setPen(QColor(theme.text if State.ACTIVE in states else theme.muted))
                gutter = QRectF(0, top, boxes[0].left() - 7, self.row_height)
                painter.drawText(gutter, RIGHT, _("block {number}").format(number=grid.block(start)))
            for cell, (state, first) in enumerate(zip(states, boxes, strict=True), start):
                box, style = first.translated(0, top), palette[state]
                style.cover(painter, box)
                painter.setPen(style.text)
                painter.drawText(box, CENTRED, self._text(cell, room))
                if cell in self.marked:
                    marked.append(box)
        self._outline(painter, marked)

    def _outline(self, painter: QPainter, boxes: list[QRectF]) -> None:
        inside = QRectF(self.viewport().rect()).adjusted(1, 1, -1, -1)
        painter.setPen(QPen(QColor(colours().text), 2, j=Qt.PenJoinStyle.MiterJoin))
        for box in boxes:
            painter.drawRect(box.adjusted(-1, -1, 1, 1).intersected(inside))

    def _paint_gap(self, painter: QPainter, style: CellStyle, box: QRectF, blocks: int) -> None:
        style.cover(painter, box)
        text = ngettext("{count:,} block skipped", "{count:,} blocks skipped", blocks).format(count=blocks)
        painter.fillRect(painter.boundingRect(box, CENTRED, text).adjusted(-8, 0, 8, 0).intersected(box), style.fill)
        painter.setPen(style.text)
        painter.drawText(box, CENTRED, text)

    def _font(self, box: QRectF) -> QFont:
        metrics = self.fontMetrics()
        is_roomy = box.width() > metrics.horizontalAdvance("-0.0000") and box.height() >= metrics.height()
        return self.font() if is_roomy else smaller(self.font())

    def _text(self, cell: int, room: float) -> str:
        if not (values := self.values):
            return ""
        if not values.is_known[cell]:
            return "?"
        return number_in_width(values.numbers[cell].item(), room) if values.is_real[cell] else NEVER_WRITTEN
