"""A card for each hazard of the last run: what is wrong on a chip, at which lines, and the fix."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ascend_gui.emulator.machine.hazards.findings import Hazard
from ascend_gui.i18n import _, ngettext
from ascend_gui.presenters.lessons import lessons_about
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import Card, button, column, discard, label, link, row, tooltip

_MOST_CARDS = 20


class HazardCard(Card):
    def __init__(self, session: Session, hazard: Hazard) -> None:
        title = label(hazard.title, "" if hazard.is_error else "warning", bold=True, wrap=True)
        if not hazard.is_error:
            title.setText(_("Warning: {title}").format(title=hazard.title))
        count = ngettext("{count:,} time", "{count:,} times", hazard.count).format(count=hazard.count)
        self.links = [
            link(str(place), partial(session.place_wanted.emit, place), tooltip(code))
            for place, code in zip(hazard.places, hazard.code, strict=True)
        ]
        self.jump = button(_("Show both") if len(hazard.places) == 2 else _("Show that step"))
        self.jump.clicked.connect(lambda: session.place_wanted.emit(hazard.places[-1]))
        fix = label(_("Try: {fix}").format(fix=hazard.fix), wrap=True)
        super().__init__(
            title,
            label(hazard.message, wrap=True),
            column(*self.links, spacing=0),
            fix,
            row(self.jump, label(count, "muted"), None),
        )
        self.jump.setVisible(bool(hazard.places))
        for each in self.links:
            each.setMinimumWidth(1)  # or a long file name would widen the column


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
        hazards = self.session.hazards
        while self.cards:
            discard(self.cards.pop())
        self.cards = [HazardCard(self.session, hazard) for hazard in hazards[:_MOST_CARDS]]
        for card, hazard in zip(self.cards, hazards, strict=False):
            for lesson in lessons_about(hazard.kind.value):
                card.column.addWidget(link(lesson.heading, partial(self.lesson_wanted.emit, lesson.name)))
        for card in reversed(self.cards):
            self._column.insertWidget(0, card)
        self.rest.setText(_("And {count:,} more.").format(count=len(hazards) - _MOST_CARDS))
        self.rest.setVisible(len(hazards) > _MOST_CARDS)
        self.setVisible(bool(hazards))
