"""A scrolling list that paints its own rows. It costs the same with a million of them as with ten."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from ascend_gui.window.widgets.theme import colours


class Rows(QAbstractScrollArea):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.row_count, self.row_height = 0, 1
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setMouseTracking(True)

    @property
    def top(self) -> int:
        return self.verticalScrollBar().value()

    @property
    def page(self) -> int:
        """How many whole rows there is room for."""
        return max(self.viewport().height() // self.row_height, 1)

    def set_rows(self, count: int, height: int) -> None:
        self.row_count, self.row_height = count, height
        self.verticalScrollBar().setRange(0, max(count - self.page, 0))
        self.verticalScrollBar().setPageStep(self.page)
        self.viewport().update()

    def row_at(self, point: QPointF) -> int:
        return self.top + int(point.y() // self.row_height)

    def reveal(self, rows: range) -> None:
        """Scrolls just far enough to show these rows."""
        self.verticalScrollBar().setValue(min(max(self.top, rows.stop - self.page), rows.start))
        self.viewport().update()

    def paint_rows(self, painter: QPainter, rows: range) -> None:
        raise NotImplementedError

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_rows(self.row_count, self.row_height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(colours().surface))
            if rows := range(self.top, min(self.top + self.page, self.row_count)):
                self.paint_rows(painter, rows)
