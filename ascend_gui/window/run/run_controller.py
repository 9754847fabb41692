"""The Run command. A small case of a built-in operator also runs after each edit, as a preview."""

from functools import partial
from pathlib import Path
from threading import Event
from typing import TypeAlias

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ascend_gui.config.edits import set_values
from ascend_gui.config.syntax import JsonPath
from ascend_gui.cpp.compiler import NoCompiler
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.presenters.source_lines import first_error
from ascend_gui.presenters.sources import input_stamps
from ascend_gui.window.run.compiler_offer import offer_compiler
from ascend_gui.window.run.launch_bar import LaunchBar
from ascend_gui.window.run.rerun import Rerun
from ascend_gui.window.state.commands import Command, Submenu
from ascend_gui.window.state.saving_sources import save_sources
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.state.trust import may_run, untrusted
from ascend_gui.window.widgets.basics import confirm
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.programs.judging import judge_program
from ascend_gui.workflows.programs.results import ProgramResult
from ascend_gui.workflows.references.goldens import OtherShapes
from ascend_gui.workflows.run.child_process import emulate_in_child, in_child_process
from ascend_gui.workflows.run.files import emulate, goldens_alone, require_runnable, tensor_bytes, write_outputs
from ascend_gui.workflows.run.results import Result
from ascend_gui.workflows.run.stop import Stop, or_stop

SMALL_BYTES = 8 << 20
_Outcome: TypeAlias = Result | ProgramResult | Stop


class _NoCompilerStop(Stop):
    """The run needs a C++ compiler, which the window can install."""


class _OtherShapesStop(Stop):
    """The reference gives the outputs other shapes, which the config can take."""

    shapes: dict[JsonPath, object]


class RunController(QObject):
    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self.session = session
        self.bar = LaunchBar(self, settings)
        self.rerun = Rerun(session, settings)
        self.rerun.due.connect(self._run_again)
        self._commanded: object = None  # the inputs of the last Run
        self._stopping: Event | None = None  # it asks the child process of the last Run to stop
        self.bar.set_enabled(chip=False, cores=False, kernel=False)
        self.bar.changed.connect(self._rechoose)
        self.bar.failed.connect(session.failed)
        session.cores_wanted.connect(self.bar.cores_box.setValue)
        session.opening.connect(self._recall)
        session.changed.connect(self._preview)

    @property
    def window(self) -> QWidget:
        return self.bar.kernel_box.window()

    def commands(self) -> list[Command | Submenu]:
        session, show_output = self.session, partial(self.session.tab_wanted.emit, "output")
        return [
            Command("run.run", _("Run"), self.run, ("F5", "Ctrl+R"), session.can_run),
            Command("run.cancel", _("Cancel"), self.cancel, ("Shift+F5",)),
            Command("run.kernel", _("Choose a kernel…"), self.bar.choose_file, (), session.has_config, True),
            Command("run.output", _("Kernel output"), show_output, (), session.can_run),
            self.rerun.command(),
        ]

    def toolbar_widgets(self) -> list[QWidget]:
        return self.bar.widgets()

    def run(self) -> None:
        if save_sources(self.window, self.session):
            self._start(may_ask=True)

    def cancel(self) -> None:
        """A user's code is first asked to stop, which keeps its steps. A second Cancel kills it."""
        if self._stopping and not self._stopping.is_set() and self.session.runner.is_running("run"):
            self._stopping.set()
        else:
            self.session.runner.cancel_all(_("Cancelled."))

    def _run_again(self) -> None:
        self._start(may_ask=False)

    def _start(self, *, may_ask: bool) -> None:
        session = self.session
        session.recheck()  # the data files may have changed
        if (checked := session.checked) and _lacks_kernel(checked):
            message = _("{name} is not a built-in operator. Choose your kernel for it, or compare a device's result.")
            session.lacked.emit(message.format(name=checked.config.op_type), "run.kernel")
            return
        try:
            if session.checked and not _is_for_device(session.checked):
                require_runnable(session.checked)  # before any question
        except EXPECTED as error:
            session.runner.cancel("run")
            self._failed(explain(error))
            return
        if not session.can_run() or not (may_run(self.window, session) if may_ask else not untrusted(session)):
            return
        self._commanded = session.checked and _run_inputs(session.checked)
        self._stopping = Event() if not session.checked or session.checked.runs_users_code else None
        if self._stopping or not session.result:
            session.set_result(None, _("Running…"))
        session.commanded.emit()
        session.runner.start("run", self._job(self._stopping), self._finish, self._failed)

    def _job(self, stopping: Event | None) -> Job[_Outcome]:
        checked, program, printed = self.session.checked, self.session.program, self.session.printed.emit
        if checked and not stopping:
            return or_stop(_and_write(emulate(checked)))
        if checked and _is_for_device(checked):
            return or_stop(in_child_process(partial(goldens_alone, checked), checked.config.reference, printed))
        if checked:
            return _or_remedy(or_stop(_and_write(emulate_in_child(checked, printed, stopping))))
        from ascend_gui.workflows.programs.run import read_and_run

        assert program
        work = partial(read_and_run, program.folder, self.session.chip, self.session.work_dir)
        return _or_remedy(or_stop(_and_judge(in_child_process(work, program.folder.name, printed, stopping))))

    def _recall(self, path: Path) -> None:
        self._commanded = None
        self.bar.recall(path)
        self._take_choices()

    def _rechoose(self) -> None:
        self._take_choices()
        self.session.recheck()
        if self.session.program:
            self._preview()

    def _take_choices(self) -> None:
        self.session.chip, self.session.kernel, self.session.cores = self.bar.chip, self.bar.kernel, self.bar.cores

    def _preview(self) -> None:
        session, checked = self.session, self.session.checked
        self.bar.set_enabled(chip=session.can_run(), cores=bool(checked and not checked.project), kernel=bool(checked))
        if checked:
            path = checked.document.path
            own = checked.kernel if checked.project else KernelName.of(checked.config, path.parent)
            self.bar.follow(path, str(own or ""))
        elif session.program:
            self.bar.follow(session.program.folder, "main()")
        else:
            self.bar.recall(Path())
            self.bar.follow(Path(), "")
        if checked and checked.operator and not checked.runs_users_code and tensor_bytes(checked) <= SMALL_BYTES:
            self._commanded = self._stopping = None
            session.runner.start("run", or_stop(emulate(checked)), self._show, self._preview_failed)
        elif not checked or _run_inputs(checked) != self._commanded:  # else the last Run is still valid
            self._commanded = None
            session.runner.cancel("run")
            session.set_result(None)

    def _show(self, outcome: _Outcome) -> None:
        if isinstance(outcome, Stop):
            self.session.set_result(None, self.session.shortened(first_error(outcome.message)), outcome)
        else:
            self.session.set_result(outcome)

    def _finish(self, outcome: _Outcome) -> None:
        if isinstance(outcome, ProgramResult):
            self.session.program = outcome.program  # its build files may have changed
        self._show(outcome)
        if isinstance(outcome, _NoCompilerStop):
            offer_compiler(self.window, self.session, self._run_again)
        elif isinstance(outcome, _OtherShapesStop):
            if confirm(self.window, join_sentences(outcome.message, _("Take the shape from the reference?"))):
                self.session.edit(set_values(self.session.document, outcome.shapes), _("Change the outputs"))
                self._run_again()
        elif isinstance(outcome, Result) and outcome.outputs:
            files = ", ".join(str(output.file) for output in outcome.outputs)
            self.session.said.emit(outcome.checked.shortened(_("Wrote {files}").format(files=files)))

    def _preview_failed(self, message: str) -> None:
        self.session.set_result(None, message)

    def _failed(self, message: str) -> None:
        self.session.set_result(None, message)
        self.session.failed.emit(message)


def _or_remedy(job: Job[_Outcome]) -> Job[_Outcome]:
    try:
        return (yield from job)
    except NoCompiler as error:
        return _NoCompilerStop(str(error), Trace(), {})
    except OtherShapes as error:
        stop = _OtherShapesStop(str(error), Trace(), {})
        stop.shapes = error.shapes
        return stop


def _lacks_kernel(checked: CheckedConfig) -> bool:
    is_sound = all(error.about_data for error in checked.errors)
    return is_sound and not (checked.operator or checked.kernel or checked.config.reference)


def _is_for_device(checked: CheckedConfig) -> bool:
    """Whether Run only computes the goldens, for a device's result."""
    return bool(checked.config.reference and not checked.operator and not checked.kernel)


def _run_inputs(checked: CheckedConfig) -> object:
    """Everything that a result depends on, which leaves out the golden files."""
    ours = checked.config.reference, [spec.recipe for spec in checked.config.inputs]  # configs are equal without them
    launch = checked.chip, checked.cores, checked.kernel
    return checked.document.path, checked.config, ours, launch, input_stamps(checked)


def _and_write(job: Job[Result]) -> Job[Result]:
    return write_outputs((yield from job))


def _and_judge(job: Job[ProgramResult]) -> Job[ProgramResult]:
    return (yield from judge_program((yield from job), Rule()))
