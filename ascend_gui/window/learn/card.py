"""A lesson's text, beside the config that it is about."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import Lesson
from ascend_gui.window.state.commands import Command
from ascend_gui.window.widgets.basics import column, label, later, link, row, set_tone


class LessonCard(QWidget):
    def __init__(self, left: Sequence[Command], right: Sequence[Command]) -> None:
        """The commands become its links."""
        super().__init__()
        self.title, self.text = label(bold=True, wrap=True), label(wrap=True)
        self.task, self.reply = label(bold=True, wrap=True), label(wrap=True)
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.words = column(self.title, self.text, self.task, self.reply, margin=9, spacing=7)
        self.pages = QScrollArea(widgetResizable=True)
        self.pages.setObjectName("plain")
        self.pages.setAccessibleName(_("Lesson"))
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pages.setWidget(column(self.words, None))
        self._commands = [*left, *right]
        self.links = {command.id: link(command.title, command.run, command.tip) for command in self._commands}
        links = list(self.links.values())
        self.footer = row(*links[: len(left)], None, *links[len(left) :], spacing=0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 3)
        layout.setSpacing(0)
        layout.addWidget(self.pages)
        layout.addWidget(self.footer)

    def show_lesson(self, lesson: Lesson) -> None:
        self.title.setText(_("Lesson {number}: {title}").format(number=lesson.number, title=_(lesson.title)))
        self.text.setText("".join(f"<p style='margin: 0 0 5px'>{escape(_(each))}</p>" for each in lesson.text))
        self.task.setText(_("Try: {fix}").format(fix=_(lesson.task)))
        self.pages.verticalScrollBar().setValue(0)
        self.answer("")

    def answer(self, text: str, tone: str = "") -> None:
        for command in self._commands:
            self.links[command.id].setEnabled(command.enabled())
        self.reply.setVisible(bool(text))
        if text != self.reply.text():
            self.reply.setText(text)
            set_tone(self.reply, tone)
            if text:
                later(self, self._scroll_to_reply, 50)  # once it is laid out

    def wanted_height(self) -> int:
        """The height of the card, with room for a reply of three lines."""
        reply = 3 * self.fontMetrics().lineSpacing() + 12
        return self.words.heightForWidth(self.width()) + reply + self.footer.sizeHint().height()

    def _scroll_to_reply(self) -> None:
        self.pages.verticalScrollBar().setValue(self.reply.y())
