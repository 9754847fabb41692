"""Puts the panes side by side, and their commands in the menus."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import (
    QMainWindow,
    QProgressBar,
    QSizePolicy,
    QSplitter,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ascend_gui.config.syntax import JsonFault
from ascend_gui.i18n import _
from ascend_gui.state import state_folder
from ascend_gui.window.commands import Command, CommandTable
from ascend_gui.window.data.pane import DataPane
from ascend_gui.window.editor.disk_watch import DiskWatch
from ascend_gui.window.editor.files import Files
from ascend_gui.window.editor.generating import Generating
from ascend_gui.window.editor.pane import EditorPane
from ascend_gui.window.editor.recovery import Recovery
from ascend_gui.window.img2col.pane import Img2colPane
from ascend_gui.window.learn.learning import Learning
from ascend_gui.window.palette import FindField, offer
from ascend_gui.window.preferences import Preferences
from ascend_gui.window.running import Running
from ascend_gui.window.session import Session
from ascend_gui.window.settings import Settings
from ascend_gui.window.steps.pane import StepsPane
from ascend_gui.window.widgets import Banner, TabCard, later, row

_TOOLBAR = ("file.open", "file.save", "data.generate", "run.run")
_USUAL_SIZE, _WINDOW_FRAME = QSize(1360, 820), QSize(6, 40)


class MainWindow(QMainWindow):
    def __init__(self, work_dir: Path | None = None, *, remember: bool = True) -> None:
        super().__init__()
        self.settings = Settings(state_folder() if remember else None)
        self.banner = Banner()
        self.session = session = Session(self, work_dir)
        self.preferences = Preferences(self, session, self.settings)
        self.running = Running(session)
        self.running.bar.settings = self.settings
        self.generating = Generating(self, session)
        self.editor = EditorPane(session, self.generating)
        self.data = DataPane(session)
        self.disk_watch = DiskWatch(session)
        self.files = Files(self, session, self._open_data, self.settings, self.disk_watch)
        self.recovery = Recovery(session, self.settings.folder, self.files.may_discard)
        self.img2col = Img2colPane(session, self.files.start_new)
        self.steps = StepsPane(session, self.data)
        self.learning = learning = Learning(session, self.files, self.running)
        self._build_tabs()
        self._find = Command("help.find", _("Find a command…"), self._find_command, ("Ctrl+Shift+P",))
        self.commands = CommandTable(
            self,
            [
                *self.files.commands(),
                Command("file.quit", _("Quit"), self.close, ("Ctrl+Q",), starts_group=True),
                *self.editor.commands(),
                *self.generating.commands(),
                *self.running.commands(),
                *self.data.commands(),
                *self.steps.commands(),
                *self.img2col.commands(),
                *self.preferences.commands(),
                *learning.commands(),
                self._find,
                Command("help.keys", _("Keyboard shortcuts"), self._list_shortcuts, ("Ctrl+/",)),
            ],
        )
        self._build_toolbar()
        self._build_panes()
        self._build_status_bar()
        self.img2col.wanted.connect(partial(self.show_tab, "img2col"))
        self.data.wanted.connect(partial(self.show_tab, "data"))
        self.steps.wanted.connect(partial(self.show_tab, "steps"))
        self.preferences.applied.connect(self._follow_look)
        learning.wanted.connect(self.show_tab)
        learning.switched.connect(self._place_lesson)
        self.data.sidebar.lesson_wanted.connect(learning.open, Qt.ConnectionType.QueuedConnection)  # it drops the link
        session.opened.connect(self._leave_start_page)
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
            learning.switched,
            session.history.indexChanged,
            session.history.cleanChanged,
        ):
            signal.connect(self._refresh)
        self._refresh()
        self._restore_layout()
        self._editor_rows: list[int] = []  # as they were before a lesson took room
        self.setAcceptDrops(True)
        self.editor.tree.setFocus()

    def show_tab(self, name: str) -> None:
        self.views.tabs.setCurrentWidget(self._pages[name])

    def _follow_look(self) -> None:
        later(self, self._make_room_for_lesson)
        if self.data.navigator.index is not None:
            self.data.navigator.moved.emit()  # the element's card has colours in its text

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self._take_back_room()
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
        later(self, lambda: self.files.open(paths))  # a question now would freeze the source

    def _restore_layout(self) -> None:
        self.resize(_USUAL_SIZE)
        if QGuiApplication.platformName() != "offscreen":  # whose screen is a small stand-in
            self.resize(_USUAL_SIZE.boundedTo(self.screen().availableSize() - _WINDOW_FRAME))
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

    def _build_tabs(self) -> None:
        pages = (
            ("start", _("Start"), self.learning.start_page),
            ("data", _("Data"), self.data),
            ("steps", _("Steps"), self.steps),
            ("img2col", "img2col", self.img2col),
            ("kernel", _("Kernel"), self.learning.kernel),
        )
        self._pages = {name: page for name, _title, page in pages}
        self.views = TabCard({title: page for _name, title, page in pages})
        self.show_tab("data")

    def _build_toolbar(self) -> None:
        self.toolbar = QToolBar(_("Toolbar"), self, movable=False)
        self.toolbar.setObjectName("toolbar")
        self.toolbar.toggleViewAction().setVisible(False)
        self.toolbar.addActions([self.commands.actions[name] for name in _TOOLBAR])
        self.toolbar.widgetForAction(self.commands.actions["run.run"]).setObjectName("primary")
        for widget in (*self.running.toolbar_widgets(), *self.data.toolbar_widgets()):
            self.toolbar.addWidget(widget)
        self.finder = FindField(self._find)
        holder = row(None, self.finder)
        holder.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(holder)
        self.addToolBar(self.toolbar)

    def _build_panes(self) -> None:
        self.columns = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=6)
        self.columns.setObjectName("columns")
        for pane in (self.editor, self.views, self.data.sidebar):
            self.columns.addWidget(pane)
        self.columns.setStretchFactor(1, 1)
        self.columns.setSizes([370, 680, 290])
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

    def _find_command(self) -> None:
        offer(self, _("Find a command"), [(menu, each) for menu, each in self.commands.listed() if each.enabled()])

    def _list_shortcuts(self) -> None:
        offer(self, _("Keyboard shortcuts"), [(menu, each) for menu, each in self.commands.listed() if each.keys])

    def _fit_sidebar(self) -> None:
        self.data.sidebar.setVisible(self.views.tabs.currentWidget() in (self.data, self.learning.kernel))

    def _leave_start_page(self) -> None:
        if self.views.tabs.currentWidget() is self.learning.start_page:
            self.show_tab("data")

    def _place_lesson(self) -> None:
        """Its card shares a place with the problems."""
        tabs, card = self.editor.problems_card.tabs, self.learning.card
        if not self.learning.lesson and tabs.indexOf(card) >= 0:
            tabs.removeTab(tabs.indexOf(card))
            self._take_back_room()
        elif self.learning.lesson and tabs.indexOf(card) < 0:
            tabs.setCurrentIndex(tabs.addTab(card, _("Lesson")))
            later(self, self._make_room_for_lesson)  # once the column has its size

    def _make_room_for_lesson(self) -> None:
        if self.learning.lesson:
            self._editor_rows = self._editor_rows or self.editor.sizes()
            whole, bar = sum(self._editor_rows), self.editor.problems_card.tabs.tabBar()
            wanted = min(bar.height() + self.learning.card.wanted_height(), whole // 2)
            self.editor.setSizes([whole - wanted, wanted])

    def _take_back_room(self) -> None:
        if self._editor_rows:
            self.editor.setSizes(self._editor_rows)
        self._editor_rows = []

    def _open_data(self, paths: list[Path]) -> None:
        self.show_tab("data")
        self.data.open_files(paths)

    def _offer_tab(self, page: QWidget, is_offered: bool) -> None:
        tabs = self.views.tabs
        if tabs.isTabVisible(index := tabs.indexOf(page)) != is_offered:  # setting it repaints the tab in front
            if tabs.currentWidget() is page:
                self.show_tab("data")
            tabs.setTabVisible(index, is_offered)

    def _refresh(self) -> None:
        session = self.session
        if not isinstance(session.checked and session.document.parsed, JsonFault):  # half-typed text decides nothing
            self._offer_tab(self.img2col, self.img2col.applies())
        self._offer_tab(self.learning.kernel, self.learning.kernel.file is not None)
        self.commands.refresh()
        self.editor.setVisible(session.has_config())
        name = session.document.path.name.replace("[*]", "[*][*]") if session.checked else ""
        if session.untitled:
            name = _("{name} (not saved yet)").format(name=name)
        self.setWindowTitle(f"{name}[*] — Ascend GUI" if name else "Ascend GUI[*]")
        self.setWindowModified(not session.history.isClean())
