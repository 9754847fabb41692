"""The right values, stored in another order of axes."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, with_fill
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.places import Places
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout
from ascend_gui.tensors.shapes import format_shape


class _View(NamedTuple):
    """One side is stored in `layout`, and the other in plain rows."""

    layout: Layout
    is_actual: bool

    def origin(self, at: Array) -> Array:
        layout = self.layout
        if not self.is_actual:
            return np.asarray(layout.offset(np.unravel_index(at, layout.shape)))
        return np.where(layout.is_data(at), np.ravel_multi_index(layout.position(at), layout.shape, "clip"), -1)


def detect(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    if evidence.spread.fails.mean() < 0.2:
        return None
    for views in (_named(evidence), _swaps(evidence, places, moves)) if not evidence.fill else ():
        for view in moves.promising(views, _View.origin):
            if explains := moves.explained_by(view.origin, known=0.1):
                return _claim(evidence, view, explains)
    return _first_fractals_only(evidence, places)


def _named(evidence: Evidence) -> Iterator[_View]:
    declared = evidence.pair.actual.layout
    shapes = [declared.shape] if declared else dict.fromkeys([evidence.pair.shape, evidence.shape])
    for shape in (shape for shape in shapes if math.prod(shape) == evidence.size):
        names = ["FRACTAL_NZ", "FRACTAL_ZZ", "FRACTAL_ZN"] * (len(shape) > 1) + ["NC1HWC0", "FRACTAL_Z"] * (
            len(shape) == 4
        )
        layouts = [Layout.of(name, shape, c0) for name in names for c0 in dict.fromkeys((evidence.block, FRACTAL_ROWS))]
        # One that is mostly filler is just a row pitch.
        layouts = [layout for layout in layouts if layout.size < 4 * evidence.size]
        fixed = max(len(shape) - 4, 0)
        orders = list(itertools.permutations(range(fixed, len(shape))))[1:]
        layouts += [Layout.transposed(shape, (*range(fixed), *order)) for order in orders]
        yield from (_View(layout, is_actual) for is_actual in (True, False) for layout in layouts)


def _swaps(evidence: Evidence, places: Places, moves: Moves) -> Iterator[_View]:
    """Whatever the shape: [batch, m, n, piece] stored as [batch, n, m, piece].

    The first piece is in place, and the second comes from n pieces on.
    """
    size, start = evidence.size, evidence.stretches[0]
    for piece in (
        piece for piece in places.first_starts if size % piece == 0 and piece < start.at.size and not start.at[0]
    ):
        counts = np.array([n for n in evidence.divisors if n > 1 and size % (n * piece) == 0 and n * piece < size], int)
        second = start.where(np.full(counts.size, piece))
        for n in counts[moves.held(second, counts * piece)[1]][:8].tolist():
            for m in reversed([m for m in evidence.divisors if m > 1 and size % (m * n * piece) == 0]):
                batch = [size // (m * n * piece)] * (size > m * n * piece)
                if piece in (evidence.block, FRACTAL_ROWS) and m % FRACTAL_ROWS == 0:
                    yield _View(Layout.of("FRACTAL_NZ", (*batch, m, n * piece), piece), True)
                elif piece in (evidence.block, FRACTAL_ROWS) and n % FRACTAL_ROWS == 0:
                    yield _View(Layout.of("FRACTAL_NZ", (*batch, n, m * piece), piece), False)
                else:
                    shape, first = (*batch, m, n, *[piece] * (piece > 1)), len(batch)
                    order = (*range(first), first + 1, first, *range(first + 2, len(shape)))
                    yield _View(Layout.transposed(shape, order), True)


def _claim(evidence: Evidence, view: _View, explains: float) -> Claim:
    layout, pair = view.layout, evidence.pair
    if layout.name == "transposed":
        title = _("View as transposed")
        summary = (
            _("The actual is the golden transposed: it holds the axes of {shape} in the order {order}.")
            if view.is_actual
            else _("The golden is the actual transposed: it holds the axes of {shape} in the order {order}.")
        )
    else:
        title = _("View as {format}").format(format=layout.name)
        summary = (
            _("The values are right, but the actual is stored as {format} {storage} and the golden as plain {shape}.")
            if view.is_actual
            else _(
                "The values are right, but the golden is stored as {format} {storage} and the actual as plain {shape}."
            )
        )
    summary = summary.format(
        format=layout.name,
        shape=format_shape(layout.shape),
        storage=format_shape(layout.storage),
        order=format_shape(np.argsort(layout.order).tolist()),
    )
    laid_out, plain = (pair.actual, pair.golden) if view.is_actual else (pair.golden, pair.actual)
    sides = replace(laid_out, shape=layout.storage, layout=layout), replace(plain, shape=layout.shape, layout=None)
    theory = Theory(title, *(sides if view.is_actual else sides[::-1])) if layout.size == evidence.size else None
    fix = _("Check the output's format and any transpose flag, or convert on the way out (nz2nd in Fixpipe).")
    return Claim(Strength.VALUES, explains, summary, fix, theory=theory)


def _first_fractals_only(evidence: Evidence, places: Places) -> Claim | None:
    for row in (row for row in places.rows if row > 2 * FRACTAL_ROWS and evidence.size % row == 0):

        def region(at: Array, row: int = row) -> Array:
            return np.asarray(at % row >= FRACTAL_ROWS)

        if FRACTAL_ROWS in places.first_starts and (explains := places.explained_by(region, odds=1e12)):
            place = _("Only the first 16 columns of each row of {row:,} are right: one column of fractals.")
            fix = _("Check the stride between columns of fractals (srcStride in Fixpipe): it counts the padded rows.")
            is_lanes = evidence.fill and row <= 8 * evidence.block and row.bit_count() == 1
            strength = Strength.SIGNATURE if is_lanes else Strength.VALUES
            return Claim(strength, explains, with_fill(evidence, place.format(row=row)), fix, region)
    return None
