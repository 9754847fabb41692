"""The Start tab: the three jobs, the last work, and the course. It is built when it is shown."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QToolButton, QWidget

from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import Lesson, lessons
from ascend_gui.window.files.file_commands import Files
from ascend_gui.window.learn import job_pictures
from ascend_gui.window.widgets.basics import Card, button, column, heading, label, later, link, row, tooltip
from ascend_gui.window.widgets.flow_layout import FlowLayout

_MOST_RECENT = 5
_COLUMNS = 3


class StartPage(QScrollArea):
    def __init__(self, files: Files, open_lesson: Callable[[str], None]) -> None:
        super().__init__(widgetResizable=True)
        self.files, self.open_lesson = files, open_lesson
        self.setObjectName("plain")
        self.setAccessibleName(_("Start"))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.restyle()
            later(self, self._focus_first_job)

    def _focus_first_job(self) -> None:
        if self.isVisible() and (first := self.findChild(QToolButton, "primary")):
            first.setFocus()

    def restyle(self) -> None:
        if self.isVisible():
            solved = set(self.files.settings.get_list("solved", str))
            parts = self._masthead(), *self._last_work(), self._jobs(solved), self._course(solved)
            self.setWidget(column(*parts, None, margin=20, spacing=16))

    def _masthead(self) -> QWidget:
        picture = QLabel()
        picture.setPixmap(self.windowIcon().pixmap(3 * self.fontMetrics().height()))
        motto = label(_("Edit, emulate and debug Ascend C operators without an NPU."), "muted")
        return row(picture, column(heading("Ascend GUI"), motto, spacing=0), None, spacing=12)

    def _last_work(self) -> list[QWidget]:
        room = 30 * self.fontMetrics().horizontalAdvance("0")
        links: list[QWidget] = []
        for path, title, reopen in self.files.recent()[:_MOST_RECENT]:
            name = self.fontMetrics().elidedText(f"{path.parent.name}/{path.name}", Qt.TextElideMode.ElideLeft, room)
            links.append(link(name, reopen, tooltip(title)))
        return [column(label(_("Go on with your last work"), bold=True), _flowing(links))] if links else []

    def _jobs(self, solved: set[str]) -> QWidget:
        files, course = self.files, list(lessons().values())
        reached = max((lesson.number for lesson in course if lesson.name in solved), default=0)
        following = next((lesson for lesson in course[reached:] + course if lesson.name not in solved), course[0])
        onward = _("Go on with lesson {number}").format(number=following.number) if solved else _("Start the course")
        if following.name in solved:
            onward = _("Open the first lesson")
        return _side_by_side(
            _job(
                job_pictures.project,
                _("Open my project"),
                _("Run your own kernel unchanged, at every shape, and find the wrong line."),
                {_("Open folder…"): files.choose_folder, _("New project"): files.new_project},
            ),
            _job(
                job_pictures.comparison,
                _("Compare two files"),
                _("See where an output differs from its golden, and why. You can also drop both here."),
                {_("Choose two files…"): files.choose},
            ),
            _job(
                job_pictures.course,
                _("Learn Ascend C"),
                _("From the parts of the chip to an operator of your own, in short lessons."),
                {onward: partial(self.open_lesson, following.name)},
            ),
        )

    def _course(self, solved: set[str]) -> QWidget:
        columns: list[list[QWidget]] = [[] for _column in range(_COLUMNS)]
        for title, group in groupby(lessons().values(), lambda lesson: lesson.chapter):
            members = list(group)
            chapter = column(label(_(title), bold=True), *(self._lesson(each, solved) for each in members), spacing=1)
            columns[members[0].number * _COLUMNS // (len(lessons()) + 1)].append(chapter)
        done = len(solved & lessons().keys())
        progress = _("{done} of {count} solved. Your work on each is kept.").format(done=done, count=len(lessons()))
        return column(
            row(label(_("Lessons"), bold=True), label(progress, "muted"), None),
            _side_by_side(*(column(*each, None, spacing=10) for each in columns)),
            spacing=10,
        )

    def _lesson(self, lesson: Lesson, solved: set[str]) -> QWidget:
        number, tick = label(str(lesson.number), "muted"), label("✓" * (lesson.name in solved), "good", bold=True)
        number.setFixedWidth(self.fontMetrics().horizontalAdvance("000"))
        title = link(_(lesson.title), partial(self.open_lesson, lesson.name), _(lesson.summary))
        return row(number, title, tick, None, spacing=0)


def _job(draw: Callable[[QPainter], None], title: str, text: str, actions: dict[str, Callable[[], object]]) -> Card:
    buttons = [button(name) for name in actions]
    for each, act in zip(buttons, actions.values(), strict=True):
        each.clicked.connect(lambda _checked=False, act=act: act())
    buttons[0].setObjectName("primary")
    card = Card(job_pictures.JobPicture(draw), label(title, bold=True), label(text, "muted", wrap=True), margin=14)
    card.column.setSpacing(8)
    card.column.addStretch()
    card.column.addWidget(row(*buttons, None))
    return card


def _flowing(widgets: list[QWidget]) -> QWidget:
    holder = QWidget()
    holder.setLayout(FlowLayout(*widgets))
    return holder


def _side_by_side(*widgets: QWidget) -> QWidget:
    """In columns of equal width."""
    grid = QGridLayout(holder := QWidget())
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(12)
    for place, widget in enumerate(widgets):
        grid.addWidget(widget, 0, place)
        grid.setColumnStretch(place, 1)
    return holder
