"""The Pipes view: a lane for each pipe of the current core, an arrow for each wait, and the pairs that race."""

from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from ascend_gui.emulator.machine.hazards.findings import Hazard, HazardKind
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.i18n import _
from ascend_gui.presenters.steps.data_flow import NONE, DataFlow
from ascend_gui.presenters.steps.pipes import LANES, Schedule, Slot, Wait
from ascend_gui.presenters.steps.words import call_text
from ascend_gui.window.steps.shapes import curve, draw_arrow, draw_box
from ascend_gui.window.widgets.basics import tooltip
from ascend_gui.window.widgets.drawing import CENTRED, LEFT, blend, smaller
from ascend_gui.window.widgets.theme import colours

_TONES = {Pipe.MTE2: "accent", Pipe.MTE1: "accent", Pipe.V: "keyword", Pipe.M: "keyword", Pipe.S: "muted"}
_COLUMN_DIGITS, _GAP = 12, 14  # the gap is in pixels


class PipesView(QAbstractScrollArea):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.flow: DataFlow | None = None
        self.schedule, self.step = Schedule(), 0
        self.hazards: Sequence[Hazard] = ()
        self.lanes: list[Pipe] = []
        self._gutter = 0  # the width of the lanes' names
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setMouseTracking(True)
        self.setAccessibleName(_("Pipes"))

    @property
    def visible_slots(self) -> list[Slot]:
        first = self.horizontalScrollBar().value()
        return self.schedule.between(first, first + self._page() + 1)

    def show_step(self, flow: DataFlow | None, schedule: Schedule, step: int, hazards: Sequence[Hazard]) -> None:
        self.flow, self.schedule, self.step, self.hazards = flow, schedule, step, hazards
        self.lanes = [pipe for pipe in LANES if pipe in schedule.lanes]
        self._gutter = max((self.fontMetrics().horizontalAdvance(_(LANES[pipe])) for pipe in self.lanes), default=0) + 4
        self._fit_scroll_bar()
        if schedule.slots:
            bar, column, page = self.horizontalScrollBar(), schedule.slot_from(step).column, self._page()
            if not bar.value() + (column > 0 and page > 2) <= column < bar.value() + page:
                bar.setValue(column - page // 2)
            if (pair := [slot.column for slot in self._race()]) and max(pair) - min(pair) < page:
                bar.setValue((sum(pair) + 1 - page + 1) // 2)
        self.viewport().update()

    def box(self, slot: Slot) -> QRectF:
        pitch, height = self._pitch(), self._lane_height()
        left = self._gutter + (slot.column - self.horizontalScrollBar().value()) * pitch
        tall = min(self.fontMetrics().height() + 6, height - 3)
        return QRectF(left, (self.lanes.index(slot.pipe) + 0.5) * height - tall / 2, pitch - _GAP, tall)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.horizontalScrollBar().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if slot := self._slot_at(event.position()):
            self.chosen.emit(slot.step)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        lines = []
        if self.flow and (slot := self._slot_at(event.position())):
            trace = self.flow.buffers.trace
            wait = _("It waits for {earlier} at {call}.")
            lines += [call_text(self.flow.buffers, slot.step)]
            lines += [wait.format(earlier=trace[each.earlier].name, call=trace[each.call].name) for each in slot.waits]
        self.setToolTip(tooltip("\n".join(lines)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right skip the calls that run on no pipe."""
        slots = self.schedule.slots
        if slots and event.key() == Qt.Key.Key_Right:
            self.chosen.emit(self.schedule.slot_from(self.step + 1).step)
        elif slots and event.key() == Qt.Key.Key_Left:
            self.chosen.emit(slots[max(bisect_left(slots, self.step, key=lambda slot: slot.step) - 1, 0)].step)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, whole = colours(), QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            painter.fillRect(whole, QColor(theme.surface))
            if not self.flow or not self.schedule.slots:
                painter.setPen(QColor(theme.muted))
                painter.drawText(whole, CENTRED, _("No pipe of this core has any work.") if self.flow else "")
                return
            painter.setFont(smaller(self.font()))
            self._paint_lanes(painter, whole)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(whole.adjusted(self._gutter - _GAP / 2, 0, 0, 0))
            slots, marked = self.visible_slots, {place.step for hazard in self.hazards for place in hazard.places}
            for slot in slots:
                self._paint_waits(painter, slot)
            for slot in slots:
                self._paint_slot(painter, self.flow, slot, is_marked=slot.step in marked)
            for first, second in self._races():
                if first in slots or second in slots:
                    path = curve(self.box(first), self.box(second), is_vertical=first.pipe is not second.pipe)
                    draw_arrow(painter, path, theme.warning, is_dashed=True)

    def _races(self) -> list[list[Slot]]:
        """The pairs of this core's instructions that nothing orders."""
        races = (hazard.places for hazard in self.hazards if hazard.kind is HazardKind.RACE)
        pairs = (
            [slot for place in places if (slot := self.schedule.slot_from(place.step)).step == place.step]
            for places in races
        )
        return [pair for pair in pairs if len(pair) == 2]

    def _race(self) -> list[Slot]:
        """The pair that the current step is in, if any."""
        return next((pair for pair in self._races() if self.step in (slot.step for slot in pair)), [])

    def _pitch(self) -> int:
        return _COLUMN_DIGITS * self.fontMetrics().horizontalAdvance("0")

    def _page(self) -> int:
        return max((self.viewport().width() - self._gutter + _GAP) // self._pitch(), 1)

    def _lane_height(self) -> float:
        line = self.fontMetrics().height()
        return min((self.viewport().height() - line) / max(len(self.lanes), 1), 3.5 * line)

    def _fit_scroll_bar(self) -> None:
        self.horizontalScrollBar().setRange(0, max(self.schedule.columns - self._page(), 0))
        self.horizontalScrollBar().setPageStep(self._page())

    def _slot_at(self, point: QPointF) -> Slot | None:
        return next((slot for slot in self.visible_slots if self.box(slot).contains(point)), None)

    def _paint_lanes(self, painter: QPainter, whole: QRectF) -> None:
        theme, height, gutter = colours(), self._lane_height(), self._gutter
        for index, pipe in enumerate(self.lanes):
            painter.setPen(blend(theme.border, 0.6))
            painter.drawLine(QLineF(gutter, (index + 0.5) * height, whole.right(), (index + 0.5) * height))
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(0, index * height, gutter, height), LEFT, _(LANES[pipe]))
        legend = _("An arrow is a wait. Columns show order, not time.")
        if self._race():
            legend = _("Dashed: no wait, so a chip may run either first.")
            painter.setPen(QColor(theme.warning))
        painter.drawText(whole.adjusted(0, whole.height() - self.fontMetrics().height(), 0, 0), LEFT, legend)
        first, barriers = self.horizontalScrollBar().value(), self.schedule.barriers
        painter.setPen(QPen(QColor(theme.muted), 2))
        for column in barriers[bisect_left(barriers, first) : bisect_left(barriers, first + self._page() + 1)]:
            x = gutter + (column - first) * self._pitch() - _GAP / 2
            painter.drawLine(QLineF(x, 2, x, height * len(self.lanes) - 2))

    def _paint_slot(self, painter: QPainter, flow: DataFlow, slot: Slot, *, is_marked: bool) -> None:
        theme, record, tile = colours(), flow.buffers.trace[slot.step], flow.tile_at[slot.step]
        tensors = (each.region.memory.name for each in record.reads + record.writes if each.region.memory.is_global)
        name = record.name if slot.pipe is Pipe.S else next(tensors, record.name)
        texts = [_("{name}, tile {number}").format(name=name, number=tile), f"{name} {tile}"] * (tile != NONE)
        is_current = slot.step == self.step
        fill = QColor(theme.accent) if is_current else blend(getattr(theme, _TONES.get(slot.pipe, "good")), 0.3)
        border = QPen(QColor(theme.warning), 2) if is_marked else None
        draw_box(painter, self.box(slot), fill, [*texts, name], theme.surface if is_current else theme.text, border)

    def _paint_waits(self, painter: QPainter, slot: Slot) -> None:
        """The arrow of the current queue or flag call is in colour."""
        theme, end = colours(), self.box(slot)
        for earlier in dict.fromkeys(wait.earlier for wait in slot.waits):
            start = self.box(self.schedule.slot_from(earlier))
            is_down = start.top() < end.top()
            path = QPainterPath(
                QPointF(max(start.right() - 3, -self._pitch()), start.bottom() if is_down else start.top())
            )
            path.lineTo(end.left() + 3, end.top() if is_down else end.bottom())
            is_current = Wait(earlier, self.step) in slot.waits
            draw_arrow(painter, path, theme.accent if is_current else blend(theme.muted, 0.8).name())
