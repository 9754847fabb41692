"""The Start tab: the lessons, beside recent files. It is built when it is shown."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import lessons
from ascend_gui.window.data.recent import Recent
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.settings import Settings
from ascend_gui.window.widgets.basics import column, heading, label, link, row, tooltip


class StartPage(QScrollArea):
    def __init__(
        self,
        settings: Settings,
        starts: Sequence[Command],
        recent: Callable[[], list[Recent]],
        open_lesson: Callable[[str], None],
    ) -> None:
        super().__init__(widgetResizable=True)
        self.settings, self.starts, self.recent, self.open_lesson = settings, starts, recent, open_lesson
        self.setObjectName("plain")
        self.setAccessibleName(_("Start"))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.restyle()

    def restyle(self) -> None:
        if self.isVisible():
            lists = row(self._lessons(), self._files(), None, spacing=2 * self.fontMetrics().height())
            self.setWidget(column(self._masthead(), lists, None, margin=22, spacing=18))

    def _masthead(self) -> QWidget:
        picture = QLabel()
        picture.setPixmap(self.windowIcon().pixmap(3 * self.fontMetrics().height()))
        motto = label(_("Edit, emulate and debug Ascend C operators without an NPU."), "muted")
        return row(picture, column(heading("Ascend GUI"), motto, spacing=0), None, spacing=12)

    def _lessons(self) -> QWidget:
        solved, table = self.settings.get_list("solved", str), QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for line, (name, lesson) in enumerate(lessons().items()):
            mark = label("✓", "good", bold=True) if name in solved else label(str(lesson.number), "muted")
            grid.addWidget(mark, line, 0, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(link(_(lesson.title), partial(self.open_lesson, name)), line, 1)
            grid.addWidget(label(_(lesson.summary), "muted"), line, 2)
        done = sum(name in solved for name in lessons())
        progress = _("{done} of {count} solved. Each opens a copy.").format(done=done, count=len(lessons()))
        return column(row(label(_("Lessons"), bold=True), label(progress, "muted"), None), table, None, spacing=8)

    def _files(self) -> QWidget:
        room = 26 * self.fontMetrics().horizontalAdvance("0")
        recent: list[QWidget] = []
        for path, title, reopen in self.recent():
            name = self.fontMetrics().elidedText(f"{path.parent.name}/{path.name}", Qt.TextElideMode.ElideLeft, room)
            recent.append(link(name, reopen, tooltip(title)))
        empty = label(_("Open a config, or drop an output and its golden on this window."), "muted", wrap=True)
        empty.setMinimumWidth(room)
        return column(
            column(label(_("Your own work"), bold=True), *(link(c.title, c.run, c.tip) for c in self.starts)),
            column(label(_("Recent files"), bold=True), *(recent or [empty])),
            None,
            spacing=18,
        )
