"""A comparison as files to pass on: one self-contained HTML page, or the failing runs as CSV."""

import base64
import csv
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ascend_gui.bundled import resource
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.mismatches import FailingRun, failing_runs, first_runs, run_headings, run_row
from ascend_gui.emulator.machine.hazards.findings import Hazard, errors_among
from ascend_gui.files import exporting
from ascend_gui.i18n import _, language
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.filetypes.members import member_label
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.text import number_text, tensor_text
from ascend_gui.version import __version__
from ascend_gui.workflows.compare.error_plot import ErrorPlot
from ascend_gui.workflows.compare.report_maps import maps_of, worst_elements, zoom_to
from ascend_gui.workflows.compare.table import Table, TableRow, headings

_LISTED_RUNS, _LISTED_WORST = 50, 20
# These keep a page below about 10 MB, whatever was compared.
_MOST_CELLS = 200_000  # whose values the page holds
_MOST_DRAWN, _MOST_SECTIONS, _MOST_ROWS, _MOST_CHARACTERS = 12, 200, 3000, 300
_NOTEBOOK_ROWS = 30
_PLOT = 1000, 150  # the units of the plot's area, across and down


class Reservation(NamedTuple):
    """Why a Pass is not the whole answer. It is shown in grey, in place of the green Pass."""

    headline: str
    reason: str = ""


@dataclass(frozen=True)
class Section:
    source: str  # what made the actual
    comparison: Diagnosis | None
    notes: Sequence[str] = ()
    reservation: Reservation | None = None
    headline: str = ""  # of a verdict that comes from no comparison
    hazards: Sequence[Hazard] = ()  # likewise


def sections_of_table(table: Table) -> list[Section]:
    """One for each row that kept its diagnosis. The first divergence leads."""
    rows = sorted((row for row in table.rows if row.diagnosis), key=lambda row: row is not table.divergence)
    return [Section(row.name, row.diagnosis) for row in rows]


def write_table_report(path: Path, table: Table) -> Job[None]:
    return write_report(path, sections_of_table(table), table)


def write_report(
    path: Path,
    sections: Sequence[Section],
    table: Table | None = None,
    template: str = "report.html.jinja",
    **values: object,
) -> Job[None]:
    """Several sections get a table above them. In it, a row links to the section that has its diagnosis."""
    if table is None and len(sections) > 1:
        table = Table(rows=[_row_of(section) for section in sections])
    urgent = sorted(sections, key=lambda section: bool(section.comparison and section.comparison.passed))
    drawn = [id(section) for section in urgent if section.comparison][:_MOST_DRAWN]
    shares = [len(drawn) if number == 0 else 1 for number in range(len(drawn))]  # the first gets half of the cells
    cells = {key: _MOST_CELLS * share // sum(shares) for key, share in zip(drawn, shares, strict=True)}
    kept = {id(section) for section in urgent[:_MOST_SECTIONS]}
    details: list[dict[str, Any]] = []
    for section in (section for section in sections if id(section) in kept):
        job = _details(section, cells.get(id(section)))
        details.append((yield from subjob(job, len(details) / len(kept), (len(details) + 1) / len(kept))))
    script = resource("report.js").read_text(encoding="utf-8")
    page = _render(
        template,
        **values,
        sections=details,
        table=table and _table_details(table, _MOST_ROWS, details),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        language=language().replace("_", "-"),
        footer=f"Ascend GUI {__version__} · {datetime.now().isoformat(' ', 'seconds')}",
    )
    with exporting(path, "html") as stream:
        stream.write(page.encode("utf-8", "backslashreplace"))


def notebook_html(sections: Sequence[Section], table: Table | None = None) -> Job[str]:
    """A fragment with pictures, and with no script or style sheet, which a notebook would drop or apply to all."""
    details = []
    for section in sections:
        details.append((yield from _details(section, 0)))
    return _render("notebook.html.jinja", sections=details, table=table and _table_details(table, _NOTEBOOK_ROWS, []))


def write_failing_runs(path: Path, comparison: Comparison) -> Job[None]:
    # The BOM is how a spreadsheet learns that translated headings are UTF-8.
    with exporting(path, "csv") as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        table = csv.writer(text)
        table.writerow([*run_headings(), _("Flat index")])
        for found in failing_runs(comparison):
            if isinstance(found, FailingRun):
                table.writerow([*map(_as_value, run_row(comparison, found)), found.start])
            else:
                yield found
        text.detach()


def _as_value(cell: str) -> str:
    """A spreadsheet would take -inf, or a complex number that begins with a minus, for a formula."""
    return f"({cell})" if cell[0] == "-" and cell[-1] in "fj" else cell


def _render(template: str, **values: Any) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(resource(template).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(words=_words(), **values)


def _words() -> dict[str, Any]:
    return {
        "title": _("Comparison report"),
        "metrics": _("Metrics"),
        "runs": _("First failing runs"),
        "run_headings": run_headings(),
        "worst": _("Worst elements"),
        "worst_headings": [_("Element"), _("Actual"), _("Golden"), _("Absolute error")],
        "headings": headings(),
        "filter": _("Filter by name"),
        "only_failing": _("Only failing"),
        "fit": _("Show all"),
        "regions": _("Zoom to"),
        "slice": _("Slice"),
        "extremes": _("Largest of several elements"),
        "hint": _("Drag to zoom, double-click to show all, and point at a cell for its values."),
    }


def _row_of(section: Section) -> TableRow:
    if not (comparison := section.comparison):
        status = "hazard" if errors_among(section.hazards) else "uncompared"
        return TableRow(section.source, status, message=" ".join([section.headline, *section.notes]).strip())
    row = TableRow.of(section.source, comparison, diagnosis=comparison)
    if row.passes and section.reservation:
        return replace(row, status="reserved", message=" ".join(section.reservation))
    return row


def _table_details(table: Table, most: int, sections: list[dict[str, Any]]) -> dict[str, Any]:
    anchors = {id(each["comparison"]): number for number, each in enumerate(sections) if each["comparison"]}
    plot, (width, height) = ErrorPlot.of(table.rows), _PLOT

    def down(level: float) -> float:
        return round(height * (plot.top - level) / (plot.top - plot.bottom), 1)

    rows = [
        {
            "number": number,
            "cells": [text[:_MOST_CHARACTERS] for text in (*row.cells(), row.message)],
            "error": -1 if row.error is None else min(row.error, 1e308),
            "passes": row.passes,
            "is_divergence": row is table.divergence,
            "section": anchors.get(id(row.diagnosis)),
            "point": number in plot.heights
            and (round(width * (number + 0.5) / len(table.rows), 1), down(plot.heights[number])),
        }
        for number, row in table.most_telling(most)
    ]
    notes = list(table.notes)
    if left_out := len(table.rows) - len(rows):
        notes.append(_("{count:,} more rows are left out. The JSON has all.").format(count=left_out))
    if table.order and sum(bool(row.record and not row.passes) for row in table.rows) > len(sections) > 0:
        notes.append(_("Only the first failing tensors are drawn. For another, give its name with --key."))
    ticks = [(down(level), text) for level, text in plot.ticks] if len(plot.heights) > 2 else []
    return {"summary": table, "rows": rows, "notes": notes, "ticks": ticks}


def _details(section: Section, most_cells: int | None) -> Job[dict[str, Any]]:
    """With None for `most_cells` it gets no pictures."""
    comparison = section.comparison
    if comparison is None:
        return {
            "comparison": None,
            "sides": section.source,
            "headline": section.headline or _("Not compared"),
            "tone": "fail" if errors_among(section.hazards) else "",
            "hazards": section.hazards,
            "notes": section.notes,
        }
    pair, reservation = comparison.pair, section.reservation if comparison.passed else None
    golden = member_label(str(pair.golden.path), pair.golden.member) if pair.golden.path else pair.golden.label
    return {
        "comparison": comparison,
        "headline": reservation.headline if reservation else comparison.headline,
        "tone": "" if reservation else "pass" if comparison.passed else "fail",
        "sides": _("{actual} against {golden}").format(actual=section.source, golden=golden),
        "tensor": tensor_text(pair.actual),
        "notes": [*filter(None, [reservation and reservation.reason]), *section.notes, *comparison.notes],
        "causes": [
            (comparison.cause_headline(cause), cause.summary, _("Try: {fix}").format(fix=cause.fix))
            for cause in comparison.causes
        ],
        "maps": None if most_cells is None else (yield from _maps(comparison, most_cells)),
    }


def _maps(comparison: Comparison, most_cells: int) -> Job[dict[str, Any]]:
    """The pictures, and the lists whose rows zoom to an element in them."""
    pair, worst = comparison.pair, (yield from worst_elements(comparison, _LISTED_WORST))
    maps = yield from maps_of(comparison, worst, most_cells)
    runs, plane = (yield from subjob(first_runs(comparison, _LISTED_RUNS), 1, 1)), maps["plane"]
    caption = _("{rows:,} rows by {columns:,} columns. Each cell shows the worst element that it covers.")
    return maps | {
        "caption": caption.format(rows=plane.height, columns=plane.width),
        "runs": [(zoom_to(plane, run.start), run_row(comparison, run)) for run in runs],
        "worst": [
            (
                zoom_to(plane, place),
                [
                    format_shape(pair.layout.position(place)),
                    number_text(actual, pair.actual.dtype),
                    number_text(golden, pair.golden.dtype),
                    f"{error:.4g}",
                ],
            )
            for place, actual, golden, error in worst
        ],
    }
