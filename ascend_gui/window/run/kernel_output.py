"""What a user's kernel prints."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.widgets.theme import monospace


class KernelOutput(QDialog):
    """Appears with the first output of a run, and blocks nothing."""

    printed = Signal(str)  # from the job's thread

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Kernel output"))
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=10_000)
        self.log.setFont(monospace())
        self.log.setPlaceholderText(_("The kernel has printed nothing."))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.printed.connect(self._append, Qt.ConnectionType.QueuedConnection)
        layout = QVBoxLayout(self)
        layout.addWidget(self.log)
        layout.addWidget(buttons)
        self.resize(620, 320)

    def _append(self, text: str) -> None:
        if self.log.document().isEmpty():
            self.show()
        self.log.moveCursor(QTextCursor.MoveOperation.End)
        self.log.insertPlainText(text)
