"""A timer for polling files, which keeps its share of the CPU small."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_REST = 40  # times as long as a poll takes


class PollTimer(QTimer):
    """Polls less often where a poll is slow, as with thousands of files, and at once when the user comes back."""

    def __init__(self, parent: QObject, poll: Callable[[], object], milliseconds: int) -> None:
        super().__init__(parent)
        self._poll, self._shortest, self._last_seconds = poll, milliseconds, 0.0
        self.setInterval(milliseconds)
        self.timeout.connect(self._tick)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.applicationStateChanged.connect(self._wake)

    def _tick(self) -> None:
        began = perf_counter()
        self._poll()
        seconds = perf_counter() - began
        usual, self._last_seconds = min(seconds, self._last_seconds), seconds  # one that finds news takes longer
        self.setInterval(max(self._shortest, round(usual * _REST * 1000)))

    def _wake(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive and self.isActive():
            self.setInterval(0)
