"""Drawing helpers for the grids of the Steps and img2col tabs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
PADDING = "#f7c04a"
CELL_MARGINS = 6  # pixels beside a number, both sides together


def smaller(font: QFont) -> QFont:
    small = QFont(font)
    small.setPointSizeF(font.pointSizeF() * 0.88)
    return small


def digits_in(width: float, metrics: QFontMetrics) -> float:
    """How many digits a cell has room for."""
    return (width - CELL_MARGINS) / metrics.horizontalAdvance("0")
