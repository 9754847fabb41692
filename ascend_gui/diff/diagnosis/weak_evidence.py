"""Warnings for pairs whose verdict proves little, such as a constant golden."""

import numpy as np

from ascend_gui.diff.verdict.comparison import SCAN_SLICE
from ascend_gui.diff.verdict.pair import Pair
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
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
    return notes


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
