"""A lesson's text, beside the config that it is about."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QLabel, QScrollArea, QSizePolicy, QToolTip, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.presenters.glossary import glossary, with_terms
from ascend_gui.presenters.lessons import Lesson
from ascend_gui.window.state.commands import Command
from ascend_gui.window.widgets.basics import column, label, link, row, set_tone, tooltip
from ascend_gui.window.widgets.theme import colours


class Prose(QLabel):
    """Paragraphs in which a term shows its meaning under the pointer."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.setMinimumWidth(1)
        self.linkHovered.connect(self._explain)
        self.linkActivated.connect(self._explain)
        self.paragraphs: Sequence[str] = ()
        self.terms: set[str] = set()  # that are known once this has been read
        self._known: set[str] = set()

    def show_text(self, *paragraphs: str, known: Iterable[str] = ()) -> None:
        """The `known` terms get no link."""
        self.paragraphs, self._known = paragraphs, set(known)
        self.restyle()

    def restyle(self) -> None:
        seen = self.terms = set(self._known)
        style = f"color: {colours().accent}; text-decoration: none"
        self.setText(
            "".join(f"<p style='margin: 0 0 5px'>{with_terms(each, style, seen)}</p>" for each in self.paragraphs)
        )

    def _explain(self, term: str) -> None:
        QToolTip.showText(QCursor.pos(), tooltip(glossary().get(term, "")), self)


class LessonCard(QWidget):
    def __init__(self, left: Sequence[Command], right: Sequence[Command]) -> None:
        """The commands become its links."""
        super().__init__()
        self.title, self.text, self.task, self.reply = label(bold=True, wrap=True), Prose(), Prose(), Prose()
        self.task.setFont(self.title.font())
        self.code = label(wrap=True)
        self.code.setTextFormat(Qt.TextFormat.RichText)
        self.code.setObjectName("code")
        self.words = column(self.title, self.text, self.code, margin=9, spacing=7)
        self.dialogue = column(self.task, self.reply, spacing=0)  # always in sight, while the text above it scrolls
        self.dialogue.setObjectName("task")
        self.dialogue.setContentsMargins(9, 6, 9, 0)
        self.pages = QScrollArea(widgetResizable=True)
        self.pages.setObjectName("plain")
        self.pages.setAccessibleName(_("Lesson"))
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pages.setWidget(column(self.words, None))
        self.pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._commands = [*left, *right]
        self.links = {command.id: link(command.title, command.run, command.tip) for command in self._commands}
        links = list(self.links.values())
        self.footer = row(*links[: len(left)], None, *links[len(left) :], spacing=0)
        self.said = ""
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 3)
        layout.setSpacing(0)
        layout.addWidget(self.pages, 1)
        layout.addWidget(self.dialogue)
        layout.addWidget(self.footer)

    def show_lesson(self, lesson: Lesson) -> None:
        self.title.setText(lesson.heading)
        self.text.show_text(*map(_, filter(None, lesson.text)))
        self.code.setText("<br>".join(f"<code>{escape(line)}</code>" for line in lesson.code))
        self.code.setVisible(bool(lesson.code))
        self.task.show_text(_("Your task: {task}").format(task=_(lesson.task)), known=self.text.terms)
        self.pages.verticalScrollBar().setValue(0)
        self.answer("")

    def answer(self, text: str, tone: str = "") -> None:
        for command in self._commands:
            self.links[command.id].setEnabled(command.enabled())
        self.reply.setVisible(bool(text))
        if text != self.said:
            self.said = text
            self.reply.show_text(*text.splitlines(), known=glossary())  # links would hide its tone
            set_tone(self.reply, tone)

    def wanted_height(self) -> int:
        """The height of the card, with room for a reply of two lines."""
        texts = self.words.heightForWidth(self.width()) + self.task.heightForWidth(self.width() - 18)
        return texts + 2 * self.fontMetrics().lineSpacing() + 20 + self.footer.sizeHint().height()
