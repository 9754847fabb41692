"""A sweep as one self-contained HTML page."""

from pathlib import Path
from typing import Any

from ascend_gui.jobs import Job
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.workflows.compare.report import write_report
from ascend_gui.workflows.compare.table import Table, TableRow
from ascend_gui.workflows.sweep.grid import SYMBOLS, grid_of, wrapped
from ascend_gui.workflows.sweep.results import Sweep

_COLUMNS = 24


def write_sweep_report(path: Path, sweep: Sweep) -> Job[None]:
    values: dict[str, Any] = {
        "sweep": sweep,
        "groups": sweep.groups(),
        "blocks": wrapped(grid_of(sweep), _COLUMNS // 3 if sweep.lists_shapes else _COLUMNS),
        "symbols": SYMBOLS,
        "names": sweep.statuses,
    }
    rows = [
        TableRow(each.case.title, each.status, format_shape(each.case.shape), message=each.message)
        for each in sweep.ended
    ]
    return write_report(path, [], Table(rows=rows), "sweep.html.jinja", **values)
