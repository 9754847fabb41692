"""The colours that the pictures of steps share. They follow the theme."""

from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from ascend_gui.diff.pictures.colours import MARKS
from ascend_gui.diff.pictures.layers import UNWRITTEN
from ascend_gui.presenters.steps.grids import State
from ascend_gui.window.widgets.drawing import PADDING, blend
from ascend_gui.window.widgets.theme import Theme, colours

NEVER_WRITTEN = MARKS[UNWRITTEN].symbol
_HUES = "#3b82f6", "#f59e0b", "#10b981", "#8b5cf6", "#06b6d4", "#84cc16", "#b4784a", "#64748b"


class CellStyle(NamedTuple):
    fill: QColor
    text: QColor
    is_hatched: bool = False

    def cover(self, painter: QPainter, box: QRectF) -> None:
        painter.fillRect(box, self.fill)
        if self.is_hatched:
            painter.fillRect(box, QBrush(blend(colours().muted, 0.3), Qt.BrushStyle.BDiagPattern))


def cell_styles(*, is_written: bool) -> dict[State, CellStyle]:
    return _cell_styles(colours(), is_written)


@cache
def _cell_styles(theme: Theme, is_written: bool) -> dict[State, CellStyle]:
    hue, text, muted = theme.good if is_written else theme.accent, QColor(theme.text), QColor(theme.muted)
    return {
        State.UNTOUCHED: CellStyle(blend(theme.muted, 0.04), muted),
        State.SKIPPED: CellStyle(QColor(theme.surface), muted, is_hatched=True),
        State.MASKED: CellStyle(blend(theme.muted, 0.12), muted),
        State.WAITING: CellStyle(blend(hue, 0.1), muted),
        State.DONE: CellStyle(blend(hue, 0.13), text),
        State.ACTIVE: CellStyle(blend(hue, 0.32), text),
        State.PADDING: CellStyle(blend(PADDING, 0.4), text),
    }


def core_colour(core: int, strength: float) -> QColor:
    return blend(_HUES[core % len(_HUES)], strength)
