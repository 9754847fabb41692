"""The right column: the verdict and its tolerances, likely causes, notes, metrics and the selected element."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QScrollArea, QVBoxLayout, QWidget

from ascend_gui.diff.diagnosis.findings import Diagnosis, Finding
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.i18n import _
from ascend_gui.presenters.lessons import Lesson, lessons_about
from ascend_gui.presenters.run_verdict import RunVerdict
from ascend_gui.presenters.source_lines import faulty_line
from ascend_gui.tensors.text import tensor_text
from ascend_gui.window.data.element_card import ElementCard
from ascend_gui.window.data.tolerances import Tolerances
from ascend_gui.window.state.session import Session
from ascend_gui.window.widgets.basics import Card, button, column, discard, heading, label, later, link, row, set_tone
from ascend_gui.workflows.compare.report import Reservation

_READING_MS = 60  # until the element's card has its values, and so its height


class CauseCard(Card):
    def __init__(
        self, cause: Finding, headline: str, lessons: Sequence[Lesson], open_lesson: Callable[[str], object]
    ) -> None:
        self.cause = cause
        self.highlight = button(_("Highlight"), _("Mark the failing elements that this explains."), checkable=True)
        self.apply = button(_("Test this cause"), cause.theory.title if cause.theory else "")
        buttons = row(self.highlight, self.apply, None)
        fix = label(_("Try: {fix}").format(fix=cause.fix), "muted", wrap=True)
        super().__init__(label(headline, bold=True, wrap=True), label(cause.summary, wrap=True), fix, buttons)
        self.apply.setVisible(cause.theory is not None)
        for lesson in lessons:
            self.column.addWidget(link(lesson.heading, partial(open_lesson, lesson.name), _(lesson.summary)))


class Sidebar(QScrollArea):
    rule_edited = Signal(object)
    highlighted = Signal(object)  # a Finding or None
    theory_chosen = Signal(object)  # a Theory or None
    lesson_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.session = session
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName(_("Verdict"))
        self.restyle()
        self.headline, self.detail, self.basis = heading(), label(wrap=True), label(tone="muted", wrap=True)
        self.sides = label(tone="muted", wrap=True)
        self.to_line = button(_("Show the line"))
        self.to_line.clicked.connect(self._show_line)
        self.back = button(_("Back to the real data"))
        self.back.clicked.connect(self._drop_theory)
        self.tolerances = Tolerances()
        self.tolerances.edited.connect(self.rule_edited)
        self.tolerances.refused.connect(session.failed)
        small_print = column(self.sides, self.basis, spacing=0)
        self.verdict = Card(self.headline, self.detail, small_print, self.tolerances, self.back, self.to_line)
        for each in (self.back, self.to_line):
            self.verdict.column.setAlignment(each, Qt.AlignmentFlag.AlignLeft)
        self.causes: list[CauseCard] = []
        self.description = label(wrap=True)
        self.description_card = Card(label(_("What fails"), bold=True), self.description)
        self.notes = label(wrap=True)
        self.notes_card = Card(label(_("Notes"), bold=True), self.notes)
        self.metrics = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.metrics.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.metrics_card = Card(label(_("Metrics"), bold=True), self.metrics)
        self.element = ElementCard(session.runner)
        self.element.jump.clicked.connect(lambda: session.command_wanted.emit("run.origin"))
        session.traced.connect(self.element.show_origin)
        holder = QWidget()
        holder.setObjectName("backdrop")
        self.column = QVBoxLayout(holder)
        self.column.setContentsMargins(0, 0, 0, 0)
        for card in (self.verdict, self.element, self.description_card, self.notes_card, self.metrics_card):
            self.column.addWidget(card)
        self.column.addStretch()
        self.setWidget(holder)
        self.show_message(_("No verdict"), "", [])

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 38)

    def show_verdict(
        self,
        comparison: Diagnosis,
        sides: str,
        notes: Sequence[str],
        reservation: Reservation | None,
        *,
        is_theory: bool,
    ) -> None:
        count = comparison.count_text
        detail = f"{count[:1].upper()}{count[1:]}\n{comparison.margin_text}".strip()
        if comparison.passed and reservation:
            self._show_headline(reservation.headline, f"{detail}\n{reservation.reason}".strip(), "muted")
        else:
            tone, sign = ("good", "✓") if comparison.passed else ("bad", "✗")
            self._show_headline(f"{sign} {comparison.headline}", detail, tone)
        self._show_notes([*notes, *comparison.notes])
        self.sides.setText(sides)
        self.basis.setText(f"{tensor_text(comparison.pair.actual)}\n{comparison.rule_text}")
        self.tolerances.show_rule_of(comparison)
        rows = (f"<tr><td>{name}<td align=right>{value}" for name, value in comparison.figures())
        self.metrics.setText(f"<table width=100%>{''.join(rows)}</table>")
        self.metrics_card.setEnabled(True)
        for widget in (self.sides, self.basis, self.tolerances, self.metrics_card):
            widget.show()
        self.back.setVisible(is_theory)
        self.description.setText("\n".join(f"• {fact}" for fact in comparison.description))
        self.description_card.setVisible(bool(comparison.description))
        for cause in comparison.causes:
            lessons = lessons_about(cause.pattern, besides=self.session.lesson)
            self._add_cause(CauseCard(cause, comparison.cause_headline(cause), lessons, self.lesson_wanted.emit))

    def show_message(self, headline: str, detail: str, notes: Sequence[str], basis: str = "") -> None:
        self._show_headline(headline, detail, "muted")
        self._show_notes(notes)
        self.sides.clear()
        self.basis.setText(basis)
        self.basis.setVisible(bool(basis))
        for widget in (self.sides, self.tolerances, self.back, self.metrics_card):
            widget.hide()

    def show_stop(self) -> None:
        """The one place that says why a run failed."""
        self.show_message("", "", [])
        self._show_headline("✗ " + _("Stopped"), self.session.run_failure, "bad")
        self.to_line.setVisible(self._faulty_line is not None)

    def reveal_element(self) -> None:
        later(self, lambda: self.ensureWidgetVisible(self.element, 0, 0), _READING_MS)

    @property
    def _faulty_line(self) -> SourceLine | None:
        stop = self.session.stop
        return faulty_line(stop.message, self.session.sources.paths) if stop else None

    def _show_line(self) -> None:
        if line := self._faulty_line:
            self.session.line_wanted.emit(line)

    def show_run_verdict(self, verdict: RunVerdict) -> None:
        """Replaces the headline of a Pass, or of a missing verdict. A Pass that has a reservation stays grey."""
        if not (verdict.passed and self.metrics_card.isVisibleTo(self)):
            tone, sign = {True: ("good", "✓ "), False: ("bad", "✗ "), None: ("muted", "")}[verdict.passed]
            self._show_headline(sign + verdict.headline, self.detail.text(), tone)
        lines = verdict.reason, *self.detail.text().replace(verdict.reason, "").splitlines()
        self.detail.setText("\n".join(filter(None, lines)))
        self.detail.setVisible(any(lines))

    def add_card(self, card: QWidget) -> None:
        """Adds a card about the run, below the verdict."""
        self.column.insertWidget(self.column.indexOf(self.element), card)

    def show_pending(self, headline: str, sides: str) -> None:
        """Withdraws the verdict, but keeps the layout still for the next one."""
        self._show_headline(headline, "", "muted")
        self.sides.setText(sides)
        self.metrics_card.setEnabled(False)

    def _show_headline(self, headline: str, detail: str, tone: str) -> None:
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        set_tone(self.headline, tone)
        set_tone(self.verdict, tone)
        self.description_card.hide()
        self.to_line.hide()
        while self.causes:
            discard(self.causes.pop())

    def _show_notes(self, notes: Sequence[str]) -> None:
        self.notes.setText("\n\n".join(notes))
        self.notes_card.setVisible(bool(notes))

    def _add_cause(self, card: CauseCard) -> None:
        """The likeliest goes under the verdict, and the others last."""
        card.highlight.clicked.connect(self._highlight)
        card.apply.clicked.connect(self._apply)
        self.column.insertWidget(self.column.count() - 1 if self.causes else 1, card)
        self.causes.append(card)

    def _highlight(self, checked: bool) -> None:
        for card in self.causes:
            card.highlight.setChecked(checked and card.highlight is self.sender())
        self.highlighted.emit(next((card.cause for card in self.causes if card.highlight.isChecked()), None))

    def _apply(self) -> None:
        self.theory_chosen.emit(next(card.cause.theory for card in self.causes if card.apply is self.sender()))

    def _drop_theory(self) -> None:
        self.theory_chosen.emit(None)
