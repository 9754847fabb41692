"""An actual tensor and its golden, judged element by element."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.diff.verdict.baseline import extra_tolerance, noisier, trusted_baseline
from ascend_gui.diff.verdict.criteria import STANDARDS, Criterion, Default, Msopst, criterion_for, default_atol
from ascend_gui.diff.verdict.drift import least_measured, mark_drift
from ascend_gui.diff.verdict.local_scale import LocalScale
from ascend_gui.diff.verdict.lost_lines import Lines, mark_lost
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.sides import JudgedChunks, Sides, count, prepare, take
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.boxes import CHUNK, Chunks
from ascend_gui.tensors.dtypes import BOOL, Array, DType
from ascend_gui.tensors.gather import filler, read_values
from ascend_gui.tensors.layouts import Layout, axis_order
from ascend_gui.tensors.logical_order import in_logical_order
from ascend_gui.tensors.shapes import Shape, format_shape
from ascend_gui.tensors.tensor import Tensor

SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
_DOUBT = 2.0**-18  # an error this close to its limit, relative to its size, is judged again in float64


class JudgedRange(NamedTuple):
    """Neighbouring elements and their verdicts, as flat arrays."""

    actual: Array
    golden: Array
    error: Array  # 0 where both hold the same NaN or infinity, else infinite where either holds one
    fails: Array


@dataclass(frozen=True, eq=False)
class Pair:
    """Both tensors are stored alike; flat indices are places in that storage."""

    actual: Tensor
    golden: Tensor
    rule: Rule
    criterion: Criterion
    local_scale: LocalScale | None
    baseline: Tensor | None = None
    strict: bool = False  # the criterion found an overall error, so elements that are only off fail too
    lost: tuple[Lines, ...] = ()

    @classmethod
    def of(cls, actual: Tensor, golden: Tensor, rule: Rule) -> "Pair":
        actual, golden = aligned(actual, golden)
        dtype = rule.judge_as or actual.dtype
        scale = LocalScale.of(rule.typical or golden) if rule.name == "default" and dtype.name in STANDARDS else None
        criterion = criterion_for(rule, dtype, scale.cap if scale else 0)
        if not rule.baseline or not scale or criterion.is_exact:
            return cls(actual, golden, rule, criterion, scale)
        actual, baseline = aligned(actual, rule.baseline)
        actual, golden = aligned(actual, golden)
        return cls(actual, golden, rule, criterion, LocalScale.of(rule.typical or golden), baseline)

    @property
    def dtype(self) -> DType:
        """The dtype that the actual is judged as."""
        return self.criterion.dtype

    @property
    def shape(self) -> Shape:
        return self.actual.shape

    @property
    def layout(self) -> Layout:
        return self.actual.arrangement

    @property
    def rtol(self) -> float:
        return self.criterion.rtol

    @property
    def is_exact(self) -> bool:
        return self.criterion.is_exact

    def judge_range(self, start: int, stop: int) -> JudgedRange:
        stop = min(stop, self.actual.size)
        first = min(start, self.actual.size - 1) // CHUNK
        judged = self.judge(range(first, max(first + 1, -(-stop // CHUNK))))
        wanted = slice(start - first * CHUNK, stop - first * CHUNK)
        return JudgedRange(
            *(array.ravel()[wanted] for array in (judged.actual, judged.golden, judged.error, judged.fails))
        )

    def judge(self, chunks: Chunks, *, wide: bool = False) -> JudgedChunks:
        """Judges these chunks as float64 would, but in float32 where that gives the same result."""
        actual, golden = (read_values(tensor, chunks) for tensor in (self.actual, self.golden))
        narrow = not wide and np.can_cast(actual.dtype, np.complex64) and np.can_cast(golden.dtype, np.complex64)
        with np.errstate(all="ignore"):
            judged = (narrow and self._judge(chunks, actual, golden, SINGLE)) or self._judge(
                chunks, actual, golden, DOUBLE
            )
        assert judged
        return judged

    def _judge(self, chunks: Chunks, actual: Array, golden: Array, precision: np.dtype[Any]) -> JudgedChunks | None:
        criterion, ignored = self.criterion, filler(self.actual.layout, chunks)
        seen = [actual, golden]
        if isinstance(criterion, Msopst) and not np.iscomplexobj(actual[0] + golden[0]):  # as msopst does
            seen = [side.astype(SINGLE, copy=False) for side in seen]
        sides = prepare(seen[0], seen[1], precision, ignored, self.actual.blur + self.golden.blur)
        if precision == SINGLE and math.isinf(sides.largest_error + sides.largest_size):
            return None
        scale = self.local_scale.of_chunks(chunks, sides) if self.local_scale else None
        atol = default_atol(self.dtype, scale) if scale is not None and criterion.atol is None else criterion.atol or 0
        judged = JudgedChunks(actual, golden, sides, np.zeros(actual.shape, bool), float(np.max(atol)))
        baseline = None
        if self.baseline and scale is not None:
            baseline = trusted_baseline(read_values(self.baseline, chunks), sides, scale)
            atol = atol + extra_tolerance(baseline, scale)
            if isinstance(criterion, Default) and not criterion.is_loosened and not self.rule.typical:
                judged.noisier = noisier(sides, baseline, scale, self.dtype)
        if sides.largest_error:
            places = self._notable(sides)
            if not self._judge_errors(judged, places, atol):
                return None
            if isinstance(criterion, Default) and scale is not None:
                mark_drift(judged, places, baseline, least_measured(scale, self.dtype), criterion)
                mark_lost(judged, places, chunks, self.lost, self.dtype)
            if baseline and self.strict and judged.noisier is not None:
                judged.fails |= (sides.error > 2 * baseline.error) & judged.noisier[:, None]
            if criterion.has_margin and not judged.fails.any():
                judged.used = _used(sides, criterion, atol)
        if sides.broken is not None:
            judged.fails |= sides.broken
        if self.actual.fails_unwritten and (unwritten := self.actual.unwritten) is not None:
            is_unwritten = read_values(Tensor(BOOL, self.shape, unwritten.view(np.uint8)), chunks).astype(bool)
            judged.fails |= is_unwritten if ignored is None else is_unwritten & ~ignored
        if self.rule.name == "exact" and criterion.is_exact and self.actual.dtype is self.golden.dtype:
            judged.fails |= _opposite_zeros(sides)
        return judged

    def _notable(self, sides: Sides) -> Array | None:
        """The flat places of the errors that are not harmless, or None if they are many. A healthy result has few."""
        harmless = self.criterion.harmless
        # Beside the large part of a complex number, the other part's error can vanish from the quotient.
        is_notable = sides.relative > harmless * (1 - _DOUBT) if harmless else sides.error > 0
        return np.flatnonzero(is_notable) if count(is_notable) < is_notable.size / 8 else None

    def _judge_errors(self, judged: JudgedChunks, places: Array | None, atol: Array | float) -> bool:
        """Marks the elements that fail alone. Returns False if the precision is too low to decide."""
        criterion, sides = self.criterion, judged.sides
        if places is not None:
            if not places.size:
                return True
            sides, atol = sides.at(places), take(atol, places) if isinstance(atol, np.ndarray) else atol
        limit = criterion.slack(sides)
        judged.excess = float((sides.error - limit).max())
        limit += criterion.bound(atol)
        fails = sides.error > limit
        if sides.error.dtype == SINGLE and _in_doubt(limit, sides):
            return False
        if (off := criterion.off(sides)) is not None:
            judged.off = count(off)
            fails = fails | off if self.strict else fails
        if (fatal := criterion.fatal(sides, fails)) is not None:
            judged.fatal, fails = count(fatal), fails | fatal
        judged.fails.ravel()[slice(None) if places is None else places] = fails.ravel()
        return True


def _used(sides: Sides, criterion: Criterion, atol: Array | float) -> float:
    """The largest `error / (atol + rtol * size)`, in as few passes as it takes."""
    rtol = criterion.rtol or 1
    limit = sides.size + atol / rtol if criterion.rtol else np.zeros_like(sides.size) + atol
    np.divide(sides.error, limit, out=limit)
    return float(limit.max() if np.all(atol) else np.nanmax(limit)) / rtol


def _in_doubt(limit: Array, sides: Sides) -> bool:
    margin = np.subtract(limit, sides.error, out=limit)
    np.abs(margin, out=margin)
    margin *= 1 / _DOUBT
    return bool((margin < sides.error).any())


def _opposite_zeros(sides: Sides) -> Array:
    differ: Array = np.signbit(sides.actual.real) != np.signbit(sides.golden.real)
    return (
        differ | (np.signbit(sides.actual.imag) != np.signbit(sides.golden.imag))
        if np.iscomplexobj(sides.actual)
        else differ
    )


def _in_axis_order(golden: Tensor, actual: Tensor) -> Tensor:
    """Where both formats name their axes, the golden's are put in the order of the actual's."""
    if not golden.axis_names or actual.axis_names in ("", golden.axis_names):
        return golden
    order = axis_order(golden.axis_names, actual.axis_names)
    for side in (actual, golden):
        if len(side.arrangement.shape) != len(order):
            message = _("{format} needs a shape with the axes {axes}, not {shape}.")
            names = side.axis_names
            raise UserError(message.format(format=names, axes=", ".join(names), shape=format_shape(side.shape)))
    return replace(golden, layout=golden.arrangement.reordered(order), axis_names=actual.axis_names)


def aligned(actual: Tensor, golden: Tensor) -> tuple[Tensor, Tensor]:
    """A flat tensor takes the other's shape, and tensors of different layouts meet in logical order."""
    golden = _in_axis_order(golden, actual)
    first, second = actual.arrangement, golden.arrangement
    sizes = [[size for size in layout.shape if size != 1] for layout in (first, second)]
    if math.prod(first.shape) != math.prod(second.shape) or (min(map(len, sizes)) > 1 and sizes[0] != sizes[1]):
        raise UserError(
            _("{actual} is {first}, but {golden} is {second}. Check the dtype and shape of each.").format(
                actual=actual.label,
                golden=golden.label,
                first=f"{actual.dtype} {format_shape(first.shape)}",
                second=f"{golden.dtype} {format_shape(second.shape)}",
            )
        )
    if actual.layout and (first.storage, first.axes) == (second.storage, second.axes):
        return actual, replace(golden, layout=actual.layout)
    shape = max(first.shape, second.shape, key=len)
    return replace(in_logical_order(actual), shape=shape), replace(in_logical_order(golden), shape=shape)
