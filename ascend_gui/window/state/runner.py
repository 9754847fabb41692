"""The one job runner. Jobs run on worker threads and touch no widget; results arrive on the GUI thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, T, run_job

_PROGRESS_SECONDS = 0.05


@dataclass(eq=False)
class _Ticket:
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    cancelled: threading.Event = field(default_factory=threading.Event)
    reported: float = field(default_factory=time.monotonic)


class Runner(QObject):
    """Each channel has one job at a time: a new one cancels the last, whose result is dropped."""

    progressed = Signal(float)
    idle = Signal()
    failed = Signal(str)
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tickets: dict[str, _Ticket] = {}
        self._threads: list[threading.Thread] = []
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._tickets)

    def is_running(self, channel: str) -> bool:
        return channel in self._tickets

    def start(
        self,
        channel: str,
        job: Job[T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        if stale := self._tickets.get(channel):
            stale.cancelled.set()
        ticket = self._tickets[channel] = _Ticket(done, failed or self.failed.emit)
        thread = threading.Thread(target=self._work, args=(channel, ticket, job), name=channel)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def cancel(self, channel: str) -> None:
        if ticket := self._tickets.pop(channel, None):
            ticket.cancelled.set()
            self._report_idle()

    def cancel_all(self, reason: str) -> None:
        """Reports each cancelled job as failed, so that its owner does not wait for ever."""
        for channel, ticket in list(self._tickets.items()):
            self.cancel(channel)
            ticket.failed(reason)

    def shut_down(self) -> None:
        for channel in list(self._tickets):
            self.cancel(channel)
        for thread in self._threads:
            thread.join()

    def _work(self, channel: str, ticket: _Ticket, job: Job[object]) -> None:
        def report(share: float) -> None:
            if ticket.cancelled.is_set():
                raise CancelledError
            if time.monotonic() - ticket.reported > _PROGRESS_SECONDS:
                ticket.reported = time.monotonic()
                self.progressed.emit(share)

        try:
            outcome = run_job(job, report)
        except Exception as error:
            outcome = error
        self._ended.emit([channel, ticket, outcome])

    def _deliver(self, message: list[Any]) -> None:
        channel, ticket, outcome = message
        if ticket.cancelled.is_set():
            return
        del self._tickets[channel]
        try:
            if isinstance(outcome, EXPECTED):
                ticket.failed(explain(outcome))
            elif isinstance(outcome, Exception):
                ticket.failed(_("An unexpected error stopped this job."))  # so that its owner does not wait for ever
                raise outcome
            else:
                ticket.done(outcome)
        finally:
            self._report_idle()

    def _report_idle(self) -> None:
        if not self.busy:
            self.idle.emit()
