"""The Cases tab and the Sweep command."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QScrollArea, QSplitter

from ascend_gui.config.document import Document
from ascend_gui.config.edits import difference
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import exists
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.state.commands import Command
from ascend_gui.window.state.saving_sources import save_sources
from ascend_gui.window.state.session import Session
from ascend_gui.window.state.trust import may_run
from ascend_gui.window.sweep.case_view import ExcerptView
from ascend_gui.window.sweep.findings import Findings
from ascend_gui.window.sweep.grid import CaseGrid
from ascend_gui.window.widgets.basics import button, column, confirm, label, row
from ascend_gui.workflows.compare.table import STATUSES
from ascend_gui.workflows.configs.user_files import changed_files
from ascend_gui.workflows.run.child_process import in_child_process
from ascend_gui.workflows.run.judging import usual_rule
from ascend_gui.workflows.sweep.grid import SYMBOLS
from ascend_gui.workflows.sweep.plan import Choices
from ascend_gui.workflows.sweep.report import write_sweep_report
from ascend_gui.workflows.sweep.results import Sweep
from ascend_gui.workflows.sweep.saving import case_name, save_case, write_cases
from ascend_gui.workflows.sweep.sweeping import require_sweepable, sweep
from ascend_gui.workflows.sweep.trial import Outcome

_CHANNEL = "sweep"
_REFRESH_MS = 150


class CasesPane(QSplitter):
    switched = Signal()  # a sweep has begun, ended or gone
    _planned = Signal(object, object)  # from the job's thread: its ticket and the Sweep

    def __init__(self, session: Session, chosen_rule: Callable[[], Rule | None]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self.session, self.chosen_rule = session, chosen_rule
        self.sweep: Sweep | None = None
        self.outcome: Outcome | None = None  # the one that is shown
        self.is_offered = False
        self._ticket: object = None  # of the sweep that is running
        self._why_cut = ""
        self._verdict: object = None
        self._opened_text = ""  # the config as the last opened case left it
        self._swept: Document | None = None  # and as it was before
        self.grid, self.findings, self.excerpt = CaseGrid(), Findings(), ExcerptView()
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setWidget(self.grid)
        self.legend = label(tone="muted", wrap=True)
        self.addWidget(column(self.scroller, self.legend, margin=6))
        self.title, self.message = label(bold=True, wrap=True), label(wrap=True)
        self.opening, self.saving = button(_("Open it")), button(_("Save as a config…"))
        heading = row(self.title, self.opening, self.saving)
        self.addWidget(column(heading, self.message, self.excerpt, None, margin=10, spacing=8))
        self.setStretchFactor(0, 1)
        self.timer = QTimer(self, interval=_REFRESH_MS)
        self.timer.timeout.connect(self._refresh)
        self._planned.connect(self._begin, Qt.ConnectionType.QueuedConnection)
        self.grid.chosen.connect(self._show_chosen)
        for signal in (self.grid.opened, self.opening.clicked):
            signal.connect(self._open_shown)
        self.saving.clicked.connect(self._save_shown)
        self.findings.shown.connect(self.show_outcome)
        self.findings.opened.connect(self.open_case)
        self.findings.saved.connect(self.save_case)
        self.findings.line_wanted.connect(session.line_wanted)
        session.opened.connect(self._forget)
        session.commanded.connect(self._give_way)
        self.show_outcome(None)

    def commands(self) -> list[Command]:
        has_config = self.session.has_config
        return [
            Command("run.sweep", _("Sweep"), self.start, ("F6",), has_config, starts_group=True),
            Command("run.sweep_file", _("Sweep the cases of a file…"), self._sweep_file, (), has_config),
            Command("run.write_cases", _("Write the cases with their data…"), self._write_cases, (), self._has_ended),
            Command("run.sweep_report", _("Save the sweep's report…"), self._write_report, (), self._has_ended),
        ]

    def start(self, case_file: Path | None = None) -> None:
        session = self.session
        if not save_sources(self.window(), session):
            return
        session.recheck()
        checked = session.checked
        assert checked
        if self._swept and checked.document.text == self._opened_text:  # after a fix, the same cases are tried again
            checked = checked.with_document(replace(self._swept, path=checked.document.path))
        try:
            require_sweepable(checked)
        except EXPECTED as error:
            session.failed.emit(explain(error))
            if not checked.config.reference:
                session.command_wanted.emit("data.formula")
            return
        if may_run(self.window(), session):
            self._forget()
            self._ticket, self.is_offered = object(), True
            job = sweep(
                checked,
                Choices(case_file=case_file),
                self.chosen_rule() or Rule(usual_rule(checked)),
                partial(self._planned.emit, self._ticket),
            )
            session.runner.start(_CHANNEL, job, self._end, self._stop)
            self.findings.show_verdict(
                _("Running…"), _("The first case shows how to plan the others.") * (not case_file)
            )
            self.switched.emit()
            session.tab_wanted.emit("cases")

    def show_outcome(self, outcome: Outcome | None) -> None:
        self.outcome = outcome
        self.title.setText(outcome.case.title if outcome else "")
        words = ""
        if outcome and self.sweep:
            words = self.sweep.checked.shortened(outcome.message) or _(STATUSES[outcome.status].title)
        self.message.setText(words or _("Click a case to see it. Double-click to open it."))
        self.excerpt.show_excerpt(outcome.excerpt if outcome else None)
        for widget in (self.opening, self.saving):
            widget.setVisible(outcome is not None)
        if self.sweep:
            self.grid.current = next(
                (n for n, each in enumerate(self.sweep.outcomes) if each and each is outcome),
                self.grid.current if not outcome else None,
            )
            self.grid.update()

    def open_case(self, outcome: Outcome) -> None:
        """The case is an edit of the config, so Undo leads back."""
        assert self.sweep
        session = self.session
        self._swept = self.sweep.checked.document
        text = self._opened_text = outcome.case.applied(self._swept).text
        self.window().setFocus()  # or it would pass from the hidden button to a list in the toolbar
        session.edit(difference(session.document.text, text), _("Open a case"))
        session.tab_wanted.emit("data")
        session.command_wanted.emit("run.run")

    def save_case(self, outcome: Outcome) -> None:
        assert self.sweep
        checked = self.sweep.checked
        if file := self._file_to_save(f"{case_name(checked, outcome.case)}.json", "JSON (*.json)"):
            self._write(file, save_case(checked, outcome.case, file))

    def _has_ended(self) -> bool:
        return bool(self.sweep and self.sweep.ran and not self._ticket)

    def _begin(self, ticket: object, begun: Sweep) -> None:
        if ticket is self._ticket:
            self.sweep = begun
            self.grid.show_sweep(begun)
            self.show_outcome(self.outcome)
            self.timer.start()

    def _give_way(self) -> None:
        """A run's verdict must not lie hidden behind that of an earlier sweep."""
        if self.isVisible() and not self._ticket:
            self.session.tab_wanted.emit("data")

    def _end(self, ended: Sweep) -> None:
        self._stop("")
        if not self.outcome:
            self.show_outcome(ended.smallest)

    def _stop(self, why_cut: str) -> None:
        self._ticket, self._why_cut = None, why_cut
        self.findings.show_groups(self.sweep)
        self._refresh()
        if not self.sweep:
            self.findings.show_verdict(_("No verdict"), why_cut)
        self.switched.emit()

    def _forget(self) -> None:
        self.session.runner.cancel(_CHANNEL)
        self.timer.stop()
        self.sweep, self._ticket, self._why_cut, self.is_offered = None, None, "", False
        self._verdict = None
        self.legend.clear()
        self.grid.show_sweep(None)
        self.findings.show_groups(None)
        self.show_outcome(None)

    def _refresh(self) -> None:
        """While the sweep runs the grid fills. Afterwards, a Pass is withdrawn when what it judged has changed."""
        if not (shown := self.sweep):
            return
        if self._ticket:
            self.grid.update()
            if self.grid.current is not None and not self.outcome:
                self._show_chosen()
        is_outdated = self._is_outdated(shown)
        state = self._why_cut or _("{seconds:.1f} s").format(seconds=shown.seconds)
        if self._ticket and shown.failing and all(shown.outcomes):
            state = _("Looking for the smallest case that fails…")
        elif self._ticket:
            state = _("{done:,} of {count:,} have run").format(done=len(shown.ended), count=len(shown.cases))
        elif is_outdated:
            state = _("The config, the kernel or the reference has changed since this sweep.")
        is_green = shown.passed and shown.checked.operator is None and not is_outdated
        tone = "bad" if shown.failing else "good" if is_green else "muted"
        verdict = shown.headline, "\n".join([shown.subject, state, *shown.notes]), tone
        if verdict != self._verdict:
            self._verdict = verdict
            self.legend.setText("    ".join(f"{SYMBOLS[status]} {name}" for status, name in shown.statuses.items()))
            self.findings.show_verdict(*verdict)
            self.grid.update()

    def _is_outdated(self, shown: Sweep) -> bool:
        now, then = self.session.checked, shown.checked
        is_same = now and (now.chip, now.cores, now.kernel) == (then.chip, then.cores, then.kernel)
        return not (now and is_same and now.document.text in (then.document.text, self._opened_text)) or bool(
            changed_files(shown.made_from)
        )

    def _show_chosen(self) -> None:
        if self.sweep and (index := self.grid.current) is not None:
            self.show_outcome(self.sweep.outcomes[index])
            centre = self.grid.cells[index].center()
            self.scroller.ensureVisible(centre.x(), centre.y())

    def _open_shown(self) -> None:
        if self.outcome:
            self.open_case(self.outcome)

    def _save_shown(self) -> None:
        if self.outcome:
            self.save_case(self.outcome)

    @property
    def _folder(self) -> Path:
        return Path.cwd() if self.session.untitled else self.session.document.path.parent

    def _sweep_file(self) -> None:
        name, _filter = QFileDialog.getOpenFileName(
            self, _("An msopst or ATK case file"), str(self._folder), "JSON (*.json)"
        )
        if name:
            self.start(Path(name))

    def _write_cases(self) -> None:
        assert self.sweep
        if name := QFileDialog.getExistingDirectory(self, _("An empty folder for the cases"), str(self._folder)):
            cases = [each.case for each in self.sweep.ended if each.status != "refused"]
            job = in_child_process(
                partial(write_cases, cases, Path(name), self.sweep.checked), name, self.session.printed.emit
            )
            self._write(Path(name), job)

    def _write_report(self) -> None:
        assert self.sweep
        if file := self._file_to_save("sweep.html", "HTML (*.html)"):
            self._write(file, write_sweep_report(file, self.sweep))

    def _file_to_save(self, suggested: str, kinds: str) -> Path | None:
        name, _filter = QFileDialog.getSaveFileName(self, _("Save as"), str(self._folder / suggested), kinds)
        if not name or Path(name).suffix:
            return Path(name) if name else None
        file = Path(name).with_suffix(Path(suggested).suffix)  # the dialog has asked only about the name as typed
        return (
            file
            if not exists(file) or confirm(self, _("{file} exists already. Replace it?").format(file=file))
            else None
        )

    def _write(self, path: Path, job: Job[object]) -> None:
        self.session.runner.start(
            f"write {path}", job, lambda _result: self.session.said.emit(_("Wrote {file}").format(file=path))
        )
