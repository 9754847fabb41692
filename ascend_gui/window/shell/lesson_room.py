"""Adds a lesson's card as a tab beside the problems, and makes that pane taller while the lesson is open."""

from PySide6.QtCore import QObject

from ascend_gui.i18n import _
from ascend_gui.window.editor.pane import EditorPane
from ascend_gui.window.learn.learning import Learning
from ascend_gui.window.widgets.basics import later


class LessonRoom(QObject):
    def __init__(self, editor: EditorPane, learning: Learning) -> None:
        super().__init__(editor)
        self.editor, self.learning, self.tabs = editor, learning, editor.problems_card.tabs
        self._usual_sizes: list[int] = []  # empty while nothing is borrowed
        learning.switched.connect(self._place_card)
        learning.session.ran.connect(self._raise_card)

    def refit(self) -> None:
        later(self, self._borrow)  # once the column has its size

    def give_back(self) -> None:
        if self._usual_sizes:
            self.editor.setSizes(self._usual_sizes)
        self._usual_sizes = []

    def _place_card(self) -> None:
        index = self.tabs.indexOf(self.learning.card)
        if self.learning.lesson and index < 0:
            self.tabs.setCurrentIndex(self.tabs.addTab(self.learning.card, _("Lesson")))
            self.refit()
        elif not self.learning.lesson and index >= 0:
            self.tabs.setCurrentIndex(0)
            self.tabs.removeTab(index)
            self.give_back()

    def _raise_card(self) -> None:
        """A kernel's output may have covered the card, which has the task and says whether it is solved."""
        learning, session = self.learning, self.learning.session
        if learning.lesson and session.sources.paths and session.outcome:
            self.tabs.setCurrentWidget(self.learning.card)

    def _borrow(self) -> None:
        if self.learning.lesson:
            self._usual_sizes = self._usual_sizes or self.editor.sizes()
            whole = sum(self._usual_sizes)
            wanted = min(self.tabs.tabBar().height() + self.learning.card.wanted_height(), whole // 2)
            self.editor.setSizes([whole - wanted, wanted])
