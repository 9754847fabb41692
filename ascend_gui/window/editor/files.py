"""Opening and saving."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ascend_gui.config.document import Document
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.window.commands import Command
from ascend_gui.window.session import Session
from ascend_gui.window.widgets import ask

Button = QMessageBox.StandardButton


class Files(QObject):
    def __init__(self, window: QWidget, session: Session, open_data: Callable[[list[Path]], None]) -> None:
        super().__init__(window)
        self.window, self.session, self.open_data = window, session, open_data

    def commands(self) -> list[Command]:
        return [
            Command("file.open", _("Open…"), self.choose, ("Ctrl+O",)),
            Command("file.save", _("Save"), self.save, ("Ctrl+S",), self.session.has_config),
            Command("file.save_as", _("Save as…"), self.save_as, ("Ctrl+Shift+S",), self.session.has_config),
        ]

    def choose(self) -> None:
        names, _filter = QFileDialog.getOpenFileNames(
            self.window, _("Open"), "", _("Configs and tensors (*.json *.bin *.npy);;All files (*)")
        )
        if names:
            self.open([Path(name) for name in names])

    def open(self, paths: list[Path]) -> None:
        """A config, or one or two tensor files."""
        try:
            if len(paths) > 1 or paths[0].suffix in (".bin", ".npy"):
                self.open_data(paths)
            elif self.may_discard():
                self.session.open(Document.load(paths[0]))
        except EXPECTED as error:
            self.session.failed.emit(explain(error))

    def start_new(self, document: Document) -> None:
        """Opens a config that is not on disk yet."""
        if self.may_discard():
            self.session.open(document)

    def save(self, path: Path | None = None) -> bool:
        if editing := self.window.focusWidget():
            editing.clearFocus()  # commits a field that is still being typed in
        try:
            self.session.save(path or self.session.document.path)
        except EXPECTED as error:
            self.session.failed.emit(explain(error))
            return False
        self.session.said.emit(_("Saved {file}").format(file=self.session.document.path))
        return True

    def save_as(self) -> bool:
        name, _filter = QFileDialog.getSaveFileName(
            self.window, _("Save as"), str(self.session.document.path), "JSON (*.json)"
        )
        return bool(name) and self.save(Path(name))

    def may_discard(self) -> bool:
        if self.session.history.isClean():
            return True
        question = _("Save the changes to {file}?").format(file=self.session.document.path.name)
        answer = ask(self.window, question, Button.Save | Button.Discard | Button.Cancel)
        if answer == Button.Discard:
            self.session.history.setClean()
        return answer == Button.Discard or (answer == Button.Save and self.save())
