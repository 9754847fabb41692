"""The left column: the config above, as a tree or as text, and its problems below."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QSplitter

from ascend_gui.config.checks.files import absolute_fix, repoint
from ascend_gui.config.checks.text import strict_fix
from ascend_gui.config.problem import Fix, Problem
from ascend_gui.config.syntax import JsonFault
from ascend_gui.i18n import _
from ascend_gui.window.editor.apply_to_others import ApplyToOthers
from ascend_gui.window.editor.entry_actions import EntryActions
from ascend_gui.window.editor.generating import Generating
from ascend_gui.window.editor.json_pane import JsonPane
from ascend_gui.window.editor.problem_list import ProblemList
from ascend_gui.window.editor.tree import ConfigTree
from ascend_gui.window.state.commands import Command, fill_menu
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import TabCard, button, column, row
from ascend_gui.window.widgets.text_search import TextSearch


class EditorPane(QSplitter):
    states_changed = Signal()  # other commands may be enabled now

    def __init__(self, session: Session, generating: Generating) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self.session, self.generating = session, generating
        self.tree, self.text, self.problems = ConfigTree(session), JsonPane(session), ProblemList(session)
        self.apply_to_others = ApplyToOthers(session)
        self.entries = EntryActions(session, self.tree, self.apply_to_others)
        self.search = TextSearch(self.text, _("Find in the JSON"))
        self.menu = QMenu(self)
        self.filter = QLineEdit(placeholderText=_("Filter"), clearButtonEnabled=True)
        self.filter.setAccessibleName(_("Filter the config"))
        self.filter.setAcceptDrops(False)
        QShortcut(QKeySequence("Esc"), self.filter, self._leave_filter, context=Qt.ShortcutContext.WidgetShortcut)
        self.add_button = button("+ " + _("Add"), _("Add an input, an output or an attr"))
        self.tree_page = column(row(self.filter, self.add_button), self.tree, margin=4)
        self.text_page = column(self.search.bar, self.text, margin=4)
        self.views = TabCard({_("Config"): self.tree_page, "JSON": self.text_page})
        self.views.column.addWidget(self.apply_to_others.banner)
        self.problems_card = TabCard({_("Problems"): self.problems})
        self.addWidget(self.views)
        self.addWidget(self.problems_card)
        self.setStretchFactor(0, 1)
        self.setSizes([540, 180])
        self._visited: Problem | None = None
        self._is_fresh = False  # a config was opened, and its rows and text are yet to come
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._pop_up_on_rows)
        self.add_button.clicked.connect(self._pop_up_adding)
        self.filter.textChanged.connect(self.tree.narrow)
        self.filter.returnPressed.connect(self.tree.go_to_match)
        self.tree.moved.connect(self.states_changed)
        self.apply_to_others.offered.connect(self.states_changed)
        self.problems.visited.connect(self.visit)
        self.problems.fixed.connect(self.apply_fix, Qt.ConnectionType.QueuedConnection)  # it rewrites the list
        session.opened.connect(self._start)
        session.changed.connect(self._refresh)

    def commands(self) -> list[Command]:
        history, has_config = self.session.history, self.session.has_config
        adding = [replace(each, run=partial(self._in_tree, each.run)) for each in self.entries.adding_commands()]
        return [
            Command("edit.undo", _("Undo"), history.undo, ("Ctrl+Z",), history.canUndo),
            Command("edit.redo", _("Redo"), history.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), history.canRedo),
            *adding,
            *self.entries.commands(),
            Command(
                "edit.next_problem", _("Next problem"), self.visit_next, ("F8",), self._has_problems, starts_group=True
            ),
            Command("edit.fix", _("Fix the problem…"), self.offer_fixes, ("Ctrl+.",), lambda: bool(self._fixes())),
            Command("edit.absolute", _("Make all paths absolute"), self._make_absolute, (), self._is_parsed),
            Command("edit.repoint", _("Point all paths at another folder…"), self._repoint, (), self._is_parsed),
            Command("edit.strict", _("Make the JSON strict"), self._make_strict, (), self._is_parsed),
            Command("view.text", _("Switch between tree and JSON"), self.switch, ("Ctrl+J",), has_config),
            Command("view.filter", _("Find in the config or source"), self._focus_search, ("Ctrl+F",), has_config),
        ]

    def switch(self) -> None:
        self._show_text(not self.text.isVisible())

    def visit(self, problem: Problem) -> None:
        """Shows a problem in the tree if the tree is in front and has its row, and else in the text."""
        self._visited = problem
        self.filter.clear()
        self._show_text(
            self.text.isVisible() or problem.offset is not None or not self.tree.index_of(problem.path).isValid()
        )
        self.session.select(problem.path)
        self.tree.go_to(problem.path)
        self.text.go_to(problem.start(self.session.document))
        self.session.said.emit(problem.message)

    def visit_next(self) -> None:
        listed = self.problems.listed
        last = next((number for number, problem in enumerate(listed) if problem is self._visited), -1)
        self.visit(listed[(last + 1) % len(listed)])

    def offer_fixes(self) -> None:
        commands = [Command("edit.fix", fix.title, partial(self.apply_fix, fix)) for fix in self._fixes()]
        fill_menu(self.menu, commands)
        self.menu.popup(self.problems.mapToGlobal(QPoint(8, 0)))
        self.menu.setActiveAction(self.menu.actions()[0])

    def apply_fix(self, fix: Fix) -> None:
        if callable(fix.change):
            self.apply_to_others.edit(fix.change(self.session.document), fix.title)
            self._show_text(self.text.isVisible())  # for the focus, so that Ctrl+Enter takes an offer
        else:
            asking = {
                "generate": self.generating.generate,
                "golden": self.generating.save_golden,
                "repoint": self._repoint,
            }
            asking[fix.change]()

    def _fixes(self) -> tuple[Fix, ...]:
        """The fixes of the last visited problem, else of the selected one, else of the first that has any."""
        selection = self.session.selection
        fixable = [problem for problem in self.problems.listed if problem.fixes]
        fixable.sort(key=lambda each: (each is not self._visited, each.path[: len(selection)] != selection))
        return fixable[0].fixes if fixable else ()

    def _make_absolute(self) -> None:
        assert self.session.checked
        self.apply_fix(absolute_fix(self.session.checked.workspace))

    def _make_strict(self) -> None:
        self.apply_fix(strict_fix())

    def _repoint(self) -> None:
        session = self.session
        name = QFileDialog.getExistingDirectory(self, _("Folder with the data"), str(session.document.path.parent))
        if name and session.checked:
            session.edit(repoint(session.document, session.checked.workspace, Path(name)), _("Change paths"))

    def _has_problems(self) -> bool:
        return bool(self.problems.listed)

    def _is_parsed(self) -> bool:
        return self.session.has_config() and not isinstance(self.session.document.parsed, JsonFault)

    def _show_text(self, wanted: bool) -> None:
        self.views.tabs.setCurrentWidget(self.text_page if wanted else self.tree_page)
        (self.text if wanted else self.tree).setFocus()

    def _leave_filter(self) -> None:
        self.filter.clear()
        self._show_text(False)

    def _in_tree(self, run: Callable[[], object]) -> None:
        self._leave_filter()
        run()

    def _focus_search(self) -> None:
        field = self.search if self.text.isVisible() else self.filter
        field.setFocus()
        field.selectAll()

    def _pop_up_adding(self) -> None:
        fill_menu(self.menu, self.entries.adding_commands())
        self.menu.popup(self.add_button.mapToGlobal(self.add_button.rect().bottomLeft()))

    def _pop_up_on_rows(self, point: QPoint) -> None:
        commands = [command for command in self.entries.commands() if command.enabled()]
        fill_menu(self.menu, [*commands, *self.entries.adding_commands()])
        self.menu.popup(self.tree.viewport().mapToGlobal(point))

    def _start(self) -> None:
        self.filter.clear()
        self.search.clear()
        self._is_fresh = True

    def _refresh(self) -> None:
        problems = self.session.checked.problems if self.session.checked else []
        self.problems_card.tabs.setTabText(0, _("Problems ({count})").format(count=len(problems)))
        if self._is_fresh and self.session.checked:
            fault = self.session.document.parsed
            self._show_text(not self.tree.rows)
            self.text.go_to(fault.offset if isinstance(fault, JsonFault) else 0)
        self._is_fresh = False
