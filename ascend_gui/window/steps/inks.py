"""The colours that the pictures of steps share. All follow the theme when they are asked for."""

from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from ascend_gui.diff.pictures.colours import MARKS
from ascend_gui.diff.pictures.layers import UNWRITTEN
from ascend_gui.presenters.steps.sheets import State
from ascend_gui.window.widgets.drawing import PADDING
from ascend_gui.window.widgets.theme import Theme, colours

NEVER_WRITTEN = MARKS[UNWRITTEN].symbol
_HUES = "#3b82f6", "#f59e0b", "#10b981", "#8b5cf6", "#06b6d4", "#84cc16", "#b4784a", "#64748b"


class Ink(NamedTuple):
    fill: QColor
    text: QColor
    is_hatched: bool = False

    def cover(self, painter: QPainter, box: QRectF) -> None:
        painter.fillRect(box, self.fill)
        if self.is_hatched:
            painter.fillRect(box, QBrush(wash(colours().muted, 0.3), Qt.BrushStyle.BDiagPattern))


def wash(colour: str, strength: float) -> QColor:
    """So much of a colour over the surface."""
    over, under = QColor(colour), QColor(colours().surface)
    parts = (over.red(), under.red()), (over.green(), under.green()), (over.blue(), under.blue())
    return QColor(*(round(top * strength + bottom * (1 - strength)) for top, bottom in parts))


def inks(*, is_written: bool) -> dict[State, Ink]:
    return _inks(colours(), is_written)


@cache
def _inks(theme: Theme, is_written: bool) -> dict[State, Ink]:
    hue, text, muted = theme.good if is_written else theme.accent, QColor(theme.text), QColor(theme.muted)
    return {
        State.UNTOUCHED: Ink(wash(theme.muted, 0.04), muted),
        State.SKIPPED: Ink(QColor(theme.surface), muted, is_hatched=True),
        State.MASKED: Ink(wash(theme.muted, 0.12), muted),
        State.WAITING: Ink(wash(hue, 0.1), muted),
        State.DONE: Ink(wash(hue, 0.13), text),
        State.ACTIVE: Ink(wash(hue, 0.32), text),
        State.PADDING: Ink(wash(PADDING, 0.4), text),
    }


def core_colour(core: int, strength: float) -> QColor:
    return wash(_HUES[core % len(_HUES)], strength)
