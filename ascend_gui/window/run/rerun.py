"""Runs a kernel again when one of its source files is saved, here or in another editor."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from ascend_gui.files import stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.polling import PollTimer
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.workflows.configs.user_files import Stamps

_POLL_MS = 250


class Rerun(QObject):
    due = Signal()

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self.session, self.settings = session, settings
        self._at_run: Stamps = {}  # empty until the user has pressed Run
        self._last_seen: Stamps = {}
        self.timer = PollTimer(self, self.poll, _POLL_MS)
        session.commanded.connect(self._start)
        session.ran.connect(self._add_files_read)
        session.opened.connect(self.timer.stop)

    def command(self) -> Submenu:
        return Submenu("run.on_save", _("When a source is saved"), self._choices)

    def poll(self) -> None:
        """Waits until two polls agree, since an editor may save in several steps."""
        before = self._last_seen
        now = self._last_seen = {
            file: stamp_if_any(file) for file in self.session.sources.paths if file in self._at_run
        }
        has_changed = any(stamp and stamp != self._at_run[file] for file, stamp in now.items())
        if has_changed and now == before and self._is_wanted():
            self._at_run |= now
            self.due.emit()

    def _is_wanted(self) -> bool:
        return self.settings.get("run_on_save", True)

    def _choices(self) -> list[Command]:
        return [
            Command(
                "run.on_save", title, partial(self.settings.update, run_on_save=on), checked=self._is_wanted() == on
            )
            for on, title in ((True, _("Run again")), (False, _("Do nothing")))
        ]

    def _start(self) -> None:
        self._at_run = {file: stamp_if_any(file) for file in self.session.sources.paths}
        self.timer.start()

    def _add_files_read(self) -> None:
        if outcome := self.session.outcome:
            self._at_run = outcome.made_from | self._at_run
