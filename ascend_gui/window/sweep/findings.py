"""The right column of the Cases tab: the sweep's verdict, and a card for each way in which cases fail."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from ascend_gui.i18n import _
from ascend_gui.window.widgets.basics import Card, button, discard, heading, label, link, row, set_tone
from ascend_gui.workflows.sweep.results import Group, Sweep


class Findings(QScrollArea):
    shown = Signal(object)  # each of these three has an Outcome
    opened = Signal(object)
    saved = Signal(object)
    line_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(_("Verdict"))
        self.headline, self.detail = heading(), label(tone="muted", wrap=True)
        self.headline.setWordWrap(True)
        self.verdict = Card(self.headline, self.detail)
        self.cards: list[Card] = []
        holder = QWidget()
        holder.setObjectName("backdrop")
        self.column = QVBoxLayout(holder)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.addWidget(self.verdict)
        self.column.addStretch()
        self.setWidget(holder)
        self.restyle()

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 38)

    def show_verdict(self, headline: str, detail: str, tone: str = "muted") -> None:
        self.headline.setText({"good": "✓ ", "bad": "✗ "}.get(tone, "") + headline)
        self.detail.setText(detail)
        set_tone(self.headline, tone)
        set_tone(self.verdict, tone)

    def show_groups(self, sweep: Sweep | None) -> None:
        while self.cards:
            discard(self.cards.pop())
        if not sweep:
            return
        for group in sweep.groups():
            self.cards.append(self._card(group, sweep.checked.shortened(group.smallest.message)))
            self.column.insertWidget(len(self.cards), self.cards[-1])

    def _card(self, group: Group, message: str) -> Card:
        smallest = group.smallest
        words = [label(group.headline, bold=True, wrap=True), *([label(group.rule, wrap=True)] if group.rule else [])]
        show = link(_("Smallest: {case}").format(case=smallest.case.title), partial(self.shown.emit, smallest))
        show.setMinimumWidth(1)
        card = Card(*words, row(show, None), label(message, "muted", wrap=True))
        if smallest.source:
            card.column.addWidget(
                row(link(str(smallest.source), partial(self.line_wanted.emit, smallest.source)), None)
            )
        if smallest.fails:
            opening, saving = button(_("Open it")), button(_("Save as a config…"))
            opening.clicked.connect(lambda: self.opened.emit(smallest))
            saving.clicked.connect(lambda: self.saved.emit(smallest))
            card.column.addWidget(row(opening, saving, None))
        return card
