"""A Play button that runs a timer while it is checked. It stops when it is hidden."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QToolButton

from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import tooltip


class PlayButton(QToolButton):
    def __init__(self, tip: str, beat_ms: int) -> None:
        super().__init__()
        self.timer = QTimer(self, interval=beat_ms)
        self.setText(_("▶ Play"))
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(tip)
        self.setCheckable(True)
        self.toggled.connect(self._keep_time)

    def hideEvent(self, event: QHideEvent) -> None:
        self.setChecked(False)

    def _keep_time(self, is_down: bool) -> None:
        if is_down:
            self.timer.start()
        else:
            self.timer.stop()
