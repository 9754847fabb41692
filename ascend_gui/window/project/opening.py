"""Opening a folder: find what it holds, let the user choose, and open that."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from ascend_gui.cpp.programs.folder import read_program
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.window.editor.generating import Generating
from ascend_gui.window.files.file_commands import Files
from ascend_gui.window.project.device_outputs import DeviceOutputs
from ascend_gui.window.project.dialog import FolderDialog
from ascend_gui.window.state.trust import allow
from ascend_gui.workflows.folders.contents import Item, folder_contents
from ascend_gui.workflows.folders.drafts import shape_by_formula


class FolderOpening(QObject):
    def __init__(self, files: Files, generating: Generating, device_outputs: DeviceOutputs) -> None:
        super().__init__(files)
        self.files, self.session, self.generating, self.device_outputs = (
            files,
            files.session,
            generating,
            device_outputs,
        )
        files.folder_wanted.connect(self.open)

    def open(self, folder: Path, *, asks: bool = True) -> None:
        self.session.runner.start("folder", folder_contents(folder), partial(self._offer, folder.resolve(), asks))

    def _offer(self, folder: Path, asks: bool, items: list[Item]) -> None:
        with self.files.reporting():
            if not items:
                message = _(
                    "{folder} holds no config, operator project or program. To compare tensors, open two folders."
                )
                raise UserError(message.format(folder=folder))
            dialog = FolderDialog(self.files.window, folder, items)
            is_plain = len(items) == 1 and items[0].kind != "project"  # there is nothing to choose or to ask
            try:
                if (is_plain or not asks or dialog.exec()) and self._open_chosen(dialog) and dialog.runs:
                    self._run(is_allowed=dialog.allows and dialog.draft is not None)
            finally:
                dialog.deleteLater()

    def _open_chosen(self, dialog: FolderDialog) -> bool:
        files, session, item, draft = self.files, self.session, dialog.item, dialog.draft
        if item.kind == "project" and not draft:
            raise UserError(dialog.facts.text())
        before = session.checked
        if item.kind == "config":
            files.open([item.path])
            return session.checked is not before
        if not files.may_discard():
            return False
        if draft:
            if dialog.runs and draft.is_reference_typed:
                shape_by_formula(draft)
            files.open_made(draft.config, item.path / "op_host")
            session.typed_references.update([draft.config.get("reference", "")] if draft.is_reference_typed else [])
            self.device_outputs.show(draft.device_outputs)
        else:
            session.open_program(read_program(item.path))
        files.note_recent(item.path)
        return True

    def _run(self, *, is_allowed: bool) -> None:
        """The dialog of a project names its kernel, its script and its reference, so it needs no second question."""
        if is_allowed:
            allow(self.session)
        checked, run = self.session.checked, partial(self.session.command_wanted.emit, "run.run")
        if checked and self.session.untitled and checked.workspace.script and not checked.config.reference:
            self.session.trusted.update([checked.workspace.script] if is_allowed else [])
            self.generating.generate(then=run)
        else:
            run()
