"""Tells the element card where the selected element of the emulator's result came from."""

from PySide6.QtCore import QObject

from ascend_gui.presenters.steps.origin import Hop, Origin, origin
from ascend_gui.window.data.pane import DataPane
from ascend_gui.window.state.session import Session


class OriginWatch(QObject):
    def __init__(self, session: Session, data: DataPane) -> None:
        super().__init__(session)
        self.session, self.data, self.card = session, data, data.sidebar.element
        self.maker: Hop | None = None
        data.element_selected.connect(self._look)
        session.ran.connect(self._forget)

    def _forget(self) -> None:
        self.maker = None
        self.session.runner.cancel("origin")

    def _look(self) -> None:
        inspector, index = self.data.inspector, self.data.navigator.index
        result = inspector.emulated
        output = next((each for each in result.outputs if each.spec == inspector.spec), None) if result else None
        self._forget()
        if result and result.trace is not None and output and index is not None:
            self.session.runner.start("origin", origin(result, output, index), self._show, self._clear)
        else:
            self._clear()

    def _clear(self, _reason: str = "") -> None:
        self.card.show_origin("", has_step=False)

    def _show(self, found: Origin) -> None:
        self.maker = found.maker
        self.card.show_origin(found.text, has_step=found.maker is not None)
