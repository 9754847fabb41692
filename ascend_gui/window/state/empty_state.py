"""What a tab shows while it has nothing: one sentence, and the button that brings something."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ascend_gui.i18n import _
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import button, column, fill_row, label, row, set_tone


class EmptyState(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.message, self.button = session, label(wrap=True), button("")
        self._command = "file.open"
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button.clicked.connect(self._act)
        fill_row(self, column(None, self.message, row(None, self.button, None), None, spacing=10))
        for signal in (session.changed, session.ran):
            signal.connect(self._offer)

    def say(self, text: str, tone: str = "muted") -> None:
        self.message.setText(text)
        set_tone(self.message, tone)
        self._offer()

    def _offer(self) -> None:
        session = self.session
        self._command, title = ("run.run", _("Run")) if session.can_run() else ("file.open", _("Open…"))
        if session.checked and session.checked.errors:
            self._command, title = "edit.next_problem", _("Go to the error")
        self.button.setText(title)
        self.button.setVisible(not (session.is_running or session.result or session.program_result))

    def _act(self) -> None:
        self.session.command_wanted.emit(self._command)
