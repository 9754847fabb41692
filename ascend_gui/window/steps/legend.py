"""What the colours of the current picture mean."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.i18n import N_, _
from ascend_gui.presenters.steps.grids import State
from ascend_gui.window.steps.blocks import BlockView
from ascend_gui.window.steps.cell_styles import NEVER_WRITTEN, CellStyle, cell_styles
from ascend_gui.window.widgets.drawing import CENTRED, LEFT, smaller
from ascend_gui.window.widgets.theme import colours

_NAMES = {
    State.MASKED: N_("masked off"),
    State.SKIPPED: N_("skipped by a stride"),
    State.PADDING: N_("padding"),
    State.DONE: N_("other repeats"),
    State.WAITING: N_("other repeats"),
}


class CellLegend(QWidget):
    def __init__(self, views: Sequence[BlockView]) -> None:
        super().__init__()
        self.views = views
        self._entries: dict[str, tuple[CellStyle, str]] = {}
        self.setFixedHeight(self.fontMetrics().height() + 2)
        self.setAccessibleName(_("Legend"))

    def entries(self) -> dict[str, tuple[CellStyle, str]]:
        """By name, the style and the symbol of each kind of cell that the operands have."""
        found, states, has_blanks = {}, [], False
        for view in self.views:
            if view.isVisibleTo(self.window()) and view.grid and view.states is not None:
                is_written = view.grid.operand.is_written
                found[_("written") if is_written else _("read")] = cell_styles(is_written=is_written)[State.ACTIVE], ""
                states.append(view.states)
                has_blanks |= view.values is not None and not view.values.is_real.all()
        plain = cell_styles(is_written=False)
        for state, name in _NAMES.items():
            if any(state.value in each for each in states):
                found[_(name)] = plain[state], ""
        if has_blanks:
            found[_("never written")] = plain[State.UNTOUCHED], NEVER_WRITTEN
        return found

    def renew(self) -> None:
        metrics, self._entries = QFontMetrics(smaller(self.font())), self.entries()
        self.setFixedWidth(sum(metrics.horizontalAdvance(name) + self.height() + 9 for name in self._entries))
        self.setVisible(bool(self._entries))
        self.update()

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def paintEvent(self, event: QPaintEvent) -> None:
        side, left = self.height() - 5, 0
        with QPainter(self) as painter:
            painter.setFont(smaller(self.font()))
            for name, (style, symbol) in self._entries.items():
                box, width = QRectF(left, 2, side, side), painter.fontMetrics().horizontalAdvance(name)
                style.cover(painter, box)
                painter.setPen(QColor(colours().border))
                painter.drawRect(box)
                painter.setPen(QColor(colours().muted))
                painter.drawText(box, CENTRED, symbol)
                painter.drawText(QRectF(left + side + 4, 0, width + 2, self.height()), LEFT, name)
                left += side + width + 14
