"""Puts the panes side by side, and their commands in the menus."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QToolBar, QVBoxLayout, QWidget

from ascend_gui.config.syntax import JsonFault
from ascend_gui.i18n import _
from ascend_gui.state import state_folder
from ascend_gui.window.data.pane import DataPane
from ascend_gui.window.editor.generating import Generating
from ascend_gui.window.editor.pane import EditorPane
from ascend_gui.window.files.disk_watch import DiskWatch
from ascend_gui.window.files.file_commands import Files
from ascend_gui.window.files.recovery import Recovery
from ascend_gui.window.img2col.pane import Img2colPane
from ascend_gui.window.learn.learning import Learning
from ascend_gui.window.project.device_outputs import DeviceOutputs
from ascend_gui.window.project.opening import FolderOpening
from ascend_gui.window.run.hazard_cards import HazardCards
from ascend_gui.window.run.program_pane import ProgramPane
from ascend_gui.window.run.run_controller import RunController
from ascend_gui.window.run.tiling_card import TilingCard
from ascend_gui.window.shell.focus import enter
from ascend_gui.window.shell.geometry import remember_geometry, restore_geometry
from ascend_gui.window.shell.help import Help
from ascend_gui.window.shell.lesson_room import LessonRoom
from ascend_gui.window.shell.palette import show_palette
from ascend_gui.window.shell.pictures import Pictures
from ascend_gui.window.shell.preferences import Preferences
from ascend_gui.window.shell.status_bar import StatusBar
from ascend_gui.window.source.output import OutputPane
from ascend_gui.window.source.pane import SourcePane
from ascend_gui.window.state.commands import Command, CommandTable, Submenu, shared_with
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.steps.pane import StepsPane
from ascend_gui.window.sweep.golden_field import GoldenField
from ascend_gui.window.sweep.pane import CasesPane
from ascend_gui.window.widgets.basics import Banner, TabCard, button, captioned, column, later
from ascend_gui.window.widgets.icons import OF_COMMANDS, dress_file_dialog, icon
from ascend_gui.window.widgets.picture import Picture
from ascend_gui.window.widgets.theme import colours

_TOOLBAR = ("learn.start", "file.open_folder", "file.open", "file.save", "run.run", "run.sweep")
_CAPTIONED = ("run.run", "run.sweep")
_SOURCE_DIGITS = 90


class MainWindow(QMainWindow):
    def __init__(self, work_dir: Path | None = None, *, remember: bool = True) -> None:
        super().__init__()
        self.settings = Settings(state_folder() if remember else None)
        self.banner = Banner()
        self._widened = 0  # pixels that the left column has taken while it shows source
        self.session = session = Session(self, work_dir)
        self.preferences = Preferences(self, session, self.settings)
        self.running = RunController(session, self.settings)
        self.generating = Generating(self, session)
        self.editor = EditorPane(session, self.generating)
        self.source, self.output = SourcePane(session), OutputPane(session)
        self.program, self.hazards, self.tiling = ProgramPane(session), HazardCards(session), TilingCard(session)
        self.data = DataPane(session, self.settings)
        self.data.sidebar.add_card(self.hazards)
        self.data.sidebar.add_card(self.tiling)
        self.disk_watch = DiskWatch(session)
        self.files = Files(self, session, self.data.loose, self.settings, self.disk_watch)
        self.folders = FolderOpening(self.files, self.generating, DeviceOutputs(self.data.inspector, self.settings))
        self.recovery = Recovery(session, self.settings.folder, self.disk_watch, self.files.may_discard)
        self.img2col = Img2colPane(session, self.files.start_new)
        self.steps = StepsPane(session)
        self.golden, self.cases = GoldenField(session), CasesPane(session, lambda: self.data.inspector.comparisons.rule)
        self.learning = Learning(session, self.files)
        self.lesson_room = LessonRoom(self.editor, self.learning)
        self.help, self.pictures = Help(self), Pictures(self, session, self._picture)
        self.right = column(self.data.sidebar, self.cases.findings, spacing=0)
        self._build_tabs()
        rows = self._all_commands()
        for pane in (self.img2col, self.source):
            rows = shared_with(pane, pane.shared_commands(), rows)
        self.commands = CommandTable(self, rows)
        self._build_finder()
        self._build_toolbar()
        self._build_panes()
        self.setStatusBar(StatusBar(session, self.commands.actions["run.cancel"]))
        self._connect()
        self.restyle()
        self._refresh()
        restore_geometry(self, self._splitters(), self.settings)
        self.setAcceptDrops(True)
        self.editor.tree.setFocus()

    def show_tab(self, name: str) -> None:
        page = self._pages[name]
        for card in (self.views, self.editor.views, self.editor.problems_card):
            if card.tabs.indexOf(page) >= 0:
                card.tabs.setCurrentWidget(page)

    def restyle(self) -> None:
        if not hasattr(self, "toolbar"):  # the first look is applied before the panes are built
            return
        for name, action in self.commands.actions.items():
            if name in OF_COMMANDS:
                action.setIcon(icon(OF_COMMANDS[name], colours().surface if name == "run.run" else ""))
        self.commands.actions["run.run"].setIconVisibleInMenu(False)
        self.toolbar.setIconSize(QSize(1, 1) * (self.fontMetrics().height() + 2))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            dress_file_dialog()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.lesson_room.give_back()
        self.editor.views.tabs.setCurrentIndex(0)  # the width that is remembered is that of the config
        self.session.sources.discard_edits()
        self.session.history.setClean()
        self.session.history.blockSignals(True)  # it signals once more as it is destroyed
        self.running.rerun.timer.stop()
        self.session.runner.shut_down()
        for part in (self.disk_watch, self.recovery, self.generating, self.files):
            part.shut_down()
        remember_geometry(self, self._splitters(), self.settings)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source may delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        later(self, lambda: self.files.open(paths))  # a question now would freeze the source

    def _all_commands(self) -> list[Command | Submenu]:
        panes = self.editor.views.tabs, self.editor.problems_card.tabs, self.views.tabs, self.right
        config, output, picture, verdict = (partial(enter, pane) for pane in panes)
        return [
            *self.files.commands(),
            Command("file.quit", _("Quit"), self.close, ("Ctrl+Q",), starts_group=True),
            *self.editor.commands(),
            *self.generating.commands(),
            *self.golden.commands(),
            *self.running.commands(),
            *self.cases.commands(),
            *self.data.commands(),
            *self.steps.commands(),
            *self.img2col.commands(),
            Command("go.config", _("Go to the config or source"), config, ("Alt+C",), starts_group=True),
            Command("go.output", _("Go to the problems, output or lesson"), output, ("Alt+O",)),
            Command("go.picture", _("Go to the picture"), picture, ("Alt+P",)),
            Command("go.verdict", _("Go to the verdict"), verdict, ("Alt+T",)),
            *self.pictures.commands(),
            *self.preferences.commands(),
            *self.learning.commands(),
            Command("help.find", _("Find a command…"), self._find_command, ("Ctrl+Shift+P",)),
            Command("help.keys", _("Keyboard shortcuts"), self._list_shortcuts, ("Ctrl+/",)),
            *self.help.commands(),
        ]

    def _connect(self) -> None:
        session, learning = self.session, self.learning
        self.img2col.wanted.connect(partial(self.show_tab, "img2col"))
        self.data.wanted.connect(partial(self.show_tab, "data"))
        self.steps.wanted.connect(partial(self.show_tab, "steps"))
        self.views.tabs.currentChanged.connect(self._put_source_beside_steps)
        self.source.wanted.connect(partial(self.show_tab, "kernel"))
        self.program.output_chosen.connect(self.data.inspector.show_program_output)
        self.program.output_chosen.connect(self.data.wanted)
        self.source.retitled.connect(self._refresh)
        self.output.wanted.connect(partial(self.show_tab, "output"))
        self.editor.views.tabs.currentChanged.connect(self._fit_editor)
        self.editor.views.tabs.currentChanged.connect(self._refresh_commands)
        session.tab_wanted.connect(self.show_tab)
        session.command_wanted.connect(self.commands.perform)
        self.preferences.applied.connect(self._refresh)
        self.preferences.applied.connect(self.lesson_room.refit)
        self.preferences.presented.connect(self.img2col.fold_settings)
        self.hazards.lesson_wanted.connect(learning.open, Qt.ConnectionType.QueuedConnection)
        self.data.sidebar.lesson_wanted.connect(learning.open, Qt.ConnectionType.QueuedConnection)  # it drops the link
        session.opened.connect(self._leave_start_page)
        learning.begun.connect(self.img2col.count_inputs)
        self.views.tabs.currentChanged.connect(self._fit_sidebar)
        self.data.inspector.listed.connect(self._fit_sidebar)
        session.failed.connect(self._announce)
        session.lacked.connect(self._announce)
        session.changed.connect(self.banner.hide)
        for signal in (
            session.changed,
            session.saved,
            session.selected,
            session.ran,
            session.judged,
            self.editor.states_changed,
            learning.switched,
            learning.marked,
            self.cases.switched,
            session.history.indexChanged,
            session.history.cleanChanged,
        ):
            signal.connect(self._refresh)
        for signal in (
            self.views.tabs.currentChanged,
            session.runner.idle,
            self.data.canvas.drawn,
            self.data.inspector.pair_changed,
        ):
            signal.connect(self._refresh_commands)

    def _announce(self, message: str, command: str = "") -> None:
        action = self.commands.actions.get(command)
        self.banner.announce(self.session.shortened(message), {action.text(): action.trigger} if action else {})

    def _splitters(self) -> dict[str, QSplitter]:
        return {"columns": self.columns, "editor_rows": self.editor}

    def _build_tabs(self) -> None:
        pages = (
            ("start", _("Start"), self.learning.start_page),
            ("data", _("Data"), self.data),
            ("steps", _("Steps"), self.steps),
            ("cases", _("Cases"), self.cases),
            ("img2col", "img2col", self.img2col),
        )
        self._pages: dict[str, QWidget] = {name: page for name, _title, page in pages}
        self.views = TabCard({title: page for _name, title, page in pages})
        self._pages |= {"kernel": self.source, "output": self.output}
        self.editor.views.tabs.addTab(self.program, _("Program"))
        self.editor.views.tabs.addTab(self.source, "")
        self.editor.problems_card.tabs.addTab(self.output, _("Output"))
        self.show_tab("data")

    def _build_finder(self) -> None:
        """The button stands in the menu bar, which has room at any text size."""
        self.finder = button(self.commands.actions["help.find"].toolTip())
        self.finder.setObjectName("finder")
        self.finder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.finder.clicked.connect(self._find_command)
        self.menuBar().setCornerWidget(self.finder)

    def _build_toolbar(self) -> None:
        self.toolbar = QToolBar(_("Toolbar"), self, movable=False)
        self.toolbar.setObjectName("toolbar")
        self.toolbar.toggleViewAction().setVisible(False)
        self.toolbar.addActions([self.commands.actions[name] for name in _TOOLBAR])
        for name in _CAPTIONED:
            tool = self.toolbar.widgetForAction(self.commands.actions[name])
            tool.setProperty("toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.widgetForAction(self.commands.actions["run.run"]).setObjectName("primary")
        for widget in (
            *self.running.toolbar_widgets(),
            captioned(_("Golden"), self.golden),
            *self.data.toolbar_widgets(),
        ):
            self.toolbar.addWidget(widget)
        self.addToolBar(self.toolbar)

    def _build_panes(self) -> None:
        self.columns = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=6)
        self.columns.setObjectName("columns")
        for pane in (self.editor, self.views, self.right):
            self.columns.addWidget(pane)
        self.columns.setStretchFactor(1, 1)
        digit = self.fontMetrics().horizontalAdvance("0")
        self.columns.setSizes([46 * digit, 86 * digit, 38 * digit])
        centre = QWidget()
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(6, 6, 6, 0)
        for banner in (self.recovery.banner, self.disk_watch.banner, self.banner):
            layout.addWidget(banner)
        layout.addWidget(self.columns, 1)
        self.setCentralWidget(centre)

    def _picture(self) -> Picture | None:
        page = self.views.tabs.currentWidget()
        if page is self.data and self.data.canvas.isVisible() and self.data.canvas.is_drawn:
            return Picture("heatmap", self.data.canvas)
        if page is self.steps and (steps := self.steps.page) and (run := steps.player.run):
            return Picture("steps", steps.rows, range(len(run.trace)), steps.player.go)
        if page is self.cases and self.cases.sweep:
            return Picture("cases", self.cases.grid)
        return self.img2col.picture() if page is self.img2col else None

    def _find_command(self) -> None:
        commands = [(menu, each) for menu, each in self.commands.listed() if each.enabled()]
        show_palette(self, _("Find a command"), [*commands, *self.help.terms()])

    def _list_shortcuts(self) -> None:
        show_palette(
            self, _("Keyboard shortcuts"), [(menu, each) for menu, each in self.commands.listed() if each.keys]
        )

    def _fit_sidebar(self) -> None:
        """Beside Steps, the verdict is worth its room only for a kernel of the user's."""
        page = self.views.tabs.currentWidget()
        self.data.sidebar.setVisible(page is self.data or (page is self.steps and bool(self.session.sources.paths)))
        self.cases.findings.setVisible(page is self.cases)
        is_empty = page is self.data and self.data.inspector.has_no_data  # the editor then takes the width
        self.views.setVisible(not is_empty)
        has_cards = page is self.cases or not self.data.sidebar.isHidden()
        self.right.setVisible(has_cards and not is_empty and not self.preferences.is_presenting)

    def _fit_editor(self) -> None:
        """Source needs a wider column than the config does."""
        editor, views, sidebar = self.columns.sizes()
        if self.editor.views.tabs.currentWidget() is self.source:
            wanted = min(_SOURCE_DIGITS * self.fontMetrics().horizontalAdvance("0"), self.width() * 2 // 5)
            change = self._widened = max(wanted - editor, 0)
        else:
            change, self._widened = -self._widened, 0
        if change:
            self.columns.setSizes([editor + change, views - change, sidebar])

    def _put_source_beside_steps(self) -> None:
        if self.views.tabs.currentWidget() is self.steps and self.session.sources.paths:
            self.show_tab("kernel")

    def _leave_start_page(self) -> None:
        if self.views.tabs.currentWidget() is self.learning.start_page:
            self.show_tab("data")

    def _offer_tab(self, card: TabCard, page: QWidget, is_offered: bool) -> None:
        tabs = card.tabs
        if tabs.isTabVisible(index := tabs.indexOf(page)) != is_offered:  # setting it repaints the tab in front
            if tabs.currentWidget() is page:
                others = (each for each in range(tabs.count()) if each != index and tabs.isTabVisible(each))
                tabs.setCurrentIndex(tabs.indexOf(self.data) if card is self.views else next(others, 0))
            front = tabs.currentIndex()
            tabs.setTabVisible(index, is_offered)
            tabs.setCurrentIndex(front)  # Qt moves to a tab that appears

    def _offer_left_tabs(self) -> None:
        """A program has no config. Tabs are added before others are hidden, so that one is always in front."""
        editor, is_program, has_source = self.editor, bool(self.session.program), bool(self.session.sources.paths)
        offers = [
            *((editor.views, page, not is_program) for page in (editor.tree_page, editor.text_page)),
            (editor.views, self.program, is_program),
            (editor.views, self.source, has_source),
            (editor.problems_card, editor.problems, not is_program),
            (editor.problems_card, self.output, has_source),
        ]
        for each in sorted(offers, key=lambda each: not each[2]):
            self._offer_tab(*each)

    def _refresh(self) -> None:
        session = self.session
        is_half_typed = session.checked and isinstance(session.document.parsed, JsonFault)
        if not is_half_typed:
            self._offer_tab(self.views, self.img2col, self.img2col.applies())
            self._offer_left_tabs()
        self.editor.views.tabs.setTabText(self.editor.views.tabs.indexOf(self.source), self.source.title)
        self._offer_tab(self.views, self.cases, self.cases.is_offered)
        self._fit_sidebar()
        self.commands.refresh()
        self.toolbar.setVisible(not self.preferences.is_presenting)
        self.editor.setVisible(session.can_run() and not self.preferences.is_presenting)
        self._show_title()

    def _refresh_commands(self) -> None:
        self.commands.refresh()

    def _show_title(self) -> None:
        session = self.session
        path = session.document.path if session.checked else session.program.folder if session.program else Path()
        name = path.name.replace("[*]", "[*][*]")
        if self.learning.lesson and self.learning.is_in_course:
            name = self.learning.lesson.heading
        elif session.untitled:
            name = _("{name} (not saved yet)").format(name=name)
        self.setWindowTitle(f"{name}[*] — Ascend GUI" if name else "Ascend GUI[*]")
        self.setWindowModified(session.is_modified)
