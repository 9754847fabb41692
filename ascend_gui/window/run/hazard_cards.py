"""A card for each hazard of the last run: what is wrong on a chip, at which lines, and the fix."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ascend_gui.emulator.machine.hazards.findings import Hazard
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.presenters.lessons import lessons_about
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import Card, button, column, discard, label, link, row, tooltip
from ascend_gui.window.widgets.theme import monospace

_MOST_CARDS = 20


class HazardCard(Card):
    def __init__(self, session: Session, alike: Sequence[Hazard]) -> None:
        """For the hazards of one kind at the same lines."""
        hazard, times = alike[0], sum(each.count for each in alike)
        title = label(hazard.title, "" if hazard.is_error else "warning", bold=True, wrap=True)
        if not hazard.is_error:
            title.setText(_("Warning: {title}").format(title=hazard.title))
        count = ngettext("{count:,} time", "{count:,} times", times).format(count=times)
        name = str if len(set(map(str, hazard.places))) == len(hazard.places) else attrgetter("on_core")
        self.links = [
            link(name(place), partial(session.place_wanted.emit, place), tooltip(code))
            for place, code in zip(hazard.places, hazard.code, strict=True)
        ]
        self.jump = button(_("Show both") if len(hazard.places) == 2 else _("Show that step"))
        self.jump.clicked.connect(lambda: session.place_wanted.emit(hazard.places[-1]))
        super().__init__(
            title,
            label(join_sentences(*dict.fromkeys(each.message for each in alike)), wrap=True),
            column(*self.links, spacing=0),
            row(self.jump, label(count if times > 1 else "", "muted"), None),
            *_advice(session, _("Try: {fix}").format(fix=hazard.fix)),
        )
        self.jump.setVisible(bool(hazard.places))
        for each in self.links:
            each.setMinimumWidth(1)  # or a long file name would widen the column


def _advice(session: Session, text: str) -> Iterator[QWidget]:
    """Long code in quotes gets a box of its own, in which it can break at any sign, and a link that copies it."""

    def copy(code: str) -> None:
        QGuiApplication.clipboard().setText(code.replace("; ", ";\n"))
        session.said.emit(_("Copied: {command}").format(command=code))

    for number, part in enumerate(re.split("“([^”]{30,})”", text)):
        if number % 2:
            box = label(re.sub(r"(::|->|[<(])", "\\1\N{ZERO WIDTH SPACE}", part.replace("; ", ";\n")), wrap=True)
            box.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)  # those spaces would not compile
            box.setObjectName("code")
            box.setFont(monospace())
            yield column(box, row(None, link(_("Copy the code"), partial(copy, part))), spacing=0)
        elif part.strip(" .。"):
            yield label(part.strip(), wrap=True)


class HazardCards(QWidget):
    lesson_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.cards: list[HazardCard] = []
        self.rest = label(tone="muted")
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.rest)
        session.ran.connect(self._refresh)
        session.opened.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        by_lines: dict[object, list[Hazard]] = {}
        for each in self.session.hazards:
            lines = tuple(place.source for place in each.places)
            by_lines.setdefault((each.kind, each.is_error, each.fix, lines), []).append(each)
        hazards = list(by_lines.values())
        while self.cards:
            discard(self.cards.pop())
        self.cards = [HazardCard(self.session, alike) for alike in hazards[:_MOST_CARDS]]
        for card, (hazard, *_others) in zip(self.cards, hazards, strict=False):
            for lesson in lessons_about(hazard.kind.value, besides=self.session.lesson):
                card.column.addWidget(link(lesson.heading, partial(self.lesson_wanted.emit, lesson.name)))
        for card in reversed(self.cards):
            self._column.insertWidget(0, card)
        self.rest.setText(_("And {count:,} more.").format(count=len(hazards) - _MOST_CARDS))
        self.rest.setVisible(len(hazards) > _MOST_CARDS)
        self.setVisible(bool(hazards))
