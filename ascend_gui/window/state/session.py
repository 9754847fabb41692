"""What the window is working on. Panes talk to each other through the Session."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import difference
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.hazards.findings import Hazard
from ascend_gui.i18n import _
from ascend_gui.window.state.runner import Runner
from ascend_gui.window.state.source_files import SourceFiles
from ascend_gui.workflows.configs.check import CheckedConfig, check
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.programs.results import ProgramOutput, ProgramResult
from ascend_gui.workflows.run.results import Output, Result
from ascend_gui.workflows.run.stop import Stop

if TYPE_CHECKING:
    from ascend_gui.cpp.programs.folder import ProgramFolder


def ignore_failure(_failure: str) -> None:
    """Ignores the failure of a job that only reads a shown tensor. The Data tab reports changed files itself."""


class Session(QObject):
    opening = Signal(object)  # the Path of a config or program, before it is checked
    opened = Signal()  # another config or program, or none; `changed` follows
    changed = Signal()  # `checked` is new
    saved = Signal()
    selected = Signal()
    element_selected = Signal()  # `element` is new
    traced = Signal(object)  # the ElementOrigin of `element`, or None
    stepped = Signal(object, bool)  # the SourceLine of the current step, and whether the user chose that step
    line_wanted = Signal(object)  # a SourceLine to show in its file
    line_picked = Signal(object, bool)  # a SourceLine to show in Steps, and whether that tab should come to the front
    place_wanted = Signal(object)  # a hazard's Place, to show in Steps and in its file
    printed = Signal(str)  # by the user's program; any thread may emit it
    command_wanted = Signal(str)  # by its id
    tab_wanted = Signal(str)  # by its name
    cores_wanted = Signal(int)  # for the toolbar; 0 is automatic
    commanded = Signal()  # the user pressed Run, and wants to see its result
    ran = Signal()  # `outcome` or `run_failure` is new
    judged = Signal()  # `verdicts` is new
    failed = Signal(str)  # for the banner
    lacked = Signal(str, str)  # for the banner too, with the id of the command that brings what is missing
    said = Signal(str)  # for the status bar

    def __init__(self, parent: QObject, work_dir: Path | None = None) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self.runner.failed.connect(self.failed)
        self.history = QUndoStack(self)
        self.sources = SourceFiles(self)
        self.sources.saved.connect(self._keep_unsaved)
        self.work_dir = work_dir
        self.chip: Chip | None = None
        self.kernel: KernelName | None = None
        self.cores: int | None = None
        self.checked: CheckedConfig | None = None
        self.program: ProgramFolder | None = None  # a folder with its own main(), in place of a config
        self.untitled = False  # the config lies in a scratch folder until the user names a place
        self.lesson = ""  # the name of the open one, if it is of the course
        self.selection: JsonPath = ()
        self.element: tuple[Output | ProgramOutput, int] | None = None  # with its storage index
        self.trusted: set[Path] = set()  # the kernels, scripts and programs that the user has allowed to run
        self.typed_references: set[str] = set()  # and those that were allowed, for the open config
        self.result: Result | None = None
        self.program_result: ProgramResult | None = None
        self.run_failure = ""
        self.stop: Stop | None = None  # if that failure is a fault of the kernel
        self.verdicts: dict[JsonPath, Comparison] = {}

    @property
    def document(self) -> Document:
        assert self.checked
        return self.checked.document

    @property
    def is_modified(self) -> bool:
        return not self.history.isClean() or bool(self.sources.modified)

    def has_config(self) -> bool:
        return self.checked is not None

    @property
    def outcome(self) -> Result | ProgramResult | Stop | None:
        return self.result or self.program_result or self.stop

    @property
    def hazards(self) -> Sequence[Hazard]:
        return self.outcome.hazards if self.outcome else ()

    @property
    def is_running(self) -> bool:
        """Whether Run was pressed, and there is no result yet."""
        return self.run_failure == _("Running…")

    def shortened(self, message: str) -> str:
        """With paths from the open config's or program's own folder."""
        if self.program:
            return message.replace(f"{self.program.folder}{os.sep}", "")
        return self.checked.shortened(message) if self.checked else message

    def can_run(self) -> bool:
        return bool(self.checked or self.program)

    def open_program(self, program: "ProgramFolder") -> None:
        self.open(None, program=program)

    def open(
        self, document: Document | None, *, untitled: bool = False, program: "ProgramFolder | None" = None
    ) -> None:
        self.history.clear()
        self.history.setClean()  # clearing an empty stack leaves it as modified as it was
        self.sources.discard_edits()
        self.typed_references.clear()
        self.untitled, self.program, self.program_result = untitled, program, None
        self.selection, self.verdicts = (), {}
        self.result, self.run_failure, self.stop = None, "", None
        if document:
            self.opening.emit(document.path)
        elif program:
            self.opening.emit(program.folder)
        self.checked = self._check(document) if document else None
        self.opened.emit()
        self.changed.emit()

    def edit(self, edit: Edit, title: str, *, typed: bool = False) -> None:
        """One undo step, unless it changes nothing. A run of `typed` edits on a line is one step."""
        if self.document.inverse(edit) != edit:
            self.history.push(_Step(self, edit, title, typed))

    def save(self, path: Path, edit: Edit) -> None:
        """`edit` adjusts the paths in the config to its new place. It is made only if the save works."""
        moved = replace(self.document, path=path.absolute())
        moved.apply(edit).save()
        was_untitled, self.untitled = self.untitled, False
        if moved.path != self.document.path:
            self.recheck(moved)
        renames = self.document.inverse(edit) != edit
        self.edit(edit, _("Adjust paths"))
        if was_untitled and renames:  # undoing that would name other people's files, or a folder that is gone
            self.history.clear()
        self.history.setClean()
        self.saved.emit()

    def recheck(self, document: Document | None = None) -> None:
        """Checks the config again. Also needed when its files or the chip have changed."""
        if self.checked:
            document = document or self.document
            try:
                self.checked = self._check(document)
            except Exception:  # PySide6 segfaults if an exception leaves an undo step, and the edit must not be lost
                self.checked = replace(self.checked, document=document, problems=[], operator=None)
                sys.excepthook(*sys.exc_info())
            self.changed.emit()

    def select(self, path: JsonPath) -> None:
        if path != self.selection:
            self.selection = path
            self.selected.emit()

    def select_element(self, output: Output | ProgramOutput | None, index: int | None) -> None:
        """`output` is None unless the Data tab shows an output of the last run."""
        self.element = (output, index) if output and index is not None else None
        self.element_selected.emit()

    def set_result(self, result: Result | ProgramResult | None, failure: str = "", stop: Stop | None = None) -> None:
        self.result = result if isinstance(result, Result) else None
        self.program_result = result if isinstance(result, ProgramResult) else None
        self.run_failure, self.stop = failure, stop
        self.ran.emit()

    def set_verdicts(self, verdicts: dict[JsonPath, Comparison]) -> None:
        self.verdicts = verdicts
        self.judged.emit()

    def _keep_unsaved(self) -> None:
        """The sources of an untitled config lie in a scratch folder, so they are safe only once it is saved."""
        if self.untitled:
            self.history.resetClean()

    def _check(self, document: Document) -> CheckedConfig:
        return check(document, self.chip, self.work_dir, self.kernel, self.cores)


class _Step(QUndoCommand):
    def __init__(self, session: Session, edit: Edit, title: str, typed: bool) -> None:
        super().__init__(title)
        self.session, self.forward, self.back = session, edit, session.document.inverse(edit)
        self.joins = typed and "\n" not in edit.text

    def id(self) -> int:
        return 1 if self.joins else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Step)
        if other.forward.start > self.back.end + 1 or other.forward.end < self.back.start - 1:
            return False
        after = self.session.document
        before = after.apply(other.back).apply(self.back)
        self.forward = difference(before.text, after.text)
        self.back = before.inverse(self.forward)
        return True

    def redo(self) -> None:
        self.session.recheck(self.session.document.apply(self.forward))

    def undo(self) -> None:
        self.session.recheck(self.session.document.apply(self.back))
