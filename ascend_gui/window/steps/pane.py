"""The Steps tab. It builds nothing, and follows no run, until it is in front."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent

from ascend_gui.emulator.machine.hazards.findings import Place
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.i18n import _
from ascend_gui.presenters.steps.steppable_run import SteppableRun
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.session import Session
from ascend_gui.window.steps.origin import OriginWatch
from ascend_gui.window.widgets.lazy_pane import LazyPane

if TYPE_CHECKING:
    from ascend_gui.window.steps.page import StepsPage


class StepsPane(LazyPane):
    page: "StepsPage | None"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.origin = session, OriginWatch(session)
        self.run: SteppableRun | None = None
        self._is_stale = True
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._refresh)
        session.ran.connect(self._take_run)
        session.place_wanted.connect(self._show_place)
        session.line_picked.connect(self._show_line)

    def commands(self) -> list[Command]:
        rows: tuple[tuple[str, str, str, Callable[[StepsPage], object]], ...] = (
            ("play", _("Play or pause"), "F7", lambda page: page.transport.play.click()),
            ("next_step", _("Next instruction"), "F10", lambda page: page.player.nudge_step(1)),
            ("previous_step", _("Previous instruction"), "F9", lambda page: page.player.nudge_step(-1)),
            ("next_repeat", _("Next repeat"), "F11", lambda page: page.player.nudge_repeat(1)),
            ("previous_repeat", _("Previous repeat"), "Shift+F11", lambda page: page.player.nudge_repeat(-1)),
        )
        origin_title = _("Step that made the selected element")
        return [
            Command("run.steps", _("Step through the run"), self.wanted.emit, ("F12",), starts_group=True),
            Command("run.origin", origin_title, self.show_origin, ("Shift+F12",), self._has_steps),
            *(
                Command(f"run.{name}", title, partial(self._do, act), (key,), self._has_steps)
                for name, title, key, act in rows
            ),
        ]

    def show_origin(self) -> None:
        if hop := self.origin.maker:
            self._do(lambda page: page.player.go(hop.step, hop.repeat, hop.address))
        else:
            self.session.said.emit(_("Select an element that the emulator wrote, in the Data tab."))

    def showEvent(self, event: QShowEvent) -> None:
        if not self.page:
            from ascend_gui.window.steps.page import StepsPage

            self.hold(StepsPage(self.session))
        self._refresh(is_chosen=True)

    def _show_line(self, line: SourceLine, to_front: bool) -> None:
        if not self.run or not (to_front or self.isVisible()):
            return
        step = self.run.next_step_of(line, self.page.player.step if self.page and self.isVisible() else -1)
        if step is not None:
            self._do(lambda page: page.player.go(step))
        elif to_front:
            self.session.said.emit(_("Line {line} ran no instruction.").format(line=line.line))

    def _show_place(self, place: Place) -> None:
        if self.run and place.step < len(self.run.trace):
            self._do(lambda page: page.show_in_pipes(place.step))
        else:
            self.session.said.emit(_("The trace ends before this instruction."))

    def _has_steps(self) -> bool:
        return self.run is not None

    def _do(self, act: Callable[["StepsPage"], object]) -> None:
        self.wanted.emit()
        if self.page:
            act(self.page)

    def _start_afresh(self) -> None:
        if self.page:
            self.page.player.forget_place()
        self._take_run()

    def _take_run(self) -> None:
        session = self.session
        self.run, self._is_stale = SteppableRun.of(session.checked, session.outcome), True
        if self.page:
            self.page.player.unload()
        self._refresh()

    def _refresh(self, *, is_chosen: bool = False) -> None:
        if self.page and self.isVisible():
            self.page.editor.refresh()
            if self._is_stale:
                self._is_stale = False
                self.page.show_run(self.run, is_chosen=is_chosen)
