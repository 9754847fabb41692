"""An actual tensor and its golden, judged element by element."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.diff.verdict.criteria import STANDARDS, Criterion, Default, Msopst, criterion_for
from ascend_gui.diff.verdict.local_scale import LocalScale
from ascend_gui.diff.verdict.lost_lines import Lines, on_lines
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.sides import Sides, count, prepare
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.boxes import CHUNK, Chunks
from ascend_gui.tensors.dtypes import Array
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


@dataclass
class JudgedChunks:
    """Elements and their verdicts, as arrays with a row for each chunk."""

    actual: Array
    golden: Array
    sides: Sides
    fails: Array
    atol: float  # the largest used
    off: int = 0
    only_off: int = 0  # elements that are off but do not fail
    fatal: int = 0
    suspects: Array | None = None  # storage indices of zeros that are only off
    excess: float = 0  # the least atol that would pass all of these

    @property
    def error(self) -> Array:
        return self.sides.error if self.sides.broken is None else np.where(self.sides.broken, np.inf, self.sides.error)


@dataclass(frozen=True, eq=False)
class Pair:
    """Both tensors are stored alike; flat indices are places in that storage."""

    actual: Tensor
    golden: Tensor
    rule: Rule
    criterion: Criterion
    local_scale: LocalScale | None
    strict: bool = False  # the criterion found an overall error, so elements that are only off fail too
    lost: tuple[Lines, ...] = ()

    @classmethod
    def of(cls, actual: Tensor, golden: Tensor, rule: Rule) -> "Pair":
        actual, golden = aligned(actual, golden)
        is_scaled = rule.name == "default" and actual.dtype.name in STANDARDS
        scale = LocalScale.of(golden, actual.dtype) if is_scaled else None
        criterion = criterion_for(rule, actual.dtype, scale.ceiling if scale else 0)
        return cls(actual, golden, rule, criterion, scale if criterion.atol is None else None)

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
        atol = self.local_scale.atol(chunks, sides.size, sides.counted) if self.local_scale else criterion.atol or 0
        judged = JudgedChunks(actual, golden, sides, np.zeros(actual.shape, bool), float(np.max(atol)))
        if sides.largest_error and not self._judge_errors(judged, chunks, atol):
            return None
        if sides.broken is not None:
            judged.fails |= sides.broken
        if self.rule.name == "exact" and criterion.is_exact and self.actual.dtype is self.golden.dtype:
            judged.fails |= _opposite_zeros(sides)
        return judged

    def _judge_errors(self, judged: JudgedChunks, chunks: Chunks, atol: Array | float) -> bool:
        """Marks the failing elements. Returns False if the precision is too low to decide."""
        criterion, sides, places = self.criterion, judged.sides, None
        # Beside the large part of a complex number, the other part's error can vanish from the quotient.
        is_notable = sides.relative > criterion.harmless * (1 - _DOUBT) if criterion.harmless else sides.error > 0
        if not (notable := count(is_notable)):
            return True
        if notable < is_notable.size / 8:
            places = np.flatnonzero(is_notable)
            sides, atol = sides.at(places), atol.take(places // CHUNK) if isinstance(atol, np.ndarray) else atol
        limit = criterion.slack(sides)
        judged.excess = float((sides.error - limit).max())
        limit += criterion.bound(atol)
        fails = sides.error > limit
        if sides.error.dtype == SINGLE and _in_doubt(limit, sides):
            return False
        if (off := criterion.off(sides)) is not None:
            only_off = off > fails
            judged.off, judged.only_off = count(off), count(only_off)
            if isinstance(criterion, Default) and judged.only_off:
                among = np.flatnonzero(only_off & (sides.actual == 0))
                within = among if places is None else places[among]
                judged.suspects = np.asarray(chunks)[within // CHUNK] * CHUNK + within % CHUNK
                fails.ravel()[among[on_lines(self.lost, judged.suspects)]] = True
            fails = fails | off if self.strict else fails
        if (fatal := criterion.fatal(sides, fails)) is not None:
            judged.fatal, fails = count(fatal), fails | fatal
        judged.fails.ravel()[slice(None) if places is None else places] = fails.ravel()
        return True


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
