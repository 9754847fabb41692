"""A scrolling view of one sheet. It asks for the visible cells only, and hovering redraws just the outlines."""

from contextlib import suppress

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.presenters.img2col.grid import Focus, Mark, Sheet
from ascend_gui.window.img2col.painting import Frame, paint_marks, paint_sheet
from ascend_gui.window.widgets.drawing import CELL_MARGINS, smaller
from ascend_gui.window.widgets.theme import colours

ZOOM_STEP = 1.4
_LARGEST_CELL, _SMALLEST_CELL, _MARGIN = 58, 2, 4
_TALLEST_ROW, _FRACTAL_CELL, _SCROLL_BAR = 40, 7, 12
_ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


def _is_in_view(bar: QScrollBar, part: range) -> bool:
    """All of it, or as much as there is room for."""
    shared = min(part.stop, bar.value() + bar.pageStep()) - max(part.start, bar.value())
    return shared >= min(len(part), bar.pageStep())


class SheetView(QAbstractScrollArea):
    pointed = Signal(object)  # a Focus
    picked = Signal(object)
    left = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.sheet: Sheet | None = None
        self.marks: list[Mark] = []
        self.zoom = 1.0
        self.margins = 0, 0  # left and top, for the labels and the title
        self._cell = 0, 0  # width and height
        self._cursor = 0, 0  # row and column
        self._drawn: tuple[Frame, QPixmap] | None = None

    def show_sheet(self, sheet: Sheet | None) -> None:
        self.sheet, self.marks = sheet, []
        self.setAccessibleName(sheet.title if sheet else "")
        self._lay_out()

    def show_focus(self, focus: Focus, *, reveal: bool) -> None:
        self.marks = self.sheet.marks(focus) if self.sheet else []
        if reveal and self.marks and (style := self.marks[-1].style) != "load":
            linked = [mark for mark in self.marks if mark.style == style]
            if not any(map(self._shows, linked)):
                self._reveal(linked[len(linked) // 2])
        self.viewport().update()

    def zoom_by(self, factor: float) -> None:
        if self.sheet:
            least = _SMALLEST_CELL / _LARGEST_CELL if self.sheet.may_shrink else 1
            self.zoom = min(max(self.zoom * factor, least), 8)
            self._lay_out()

    @property
    def frame(self) -> Frame:
        sheet = self.sheet
        assert sheet
        (left, top), (width, height) = self.margins, self._cell
        room = self.viewport().rect().adjusted(left, top, -_MARGIN, -_MARGIN)
        rows, columns = (
            range(bar.value(), min(total, bar.value() + max(1, -(-length // size))))
            for bar, total, length, size in (
                (self.verticalScrollBar(), sheet.rows, room.height(), height),
                (self.horizontalScrollBar(), sheet.columns, room.width(), width),
            )
        )
        spare = max(0, room.width() - sheet.columns * width), max(0, room.height() - sheet.rows * height)
        return Frame(left + spare[0] // 2, top + spare[1] // 2, width, height, rows, columns)

    def window_box(self) -> QRect:
        """The visible part of the filter window's outline, which may be empty."""
        for style, rows, columns in self.marks:
            if style == "window":
                return self.frame.box(rows, columns) & self.frame.area
        return QRect()

    def _margins(self, sheet: Sheet) -> tuple[int, int]:
        small = QFontMetrics(smaller(self.font()))
        widest = max(small.horizontalAdvance(sheet.row_label(row)) for row in (0, sheet.rows - 1))
        return widest + 12, self.fontMetrics().height() + small.height() + 10

    def _cell_size(self, sheet: Sheet) -> tuple[int, int]:
        """As large as fits, but at least large enough for a number. Scroll bars do not count, or they would flicker."""
        metrics, (left, top) = self.fontMetrics(), self.margins
        room = self.contentsRect().adjusted(left, top, -_MARGIN - _SCROLL_BAR, -_MARGIN - _SCROLL_BAR)
        narrowest = _SMALLEST_CELL
        with suppress(*EXPECTED):  # it samples the data; painting says why that failed
            narrowest = metrics.horizontalAdvance("0" * sheet.characters) + CELL_MARGINS
        width = max(narrowest, min(room.width() // sheet.columns, _LARGEST_CELL))
        height = max(metrics.height() + 2, min(room.height() // sheet.rows, width if sheet.is_square else _TALLEST_ROW))
        if sheet.is_square:
            width = max(narrowest, height)
        if sheet.fractal:  # their order matters more than the numbers, which zooming brings back
            width = min(width, max(room.width() // min(sheet.columns, 3 * sheet.fractal[1]), _FRACTAL_CELL))
            height = min(max(room.height() // sheet.rows, _FRACTAL_CELL), metrics.height() + 2)
        zoom = self.zoom if sheet.may_shrink else max(self.zoom, 1)
        width, height = (min(max(round(size * zoom), _SMALLEST_CELL), 2 * _LARGEST_CELL) for size in (width, height))
        return width, height

    def _lay_out(self) -> None:
        self._drawn = None
        pages = totals = 0, 0
        if sheet := self.sheet:
            left, top = self.margins = self._margins(sheet)
            width, height = self._cell = self._cell_size(sheet)
            size = self.viewport().size()
            pages = max(1, (size.height() - top - _MARGIN) // height), max(1, (size.width() - left - _MARGIN) // width)
            totals = sheet.rows, sheet.columns
        for bar, page, total in zip((self.verticalScrollBar(), self.horizontalScrollBar()), pages, totals, strict=True):
            bar.setRange(0, min(max(0, total - page), 2**31 - 1))
            bar.setPageStep(page)
        self.viewport().update()
        self.moved.emit()

    def _shows(self, mark: Mark) -> bool:
        down, across = self.verticalScrollBar(), self.horizontalScrollBar()
        return _is_in_view(down, mark.rows) and _is_in_view(across, mark.columns)

    def _reveal(self, mark: Mark) -> None:
        for bar, part in ((self.verticalScrollBar(), mark.rows), (self.horizontalScrollBar(), mark.columns)):
            if not _is_in_view(bar, part):
                bar.setValue(min(part.start - max(0, bar.pageStep() - len(part)) // 2, bar.maximum()))

    def _focus_at(self, point: QPoint) -> Focus | None:
        if not self.sheet:
            return None
        frame = self.frame
        row, column = (point.y() - frame.top) // frame.height, (point.x() - frame.left) // frame.width
        if not 0 <= row < len(frame.rows) or column >= len(frame.columns):
            return None
        self._cursor = frame.rows[row], frame.columns[max(column, 0)]
        return self.sheet.focus_at(frame.rows[row], frame.columns[column] if column >= 0 else None)

    def _draw(self, sheet: Sheet, frame: Frame) -> QPixmap:
        ratio, theme, whole = self.devicePixelRatioF(), colours(), self.viewport().rect()
        picture = QPixmap(whole.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(theme.surface))
        with QPainter(picture) as painter:
            bold = self.font()
            bold.setBold(True)
            painter.setFont(bold)
            painter.setPen(QColor(theme.text))
            title = painter.fontMetrics().elidedText(sheet.title, Qt.TextElideMode.ElideRight, whole.width())
            painter.drawText(whole.translated(0, frame.top - self.margins[1]), Qt.AlignmentFlag.AlignHCenter, title)
            painter.setFont(self.font())
            try:
                paint_sheet(painter, sheet, frame)
            except EXPECTED as error:
                painter.drawText(whole, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, explain(error))
        return picture

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.sheet:
            return
        frame = self.frame
        if not self._drawn or self._drawn[0] != frame:
            self._drawn = frame, self._draw(self.sheet, frame)
        with QPainter(self.viewport()) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.3)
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
        if not self.sheet or not (is_enter or event.key() in _ARROWS):
            super().keyPressEvent(event)
            return
        down, right = (0, 0) if is_enter else _ARROWS[Qt.Key(event.key())]
        row = min(max(self._cursor[0] + down, 0), self.sheet.rows - 1)
        column = min(max(self._cursor[1] + right, 0), self.sheet.columns - 1)
        self._cursor = row, column
        self._reveal(Mark.at("cell", row, column))
        (self.picked if is_enter else self.pointed).emit(self.sheet.focus_at(row, column))
