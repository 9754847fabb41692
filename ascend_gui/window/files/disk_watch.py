"""Noticing that another program changed the open config. It polls, which also works on network drives."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt

from ascend_gui.config.document import Document
from ascend_gui.config.edits import difference
from ascend_gui.errors import EXPECTED
from ascend_gui.files import Stamp, stamp_if_any
from ascend_gui.i18n import _
from ascend_gui.window.state.polling import PollTimer
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import Banner


class DiskWatch(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.banner = Banner(calm=True)
        self.base: str | None = ""  # the text as it was last read or written; None where that is unknown
        self._stamp: Stamp | None = None
        self._awaited: dict[Path, Stamp | None] = {}
        self.timer = PollTimer(self, self.poll, 1000)
        session.opened.connect(self._start)
        session.saved.connect(self._start)

    def differs(self) -> bool:
        """Whether a save would replace someone else's changes."""
        return stamp_if_any(self.session.document.path) is not None and (self.base is None or self._read() != self.base)

    def rebase(self, base: str | None) -> None:
        """For restored edits, which were made to this text and not to the one that was just read."""
        self.base = base
        if base is not None:
            self._stamp = None
            self.poll()

    def poll(self) -> None:
        self._poll_data()
        session, path = self.session, self.session.document.path
        if session.untitled or (stamp := stamp_if_any(path)) == self._stamp:
            return
        self._stamp, text = stamp, self._read()
        if text is not None and text == self.base:
            self.banner.hide()
        elif text is None:
            session.history.resetClean()
            self.banner.announce(_("{file} is gone, or cannot be read. Save to keep it.").format(file=path))
        elif session.history.isClean() or text == session.document.text:
            self.reload()
        else:
            message = _("{file} has changed on disk, and you have edits that are not saved.").format(file=path)
            self.banner.announce(message, {_("Load it from disk"): self.reload})

    def reload(self) -> None:
        """Reloads the file as an undo step, so that nothing is lost."""
        if (text := self._read()) is not None:
            self.session.edit(difference(self.session.document.text, text), _("Load from disk"))
            self.session.history.setClean()
            self._start()
            self.banner.announce(_("Loaded the changes on disk. Undo brings back what you had."))
            self.session.history.indexChanged.connect(self.banner.hide, Qt.ConnectionType.SingleShotConnection)

    def shut_down(self) -> None:
        self.timer.stop()

    def _start(self) -> None:
        self.banner.hide()
        self.timer.stop()
        if self.session.checked:
            self.base, self._stamp = self.session.document.text, stamp_if_any(self.session.document.path)
            self.timer.start()

    def _read(self) -> str | None:
        try:
            return Document.load(self.session.document.path).text
        except EXPECTED:
            return None

    def _poll_data(self) -> None:
        """Checks the config again when a data file that had a problem changes."""
        checked = self.session.checked
        assert checked
        if self.session.runner.busy:  # a recheck would cancel a run
            return
        troubled = {problem.path[:-1] for problem in checked.problems if problem.about_data}
        specs = (spec for spec in checked.config.tensors if spec.path in troubled)
        stamps = {file: stamp_if_any(file) for spec in specs for file in checked.workspace.candidates(spec)}
        has_changed = any(self._awaited.get(file, stamp) != stamp for file, stamp in stamps.items())
        self._awaited = stamps
        if has_changed:
            self.session.recheck()
