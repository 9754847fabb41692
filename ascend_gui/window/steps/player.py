"""The place in a run, and the picture of it. Values come from a replay, which is started when they are first needed."""

from PySide6.QtCore import QObject, QTimer, Signal

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.presenters.steps.course import Course
from ascend_gui.presenters.steps.operands import repeats
from ascend_gui.presenters.steps.replay import Frame, Reel, replay
from ascend_gui.presenters.steps.sheets import Picture
from ascend_gui.window.state.runner import Runner

_PATIENCE_MS = 150  # a quick replay arrives before this, so its picture is never seen without values


class Player(QObject):
    moved = Signal()  # the place or its picture is new

    def __init__(self, parent: QObject, runner: Runner) -> None:
        super().__init__(parent)
        self.runner = runner
        self.course: Course | None = None
        self.step, self.repeat = 0, 0
        self.address: int | None = None  # of an element to point at
        self.picture: Picture | None = None
        self.remark = ""  # why the picture has no values
        self._instruction = ""  # the name of the one at `step`, which the next run keeps its place by
        self._reel, self._failure = Reel(), ""
        self._is_replaying = self._needs_values = False
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.moved)

    def load(self, course: Course, *, needs_values: bool) -> None:
        """Keeps its place where the new run has the same instruction there, unless either ends at a fault."""
        self.unload()
        self.course, self._needs_values = course, needs_values
        if not course.fault and self.step < len(course.trace) and course.trace[self.step].name == self._instruction:
            self.go(self.step, self.repeat)
        else:
            self.go(course.opening_step)

    def forget_place(self) -> None:
        self._instruction = ""

    def unload(self) -> None:
        self.runner.cancel("replay")
        self._patience.stop()
        self.course = self.picture = None
        self._reel, self._failure, self._is_replaying = Reel(), "", False

    def go(self, step: int, repeat: int = 0, address: int | None = None) -> None:
        if not self.course:
            return
        trace, is_first = self.course.trace, self.picture is None
        step = min(max(step, 0), len(trace) - 1)
        if is_first or step != self.step:
            self.step, self._instruction = step, "" if self.course.fault else trace[step].name
            self._draw(self.course)
        self.repeat, self.address = min(max(repeat, 0), repeats(trace[step]) - 1), address
        if is_first and self._is_replaying:
            self._patience.start()
        else:
            self.moved.emit()

    def go_to_repeat(self, repeat: int) -> None:
        self.go(self.step, repeat)

    def nudge_step(self, by: int) -> None:
        self.go(self.step + by)

    def nudge_repeat(self, by: int) -> None:
        """Past an instruction's last repeat lies the next instruction."""
        if not self.course:
            return
        trace = self.course.trace
        if 0 <= self.repeat + by < repeats(trace[self.step]):
            self.go(self.step, self.repeat + by)
        elif 0 <= (step := self.step + by) < len(trace):
            self.go(step, 0 if by > 0 else repeats(trace[step]) - 1)

    def _draw(self, course: Course) -> None:
        assert course.checked.chip
        frame = self._frame(course) if self._needs_values else None
        self.picture = Picture(course.checked.chip, course.trace[self.step], frame)
        if frame or not self._needs_values:
            self.remark = ""
        elif self._failure:
            self.remark = _("{reason} Press Run to see the values.").format(reason=self._failure)
        else:
            self.remark = _("Replaying the run for its values…")

    def _frame(self, course: Course) -> Frame | None:
        """Where the reel lacks it, a replay is started."""
        if self.step in self._reel:
            try:
                return self._reel.frame(self.step, course.trace[self.step])
            except UserError as error:
                self._failure = str(error)
        elif not self._failure and not self._is_replaying:
            if course.is_kernel_unchanged:
                self._is_replaying = True
                self.runner.start("replay", replay(course.checked, self.step), self._take, self._fail)
            else:  # or showing a tab would run code that the user has not asked to run
                self._failure = _("The kernel or a file that it reads has changed since this run.")
        return None

    def _take(self, reel: Reel) -> None:
        assert self.course
        self._reel, self._is_replaying = reel, False
        self._patience.stop()
        self._draw(self.course)
        self.moved.emit()

    def _fail(self, message: str) -> None:
        self._failure = message
        self._take(self._reel)
