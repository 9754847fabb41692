"""The Steps tab: a run, instruction by instruction."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.commands import Command
from ascend_gui.window.data.pane import DataPane
from ascend_gui.window.session import Session


class StepsPane(QWidget):
    wanted = Signal()  # bring this tab to the front

    def __init__(self, session: Session, data: DataPane) -> None:
        super().__init__()
        self.session, self.data = session, data
        self.list = QListWidget()
        QVBoxLayout(self).addWidget(self.list)
        session.ran.connect(self._refresh)

    def commands(self) -> list[Command]:
        return [Command("run.steps", _("Step through the run"), self.wanted.emit, ("F9",), starts_group=True)]

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            result = self.session.result
            self.list.clear()
            self.list.addItems([record.name for record in (result and result.trace) or ()])
