"""ConvertToTensor's picture: each value beside its converted bits and error, and one value in every dtype."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.steps.inks import LEFT, smaller
from ascend_gui.window.theme import colours, monospace
from ascend_gui.window.widgets import label, tooltip
from ascend_gui.workflows.results import Result
from ascend_gui.workflows.steps_convert import Conversion, Converted

_MOST_ROWS = 1 << 30  # that a scroll bar can count


class Table(QAbstractScrollArea):
    """Asks only for the rows in sight."""

    chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.titles: Sequence[str] = ()
        self.count, self.current = 0, 0
        self.row: Callable[[int], Converted] = [].__getitem__
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(name)
        self.viewport().setMouseTracking(True)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 1

    def show_rows(self, titles: Sequence[str], count: int, row: Callable[[int], Converted]) -> None:
        self.titles, self.count, self.row = titles, min(count, _MOST_ROWS), row
        self.setMaximumHeight((self.count + 1) * self.row_height + 2)
        self._fit_scroll_bar()

    def select(self, index: int) -> None:
        self.current, bar = index, self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), index + 1 - bar.pageStep()), index))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(self._index_under(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if 0 <= (index := self._index_under(event)) < self.count:
            row = self.row(index)
            self.setToolTip(tooltip("\n".join([f"{row.label} → {row.value}", _bits(row), *row.notes])))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._choose(self.current + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, bar, height = colours(), self.verticalScrollBar(), self.row_height
        rows = [self.row(index) for index in range(bar.value(), min(bar.value() + bar.pageStep(), self.count))]
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(theme.surface))
            painter.setFont(smaller(monospace()))
            metrics, width = QFontMetrics(painter.font()), self.viewport().width()
            if 0 <= self.current - bar.value() < len(rows):
                painter.fillRect(
                    QRectF(0, (self.current - bar.value() + 1) * height, width, height), QColor(theme.tint)
                )
            left = 4
            for title, cells in zip(self.titles, zip(*map(_cells, rows), strict=True), strict=False):
                widest = 0
                for line, parts in enumerate([[(title, theme.muted)], *cells]):
                    used = 0
                    for text, colour in parts:
                        painter.setPen(QColor(colour))
                        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - left - used)
                        painter.drawText(QRectF(left + used, line * height, width, height), LEFT, shown)
                        used += metrics.horizontalAdvance(text)
                    widest = max(widest, used)
                left += widest + height

    def _fit_scroll_bar(self) -> None:
        bar, page = self.verticalScrollBar(), max(self.viewport().height() // self.row_height - 1, 1)
        bar.setRange(0, max(self.count - page, 0))
        bar.setPageStep(page)

    def _index_under(self, event: QMouseEvent) -> int:
        return self.verticalScrollBar().value() + max(int(event.position().y() // self.row_height) - 1, 0)

    def _choose(self, index: int) -> None:
        if 0 <= index < self.count:
            self.chosen.emit(index)


class ConvertPicture(QWidget):
    dtype_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.conversion: Conversion | None = None
        self.values, self.targets = Table(_("Converted values")), Table(_("One value in every dtype"))
        self.title = label(bold=True, wrap=True)
        self._in_every_dtype: list[Converted] = []
        self.values.chosen.connect(self._select)
        self.targets.chosen.connect(self._choose_dtype)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.values, 100)
        column.addWidget(self.title)
        column.addWidget(self.targets, 150)
        column.addStretch(1)

    def load(self, result: Result) -> None:
        self.conversion = conversion = Conversion(result)
        source, output = conversion.source, conversion.output
        self.values.show_rows(
            (source.dtype.name, output.dtype.name, _("error"), _("bits")), source.size, conversion.row
        )
        self._select(min(self.values.current, source.size - 1))

    def _select(self, index: int) -> None:
        assert self.conversion
        self._in_every_dtype = rows = self.conversion.in_every_dtype(index)
        self.title.setText(_("{value} in every target dtype").format(value=self.conversion.row(index).label))
        self.values.select(index)
        self.targets.show_rows((_("dtype"), _("value"), _("error"), _("bits")), len(rows), rows.__getitem__)
        self.targets.select([row.label for row in rows].index(self.conversion.output.dtype.name))

    def _choose_dtype(self, index: int) -> None:
        self.dtype_chosen.emit(self._in_every_dtype[index].label)


def _bits(row: Converted) -> str:
    return "  ".join(" ".join(filter(None, fields)) for fields in row.bits)


def _cells(row: Converted) -> list[list[tuple[str, str]]]:
    """By column, its runs of text with their colours."""
    theme = colours()
    error = (row.error, theme.warning) if row.error else (_("exact"), theme.good)
    bits = [
        (f"{field} ", colour)
        for fields in row.bits
        for field, colour in zip(fields, (theme.bad, theme.accent, theme.text), strict=True)
        if field
    ]
    return [
        [(row.label, theme.text)],
        [(row.value, theme.text), (" *" * bool(row.notes), theme.warning)],
        [error],
        bits,
    ]
