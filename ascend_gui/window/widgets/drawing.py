"""Drawing helpers for the widgets that paint themselves."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics

from ascend_gui.window.widgets.theme import colours

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
PADDING = "#f7c04a"
CELL_MARGINS = 6  # pixels beside a number, both sides together


def scaled(font: QFont, factor: float) -> QFont:
    resized = QFont(font)
    resized.setPointSizeF(font.pointSizeF() * factor)
    return resized


def smaller(font: QFont) -> QFont:
    return scaled(font, 0.88)


def digits_in(width: float, metrics: QFontMetrics) -> float:
    """How many digits a cell has room for."""
    return (width - CELL_MARGINS) / metrics.horizontalAdvance("0")


def blend(colour: str, strength: float) -> QColor:
    """A colour mixed with the background. A strength of 1 is the colour itself."""
    return _mixed(colour, colours().surface, strength)


@cache
def _mixed(colour: str, background: str, strength: float) -> QColor:
    over, under = QColor(colour), QColor(background)
    parts = (over.red(), under.red()), (over.green(), under.green()), (over.blue(), under.blue())
    return QColor(*(round(top * strength + bottom * (1 - strength)) for top, bottom in parts))
