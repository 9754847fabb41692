"""The linked pictures: what is pointed at in one lights up in the others."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from ascend_gui.presenters.img2col.grid import Focus
from ascend_gui.window.img2col.view import GridView
from ascend_gui.window.widgets.theme import colours


class LinkedViews(QWidget):
    focused = Signal()  # `focus` is new

    def __init__(self) -> None:
        super().__init__()
        self.views = self.image, self.output, self.matrix, self.weights = [GridView() for _view in range(4)]
        self.weights.setFixedHeight(3 * self.fontMetrics().height() + 32)
        self.focus = Focus()
        self._is_held = False  # the pointer has taken over from Play
        self._row = -1
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.addWidget(self.image, 0, 0)
        grid.addWidget(self.output, 1, 0, 2, 1)
        grid.addWidget(self.matrix, 0, 1, 2, 1)
        grid.addWidget(self.weights, 2, 1)
        grid.setColumnStretch(0, 4)
        grid.setColumnStretch(1, 6)
        self.link = _Link(self)
        for view in self.views:
            view.pointed.connect(partial(self._point, view))
            view.left.connect(self._release)
            view.moved.connect(self.link.update)

    def set_focus(self, focus: Focus, source: GridView | None = None) -> None:
        """All views but the `source` scroll to it."""
        self.focus = focus
        self._row = self._row if focus.m is None else focus.m
        self.focused.emit()
        for view in self.views:
            view.show_focus(focus, reveal=view is not source)
        self.link.update()

    def clear(self) -> None:
        self.focus, self._row = Focus(0), 0
        for view in self.views:
            view.zoom = 1
            view.show_grid(None)

    def zoom_by(self, factor: float) -> None:
        for view in self.views:
            view.zoom_by(factor)

    def fit(self) -> None:
        for view in self.views:
            view.zoom_by(1 / view.zoom)

    def start_walk(self, is_playing: bool) -> None:
        if is_playing:
            self._release()
            self.step()

    def step(self) -> None:
        if self.image.grid and self.isEnabled() and not self._is_held:
            self.set_focus(Focus((self._row + 1) % self.image.grid.geometry.rows))

    def _point(self, view: GridView, focus: Focus) -> None:
        self._is_held = True
        if view is self.weights:  # a weight meets every row, so the row stays
            focus = focus._replace(m=min(max(self._row, 0), view.grid.geometry.rows - 1) if view.grid else None)
        if focus != self.focus:
            self.set_focus(focus, view)

    def _release(self) -> None:
        self._is_held = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.link.resize(event.size())


class _Link(QWidget):
    """The curve from the filter's window to its row."""

    def __init__(self, views: LinkedViews) -> None:
        super().__init__(views)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.image, self.matrix = views.image, views.matrix

    def paintEvent(self, event: QPaintEvent) -> None:
        window, row = self.image.window_box(), self.matrix.window_box()
        if window.isEmpty() or row.isEmpty() or row.height() > self.matrix.frame.height or not self.isEnabled():
            return
        frame = self.image.frame
        y = window.top() + window.height() // frame.height // 2 * frame.height  # along a grid line, off the numbers
        start = QPointF(self.image.pos() + QPoint(min(frame.area.right(), self.image.width()), y))
        end = QPointF(self.matrix.pos() + QPoint(row.left() - self.matrix.margins[0], row.center().y()))
        middle = (start.x() + end.x()) / 2
        curve = QPainterPath(QPointF(self.image.pos() + QPoint(window.right(), y)))
        curve.lineTo(start)
        curve.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(curve, QPen(QColor(colours().accent), 1.5))
