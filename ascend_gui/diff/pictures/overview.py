"""The picture of a whole plane. The scan draws the first one, so that the data is read only once."""

import threading
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from ascend_gui.diff.pictures.layers import ErrorLayer, Layer, LayerCells, error_cells
from ascend_gui.diff.pictures.plane import Plane
from ascend_gui.diff.pictures.raster import Pyramid, Raster, whole_cells, whole_raster
from ascend_gui.diff.pictures.tiles import Tile
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.pair import Pair, aligned
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.diff.verdict.sides import JudgedChunks
from ascend_gui.jobs import Job
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.tensor import Tensor

_SIDE = 1024  # pixels
_drawn: WeakKeyDictionary[Pair, Raster] = WeakKeyDictionary()  # by the scan; kept as long as the pair is


def overview(layer: Layer, plane: Plane) -> Job[Pyramid]:
    match layer:
        case ErrorLayer(Comparison(pair=pair), measure="absolute", explained=None):
            if pair in _drawn and plane == Plane.overview(pair.layout):
                return Pyramid(_drawn[pair])
    return Pyramid((yield from whole_raster(layer, plane, _SIDE, _SIDE)))


def compare_and_draw(actual: Tensor, golden: Tensor, rule: Rule) -> Job[Comparison]:
    actual, golden = aligned(actual, golden)
    if actual.layout:  # the rows of its plane are not stored one after the other
        return (yield from compare(actual, golden, rule))
    plane = Plane.overview(actual.arrangement)
    raster, one_at_a_time = Raster.blank(*whole_cells(plane, _SIDE, _SIDE)), threading.Lock()

    def draw(chunks: range, judged: JudgedChunks) -> None:
        block = error_cells(actual, chunks, judged, "absolute")
        start, stop = chunks.start * CHUNK, min(chunks.stop * CHUNK, actual.size)
        for rows, columns in _tiles(raster, start, stop):
            skipped, shape = plane.offset(rows.start, columns.start) - start, (len(rows), len(columns))
            cells = LayerCells(*(array.ravel()[skipped:][: shape[0] * shape[1]].reshape(shape) for array in block))
            pixels = raster.pixels_of_errors(cells)
            with one_at_a_time:
                raster.add((rows, columns), pixels)

    comparison = yield from compare(actual, golden, rule, draw)
    if not comparison.pair.strict and not comparison.pair.lost:  # these fail more elements after the scan
        _drawn[comparison.pair] = raster
    return comparison


def _tiles(raster: Raster, start: int, stop: int) -> Iterator[Tile]:
    """The cells from `start` to `stop`, row after row. A tile that begins inside a pixel ends with that pixel."""
    width = raster.columns.stop
    while start < stop:
        row, column = divmod(start, width)
        if column or stop - start < width:
            height, length = 1, min(width - column, stop - start, -column % raster.columns.step or width)
        else:
            height, length = min((stop - start) // width, -row % raster.rows.step or stop), width
        yield range(row, row + height), range(column, column + length)
        start += height * length
