"""The instructions of a run, in the order in which they ran. Text is made only for the visible rows."""

from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate, groupby
from operator import attrgetter

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter

from ascend_gui.i18n import _, ngettext
from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.steppable_run import SteppableRun
from ascend_gui.presenters.steps.words import call_text
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.drawing import LEFT, RIGHT, smaller
from ascend_gui.window.widgets.rows import Rows
from ascend_gui.window.widgets.theme import colours, monospace

_MARGIN = 6


class Listing(Rows):
    """A heading starts each turn of a core, and stays at the top while it scrolls. A fault comes last."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.buffers, self.step = Buffers([]), 0
        self.starts = [0]  # the first step under each heading, and then the number of steps
        self._headings: list[int] = []  # their rows
        self._call: Callable[[int], str] = str
        self._has_lines = self._has_fault = False
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 22)
        self.setAccessibleName(_("Instructions"))

    def load(self, run: SteppableRun) -> None:
        self.buffers, self._call = run.buffers, lru_cache(256)(partial(call_text, run.buffers))
        self._has_lines = run.operator is None  # those of a built-in operator would say nothing
        self._has_fault = bool(run.fault)
        self.starts = [
            0,
            *accumulate(len(list(records)) for _core, records in groupby(run.trace, attrgetter("core"))),
        ]
        self._headings = [start + group for group, start in enumerate(self.starts[:-1])]
        self.restyle()

    def restyle(self) -> None:
        self.set_rows(self.starts[-1] + len(self._headings) + self._has_fault, self.fontMetrics().height() + _MARGIN)

    def select(self, step: int) -> None:
        self.step, row = step, self.row_of(step)
        self.reveal(range(row - 1, row + 2))
        self.setAccessibleDescription(self._call(step))

    def row_of(self, step: int) -> int:
        return step + bisect_right(self.starts, step)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (step := self._step_under(event)) is not None:
            self.chosen.emit(step)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (step := self._step_under(event)) is None:
            self.setToolTip("")
        elif event.buttons():
            self.chosen.emit(step)
        else:
            self.setToolTip(tooltip(f"{self._call(step)}\n{self.buffers.trace[step].source!s}"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right go from core to core."""
        key, step, page = Qt.Key, self.step, self.page
        targets: dict[int, int] = {
            key.Key_Up: step - 1,
            key.Key_Down: step + 1,
            key.Key_PageUp: step - page,
            key.Key_PageDown: step + page,
            key.Key_Home: 0,
            key.Key_End: self.starts[-1],
            key.Key_Left: max((start for start in self.starts if start < step), default=0),
            key.Key_Right: min((start for start in self.starts[:-1] if start > step), default=step),
        }
        if event.key() in targets:
            self.chosen.emit(targets[event.key()])
        else:
            super().keyPressEvent(event)

    def paint_rows(self, painter: QPainter, rows: range) -> None:
        for row in rows:
            box = QRectF(0, (row - rows.start) * self.row_height, self.viewport().width(), self.row_height)
            group = bisect_right(self._headings, row) - 1
            if row in (rows.start, self._headings[group]):
                self._paint_heading(painter, box, group)
            elif self._has_fault and row == self.row_count - 1:
                self._paint_fault(painter, box)
            else:
                self._paint_step(painter, box, row - group - 1)

    def _step_under(self, event: QMouseEvent) -> int | None:
        """A heading stands for the instruction below it."""
        row = max(self.row_at(event.position()), self.top + 1)
        step = row - bisect_right(self._headings, row - 1)
        return step if step < self.starts[-1] else None

    def _paint_heading(self, painter: QPainter, box: QRectF, group: int) -> None:
        theme, font = colours(), self.font()
        start, stop = self.starts[group : group + 2]
        painter.fillRect(box, QColor(theme.backdrop))
        box = box.adjusted(_MARGIN, 0, -_MARGIN, 0)
        painter.setFont(smaller(font))
        painter.setPen(QColor(theme.muted))
        count = ngettext("{count:,} instruction", "{count:,} instructions", stop - start)
        painter.drawText(box, RIGHT, count.format(count=stop - start))
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(theme.text))
        painter.drawText(box, LEFT, _("Core {core}").format(core=self.buffers.trace[start].core))

    def _paint_fault(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(self.font())
        painter.setPen(QColor(colours().bad))
        painter.drawText(box.adjusted(_MARGIN + 2, 0, 0, 0), LEFT, "✗ " + _("The run stopped here"))

    def _paint_step(self, painter: QPainter, box: QRectF, step: int) -> None:
        theme, font = colours(), monospace()
        metrics = QFontMetrics(font)
        line = f":{self.buffers.trace[step].source[1]}" if self._has_lines else ""
        if step == self.step:
            painter.fillRect(box, QColor(theme.tint))
            painter.fillRect(QRectF(0, box.top(), 3, box.height()), QColor(theme.accent))
        box = box.adjusted(_MARGIN + 2, 0, -_MARGIN, 0)
        painter.setFont(font)
        painter.setPen(QColor(theme.muted))
        painter.drawText(box, RIGHT, line)
        room = int(box.width()) - metrics.horizontalAdvance(line) - _MARGIN
        call = metrics.elidedText(self._call(step), Qt.TextElideMode.ElideRight, room)
        name, bracket, rest = call.partition("(")
        painter.drawText(box.adjusted(metrics.horizontalAdvance(name), 0, 0, 0), LEFT, bracket + rest)
        painter.setPen(QColor(theme.accent if step == self.step else theme.text))
        painter.drawText(box, LEFT, name)
