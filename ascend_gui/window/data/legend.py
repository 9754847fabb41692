"""The colour bar, and the marks that are in the picture."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ascend_gui.diff.pictures.colours import MARKS, MarkStyle, Scale
from ascend_gui.i18n import _

_SWATCH, _GAP = 13, 5
_TOP, _BOTTOM = 8, 24  # as the margin and the axis of the heatmap
_RAMP_STEPS = 256


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: Scale | None = None
        self.marks: list[MarkStyle] = []
        self.explain(None, [])

    def _fit_width(self) -> None:
        texts = "-8.888e-08", *(_(mark.name) for mark in (*MARKS.values(), *self.marks))
        self.setFixedWidth(_SWATCH + _GAP + max(map(self.fontMetrics().horizontalAdvance, texts)) + 2)

    def explain(self, scale: Scale | None, marks: list[MarkStyle]) -> None:
        self.scale, self.marks = scale, marks
        self._fit_width()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.scale:
            return
        scale, line = self.scale, self.fontMetrics().height() + _GAP
        with QPainter(self) as painter:
            for number, mark in enumerate(self.marks):
                top = _TOP + number * line
                painter.fillRect(0, top, _SWATCH, _SWATCH, QColor(scale.colour_of(mark)))
                self._write(painter, top, _(mark.name))
            top = _TOP + len(self.marks) * line + _GAP
            height = _SWATCH if scale.low == scale.high else max(self.height() - _BOTTOM - top, 2 * line)
            ramp = scale.ramp(_RAMP_STEPS)[::-1].tobytes()
            painter.drawImage(
                QRect(0, top, _SWATCH, height), QImage(ramp, 1, _RAMP_STEPS, QImage.Format.Format_RGBA8888)
            )
            self._write(painter, top, f"{scale.high:.4g}")
            if scale.low != scale.high:
                self._write(painter, top + height - _SWATCH, f"{scale.low:.4g}")

    def _write(self, painter: QPainter, top: int, text: str) -> None:
        """Draw a label beside the colour sample at `top`."""
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        painter.drawText(QRect(_SWATCH + _GAP, top, self.width(), _SWATCH), flags, text)
