"""The heatmaps of a report: an overview, and finer tiles where elements fail, within a fixed number of cells."""

import base64
import io
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.diff.pictures.colours import Scale, marks_in, paint, top_mark
from ascend_gui.diff.pictures.layers import ErrorLayer, Layer, ValueLayer, read_cells
from ascend_gui.diff.pictures.plane import Plane, main_axes
from ascend_gui.diff.pictures.raster import Raster, pixel_cells, rasterize, whole_cells
from ascend_gui.diff.verdict.comparison import SCAN_SLICE, Comparison
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import format_shape

_OVERVIEW = 128, 256  # pixels down and across; no more than a screen shows, so that none is dropped
_DETAIL = 64, 128  # of a tile of a region or a slice
_ZOOMED = 16, 48  # cells on show after a click on a region
_MOST_REGIONS = 8


class Element(NamedTuple):
    place: int  # in storage
    actual: Any
    golden: Any
    error: float


def worst_elements(comparison: Comparison, most: int) -> Job[list[Element]]:
    """Those with the largest errors: among the failing ones, if any fail."""
    found: list[Element] = []
    numbers = np.flatnonzero(comparison.slice_failures if comparison.mismatches else comparison.slice_errors).tolist()
    for number in sorted(numbers, key=lambda number: -comparison.slice_errors[number]):
        if len(found) == most and comparison.slice_errors[number] <= found[-1].error:
            break
        judged = comparison.judge_slice(number)
        places = np.flatnonzero(judged.fails if comparison.mismatches else judged.error)
        for at in places[np.argsort(-judged.error[places], kind="stable")[:most]].tolist():
            found.append(
                Element(number * SCAN_SLICE + at, judged.actual[at], judged.golden[at], float(judged.error[at]))
            )
        found = sorted(found, key=lambda element: -element.error)[:most]
        yield 0
    return found


def maps_of(comparison: Comparison, worst: Sequence[Element], most_cells: int) -> Job[dict[str, Any]]:
    """The overview's pictures for the page, and under `data` all that its script needs. No cells means no tiles."""
    pair, plane = comparison.pair, Plane.overview(comparison.pair.layout)
    layers: dict[str, Layer] = {
        _("Absolute error"): ErrorLayer(comparison),
        _("Actual"): ValueLayer(pair.actual),
        _("Golden"): ValueLayer(pair.golden),
    }
    axes = main_axes(pair.layout)
    slice_height = pair.layout.padded[axes[0]] if axes else plane.height
    centres = _failing_cells(comparison, plane, worst) if most_cells else []
    areas = _areas(plane, centres, slice_height, most_cells)
    tiles: list[list[Raster]] = []
    for number, area in enumerate(areas):
        tiles.append([])
        for layer in layers.values():
            tiles[-1].append(
                (yield from subjob(rasterize(layer, plane, *area), number / len(areas), (number + 1) / len(areas)))
            )
    of_errors, of_values = Scale.covering(tiles[0][:1]), Scale.covering(tiles[0][1:])
    scales = of_errors, of_values, of_values
    data = most_cells and {
        "height": plane.height,
        "width": plane.width,
        "shape": pair.layout.padded,
        "axes": axes,
        "sliceHeight": slice_height,
        "marks": {flags: _(mark.name) for flags in _flags_in(tiles) if (mark := top_mark(flags))},
        "tiles": [
            _tile(rasters, list(layers.values()), plane, scales, is_first=rasters is tiles[0]) for rasters in tiles
        ],
    }
    return {
        "pictures": list(map(_picture, layers, tiles[0], scales)),
        "regions": [
            (format_shape(pair.layout.position(plane.offset(*centre))), _edges(_around(centre, plane, _ZOOMED)))
            for centre in centres
        ],
        "slices": plane.height // slice_height,
        "plane": plane,
        "data": data,
    }


def zoom_to(plane: Plane, place: int) -> str:
    """The rows and columns around an element, for the page's script."""
    return _edges(_around(plane.cell(place) or (0, 0), plane, _ZOOMED))


def _failing_cells(comparison: Comparison, plane: Plane, worst: Sequence[Element]) -> list[tuple[int, int]]:
    """A cell in each of a few failing regions: the worst one, then others from all over the tensor."""
    if not comparison.mismatches:
        return []
    places, numbers = [element.place for element in worst[:1]], np.flatnonzero(comparison.slice_failures)
    for number in np.unique(_spread(numbers, _MOST_REGIONS)).tolist():
        failing = number * SCAN_SLICE + np.flatnonzero(comparison.judge_slice(number).fails)
        places += _spread(failing, max(_MOST_REGIONS // numbers.size, 1)).tolist()
    cells: list[tuple[int, int]] = []
    for row, column in filter(None, map(plane.cell, [*places, *(element.place for element in worst)])):
        if all(abs(row - y) > _ZOOMED[0] // 2 or abs(column - x) > _ZOOMED[1] // 2 for y, x in cells):
            cells.append((row, column))
    return cells[:_MOST_REGIONS]


def _spread(items: Array, count: int) -> Array:
    chosen: Array = items[np.linspace(0, items.size - 1, count).astype(int)]
    return chosen


def _areas(
    plane: Plane, centres: list[tuple[int, int]], slice_height: int, most_cells: int
) -> list[tuple[range, range]]:
    """The rows and columns of each tile. The first is the overview; later ones are drawn over earlier ones."""
    is_roomy = not most_cells or most_cells >= 2 * math.prod(_OVERVIEW)
    overview = whole_cells(plane, *(_OVERVIEW if is_roomy else _DETAIL))
    room = most_cells - len(overview[0]) * len(overview[1])
    if overview[0].step == overview[1].step == 1:
        return [overview]
    if plane.height * plane.width <= room and max(plane.height, plane.width) <= 16384:  # a browser's limit
        return [overview, (range(plane.height), range(plane.width))]
    regions = [_around(centre, plane, _DETAIL) for centre in centres]
    tops = dict.fromkeys(row - row % slice_height for row, _column in centres if slice_height < plane.height)
    columns = pixel_cells(0, plane.width, plane.width, _DETAIL[1])
    slices = [
        (range(top, top + slice_height, pixel_cells(0, slice_height, slice_height, _DETAIL[0]).step), columns)
        for top in tops
    ]
    kept = [*regions, *slices][: max(room, 0) // math.prod(_DETAIL)]
    return [overview, *kept[::-1]]


def _around(centre: tuple[int, int], plane: Plane, sizes: tuple[int, int]) -> tuple[range, range]:
    rows, columns = (
        range(start := max(min(middle - size // 2, whole - size), 0), min(start + size, whole))
        for middle, size, whole in zip(centre, sizes, (plane.height, plane.width), strict=True)
    )
    return rows, columns


def _edges(area: tuple[range, range]) -> str:
    return ",".join(f"{axis.start},{axis.stop}" for axis in area)


def _flags_in(tiles: list[list[Raster]]) -> set[int]:
    return {flags for rasters in tiles for flags in np.unique(rasters[0].marks).tolist()}


def _tile(
    rasters: list[Raster], layers: list[Layer], plane: Plane, scales: Sequence[Scale], *, is_first: bool
) -> dict[str, Any]:
    rows, columns = rasters[0][:2]
    is_exact = rows.step == columns.step == 1
    values = (
        [read_cells(layer, plane, rows, columns).values for layer in layers]
        if is_exact
        else [each.values for each in rasters]
    )
    values = [np.abs(each) if np.iscomplexobj(each) else each for each in values]
    element = "<f4" if all(np.can_cast(each.dtype, np.float32) for each in values) else "<f8"
    return {
        "rows": [rows.start, rows.stop, rows.step],
        "columns": [columns.start, columns.stop, columns.step],
        "isDouble": element == "<f8",
        "values": [_base64(each.astype(element).tobytes()) for each in values],
        "marks": _base64(rasters[0].marks.tobytes()),
        "images": [] if is_first else [_data_url(paint(*each)) for each in zip(rasters, scales, strict=True)],
    }


def _picture(title: str, raster: Raster, scale: Scale) -> dict[str, Any]:
    return {
        "title": title,
        "image": _data_url(paint(raster, scale)),
        "ramp": _data_url(scale.ramp(128)[None]),
        "limits": [f"{limit:.4g}" for limit in (scale.low, scale.high)],
        "marks": [(mark.colour, _(mark.name)) for mark in marks_in(raster, scale)],
    }


def _data_url(pixels: Array) -> str:
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return f"data:image/png;base64,{_base64(png.getvalue())}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
