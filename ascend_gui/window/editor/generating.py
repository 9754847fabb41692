"""The commands that write a config's data: inputs, a script's files, and goldens."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal, SignalInstance
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from ascend_gui.config.edits import difference, set_values
from ascend_gui.config.entries import bin_name
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.files import exists, unused
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.window.editor.recipe_dialog import RecipeDialog
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import confirm, label
from ascend_gui.window.widgets.theme import monospace
from ascend_gui.workflows.configs.check import CheckedConfig, check
from ascend_gui.workflows.configs.data_script import run_script, script_files
from ascend_gui.workflows.configs.generate import (
    Written,
    files_to_write,
    generate_inputs,
    refuse_unsound,
    save_golden,
    stored_inputs,
)
from ascend_gui.workflows.run.results import Output

_CHANNEL = "generate"


class ScriptOutput(QDialog):
    """Closing this dialog stops the script."""

    printed = Signal(str)  # from the job's thread

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Data script"))
        self.status = label(wrap=True)
        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=10_000)
        self.log.setFont(monospace())
        self.buttons = QDialogButtonBox()
        self.buttons.rejected.connect(self.reject)
        self.printed.connect(self._append, Qt.ConnectionType.QueuedConnection)
        layout = QVBoxLayout(self)
        for widget in (self.status, self.log, self.buttons):
            layout.addWidget(widget)
        self.resize(680, 380)

    def begin(self, script: Path) -> None:
        self.log.clear()
        self.status.setText(_("Running {script}").format(script=script))
        self.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Cancel)
        self.show()

    def end(self, message: str) -> None:
        self.status.setText(message)
        self.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Close)

    def _append(self, text: str) -> None:
        self.log.moveCursor(QTextCursor.MoveOperation.End)
        self.log.insertPlainText(text)


class Generating(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.window, self.session = window, session
        self.dialog: RecipeDialog | None = None
        self.output: ScriptOutput | None = None
        self._then: Callable[[], object] | None = None

    def commands(self) -> list[Command]:
        return [
            Command("data.generate", _("Generate data…"), self.generate, ("Ctrl+Shift+G",), self.session.has_config),
            Command("data.golden", _("Save the result as golden…"), self.save_golden, (), lambda: bool(self._output())),
        ]

    def generate(self, then: Callable[[], object] | None = None) -> None:
        """`then` is called once the data is written."""
        self._then = then
        self.session.recheck()  # files may have come or gone
        checked = self.session.checked
        assert checked
        try:
            if script := checked.workspace.script:
                self._run_script(checked, script)
            else:
                self._make_inputs(checked)
        except EXPECTED as error:
            self.session.failed.emit(explain(error))

    def save_golden(self) -> None:
        """Saves the selected output, or else the first."""
        self._then = None
        if not (output := self._output()):
            self.session.failed.emit(_("There is no result to save yet. Run the config first."))
            return
        checked, (spec,) = self._with_files([output.spec], "golden_")
        try:
            (file,) = files_to_write(checked, [spec])
        except UserError as error:
            self.session.failed.emit(str(error))
            return
        question = (
            _("Replace {file} with the emulator's result for {name}?")
            if exists(file)
            else _("Write the emulator's result for {name} to {file}?")
        ).format(file=file, name=spec.name)
        if output.tensor.unwritten is not None:
            question = join_sentences(question, _("The elements that nothing wrote are saved as 0."))
        if confirm(self.window, question):
            self._start(checked, save_golden(checked, spec, output.tensor))

    def shut_down(self) -> None:
        if self.output:
            self.output.hide()

    def _output(self) -> Output | None:
        """The output to save, if the emulator has run the current text."""
        session, result = self.session, self.session.result
        if not (result and result.chip and session.checked and result.checked.document == session.document):
            return None
        selected = (each for each in result.outputs if session.selection[: len(each.spec.path)] == each.spec.path)
        return next(selected, next(iter(result.outputs), None))

    def _make_inputs(self, checked: CheckedConfig) -> None:
        refuse_unsound(checked, [])
        if not (specs := stored_inputs(checked)):
            raise UserError(_("This config has no input that takes a file."))
        self.dialog = self.dialog or RecipeDialog(self.window)
        self.dialog.offer(checked, specs)
        if self.dialog.exec() and self.session.document == checked.document:
            checked, specs = self._with_files(self.dialog.chosen())
            self._start(
                checked, generate_inputs(checked, specs, self.dialog.recipe(), overrule=self.dialog.overrules())
            )

    def _run_script(self, checked: CheckedConfig, script: Path) -> None:
        questions = []
        if script not in self.session.trusted:
            questions.append(_("Run {script}? This runs code with your permissions.").format(script=script))
        folders = dict.fromkeys(str(file.parent) for file in script_files(checked) if exists(file))
        if folders:
            questions.append(_("Let the script replace the data in {folder}?").format(folder=", ".join(folders)))
        if questions and not confirm(self.window, "\n\n".join(questions)):
            return
        self.session.trusted.add(script)
        if not self.output:
            self.output = ScriptOutput(self.window)
            self.output.rejected.connect(self._stop)
        self.output.begin(script)
        self._start(checked, run_script(checked, self.output.printed.emit, force=bool(folders)))

    def _with_files(self, specs: list[TensorSpec], prefix: str = "") -> tuple[CheckedConfig, list[TensorSpec]]:
        """The config as it will be once each of these tensors has a data_file. New names avoid existing files."""
        session, paths = self.session, {spec.path for spec in specs}
        folder = session.document.path.parent
        values: dict[JsonPath, object] = {}
        for spec in specs:
            if not spec.data_file:
                free = unused(folder / bin_name(prefix + spec.name))
                values[(*spec.path, "data_file")] = free.name
        checked = check(session.document.apply(set_values(session.document, values)), session.chip, session.work_dir)
        return checked, [spec for spec in checked.config.tensors if spec.path in paths]

    def _start(self, checked: CheckedConfig, job: Job[Written]) -> None:
        self.session.edit(difference(self.session.document.text, checked.document.text), _("Name the data files"))
        self.session.runner.start(_CHANNEL, job, self._written, self._failed)

    def _stop(self) -> None:
        self.session.runner.cancel(_CHANNEL)

    def _written(self, written: Written) -> None:
        then, self._then = self._then, None
        files = ", ".join(map(str, written.files))
        self._ended(join_sentences(*written.notes, _("Wrote {files}").format(files=files)), self.session.said)
        if then:
            self.shut_down()
            then()

    def _failed(self, message: str) -> None:
        self._ended(message, self.session.failed)

    def _ended(self, message: str, signal: SignalInstance) -> None:
        self.session.recheck()
        signal.emit(message)
        if self.output:
            self.output.end(message)
