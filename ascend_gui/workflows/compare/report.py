"""A comparison as files to pass on: one self-contained HTML page, or the failing runs as CSV."""

import base64
import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ascend_gui.bundled import resource
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.pictures.colours import Scale, marks_in, paint
from ascend_gui.diff.pictures.layers import ErrorLayer, Layer, ValueLayer
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import Raster, whole_raster
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.mismatches import FailingRun, failing_runs, first_runs, run_headings, run_row
from ascend_gui.files import exporting
from ascend_gui.i18n import _, language
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.text import tensor_text
from ascend_gui.version import __version__

_LISTED_RUNS = 50
_PIXELS = 128, 256  # down and across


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


def write_report(path: Path, sections: Sequence[Section]) -> Job[None]:
    from jinja2 import Environment, StrictUndefined

    details = []
    for number, section in enumerate(sections):
        details.append((yield from subjob(_details(section), number / len(sections), (number + 1) / len(sections))))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(resource("report.html.jinja").read_text(encoding="utf-8")).render(
        sections=details,
        language=language().replace("_", "-"),
        title=_("Comparison report"),
        footer=f"Ascend GUI {__version__} · {datetime.now().isoformat(' ', 'seconds')}",
    )
    with exporting(path, "html") as stream:
        stream.write(page.encode("utf-8", "backslashreplace"))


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


def _details(section: Section) -> Job[dict[str, Any]]:
    comparison = section.comparison
    if comparison is None:
        return {
            "comparison": None,
            "sides": section.source,
            "headline": section.headline or _("Not compared"),
            "notes": section.notes,
        }
    reservation = section.reservation if comparison.passed else None
    pair, plane = comparison.pair, Plane.overview(comparison.pair.layout)
    layers: dict[str, Layer] = {
        _("Absolute error"): ErrorLayer(comparison),
        _("Actual"): ValueLayer(pair.actual),
        _("Golden"): ValueLayer(pair.golden),
    }
    rasters = []
    for number, layer in enumerate(layers.values()):
        job = whole_raster(layer, plane, *_PIXELS)
        rasters.append((yield from subjob(job, number / len(layers), (number + 1) / len(layers))))
    of_errors, of_values = Scale.covering(rasters[:1]), Scale.covering(rasters[1:])
    runs = yield from subjob(first_runs(comparison, _LISTED_RUNS), 1, 1)
    return {
        "comparison": comparison,
        "headline": reservation.headline if reservation else comparison.headline,
        "tone": "" if reservation else "pass" if comparison.passed else "fail",
        "sides": _("{actual} against {golden}").format(
            actual=section.source, golden=pair.golden.path or pair.golden.label
        ),
        "tensor": tensor_text(pair.actual),
        "notes": [*filter(None, [reservation and reservation.reason]), *section.notes, *comparison.notes],
        "causes": [
            (comparison.cause_headline(cause), cause.summary, _("Try: {fix}").format(fix=cause.fix))
            for cause in comparison.causes
        ],
        "pictures": list(map(_picture, layers, rasters, (of_errors, of_values, of_values))),
        "caption": _("{rows:,} rows by {columns:,} columns. Each cell shows the worst element that it covers.").format(
            rows=plane.height, columns=plane.width
        ),
        "metrics_title": _("Metrics"),
        "runs_title": _("First failing runs"),
        "headings": run_headings(),
        "runs": [run_row(comparison, run) for run in runs],
    }


def _picture(title: str, raster: Raster, scale: Scale) -> dict[str, Any]:
    return {
        "title": title,
        "image": _data_url(paint(raster, scale)),
        "ramp": _data_url(scale.ramp(128)[None]),
        "limits": [f"{limit:.4g}" for limit in (scale.low, scale.high)],
        "marks": [(mark.colour, _(mark.name)) for mark in marks_in(raster)],
    }


def _data_url(pixels: Array) -> str:
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
