"""The current step of a run, and its picture. Values come from a replay, which starts when they are needed."""

from bisect import bisect_left

from PySide6.QtCore import QObject, QTimer, Signal

from ascend_gui.emulator.machine.hazards.findings import errors_among
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob
from ascend_gui.presenters.steps.data_flow import DataFlow
from ascend_gui.presenters.steps.grids import MOST_COLUMNS, StepGrids
from ascend_gui.presenters.steps.operands import repeats
from ascend_gui.presenters.steps.pipes import Schedule, schedules
from ascend_gui.presenters.steps.replay import Snapshot, Snapshots
from ascend_gui.presenters.steps.steppable_run import SteppableRun
from ascend_gui.window.state.runner import Runner
from ascend_gui.window.state.session import ignore_failure

_REPLAY_WAIT_MS = 150  # a quick replay arrives before this, so its picture is never seen without values


class Player(QObject):
    moved = Signal()  # the place or its picture is new
    analysed = Signal()  # `flow` and `schedules` are new

    def __init__(self, parent: QObject, runner: Runner) -> None:
        super().__init__(parent)
        self.runner = runner
        self.run: SteppableRun | None = None
        self.flow: DataFlow | None = None  # it is worked out in the background
        self.schedules: dict[int, Schedule] = {}  # by core
        self.step, self.repeat = 0, 0
        self.address: int | None = None  # of an element to point at
        self.picture: StepGrids | None = None
        self.remark = ""  # why the picture has no values
        self.is_chosen = False  # the user asked for this step; else the run has opened on it
        self.most_columns = MOST_COLUMNS
        self._instruction = ""  # the name at `step`; the next run keeps the step if it has the same
        self._snapshots, self._failure = Snapshots(), ""
        self._is_replaying = self._needs_values = False
        self._replay_wait = QTimer(self, singleShot=True, interval=_REPLAY_WAIT_MS)
        self._replay_wait.timeout.connect(self.moved)

    def load(self, run: SteppableRun, *, needs_values: bool, is_chosen: bool) -> None:
        """Keeps a step that the user chose, if it has the same instruction and there is no fault or hazard to show."""
        self.unload()
        self.run, self._needs_values, self.is_chosen = run, needs_values, is_chosen
        self.runner.start("flow", _analyse(run), self._take_flow, ignore_failure)
        if (
            not (run.fault or errors_among(run.hazards))
            and self.step < len(run.trace)
            and run.trace[self.step].name == self._instruction
        ):
            self._move(self.step, self.repeat)
        else:
            self.forget_place()
            self._move(run.opening_step)

    def forget_place(self) -> None:
        self._instruction = ""

    def unload(self) -> None:
        self.runner.cancel("replay")
        self.runner.cancel("flow")
        self._replay_wait.stop()
        self.run = self.picture = self.flow = None
        self._snapshots, self._failure, self._is_replaying = Snapshots(), "", False

    def go(self, step: int, repeat: int = 0, address: int | None = None) -> None:
        self.is_chosen = True
        self._move(step, repeat, address)
        if self.run and not self.run.fault:
            self._instruction = self.run.trace[self.step].name

    def _move(self, step: int, repeat: int = 0, address: int | None = None) -> None:
        if not self.run:
            return
        trace, is_first = self.run.trace, self.picture is None
        step = min(max(step, 0), len(trace) - 1)
        if is_first or step != self.step:
            self.step = step
            self._draw(self.run)
        self.repeat, self.address = min(max(repeat, 0), repeats(trace[step]) - 1), address
        if is_first and self._is_replaying:
            self._replay_wait.start()
        else:
            self.moved.emit()

    def fold_at(self, columns: int) -> None:
        """Draws a block on several lines if it has more elements than this."""
        if columns != self.most_columns:
            self.most_columns = columns
            if self.run and self.picture:
                self._draw(self.run)
                self.moved.emit()

    def go_to_repeat(self, repeat: int) -> None:
        self.go(self.step, repeat)

    def go_to_core(self, core: int) -> None:
        """Goes as far into that core's work as the current step is into its own."""
        if self.run:
            steps = self.run.buffers.steps_by_core
            done = bisect_left(steps[self.run.trace[self.step].core], self.step)
            self.go(steps[core][min(done, len(steps[core]) - 1)])

    def nudge_step(self, by: int) -> None:
        self.go(self.step + by)

    def nudge_repeat(self, by: int) -> None:
        """After an instruction's last repeat comes the next instruction."""
        if not self.run:
            return
        trace = self.run.trace
        if 0 <= self.repeat + by < repeats(trace[self.step]):
            self.go(self.step, self.repeat + by)
        elif 0 <= (step := self.step + by) < len(trace):
            self.go(step, 0 if by > 0 else repeats(trace[step]) - 1)

    def _draw(self, run: SteppableRun) -> None:
        snapshot = self._snapshot(run) if self._needs_values else None
        self.picture = StepGrids(run.chip, run.trace[self.step], snapshot, self.most_columns)
        if snapshot or not self._needs_values:
            self.remark = ""
        elif self._failure:
            self.remark = _("{reason} Press Run to see the values.").format(reason=self._failure)
        else:
            self.remark = _("Replaying the run for its values…")

    def _snapshot(self, run: SteppableRun) -> Snapshot | None:
        """The current step's snapshot. If it is missing, this starts a replay."""
        if self.step in self._snapshots:
            try:
                return self._snapshots.snapshot(self.step, run.trace[self.step])
            except UserError as error:
                self._failure = str(error)
        elif not self._failure and not self._is_replaying:
            if run.is_kernel_unchanged:
                self._is_replaying = True
                self.runner.start("replay", run.replay(self.step), self._take, self._fail)
            else:  # or showing a tab would run code that the user has not asked to run
                self._failure = _("The kernel or a file that it reads has changed since this run.")
        return None

    def _take_flow(self, found: tuple[DataFlow, dict[int, Schedule]]) -> None:
        self.flow, self.schedules = found
        self.analysed.emit()

    def _take(self, snapshots: Snapshots) -> None:
        assert self.run
        self._snapshots, self._is_replaying = snapshots, False
        self._replay_wait.stop()
        self._draw(self.run)
        self.moved.emit()

    def _fail(self, message: str) -> None:
        self._failure = message
        self._take(self._snapshots)


def _analyse(run: SteppableRun) -> Job[tuple[DataFlow, dict[int, Schedule]]]:
    return (yield from subjob(DataFlow.of(run.buffers), 0, 0.7)), (yield from subjob(schedules(run.trace), 0.7, 1))
