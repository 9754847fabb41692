"""Warnings for pairs whose verdict proves little, such as a constant golden."""

import math

import numpy as np

from ascend_gui.diff.verdict.comparison import SCAN_SLICE, Comparison
from ascend_gui.diff.verdict.pair import Pair
from ascend_gui.diff.verdict.sides import in_steps
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.gather import scattered
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor


def weak_evidence(pair: Pair) -> Job[list[str]]:
    notes = []
    if _same_source(pair.actual, pair.golden):
        notes.append(_("The actual is the golden's own data, so this tests nothing. Pick the kernel's output."))
    if (yield from _is_constant(pair.golden)):
        if not pair.golden.values(0, 1).any():
            notes.append(_("The golden is all zeros, which a kernel that writes nothing matches. Use other inputs."))
        elif pair.golden.size > 1:
            notes.append(_("The golden is one value throughout, which hides misplaced data. Use varied inputs."))
    if pair.baseline and _same_source(pair.actual, pair.baseline):
        notes.append(_("The baseline is the actual's own data, so it excuses the actual's errors. Give another."))
    return notes


def beyond_rounding(comparison: Comparison) -> list[str]:
    """Warns of a 16-bit result that passes with more error than a kernel that computes in float32 would leave."""
    pair = comparison.pair
    if pair.dtype.bits != 16 or not pair.local_scale or pair.baseline or not comparison.metrics["max_abs"]:
        return []
    sides = pair.judge(scattered(-(-pair.actual.size // CHUNK), 16)).sides
    normal = sides.size > max(pair.local_scale.cap / 8, pair.dtype.smallest * 2.0**pair.dtype.mantissa_bits)
    steps = in_steps(sides.error[normal], sides.size[normal], pair.dtype)
    times = math.sqrt(12 * np.mean(steps**2)) if steps.size >= 64 else 0  # one rounding is even within half a step
    text = _(
        "This passes, but its RMS error is {times:.1f} times that of one rounding to {dtype}. If the kernel should "
        "compute in float32, look for a narrow accumulator or a wrong constant. --baseline decides it."
    )
    return [text.format(times=times, dtype=pair.dtype)] if times > 2.2 else []


def _same_source(actual: Tensor, golden: Tensor) -> bool:
    if actual.path and golden.path:
        return actual.path.samefile(golden.path)
    first, second = actual.data, golden.data
    return isinstance(first, np.ndarray) and isinstance(second, np.ndarray) and first.ctypes.data == second.ctypes.data


def _is_constant(tensor: Tensor) -> Job[bool]:
    codes = np.dtype(f"u{min(tensor.dtype.sizeof(), 8)}")
    with tensor.reader() as read:
        value = read(0, 1).copy().view(codes)
        for start in range(0, tensor.size, SCAN_SLICE):
            block = read(start, min(start + SCAN_SLICE, tensor.size))
            differs = np.ascontiguousarray(block).view(codes).reshape(-1, value.size) != value
            if differs.any() and _has_data(tensor.layout, start, differs):
                return False
            yield start / tensor.size
    return True


def _has_data(layout: Layout | None, start: int, chosen: Array) -> bool:
    return not layout or bool(layout.is_data(start + np.flatnonzero(chosen.any(axis=1))).any())
