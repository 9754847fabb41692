"""For each logical axis, the indices at which some element fails. The scan collects them as it goes."""

import math
from mmap import mmap

import numpy as np

from ascend_gui.diff.verdict.sides import count
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Layout

_LONGEST = 1 << 22  # a longer axis would take too much memory


class FailingIndices:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        sizes = {axis: size for axis, size in enumerate(layout.shape) if 1 < size <= _LONGEST}
        self.flags = {axis: np.frombuffer(mmap(-1, size), bool) for axis, size in sizes.items()}  # shared by a fork

    def add(self, indices: Array) -> None:
        """Failing elements by their storage indices."""
        for axis, flags in self.flags.items():
            flags[self._layout.position(indices)[axis]] = True

    def add_slice(self, start: int, fails: Array) -> None:
        """The verdicts of neighbouring elements. Any thread or forked process may call this."""
        storage = self._layout.storage
        if not self.flags or count(fails) < fails.size / 256:
            return self.add(start + np.flatnonzero(fails)) if self.flags else None
        # Many failures are merged along the other axes first, which is far faster than listing them.
        outer = next(axis for axis in range(len(storage) + 1) if math.prod(storage[axis:]) <= fails.size)
        inner = math.prod(storage[outer:])
        box = np.pad(fails, (start % inner, -(start + fails.size) % inner)).reshape(-1, *storage[outer:])
        for axis, flags in self.flags.items():
            if flags.size > fails.size or not flags.all():
                kept = {max(part - outer + 1, 0) for part in self._layout.axes[axis]}
                merged = box.any(tuple(set(range(box.ndim)) - kept), keepdims=True)
                indices = start - start % inner + np.ravel_multi_index(np.nonzero(merged), box.shape)
                flags[self._layout.position(indices)[axis]] = True
        return None
