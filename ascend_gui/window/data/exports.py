"""Saving what the Data tab shows."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QFileDialog

from ascend_gui.files import exporting
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.window.data.canvas import Canvas
from ascend_gui.window.data.inspector import Inspector
from ascend_gui.window.data.many_tensors import ManyTensors
from ascend_gui.window.state.commands import Command
from ascend_gui.workflows.compare.report import Section, sections_of_table, write_failing_runs, write_report


class Exports:
    def __init__(self, picture: Canvas, inspector: Inspector, many: ManyTensors) -> None:
        self.many = many
        self.picture, self.inspector, self.session = picture, inspector, inspector.session

    def commands(self) -> list[Command]:
        return [
            Command("data.report", _("Export report…"), self.report, ("Ctrl+E",), self._can_report),
            Command("data.csv", _("Export mismatches as CSV…"), self.mismatches, enabled=self._can_export),
            Command("data.png", _("Export heatmap as PNG…"), self.heatmap, enabled=self._has_picture),
        ]

    def report(self) -> None:
        """Of a table, if one is open, with the pair on show first."""
        inspector, table, row = self.inspector, self.many.complete_table, self.many.row
        shown = inspector.diagnosed or inspector.comparison
        sections = [Section(inspector.actual_name, shown, inspector.notes, inspector.reservation)] if shown else []
        if table:
            sections = sections * (not row or not row.diagnosis) + sections_of_table(table)
        if path := self._ask("report.html", "HTML (*.html)"):
            self._write(path, write_report(path, sections, table))

    def mismatches(self) -> None:
        if (comparison := self.inspector.comparison) and (path := self._ask("mismatches.csv", "CSV (*.csv)")):
            self._write(path, write_failing_runs(path, comparison))

    def heatmap(self) -> None:
        png = QBuffer()
        self.picture.grab().save(png, "PNG")  # before the dialog, behind which a file may change
        if path := self._ask("heatmap.png", "PNG (*.png)"):
            self._write(path, _picture(path, bytes(png.data().data())))

    def _can_report(self) -> bool:
        return self.many.complete_table is not None if self.many.comparison else self._can_export()

    def _can_export(self) -> bool:
        return self.inspector.comparison is not None

    def _has_picture(self) -> bool:
        return self.picture.isVisible() and self.picture.is_drawn and self.inspector.opened_pair is not None

    def _ask(self, name: str, kind: str) -> Path | None:
        suggested = str(self.inspector.folder / name)
        chosen, _filter = QFileDialog.getSaveFileName(self.picture, _("Export"), suggested, kind)
        if not chosen:
            return None
        path, completed = Path(chosen), Path(chosen + Path(name).suffix)
        return path if path.suffix or completed.exists() else completed  # the dialog has not asked to replace that

    def _write(self, path: Path, job: Job[None]) -> None:
        said = self.session.said
        self.session.runner.start(f"export {path}", job, lambda _none: said.emit(_("Saved {file}").format(file=path)))


def _picture(path: Path, data: bytes) -> Job[None]:
    yield 0
    with exporting(path, "png") as stream:
        stream.write(data)
