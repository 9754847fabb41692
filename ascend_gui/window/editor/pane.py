"""The left column: the config above, its problems below."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSplitter

from ascend_gui.i18n import _
from ascend_gui.window.commands import Command
from ascend_gui.window.editor.tree import ConfigTree
from ascend_gui.window.session import Session
from ascend_gui.window.theme import colours
from ascend_gui.window.widgets import TabCard


class EditorPane(QSplitter):
    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self.session = session
        self.tree = ConfigTree(session)
        self.problems = QListWidget()
        self.problems.setWordWrap(True)
        self.problems.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.problems.itemClicked.connect(self._go_to_problem)
        self.problems_card = TabCard({_("Problems"): self.problems})
        self.addWidget(TabCard({_("Config"): self.tree}))
        self.addWidget(self.problems_card)
        self.setStretchFactor(0, 1)
        self.setSizes([560, 160])
        session.changed.connect(self._list_problems)

    def commands(self) -> list[Command]:
        history = self.session.history
        return [
            Command("edit.undo", _("Undo"), history.undo, ("Ctrl+Z",), history.canUndo),
            Command("edit.redo", _("Redo"), history.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), history.canRedo),
        ]

    def _list_problems(self) -> None:
        problems = self.session.checked.problems if self.session.checked else []
        self.problems_card.tabs.setTabText(0, _("Problems ({count})").format(count=len(problems)))
        self.problems.clear()
        for problem in problems:
            line, _column = problem.position(self.session.document)
            item = QListWidgetItem(
                _("Line {line}: {message}").format(line=line, message=problem.message), self.problems
            )
            item.setForeground(QColor(colours().bad if problem.severity == "error" else colours().warning))

    def _go_to_problem(self, item: QListWidgetItem) -> None:
        assert self.session.checked
        self.session.select(self.session.checked.problems[self.problems.row(item)].path)
