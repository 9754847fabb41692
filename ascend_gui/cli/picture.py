"""A small heatmap in the terminal."""

import shutil
import sys

from ascend_gui.cli.terminal import finish_visibly, say
from ascend_gui.diff.colours import Scale, marks_in, paint, top_mark
from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.layers import Errors
from ascend_gui.diff.plane import Plane
from ascend_gui.diff.raster import Raster, whole_raster
from ascend_gui.i18n import _

_LINES, _COLUMNS = 16, 64


def say_heatmap(comparison: Comparison) -> None:
    plane = Plane.overview(comparison.pair.layout)
    columns = min(_COLUMNS, max(shutil.get_terminal_size().columns - 14, 8))
    raster = finish_visibly(whole_raster(Errors(comparison, only_failing=True), plane, _LINES, columns))
    say(
        "  "
        + _("Map of {rows:,} rows by {columns:,} columns, {down:,} by {across:,} to a cell; {key}").format(
            rows=plane.height,
            columns=plane.width,
            down=raster.rows.step,
            across=raster.columns.step,
            key=", ".join(f"{mark.symbol} {_(mark.name)}" for mark in marks_in(raster)),
        )
    )
    _say_cells(raster, width=2 if 2 * len(raster.columns) <= columns else 1)


def _say_cells(raster: Raster, width: int) -> None:
    colours = paint(raster, Scale(0, 0))
    for row, flags, pixels in zip(raster.rows, raster.marks.tolist(), colours, strict=True):
        cells = [(mark.symbol if (mark := top_mark(each)) else "." if each else " ").ljust(width) for each in flags]
        margin = f"{row:>{len(str(raster.rows[-1])) + 2}} "
        if sys.stdout.isatty():
            from rich.console import Console
            from rich.text import Text

            styles = [f"#667085 on #{pixel[:3].tobytes().hex()}" if pixel[3] else "" for pixel in pixels]
            Console().print(Text.assemble(margin, *zip(cells, styles, strict=True)), soft_wrap=True)
        else:
            say((margin + "".join(cells)).rstrip())
