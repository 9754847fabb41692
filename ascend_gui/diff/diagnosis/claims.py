"""What a detector answers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.findings import Region, Theory
from ascend_gui.i18n import join_sentences
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.tensor import Reader, Tensor


class Strength(IntEnum):
    """How much of the data a model predicts, and so how few other faults would look the same."""

    STATISTICS = 1
    RIVAL = 2  # it fits, but another pattern usually lies behind such data
    SIGNATURE = 3  # which elements fail
    VALUES = 4  # what they hold


def everywhere(at: Array) -> Array:
    return np.ones(at.shape, bool)


class Claim(NamedTuple):
    strength: Strength
    explains: float
    summary: str
    fix: str
    covers: Region = everywhere
    theory: Theory | None = None


def with_fill(evidence: Evidence, place: str) -> str:
    """Where the elements lie, and then what they hold."""
    return join_sentences(place, evidence.fill.sentence) if evidence.fill else place


def listed(numbers: Sequence[int]) -> str:
    """Sorted numbers as `0-3, 8, 10-11`, cut short after a few ranges."""
    groups = np.split(np.array(numbers), np.flatnonzero(np.diff(numbers) > 1) + 1)
    ranges = [f"{group[0]}-{group[-1]}" if group.size > 1 else f"{group[0]}" for group in groups[:6]]
    return ", ".join(ranges + ["…"] * (len(groups) > 6))


def derived(tensor: Tensor, dtype: DType, compute: Callable[[Reader, int, int], Array]) -> Tensor:
    """A tensor of the same shape, whose raw blocks `compute(read, start, stop)` makes from this one's on demand."""

    @contextmanager
    def reader() -> Iterator[Reader]:
        def block(start: int, stop: int) -> Array:
            with np.errstate(all="ignore"):
                return compute(read, start, stop)

        with tensor.reader() as read:
            yield block

    return replace(tensor, dtype=dtype, data=reader, unwritten=None)
