"""The dialog in which a teacher turns the open config into a lesson folder."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QPlainTextEdit

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.presenters.lesson_files import write_lesson_folder
from ascend_gui.presenters.lessons import Lesson, Marking
from ascend_gui.window.files.file_commands import Files
from ascend_gui.window.state.saving_sources import save_sources
from ascend_gui.window.widgets.basics import label

_Button = QDialogButtonBox.StandardButton


class LessonDialog(QDialog):
    def __init__(self, files: Files) -> None:
        super().__init__(files.window)
        self.session = files.session
        assert self.session.checked
        self.setWindowTitle(_("Save as a lesson"))
        self.title, self.task, self.hint, self.praise = (QLineEdit() for _field in range(4))
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setObjectName("field")
        self.sweep = QCheckBox(_("An answer must also pass a sweep"))
        self.sweep.setEnabled(bool(self.session.checked.config.reference))
        self.failure = label(tone="bad", wrap=True)
        self.buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        form = QFormLayout(self)
        form.addRow(
            label(
                _("Students get the config, data and code as they are now. They solve it by making it pass."),
                "muted",
                wrap=True,
            )
        )
        form.addRow(_("Title"), self.title)
        form.addRow(_("Explanation"), self.text)
        form.addRow(_("Task"), self.task)
        form.addRow(_("Hint"), self.hint)
        form.addRow(_("When solved"), self.praise)
        for widget in (self.sweep, self.failure, self.buttons):
            form.addRow(widget)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        for field in (self.title, self.task):
            field.textChanged.connect(self._refresh)
        self._refresh()
        self.setMinimumWidth(70 * self.fontMetrics().horizontalAdvance("0"))

    def _refresh(self) -> None:
        self.buttons.button(_Button.Save).setEnabled(bool(self.title.text().strip() and self.task.text().strip()))

    def _save(self) -> None:
        name, _filter = QFileDialog.getSaveFileName(self, _("A name for the new folder"), str(Path.cwd() / "lesson"))
        if not name or not save_sources(self, self.session):
            return
        texts = self.title.text(), self.text.toPlainText().splitlines(), self.task.text(), self.hint.text()
        lesson = Lesson(*texts, self.praise.text(), marking=Marking(sweep=self.sweep.isChecked()))
        assert self.session.checked
        try:
            write_lesson_folder(lesson, self.session.checked, Path(name))
        except EXPECTED as error:
            self.failure.setText(explain(error))  # the dialog stays, with what was typed
        else:
            self.session.said.emit(_("Saved {file}").format(file=name))
            self.accept()
