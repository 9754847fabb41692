"""The session's last message, and the progress of its work."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import row


class StatusBar(QStatusBar):
    def __init__(self, session: Session, cancel: QAction) -> None:
        super().__init__()
        self.runner = session.runner
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setFixedWidth(160)
        cancel_button = QToolButton()
        cancel_button.setDefaultAction(cancel)
        self.progress = row(self.bar, cancel_button)
        self.addPermanentWidget(self.progress)
        policy = QSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        policy.setRetainSizeWhenHidden(True)  # or the panes would jump as it appears
        self.progress.setSizePolicy(policy)
        self.progress.hide()
        session.said.connect(self.showMessage)
        session.opening.connect(self.clearMessage)
        self.runner.progressed.connect(self._show_progress)
        self.runner.idle.connect(self.progress.hide)

    def _show_progress(self, share: float) -> None:
        self.bar.setValue(round(share * self.bar.maximum()))
        self.progress.setVisible(self.runner.busy)
