"""The right column: the verdict and its tolerances, likely causes, notes, metrics and the selected element."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.diagnosis import Finding
from ascend_gui.diff.rules import Rule
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.window.data.element_card import ElementCard
from ascend_gui.window.session import Session
from ascend_gui.window.theme import monospace
from ascend_gui.window.widgets import Card, button, heading, label, link, row, set_tone
from ascend_gui.workflows.lessons import lessons_about


class CauseCard(Card):
    def __init__(self, cause: Finding, headline: str, open_lesson: Callable[[str], object]) -> None:
        self.cause = cause
        self.highlight = button(_("Highlight"), _("Mark the failing elements that this explains."), checkable=True)
        self.apply = button(_("Try the theory"), cause.theory.title if cause.theory else "")
        self.links = row(self.highlight, self.apply, None)
        fix = label(_("Try: {fix}").format(fix=cause.fix), "muted", wrap=True)
        super().__init__(label(headline, bold=True, wrap=True), label(cause.summary, wrap=True), fix, self.links)
        self.apply.setVisible(cause.theory is not None)
        for lesson in lessons_about(cause.pattern):
            title = _("Lesson {number}: {title}").format(number=lesson.number, title=_(lesson.title))
            self.column.addWidget(link(title, partial(open_lesson, lesson.name), _(lesson.summary)))


class Sidebar(QScrollArea):
    rule_edited = Signal(object)
    highlighted = Signal(object)  # a Finding or None
    theory_chosen = Signal(object)  # a Theory or None
    lesson_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.session, self.rule = session, Rule()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(_("Verdict"))
        self.restyle()
        self.headline, self.detail, self.basis = heading(), label(wrap=True), label(tone="muted", wrap=True)
        self.back = button(_("Back to the real data"))
        self.back.clicked.connect(self._drop_theory)
        self.numbers = {name: QLineEdit() for name in ("rtol", "atol", "allow")}
        self.tolerances = self._build_tolerances()
        self.verdict = Card(self.headline, self.detail, self.basis, self.tolerances, row(self.back, None))
        self.causes: list[CauseCard] = []
        self.notes = label(wrap=True)
        self.notes_card = Card(label(_("Notes"), bold=True), self.notes)
        self.metric_names, self.metric_values = label(), label()
        self.metric_values.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.metric_values.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.metrics_card = Card(label(_("Metrics"), bold=True), row(self.metric_names, None, self.metric_values))
        self.element = ElementCard(session.runner)
        holder = QWidget()
        holder.setObjectName("backdrop")
        self.column = QVBoxLayout(holder)
        self.column.setContentsMargins(0, 0, 0, 0)
        for card in (self.verdict, self.element, self.notes_card, self.metrics_card):
            self.column.addWidget(card)
        self.column.addStretch()
        self.setWidget(holder)
        self.show_message(_("No verdict"), "", [])

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 38)

    def show_verdict(self, comparison: Comparison, sides: str, notes: Sequence[str], *, is_theory: bool) -> None:
        tone, sign = ("good", "✓") if comparison.passed else ("bad", "✗")
        self.show_message(
            f"{sign} {comparison.headline}", f"{sides}\n{comparison.count_text}", [*notes, *comparison.notes], tone
        )
        self.basis.setText(comparison.rule_text)
        self.rule = comparison.pair.rule
        for name, field in self.numbers.items():
            field.setPlaceholderText(f"{comparison.rule[name]:.3g}")
            if not field.hasFocus():
                field.setText("" if (number := getattr(self.rule, name)) is None else f"{number:g}")
        names, values = zip(*comparison.figures(), strict=True)
        self.metric_names.setText("\n".join(names))
        self.metric_values.setText("\n".join(values))
        for widget in (self.basis, self.tolerances, self.metrics_card):
            widget.show()
        self.back.setVisible(is_theory)
        for cause in comparison.causes:
            self.causes.append(card := CauseCard(cause, comparison.cause_headline(cause), self.lesson_wanted.emit))
            card.highlight.clicked.connect(self._highlight)
            card.apply.clicked.connect(self._apply)
            self.column.insertWidget(1 if len(self.causes) == 1 else self.column.count() - 1, card)

    def show_message(self, headline: str, detail: str, notes: Sequence[str], tone: str = "muted") -> None:
        self.show_pending(headline, detail, tone)
        self.notes.setText("\n\n".join(notes))
        self.notes_card.setVisible(bool(notes))
        self.metrics_card.setEnabled(True)
        for widget in (self.basis, self.back, self.metrics_card) + (self.tolerances,) * (tone == "muted"):
            widget.hide()

    def show_pending(self, headline: str, detail: str, tone: str = "muted") -> None:
        """Withdraws the verdict, but keeps the layout still for the next one."""
        self.headline.setText(headline)
        self.detail.setText(detail)
        set_tone(self.headline, tone)
        set_tone(self.verdict, tone)
        self.metrics_card.setEnabled(False)
        while self.causes:
            card = self.causes.pop()
            card.hide()
            card.deleteLater()

    def _build_tolerances(self) -> QWidget:
        tips = _("Relative tolerance"), _("Absolute tolerance"), _("Share of elements that may fail, from 0 to 1")
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setVerticalSpacing(1)
        for column, ((name, field), tip) in enumerate(zip(self.numbers.items(), tips, strict=True)):
            field.setToolTip(tip)
            field.setAccessibleName(tip)
            field.setFont(monospace())
            field.editingFinished.connect(self._edit_rule)
            grid.addWidget(label(name, "muted"), 0, column)
            grid.addWidget(field, 1, column)
        return holder

    def _edit_rule(self) -> None:
        try:
            rtol, atol, allow = (
                float(text) if (text := field.text().strip()) else None for field in self.numbers.values()
            )
            rule = replace(self.rule, rtol=rtol, atol=atol, allow=allow)
        except ValueError:
            self.session.failed.emit(_("A tolerance is a finite number from 0."))
        except UserError as error:
            self.session.failed.emit(str(error))
        else:
            if rule != self.rule:
                self.rule_edited.emit(rule)

    def _highlight(self, checked: bool) -> None:
        for card in self.causes:
            card.highlight.setChecked(checked and card.highlight is self.sender())
        self.highlighted.emit(next((card.cause for card in self.causes if card.highlight.isChecked()), None))

    def _apply(self) -> None:
        self.theory_chosen.emit(next(card.cause.theory for card in self.causes if card.apply is self.sender()))

    def _drop_theory(self) -> None:
        self.theory_chosen.emit(None)
