"""The right column: the verdict, its notes and its metrics."""

from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from ascend_gui.diff.comparison import METRIC_NAMES, Comparison
from ascend_gui.i18n import _
from ascend_gui.window.theme import monospace
from ascend_gui.window.widgets import Card, label, row, set_tone


class Sidebar(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.headline, self.detail, self.basis = (
            label(bold=True),
            label(wrap=True),
            label(tone="muted", wrap=True),
        )
        font = self.headline.font()
        font.setPointSizeF(font.pointSizeF() * 1.6)
        self.headline.setFont(font)
        self.verdict = Card(self.headline, self.detail, self.basis)
        self.notes = label(wrap=True)
        self.notes_card = Card(label(_("Notes"), bold=True), self.notes)
        self.metrics = {key: label() for key in METRIC_NAMES}
        self.metrics_card = Card(label(_("Metrics"), bold=True))
        for key, value in self.metrics.items():
            value.setFont(monospace())
            self.metrics_card.column.addWidget(row(label(_(METRIC_NAMES[key])), None, value))
        holder = QWidget()
        holder.setObjectName("backdrop")
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 0, 0)
        for card in (self.verdict, self.notes_card, self.metrics_card):
            column.addWidget(card)
        column.addStretch()
        self.setWidget(holder)

    def show_verdict(self, comparison: Comparison, sides: str, notes: list[str]) -> None:
        tone, headline = ("good", "✓ " + _("Pass")) if comparison.passed else ("bad", "✗ " + _("Mismatch"))
        self.show_message(headline, f"{sides}\n{comparison.count_text}", notes + comparison.notes, tone)
        self.basis.setText(comparison.rule_text)
        self.basis.show()
        for key, value in self.metrics.items():
            value.setText(f"{comparison.metrics[key]:.6g}")
        self.metrics_card.show()

    def show_message(self, headline: str, detail: str, notes: list[str], tone: str = "muted") -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        set_tone(self.headline, tone)
        set_tone(self.verdict, tone)
        self.notes.setText("\n\n".join(notes))
        self.notes_card.setVisible(bool(notes))
        self.basis.hide()
        self.metrics_card.hide()
