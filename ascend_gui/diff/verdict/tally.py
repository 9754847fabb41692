"""The counts and sums of each slice of the scan, and the metrics that follow from them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.verdict.pair import SINGLE, Pair
from ascend_gui.diff.verdict.sides import JudgedChunks, Sides, Specials, count, in_steps, keep
from ascend_gui.tensors.dtypes import Array

_SAFE_SUMS = 1e-25, 1e30  # of squares, in float32


class Norms(NamedTuple):
    """Euclidean lengths, over the square root of the tensor's size so that they cannot overflow."""

    actual: float = 0
    golden: float = 0
    error: float = 0
    cosine: float = 0


@dataclass(slots=True)
class Tally:
    failures: int
    off: int
    fatal: int
    drifted: int
    noisier: int  # chunks, against the baseline
    filled: int  # chunks whose golden is not all zero
    used: float
    skipped: int
    nonzero: int
    specials: Specials
    suspects: Array | None
    atol: float
    excess: float
    max_abs: float
    norms: Norms
    score: float = 0
    max_rel: float = 0
    relative: float = 0
    max_ulp: float = 0
    beyond_1e3: int = 0
    beyond_5e3: int = 0


def tally(pair: Pair, chunks: range, judged: JudgedChunks) -> Tally:
    with np.errstate(all="ignore"):
        result = _tally(pair, judged)
        overflowed = judged.sides.error.dtype == SINGLE and math.isinf(result.relative + result.max_abs)
        return _tally(pair, pair.judge(chunks, wide=True)) if overflowed else result


def _tally(pair: Pair, judged: JudgedChunks) -> Tally:
    sides, failures = judged.sides, count(judged.fails)
    nonzero = sides.size > 0 if sides.has_zero else None
    result = Tally(
        failures=failures,
        off=judged.off,
        fatal=judged.fatal,
        drifted=judged.drifted,
        noisier=count(judged.noisier),
        filled=0 if judged.noisier is None else count(np.max(sides.size, axis=1)),
        used=judged.used,
        skipped=sides.skipped,
        nonzero=sides.size.size if nonzero is None else count(nonzero),
        specials=sides.specials,
        suspects=judged.suspects,
        atol=judged.atol,
        excess=judged.excess,
        max_abs=sides.largest_error,
        norms=_norms(sides, math.sqrt(pair.actual.size)),
    )
    if not sides.largest_error:
        return result
    result.score = pair.criterion.score(sides)
    result.max_ulp = float(in_steps(sides.error, sides.size, pair.dtype).max())
    if math.isinf(result.max_ulp):  # float32 cannot count the steps from a zero golden
        result.max_ulp = float(in_steps(sides.error.astype(float), sides.size.astype(float), pair.dtype).max())
    relative = sides.relative if nonzero is None else keep(sides.relative, nonzero)
    result.max_rel = float(relative.max())
    if result.max_rel >= 1e-3 or sides.has_zero:
        result.beyond_1e3, result.beyond_5e3 = count(sides.relative >= 1e-3), count(sides.relative >= 5e-3)
    result.relative = float(np.einsum("ij->i", relative).sum(dtype=float))
    return result


def _dot(left: Array, right: Array) -> float:
    """A dot product: short sums in the arrays' own type, then a float64 sum of those."""
    width = math.gcd(left.size, 512)  # NumPy lets other threads run only for more than 500 products
    return float((left.reshape(-1, 1, width) @ right.reshape(-1, width, 1)).sum(dtype=float))


def _scaled(values: Array) -> tuple[Array, float, float]:
    """Values whose squares neither overflow nor vanish, the factor that was taken out, and their length."""
    if np.iscomplexobj(values):
        values = values.view(values.real.dtype)
    if _SAFE_SUMS[0] < (squares := _dot(values, values)) < _SAFE_SUMS[1]:
        return values, 1, math.sqrt(squares)
    if not 0 < (peak := float(max(values.max(), -values.min()))) < math.inf:
        return values, 1, peak
    values = values / peak
    return values, peak, math.sqrt(_dot(values, values))


def _norms(sides: Sides, divisor: float) -> Norms:
    golden, golden_factor, golden_length = _scaled(sides.golden)
    golden_norm = golden_factor * (golden_length / divisor)
    if not sides.largest_error:
        return Norms(golden_norm, golden_norm, 0, 1)
    actual, actual_factor, actual_length = _scaled(sides.actual)
    _error, error_factor, error_length = _scaled(sides.error)
    cosine = _dot(actual, golden) / actual_length / golden_length if actual_length and golden_length else 0
    return Norms(
        actual_factor * (actual_length / divisor), golden_norm, error_factor * (error_length / divisor), cosine
    )


def metrics(pair: Pair, tallies: list[Tally]) -> dict[str, float]:
    """The metrics of the whole tensor. Errors count only where both sides are finite."""

    def total(name: str) -> float:
        return sum(getattr(each, name) for each in tallies)

    def most(name: str) -> float:
        return max((getattr(each, name) for each in tallies), default=0)

    elements = math.prod(pair.layout.shape)
    specials = Specials(*map(sum, zip(*(each.specials for each in tallies), strict=True)))
    norms = [each.norms for each in tallies]
    actual, golden, error = (math.hypot(*(norm[side] for norm in norms)) for side in range(3))
    if actual and golden:
        cosine = sum(norm.cosine * (norm.actual / actual) * (norm.golden / golden) for norm in norms)
    else:
        cosine = math.nan if error else 1
    return {
        "max_abs": most("max_abs"),
        "max_rel": most("max_rel"),
        "mean_rel": total("relative") / max(total("nonzero"), 1),
        "rmse": error * math.sqrt(pair.actual.size / max(elements - total("skipped"), 1)),
        "cosine": float(np.clip(cosine, -1, 1)) if error else 1,
        "max_ulp": most("max_ulp"),
        "one_thousandth": 1 - (total("beyond_1e3") + specials.special_mismatches) / max(elements, 1),
        "five_thousandths": 1 - (total("beyond_5e3") + specials.special_mismatches) / max(elements, 1),
        "golden_rms": golden,
        "passing_atol": max(most("excess"), 0),
        **specials._asdict(),
    }
