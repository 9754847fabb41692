"""The Run command. A small case of a built-in operator also runs after each edit, as a preview."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ascend_gui.config.document import Document
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.presenters.source_lines import first_error
from ascend_gui.presenters.sources import input_stamps
from ascend_gui.window.run.launch_bar import LaunchBar
from ascend_gui.window.run.rerun import Rerun
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.saving_sources import save_sources
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.state.trust import may_run, untrusted
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.run.child_process import emulate_in_child, in_child_process
from ascend_gui.workflows.run.files import emulate, goldens_alone, require_runnable, tensor_bytes, write_outputs
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import Stop, or_stop

SMALL_BYTES = 8 << 20


class RunController(QObject):
    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self.session = session
        self.bar = LaunchBar(self, settings)
        self.rerun = Rerun(session, settings)
        self.rerun.due.connect(self._run_again)
        self._commanded: object = None  # the inputs of the last Run
        self.bar.set_enabled(False)
        self.bar.changed.connect(self._rechoose)
        self.bar.failed.connect(session.failed)
        session.cores_wanted.connect(self.bar.cores_box.setValue)
        session.opening.connect(self._recall)
        session.changed.connect(self._preview)

    def commands(self) -> list[Command | Submenu]:
        has_config = self.session.has_config
        return [
            Command("run.run", _("Run"), self.run, ("F5", "Ctrl+R"), has_config),
            Command("run.cancel", _("Cancel"), self.cancel, ("Shift+F5",)),
            Command("run.kernel", _("Choose a kernel…"), self.bar.choose_file, (), has_config, starts_group=True),
            Command("run.output", _("Kernel output"), lambda: self.session.tab_wanted.emit("output"), (), has_config),
            self.rerun.command(),
        ]

    def toolbar_widgets(self) -> list[QWidget]:
        return self.bar.widgets()

    def run(self) -> None:
        if save_sources(self.bar.kernel_box.window(), self.session):
            self._start()

    def _run_again(self) -> None:
        checked = self.session.checked
        if checked and checked.kernel and checked.kernel.file in self.session.trusted:
            self.session.recheck()  # a lesson withdraws its trust from a kernel that another program changed
            if not untrusted(self.session):
                self._start()

    def _start(self) -> None:
        self.session.recheck()  # the data files may have changed
        checked = self.session.checked
        assert checked
        is_for_device = bool(checked.config.reference and not checked.operator and not checked.kernel)
        try:
            if not is_for_device:
                require_runnable(checked)  # before any question
        except EXPECTED as error:
            self.session.runner.cancel("run")
            self._failed(explain(error))
            return
        if not may_run(self.bar.kernel_box.window(), self.session):
            return
        if is_for_device:
            job = in_child_process(goldens_alone, checked, self.session.printed.emit)
        else:
            job = _and_write(
                emulate_in_child(checked, self.session.printed.emit) if checked.runs_users_code else emulate(checked)
            )
        self._commanded = _run_inputs(checked)
        if checked.runs_users_code or not self.session.result:
            self.session.set_result(None, _("Running…"))
        self.session.commanded.emit()
        self.session.runner.start("run", or_stop(job), self._written, self._failed)

    def cancel(self) -> None:
        self.session.runner.cancel_all(_("Cancelled."))

    def _recall(self, document: Document) -> None:
        self._commanded = None
        self.bar.recall(document.path)
        self._take_choices()

    def _rechoose(self) -> None:
        self._take_choices()
        self.session.recheck()

    def _take_choices(self) -> None:
        self.session.chip, self.session.kernel, self.session.cores = self.bar.chip, self.bar.kernel, self.bar.cores

    def _preview(self) -> None:
        session, checked = self.session, self.session.checked
        self.bar.set_enabled(checked is not None)
        if checked:
            path = checked.document.path
            self.bar.follow(path, KernelName.of(checked.config, path.parent))
        if checked and checked.operator and not checked.runs_users_code and tensor_bytes(checked) <= SMALL_BYTES:
            self._commanded = None
            session.runner.start("run", or_stop(emulate(checked)), self._show, self._preview_failed)
        elif not checked or _run_inputs(checked) != self._commanded:  # else the last Run is still valid
            self._commanded = None
            session.runner.cancel("run")
            session.set_result(None)

    def _show(self, outcome: Result | Stop) -> None:
        if isinstance(outcome, Stop):
            self.session.set_result(None, first_error(outcome.message), outcome)
        else:
            self.session.set_result(outcome)

    def _written(self, outcome: Result | Stop) -> None:
        self._show(outcome)
        if isinstance(outcome, Result) and outcome.outputs:
            files = ", ".join(str(output.file) for output in outcome.outputs)
            self.session.said.emit(_("Wrote {files}").format(files=files))

    def _preview_failed(self, message: str) -> None:
        self.session.set_result(None, message)

    def _failed(self, message: str) -> None:
        self.session.set_result(None, message)
        self.session.failed.emit(message)


def _run_inputs(checked: CheckedConfig) -> object:
    """Everything that a result depends on, which leaves out the golden files."""
    ours = checked.config.reference, [spec.recipe for spec in checked.config.inputs]  # configs are equal without them
    return (
        checked.document.path,
        checked.config,
        ours,
        checked.chip,
        checked.cores,
        checked.kernel,
        input_stamps(checked),
    )


def _and_write(job: Job[Result]) -> Job[Result]:
    return write_outputs((yield from job))
