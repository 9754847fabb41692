"""What the window is working on. Panes talk to each other only through it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.comparison import Comparison
from ascend_gui.emulator.chips import Chip
from ascend_gui.window.runner import Runner
from ascend_gui.workflows.check import Checked, check
from ascend_gui.workflows.results import Result


class Session(QObject):
    opened = Signal()  # another config, or none; `changed` follows
    changed = Signal()  # `checked` is new
    selected = Signal()
    ran = Signal()  # `result` or `run_failure` is new
    judged = Signal()  # `verdicts` is new
    failed = Signal(str)  # for the banner
    said = Signal(str)  # for the status bar

    def __init__(self, parent: QObject, work_dir: Path | None = None) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self.runner.failed.connect(self.failed)
        self.history = QUndoStack(self)
        self.work_dir = work_dir
        self.chip: Chip | None = None
        self.checked: Checked | None = None
        self.selection: JsonPath = ()
        self.result: Result | None = None
        self.run_failure = ""
        self.verdicts: dict[JsonPath, Comparison] = {}

    @property
    def document(self) -> Document:
        assert self.checked
        return self.checked.document

    def has_config(self) -> bool:
        return self.checked is not None

    def open(self, document: Document | None) -> None:
        self.history.clear()
        self.selection, self.result, self.run_failure, self.verdicts = (), None, "", {}
        self.checked = check(document, self.chip, self.work_dir) if document else None
        self.opened.emit()
        self.changed.emit()

    def edit(self, edit: Edit, title: str) -> None:
        """One undo step, unless it changes nothing."""
        if self.document.inverse(edit) != edit:
            self.history.push(_Step(self, edit, title))

    def save(self, path: Path) -> None:
        document = replace(self.document, path=path.absolute())
        document.save()
        self.history.setClean()
        if document.path != self.document.path:
            self.recheck(document)

    def recheck(self, document: Document | None = None) -> None:
        """Call it too when files, or the chip, have changed."""
        if self.checked:
            self.checked = check(document or self.document, self.chip, self.work_dir)
            self.changed.emit()

    def select(self, path: JsonPath) -> None:
        if path != self.selection:
            self.selection = path
            self.selected.emit()

    def set_result(self, result: Result | None, failure: str = "") -> None:
        self.result, self.run_failure = result, failure
        self.ran.emit()

    def set_verdicts(self, verdicts: dict[JsonPath, Comparison]) -> None:
        self.verdicts = verdicts
        self.judged.emit()


class _Step(QUndoCommand):
    def __init__(self, session: Session, edit: Edit, title: str) -> None:
        super().__init__(title)
        self.session, self.forward, self.back = session, edit, session.document.inverse(edit)

    def redo(self) -> None:
        self.session.recheck(self.session.document.apply(self.forward))

    def undo(self) -> None:
        self.session.recheck(self.session.document.apply(self.back))
