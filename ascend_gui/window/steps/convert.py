"""ConvertToTensor's picture: each value beside its converted bits and error, and one value in every dtype."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.presenters.steps.convert import Converted, ConvertedValues
from ascend_gui.window.widgets.basics import label, tooltip
from ascend_gui.window.widgets.drawing import LEFT
from ascend_gui.window.widgets.rows import Rows
from ascend_gui.window.widgets.theme import colours, monospace
from ascend_gui.workflows.run.results import Result

_MOST_ROWS = 1 << 30  # that a scroll bar can count


class Phrase(NamedTuple):
    text: str
    colour: str


class ValueTable(Rows):
    chosen = Signal(int)

    def __init__(self, name: str, *, is_numbered: bool = False) -> None:
        super().__init__()
        self.is_numbered = is_numbered
        self.titles: Sequence[str] = ()
        self.count, self.current = 0, 0
        self.row: Callable[[int], Converted] = [].__getitem__
        self.setAccessibleName(name)

    def show_rows(self, titles: Sequence[str], count: int, row: Callable[[int], Converted]) -> None:
        self.titles, self.count, self.row = titles, min(count, _MOST_ROWS), row
        self.restyle()

    def restyle(self) -> None:
        self.set_rows(self.count + 1, self.fontMetrics().height() + 5)  # the titles stay in the top row
        self.setMaximumHeight(min(self.row_count, 99) * self.row_height)

    def select(self, index: int) -> None:
        self.current = index
        self.reveal(range(index, index + 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(self._index_under(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._index_under(event)
        with suppress(*EXPECTED):
            self.setToolTip(tooltip(_in_full(self.row(index)) if 0 <= index < self.count else ""))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._choose(self.current + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)

    def paint_rows(self, painter: QPainter, rows: range) -> None:
        theme, height, width = colours(), self.row_height, self.viewport().width()
        try:
            shown = [self._cells(index) for index in rows[:-1]]
        except EXPECTED as error:  # the input's file has changed since the run
            painter.drawText(self.viewport().rect(), LEFT, explain(error))
            return
        painter.setFont(monospace())
        painter.fillRect(QRectF(0, 0, width, height), QColor(theme.backdrop))
        if self.current in rows[:-1]:
            painter.fillRect(QRectF(0, (self.current - rows.start + 1) * height, width, height), QColor(theme.tint))
        metrics, left = painter.fontMetrics(), 6
        for title, cells in zip(self.titles, zip(*shown, strict=True), strict=False):
            widest = 0
            for line, parts in enumerate([[Phrase(title, theme.muted)], *cells]):
                used = 0
                for text, colour in parts:
                    painter.setPen(QColor(colour))
                    cut = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - left - used)
                    painter.drawText(QRectF(left + used, line * height, width, height), LEFT, cut)
                    used += metrics.horizontalAdvance(text)
                widest = max(widest, used)
            left += widest + height

    def _cells(self, index: int) -> list[list[Phrase]]:
        number = [[Phrase(f"{index:,}", colours().muted)]] if self.is_numbered else []
        return [*number, *_columns(self.row(index))]

    def _index_under(self, event: QMouseEvent) -> int:
        return row - 1 if (row := self.row_at(event.position())) > self.top else -1

    def _choose(self, index: int) -> None:
        if 0 <= index < self.count:
            self.chosen.emit(index)


class ConvertPicture(QWidget):
    dtype_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.conversion: ConvertedValues | None = None
        self.values, self.targets = (
            ValueTable(_("Converted values"), is_numbered=True),
            ValueTable(_("One value in every dtype")),
        )
        self.title = label(bold=True, wrap=True)
        self.hint = label(tone="muted", wrap=True)
        self._in_every_dtype: list[Converted] = []
        self.values.chosen.connect(self._choose_value)
        self.targets.chosen.connect(self._choose_dtype)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.values, 100)
        column.addWidget(self.title)
        column.addWidget(self.targets, 150)
        column.addWidget(self.hint)
        column.addStretch(1)

    def load(self, result: Result) -> None:
        self.conversion = conversion = ConvertedValues(result)
        source, output = conversion.source, conversion.output
        titles = "#", source.dtype.name, output.dtype.name, _("error"), _("bits")
        self.values.show_rows(titles, source.size, conversion.row)
        self._select(min(self.values.current, source.size - 1))

    def _select(self, index: int) -> None:
        assert self.conversion
        self._in_every_dtype = rows = self.conversion.in_every_dtype(index)
        self.title.setText(_("The value {value} in every target dtype").format(value=self.conversion.row(index).label))
        hints = [_("Click a value to see it in every dtype, or a dtype to convert to it.")]
        if any(row.notes for row in rows):
            hints.append(_("* The host has a rule of its own here: point at the row to read it."))
        self.hint.setText(join_sentences(*hints))
        self.values.select(index)
        self.targets.show_rows((_("dtype"), _("value"), _("error"), _("bits")), len(rows), rows.__getitem__)
        self.targets.select([row.label for row in rows].index(self.conversion.output.dtype.name))

    def _choose_value(self, index: int) -> None:
        try:
            self._select(index)
        except EXPECTED as error:
            self.hint.setText(explain(error))

    def _choose_dtype(self, index: int) -> None:
        self.dtype_chosen.emit(self._in_every_dtype[index].label)


def _in_full(row: Converted) -> str:
    bits = "  ".join(" ".join(filter(None, fields)) for fields in row.bits)
    return "\n".join([f"{row.label} → {row.value}", bits, *row.notes])


def _columns(row: Converted) -> list[list[Phrase]]:
    theme = colours()
    value = [Phrase(row.value, theme.text), Phrase(" *" if row.notes else "", theme.warning)]
    error = Phrase(row.error, theme.warning) if row.error else Phrase(_("exact"), theme.good)
    bits = [
        Phrase(f"{field} ", colour)
        for fields in row.bits
        for field, colour in zip(fields, (theme.bad, theme.accent, theme.text), strict=True)
        if field
    ]
    return [[Phrase(row.label, theme.text)], value, [error], bits]
