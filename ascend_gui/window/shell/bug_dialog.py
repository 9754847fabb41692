"""The dialog for an unexpected exception. The window stays open and keeps its edits."""

import platform
import sys
import traceback
from collections.abc import Callable
from types import TracebackType

import numpy as np
import PySide6
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from ascend_gui.errors import EXPECTED, explain
from ascend_gui.i18n import _
from ascend_gui.version import __version__
from ascend_gui.window.widgets.basics import label
from ascend_gui.window.widgets.theme import monospace


class BugDialog(QDialog):
    """Not modal, so that the user can save at once."""

    refused = Signal(str)  # a fault that the user can mend, for the banner
    _caught = Signal(str)

    def __init__(self, parent: QWidget, keep_edits: Callable[[], object]) -> None:
        super().__init__(parent)
        self.keep_edits = keep_edits
        self.places: set[tuple[object, ...]] = set()
        self.setWindowTitle(_("Unexpected error"))
        self.details = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.details.setFont(monospace())
        self.details.setAccessibleName(_("Details"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy = buttons.addButton(_("Copy details"), QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.setAutoDefault(False)
        self.copy.clicked.connect(self._copy)
        advice = _("Your edits are kept, and you can still save them. Please send these details with a bug report.")
        headline = label(_("Ascend GUI met an error of its own."), bold=True)
        layout = QVBoxLayout(self)
        for widget in (headline, label(advice, wrap=True), self.details, buttons):
            layout.addWidget(widget)
        self.resize(720, 400)
        # The exception may come from the middle of painting, where no widget may be shown.
        self._caught.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def catch(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """For `sys.excepthook`. Each bug is shown once, since one in a timer would repeat without end."""
        place = kind, *((frame.f_code, line) for frame, line in traceback.walk_tb(trace))
        if isinstance(error, EXPECTED):
            self.refused.emit(explain(error))
        elif place not in self.places:
            self.places.add(place)
            sys.__excepthook__(kind, error, trace)
            self._caught.emit("".join(traceback.format_exception(error)))

    def _tell(self, details: str) -> None:
        if self.details.document().isEmpty():
            self.details.setPlainText(
                f"Ascend GUI {__version__}, Python {platform.python_version()}, NumPy {np.__version__}, "
                f"PySide6 {PySide6.__version__}\n{platform.platform()}"
            )
        self.details.appendPlainText(f"\n{details.rstrip()}")
        self.show()
        self.keep_edits()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
