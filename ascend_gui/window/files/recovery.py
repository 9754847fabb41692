"""Unsaved edits survive a crash.

Each window keeps its own in `recovery/<id>.json`: {"path", "text", "untitled", "base"}, where "base" is the text that
the edits were made to. "sources" has the same two texts for each edited source file, and "opens" says what to open
if only sources were edited: "config" or "program". The lock beside that file tells a running window from one that died.
"""

import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QTimer

from ascend_gui.config.document import Document
from ascend_gui.config.edits import difference
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.state import read_object
from ascend_gui.window.files.disk_watch import DiskWatch
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import write_object
from ascend_gui.window.widgets.basics import Banner


def _lock_of(draft: Path) -> QLockFile:
    lock = QLockFile(str(draft.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock


class Recovery(QObject):
    def __init__(
        self, session: Session, state: Path | None, disk_watch: DiskWatch, may_discard: Callable[[], bool]
    ) -> None:
        super().__init__(session)
        self.session, self.disk_watch, self.may_discard = session, disk_watch, may_discard
        self.banner = Banner(calm=True)
        self.draft = state and state / "recovery" / f"{uuid.uuid4().hex}.json"
        self.lock = self.draft and _lock_of(self.draft)
        self.timer = QTimer(self, singleShot=True, interval=300)
        self.timer.timeout.connect(self.keep)
        session.history.indexChanged.connect(self._schedule)
        session.history.cleanChanged.connect(self._schedule)
        session.sources.edited.connect(self._schedule)
        session.sources.modified_changed.connect(self._schedule)
        self._offer()

    def shut_down(self) -> None:
        self.timer.stop()
        self.keep()

    def _schedule(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def keep(self) -> None:
        session = self.session
        if not (self.draft and self.lock):
            return
        if not session.is_modified:
            _delete(self.draft)
            self.lock.unlock()
            return
        document = Document("", session.program.folder) if session.program else session.document
        kept: dict[str, object] = {"path": str(document.path), "text": document.text, "untitled": session.untitled}
        if session.sources.modified:
            kept["sources"] = {str(file.path): file.draft for file in session.sources.modified}
        if session.history.isClean():
            kept["opens"] = "program" if session.program else "config"
        try:
            write_object(self.draft, kept | {"base": self.disk_watch.base})
        except EXPECTED as error:
            session.said.emit(_("Your edits would not survive a crash. {reason}").format(reason=explain(error)))
        if not self.lock.isLocked():
            self.lock.tryLock(0)

    def _offer(self) -> None:
        """Offers one recovery file. One that is dismissed is offered again at the next start."""
        for draft in sorted(self.draft.parent.glob("*.json")) if self.draft else ():
            kept, lock = read_object(draft), _lock_of(draft)
            if isinstance(kept.get("path"), str) and isinstance(kept.get("text"), str) and lock.tryLock(0):
                lock.unlock()
                document, untitled = Document(kept["text"], Path(kept["path"])), kept.get("untitled") is True
                message = _("Ascend GUI ended before your edits to {file} were saved.")
                answers = {
                    _("Restore them"): partial(self._restore, draft, document, untitled, kept),
                    _("Discard them"): partial(self._drop, draft),
                }
                self.banner.announce(message.format(file=document.path.name if untitled else document.path), answers)
                return

    def _restore(self, draft: Path, document: Document, untitled: bool, kept: dict[str, Any]) -> None:
        """Restores the text as an edit, so that Undo shows the file on disk."""
        if not self.may_discard():
            self.banner.show()
            return
        if kept.get("opens") == "program":
            from ascend_gui.cpp.programs.folder import read_program

            try:
                self.session.open_program(read_program(document.path))
            except EXPECTED as error:
                self.session.failed.emit(explain(error))
                return
        else:
            self._restore_config(document, untitled, kept)
        sources, drafts = self.session.sources, kept.get("sources")
        for path, source in drafts.items() if isinstance(drafts, dict) else ():
            sources.get(Path(path)).restore(source if isinstance(source, dict) else {})
        sources.offer(sources.paths)
        self.keep()
        self._drop(draft)

    def _restore_config(self, document: Document, untitled: bool, kept: dict[str, Any]) -> None:
        on_disk, base = document, kept.get("base")
        with suppress(*EXPECTED):
            on_disk = Document.load(document.path)
        self.session.open(on_disk, untitled=untitled)
        if kept.get("opens") and on_disk is not document:
            return
        self.session.edit(difference(on_disk.text, document.text), _("Restore edits"))
        if on_disk is document:
            self.session.history.resetClean()
        self.disk_watch.rebase(base if isinstance(base, str) else None)

    def _drop(self, draft: Path) -> None:
        _delete(draft)
        self._offer()


def _delete(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
