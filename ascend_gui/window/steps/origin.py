"""Finds where the selected element of the emulator's result came from."""

from PySide6.QtCore import QObject

from ascend_gui.presenters.steps.origin import ElementOrigin, OriginStep, origin
from ascend_gui.window.state.session import Session


class OriginWatch(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.maker: OriginStep | None = None
        session.element_selected.connect(self._look)
        session.ran.connect(self._forget)

    def _forget(self) -> None:
        self.maker = None
        self.session.runner.cancel("origin")

    def _look(self) -> None:
        result, element = self.session.result or self.session.program_result, self.session.element
        self._forget()
        if result and result.trace is not None and element:
            self.session.runner.start("origin", origin(result, *element), self._show, lambda _why: self._show(None))
        else:
            self._show(None)

    def _show(self, found: ElementOrigin | None) -> None:
        self.maker = found.maker if found else None
        self.session.traced.emit(found)
