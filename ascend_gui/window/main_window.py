"""Puts the panes side by side, and their commands in the menus."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QProgressBar,
    QSplitter,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ascend_gui.config.syntax import JsonFault
from ascend_gui.i18n import _
from ascend_gui.window.commands import Command, CommandTable
from ascend_gui.window.data.pane import DataPane
from ascend_gui.window.editor.disk_watch import DiskWatch
from ascend_gui.window.editor.files import Files
from ascend_gui.window.editor.generating import Generating
from ascend_gui.window.editor.pane import EditorPane
from ascend_gui.window.editor.recovery import Recovery
from ascend_gui.window.img2col.pane import Img2colPane
from ascend_gui.window.running import Running
from ascend_gui.window.session import Session
from ascend_gui.window.settings import Settings, state_folder
from ascend_gui.window.widgets import Banner, TabCard, row

_TOOLBAR = ("file.open", "file.save", "data.generate", "run.run")


class MainWindow(QMainWindow):
    def __init__(self, work_dir: Path | None = None, *, remember: bool = True) -> None:
        super().__init__()
        self.settings = Settings(state_folder() if remember else None)
        self.banner = Banner()
        self.session = session = Session(self, work_dir)
        self.running = Running(session)
        self.generating = Generating(self, session)
        self.editor = EditorPane(session, self.generating.generate)
        self.data = DataPane(session)
        self.disk_watch = DiskWatch(session)
        self.files = Files(self, session, self._open_data, self.settings, self.disk_watch)
        self.recovery = Recovery(session, self.settings.folder, self.files.may_discard)
        self.img2col = Img2colPane(session, self.files.start_new)
        self.views = TabCard({_("Data"): self.data, "img2col": self.img2col})
        self.commands = CommandTable(
            self,
            [
                *self.files.commands(),
                Command("file.quit", _("Quit"), self.close, ("Ctrl+Q",), starts_group=True),
                *self.editor.commands(),
                *self.generating.commands(),
                *self.running.commands(),
                *self.data.commands(),
                *self.img2col.commands(),
            ],
        )
        self._build_toolbar()
        self._build_panes()
        self._build_status_bar()
        self.img2col.wanted.connect(self._show_img2col)
        self.views.tabs.currentChanged.connect(self._fit_sidebar)
        session.failed.connect(self.banner.announce)
        session.changed.connect(self.banner.hide)
        for signal in (
            session.changed,
            session.saved,
            session.selected,
            session.ran,
            session.judged,
            self.editor.states_changed,
            session.history.indexChanged,
            session.history.cleanChanged,
        ):
            signal.connect(self._refresh)
        self._refresh()
        self._restore_layout()
        self.setAcceptDrops(True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.session.history.setClean()
        self.session.history.blockSignals(True)  # it signals once more as it is destroyed
        self.session.runner.shut_down()
        for part in (self.disk_watch, self.recovery, self.generating, self.files):
            part.shut_down()
        self._remember_layout()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source may delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, lambda: self.files.open(paths))  # a question now would freeze the source

    def _restore_layout(self) -> None:
        self.resize(1360, 820)
        if len(size := self.settings.get_list("size", int)) == 2 and min(size) > 0:
            room = self.screen().availableVirtualSize().expandedTo(self.size())
            self.resize(min(size[0], room.width()), min(size[1], room.height()))
        if self.settings.get("maximized", False):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        for key, splitter in self._splitters().items():
            if len(sizes := self.settings.get_list(key, int)) == splitter.count():
                splitter.setSizes([min(max(size, 1), 10_000) for size in sizes])

    def _remember_layout(self) -> None:
        size = self.normalGeometry() if self.isMaximized() else self.geometry()
        shown = {key: sizes for key, splitter in self._splitters().items() if all(sizes := splitter.sizes())}
        self.settings.update(size=[size.width(), size.height()], maximized=self.isMaximized(), **shown)

    def _splitters(self) -> dict[str, QSplitter]:
        return {"columns": self.columns, "editor_rows": self.editor}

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
        for banner in (self.recovery.banner, self.disk_watch.banner, self.banner):
            layout.addWidget(banner)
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

    def _show_img2col(self) -> None:
        self.views.tabs.setCurrentWidget(self.img2col)

    def _fit_sidebar(self) -> None:
        self.data.sidebar.setVisible(self.views.tabs.currentWidget() is not self.img2col)

    def _open_data(self, paths: list[Path]) -> None:
        self.views.tabs.setCurrentWidget(self.data)
        self.data.open_files(paths)

    def _refresh(self) -> None:
        session, tabs = self.session, self.views.tabs
        if not isinstance(session.checked and session.document.parsed, JsonFault):  # half-typed text decides nothing
            tabs.setTabVisible(tabs.indexOf(self.img2col), self.img2col.applies())
        self.commands.refresh()
        self.editor.setVisible(session.has_config())
        name = session.document.path.name.replace("[*]", "[*][*]") if session.checked else ""
        if session.untitled:
            name = _("{name} (not saved yet)").format(name=name)
        self.setWindowTitle(f"{name}[*] — Ascend GUI" if name else "Ascend GUI[*]")
        self.setWindowModified(not session.history.isClean())
