"""A scrolling view of one grid. It asks for the visible cells only, and hovering redraws just the outlines."""

from contextlib import suppress

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.presenters.img2col.grid import CellGrid, Focus, Outline
from ascend_gui.window.img2col.painting import VisibleCells, paint_grid, paint_marks
from ascend_gui.window.widgets.drawing import CELL_MARGINS, scaled, smaller
from ascend_gui.window.widgets.theme import colours

ZOOM_STEP = 1.4
_LARGEST_CELL, _SMALLEST_CELL, _MARGIN = 58, 2, 4
_TALLEST_ROW, _FRACTAL_CELL, _SCROLL_BAR = 40, 7, 12
_TEXT_SCALES = 2.7, 1.95, 1.4, 1, 0.87, 0.75, 0.66, 0.58
_LEAST_POINTS = 6.7  # of a digit
_ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


def _is_in_view(bar: QScrollBar, part: range) -> bool:
    """Scrolls to show the outlined cells, or as many of them as fit."""
    shared = min(part.stop, bar.value() + bar.pageStep()) - max(part.start, bar.value())
    return shared >= min(len(part), bar.pageStep())


class GridView(QAbstractScrollArea):
    pointed = Signal(object)  # a Focus
    picked = Signal(object)
    left = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.grid: CellGrid | None = None
        self.marks: list[Outline] = []
        self.zoom = 1.0
        self.margins = 0, 0  # left and top, for the labels and the title
        self._cell = 0, 0  # width and height
        self._cursor = 0, 0  # row and column
        self._drawn: tuple[VisibleCells, QPixmap] | None = None

    def show_grid(self, grid: CellGrid | None) -> None:
        self.grid, self.marks = grid, []
        self.setAccessibleName(grid.title if grid else "")
        self._lay_out()

    def show_focus(self, focus: Focus, *, reveal: bool) -> None:
        self.marks = self.grid.marks(focus) if self.grid else []
        if reveal and self.marks and (style := self.marks[-1].style) != "load":
            linked = [mark for mark in self.marks if mark.style == style]
            if not any(map(self._shows, linked)):
                self._reveal(linked[len(linked) // 2])
        self.viewport().update()

    def zoom_by(self, factor: float) -> None:
        if self.grid:
            least = _SMALLEST_CELL / _LARGEST_CELL if self.grid.may_shrink else 1
            self.zoom = min(max(self.zoom * factor, least), 8)
            self._lay_out()

    @property
    def frame(self) -> VisibleCells:
        grid = self.grid
        assert grid
        (left, top), (width, height) = self.margins, self._cell
        room = self.viewport().rect().adjusted(left, top, -_MARGIN, -_MARGIN)
        rows, columns = (
            range(bar.value(), min(total, bar.value() + max(1, -(-length // size))))
            for bar, total, length, size in (
                (self.verticalScrollBar(), grid.rows, room.height(), height),
                (self.horizontalScrollBar(), grid.columns, room.width(), width),
            )
        )
        spare = max(0, room.width() - grid.columns * width), max(0, room.height() - grid.rows * height)
        return VisibleCells(left + spare[0] // 2, top + spare[1] // 2, width, height, rows, columns)

    def window_box(self) -> QRect:
        """The visible part of the filter window's outline, which may be empty."""
        for style, rows, columns in self.marks:
            if style == "window":
                return self.frame.box(rows, columns) & self.frame.area
        return QRect()

    def _margins(self, grid: CellGrid) -> tuple[int, int]:
        small = QFontMetrics(smaller(self.font()))
        widest = max(small.horizontalAdvance(grid.row_label(row)) for row in (0, grid.rows - 1))
        return widest + 12, self.fontMetrics().height() + small.height() + 10

    def _least_cell(self, grid: CellGrid, text_scale: float) -> tuple[int, int]:
        """The width and height that a number needs."""
        metrics, width = QFontMetrics(scaled(self.font(), text_scale)), _SMALLEST_CELL
        with suppress(*EXPECTED):  # it samples the data; painting says why that failed
            width = metrics.horizontalAdvance("0" * grid.characters) + CELL_MARGINS
        return width, metrics.height() + 2 if text_scale >= 1 else metrics.ascent() + 3  # digits have no descent

    @property
    def _scales(self) -> list[float]:
        return [scale for scale in _TEXT_SCALES if scale >= 1 or scale * self.font().pointSizeF() >= _LEAST_POINTS]

    def _number_font(self, grid: CellGrid) -> QFont:
        """The digits grow with the zoom, as far as the cells let them."""
        for scale in (scale for scale in self._scales if scale <= max(self.zoom, 1)):
            width, height = self._least_cell(grid, scale)
            if width <= self._cell[0] and height <= self._cell[1]:
                return scaled(self.font(), scale)
        return self.font()

    def _cell_size(self, grid: CellGrid) -> tuple[int, int]:
        """The largest cell size that fits, with room for a number. Scroll bars are ignored, or they would flicker."""
        left, top = self.margins
        room = self.contentsRect().adjusted(left, top, -_MARGIN - _SCROLL_BAR, -_MARGIN - _SCROLL_BAR)
        narrowest, lowest = self._least_cell(grid, 1)
        tight = self._least_cell(grid, self._scales[-1])
        if tight[0] * grid.columns <= room.width():  # smaller digits are better than a scroll bar
            narrowest = tight[0]
        if tight[1] * grid.rows <= room.height():
            lowest = tight[1]
        width = max(narrowest, min(room.width() // grid.columns, _LARGEST_CELL))
        height = max(lowest, min(room.height() // grid.rows, width if grid.is_square else _TALLEST_ROW))
        if grid.is_square:
            width = max(min(self._least_cell(grid, 1)[0], width), height)
        if grid.fractal:  # their order matters more than the numbers, which zooming brings back
            width = min(width, max(room.width() // min(grid.columns, 3 * grid.fractal[1]), _FRACTAL_CELL))
            height = min(max(room.height() // grid.rows, _FRACTAL_CELL), self.fontMetrics().height() + 2)
        zoom = self.zoom if grid.may_shrink else max(self.zoom, 1)
        width, height = (min(max(round(size * zoom), _SMALLEST_CELL), 2 * _LARGEST_CELL) for size in (width, height))
        return width, height

    def _lay_out(self) -> None:
        self._drawn = None
        pages = totals = 0, 0
        if grid := self.grid:
            left, top = self.margins = self._margins(grid)
            width, height = self._cell = self._cell_size(grid)
            size = self.viewport().size()
            pages = max(1, (size.height() - top - _MARGIN) // height), max(1, (size.width() - left - _MARGIN) // width)
            totals = grid.rows, grid.columns
        for bar, page, total in zip((self.verticalScrollBar(), self.horizontalScrollBar()), pages, totals, strict=True):
            bar.setRange(0, min(max(0, total - page), 2**31 - 1))
            bar.setPageStep(page)
        self.viewport().update()
        self.moved.emit()

    def _shows(self, mark: Outline) -> bool:
        down, across = self.verticalScrollBar(), self.horizontalScrollBar()
        return _is_in_view(down, mark.rows) and _is_in_view(across, mark.columns)

    def _reveal(self, mark: Outline) -> None:
        for bar, part in ((self.verticalScrollBar(), mark.rows), (self.horizontalScrollBar(), mark.columns)):
            if not _is_in_view(bar, part):
                bar.setValue(min(part.start - max(0, bar.pageStep() - len(part)) // 2, bar.maximum()))

    def _focus_at(self, point: QPoint) -> Focus | None:
        if not self.grid:
            return None
        frame = self.frame
        row, column = (point.y() - frame.top) // frame.height, (point.x() - frame.left) // frame.width
        if not 0 <= row < len(frame.rows) or column >= len(frame.columns):
            return None
        self._cursor = frame.rows[row], frame.columns[max(column, 0)]
        return self.grid.focus_at(frame.rows[row], frame.columns[column] if column >= 0 else None)

    def _draw(self, grid: CellGrid, frame: VisibleCells) -> QPixmap:
        ratio = self.devicePixelRatioF()
        picture = QPixmap(self.viewport().size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(colours().surface))
        with QPainter(picture) as painter:
            self._paint_cells(painter, grid, frame)
        return picture

    def _paint_cells(self, painter: QPainter, grid: CellGrid, frame: VisibleCells) -> None:
        theme, whole = colours(), self.viewport().rect()
        bold = self.font()
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(QColor(theme.text))
        title = painter.fontMetrics().elidedText(grid.title, Qt.TextElideMode.ElideRight, whole.width())
        painter.drawText(whole.translated(0, frame.top - self.margins[1]), Qt.AlignmentFlag.AlignHCenter, title)
        painter.setFont(self.font())
        try:
            paint_grid(painter, grid, frame, self._number_font(grid))
        except EXPECTED as error:
            painter.drawText(whole, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, explain(error))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.grid:
            return
        frame = self.frame
        if not self._drawn or self._drawn[0] != frame:
            self._drawn = frame, self._draw(self.grid, frame)
        with QPainter(self.viewport()) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            if painter.paintEngine().type() == QPaintEngine.Type.SVG:  # so that its digits stay text
                self._paint_cells(painter, self.grid, frame)
            else:
                painter.drawPixmap(0, 0, self._drawn[1])
            paint_marks(painter, frame, self.marks)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self.moved.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if focus := self._focus_at(event.position().toPoint()):
            self.pointed.emit(focus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if focus := self._focus_at(event.position().toPoint()):
            self.picked.emit(focus)

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not self.grid or not (is_enter or event.key() in _ARROWS):
            super().keyPressEvent(event)
            return
        down, right = (0, 0) if is_enter else _ARROWS[Qt.Key(event.key())]
        row = min(max(self._cursor[0] + down, 0), self.grid.rows - 1)
        column = min(max(self._cursor[1] + right, 0), self.grid.columns - 1)
        self._cursor = row, column
        self._reveal(Outline.at("cell", row, column))
        (self.picked if is_enter else self.pointed).emit(self.grid.focus_at(row, column))
