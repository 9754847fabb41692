"""The place in a run, and the picture of it. Values come from a replay, which is started when they are first needed."""

from PySide6.QtCore import QObject, QTimer, Signal

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.window.session import Session
from ascend_gui.workflows.kernels import kernel_stamp
from ascend_gui.workflows.results import Result
from ascend_gui.workflows.steps.buffers import Buffers
from ascend_gui.workflows.steps.operands import MOVES, repeats
from ascend_gui.workflows.steps.replay import Frame, Reel, replay
from ascend_gui.workflows.steps.sheets import Picture

_PATIENCE_MS = 150  # a quick replay arrives before this, so its picture is never seen without values
_OPENING_STEPS = 64


class Player(QObject):
    moved = Signal()  # the place or its picture is new

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session, self.buffers = session, Buffers([])
        self.result: Result | None = None
        self.step, self.repeat = 0, 0
        self.address: int | None = None  # of an element to point at
        self.picture: Picture | None = None
        self.remark = ""  # why the picture has no values
        self._kernel: object = None
        self._reel, self._failure, self._is_replaying, self._needs_values = Reel(), "", False, False
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.moved)

    def load(self, result: Result, kernel: object, *, needs_values: bool) -> None:
        """Keeps its place where the new run has the same instruction there. `kernel` is `kernel_stamp` at the run."""
        old, trace = self.buffers.trace, result.trace or []
        self.unload()
        self.result, self.buffers, self._kernel, self._needs_values = result, Buffers(trace), kernel, needs_values
        if self.step < min(len(old), len(trace)) and old[self.step].name == trace[self.step].name:
            return
        working = (at for at, each in enumerate(trace[:_OPENING_STEPS]) if each.writes and each.name not in MOVES)
        self.step, self.repeat = next(working, 0), 0

    def forget(self) -> None:
        """The next run starts at its first instruction that does more than copy."""
        self.buffers = Buffers([])

    def unload(self) -> None:
        self.session.runner.cancel("replay")
        self._patience.stop()
        self.result, self.picture, self._reel, self._failure, self._is_replaying = None, None, Reel(), "", False

    def go(self, step: int, repeat: int = 0, address: int | None = None) -> None:
        if not self.result:
            return
        trace = self.buffers.trace
        step = min(max(step, 0), len(trace) - 1)
        is_first = self.picture is None
        if is_first or step != self.step:
            self.step = step
            self._draw()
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
        trace = self.buffers.trace
        if not self.result:
            return
        if 0 <= self.repeat + by < repeats(trace[self.step]):
            self.go(self.step, self.repeat + by)
        elif 0 <= (step := self.step + by) < len(trace):
            self.go(step, 0 if by > 0 else repeats(trace[step]) - 1)

    def _draw(self) -> None:
        self.remark = ""
        chip = self.result and self.result.checked.chip
        assert chip
        self.picture = Picture(chip, self.buffers.trace[self.step], self._frame() if self._needs_values else None)

    def _frame(self) -> Frame | None:
        assert self.result
        if self.step in self._reel:
            try:
                return self._reel.frame(self.step, self.buffers.trace[self.step])
            except UserError as error:
                self._failure = str(error)
        elif not self._failure and not self._is_replaying:
            if kernel_stamp(self.result.checked.kernel) == self._kernel:
                self._is_replaying = True
                self.session.runner.start("replay", replay(self.result.checked, self.step), self._take, self._fail)
            else:  # or showing a tab would run code that the user has not asked to run
                self._failure = _("The kernel's file has changed since this run.")
        remark = _("{reason} Press Run to see the values.") if self._failure else _("Replaying the run for its values…")
        self.remark = remark.format(reason=self._failure)
        return None

    def _take(self, reel: Reel) -> None:
        self._reel, self._is_replaying = reel, False
        self._patience.stop()
        self._draw()
        self.moved.emit()

    def _fail(self, message: str) -> None:
        self._failure = message
        self._take(self._reel)
