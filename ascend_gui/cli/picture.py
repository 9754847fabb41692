"""A small heatmap in the terminal."""

import shutil
import sys

import numpy as np

from ascend_gui.cli.terminal import finish_visibly, say
from ascend_gui.diff.pictures.colours import Scale, marks_in, top_mark
from ascend_gui.diff.pictures.layers import ErrorLayer
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import whole_raster
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.i18n import _

_LINES, _COLUMNS = 16, 64
_MARGIN = 14  # columns kept for the numbers of the rows


def say_heatmap(comparison: Comparison) -> None:
    plane = Plane.overview(comparison.pair.layout)
    columns = min(_COLUMNS, max(shutil.get_terminal_size().columns - _MARGIN, 8))
    raster = finish_visibly(whole_raster(ErrorLayer(comparison, only_failing=True), plane, _LINES, columns))
    scale = Scale.covering([raster]) if comparison.mismatches > comparison.elements / 2 else Scale(0, 0)
    caption = _("Map of {rows:,} rows by {columns:,} columns, {down:,} by {across:,} to a cell; {key}").format(
        rows=plane.height,
        columns=plane.width,
        down=raster.rows.step,
        across=raster.columns.step,
        key="; ".join(f"{mark.symbol} {_(mark.name)}" for mark in marks_in(raster, scale)),
    )
    say(f"  {caption}")
    width, digits = 2 if 2 * len(raster.columns) <= columns else 1, len(str(raster.rows[-1]))
    shades = scale.failing_shades(raster) if scale.steps else np.full(raster.marks.shape, -1)
    for row, marks, row_shades in zip(raster.rows, scale.marks(raster).tolist(), shades.tolist(), strict=True):
        cells = [_cell(flags, scale, shade) for flags, shade in zip(marks, row_shades, strict=True)]
        _say_row(f"  {row:>{digits}} ", cells, width)


def _say_row(margin: str, cells: list[tuple[str, str]], width: int) -> None:
    if not sys.stdout.isatty():
        say((margin + "".join(symbol.ljust(width) for symbol, _style in cells)).rstrip())
        return
    from rich.console import Console
    from rich.text import Text

    Console().print(Text.assemble(margin, *((symbol.ljust(width), style) for symbol, style in cells)), soft_wrap=True)


def _cell(flags: int, scale: Scale, shade: int) -> tuple[str, str]:
    """A cell's symbol and style. Only marks have a colour, so the map suits dark and light terminals."""
    if mark := top_mark(flags) if shade < 0 else scale.failing_marks[shade]:
        return mark.symbol, f"{'#ffffff' if 0 <= shade < 3 else '#000000'} on {mark.colour}"
    return "." if flags else " ", "dim"
