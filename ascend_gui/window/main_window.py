"""Puts the panes side by side, and their commands in the menus."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QProgressBar,
    QSplitter,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ascend_gui.i18n import _
from ascend_gui.window.commands import Command, CommandTable
from ascend_gui.window.data.pane import DataPane
from ascend_gui.window.editor.files import Files
from ascend_gui.window.editor.pane import EditorPane
from ascend_gui.window.running import Running
from ascend_gui.window.session import Session
from ascend_gui.window.widgets import Banner, TabCard, row

_TOOLBAR = ("file.open", "file.save", "run.run")


class MainWindow(QMainWindow):
    def __init__(self, work_dir: Path | None = None) -> None:
        super().__init__()
        self.session = session = Session(self, work_dir)
        self.running = Running(session)
        self.editor = EditorPane(session)
        self.data = DataPane(session)
        self.files = Files(self, session, self.data.open_files)
        self.views = TabCard({_("Data"): self.data})
        self.banner = Banner()
        self.commands = CommandTable(
            self,
            [
                *self.files.commands(),
                Command("file.quit", _("Quit"), self.close, ("Ctrl+Q",), starts_group=True),
                *self.editor.commands(),
                *self.running.commands(),
                *self.data.commands(),
            ],
        )
        self._build_toolbar()
        self._build_panes()
        self._build_status_bar()
        session.failed.connect(self.banner.announce)
        session.changed.connect(self.banner.hide)
        for signal in (
            session.changed,
            session.selected,
            session.judged,
            session.history.indexChanged,
            session.history.cleanChanged,
        ):
            signal.connect(self._refresh)
        self._refresh()
        self.resize(1360, 820)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_discard():
            self.session.runner.shut_down()
            self.session.history.blockSignals(True)  # it signals once more as it is destroyed
        else:
            event.ignore()

    def _build_toolbar(self) -> None:
        self.toolbar = QToolBar(_("Toolbar"), self, movable=False)
        self.toolbar.setObjectName("toolbar")
        self.toolbar.toggleViewAction().setVisible(False)
        self.toolbar.addActions([self.commands.actions[name] for name in _TOOLBAR])
        self.toolbar.widgetForAction(self.commands.actions["run.run"]).setObjectName("primary")
        for widget in (*self.running.toolbar_widgets(), *self.data.toolbar_widgets()):
            self.toolbar.addWidget(widget)
        self.addToolBar(self.toolbar)

    def _build_panes(self) -> None:
        self.columns = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=6)
        self.columns.setObjectName("columns")
        for pane in (self.editor, self.views, self.data.sidebar):
            self.columns.addWidget(pane)
        self.columns.setStretchFactor(1, 1)
        self.columns.setSizes([390, 660, 290])
        centre = QWidget()
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(6, 6, 6, 0)
        layout.addWidget(self.banner)
        layout.addWidget(self.columns, 1)
        self.setCentralWidget(centre)

    def _build_status_bar(self) -> None:
        self.progress_bar = QProgressBar(textVisible=False, maximum=1000)
        self.progress_bar.setFixedWidth(160)
        cancel = QToolButton()
        cancel.setDefaultAction(self.commands.actions["run.cancel"])
        self.progress = row(self.progress_bar, cancel)
        self.statusBar().addPermanentWidget(self.progress)
        self.statusBar().setMinimumHeight(self.progress.sizeHint().height() + 6)
        self.progress.hide()
        self.session.said.connect(self.statusBar().showMessage)
        self.session.runner.progressed.connect(self._show_progress)
        self.session.runner.idle.connect(self.progress.hide)

    def _show_progress(self, share: float) -> None:
        self.progress_bar.setValue(round(share * 1000))
        self.progress.setVisible(self.session.runner.busy)

    def _refresh(self) -> None:
        session = self.session
        self.commands.refresh()
        self.editor.setVisible(session.has_config())
        name = session.document.path.name.replace("[*]", "[*][*]") if session.checked else ""
        self.setWindowTitle(f"{name}[*] — Ascend GUI" if name else "Ascend GUI[*]")
        self.setWindowModified(not session.history.isClean())
