"""The right bytes, read as the wrong type."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, epsilon, noise
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.diff.diagnosis.sampling import percentile, real_values, values_at
from ascend_gui.diff.diagnosis.views import derived, reinterpreted
from ascend_gui.diff.element import COMMON_DTYPES
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, DTYPES, FLOAT16, FLOAT32, FLOAT64, UINT16, Array, DType
from ascend_gui.tensors.tensor import Reader, Tensor

_BYTE_FLOATS = DTYPES["float8_e4m3fn"], DTYPES["float8_e5m2"]


def detect(clues: Clues) -> Claim | None:
    pair = clues.pair
    is_filled = clues.fill and not clues.is_zeroed and clues.is_varied
    if is_filled or min(pair.actual.dtype.bits, pair.golden.dtype.bits) < 8:
        return None
    for summary, theory in _theories(pair.actual, pair.golden):
        count = theory.actual.size
        # A few neighbours reject nearly every theory, and cost one read.
        start = clues.first * count // clues.size
        if _agreement(theory, np.arange(start, min(count, start + 64))) < 0.7:
            continue
        at = clues.failing.thinned(256).at * count // clues.size
        explains = _agreement(theory, np.unique(at))
        whole = np.unique(clues.spread.thinned(256).at * count // clues.size)
        if explains >= NEARLY_ALL and _agreement(theory, whole) >= NEARLY_ALL and _is_telling(clues, theory):
            fix = _(
                "Make the kernel, its launcher, the config and the golden script agree on the dtype; convert with Cast."
            )
            return Claim(Strength.VALUES, explains, summary, fix, theory=theory)
    return None


def _relabelled(tensor: Tensor, read_as: DType, held: DType) -> Tensor:
    """Undoes a kernel's reading of `held` bits as `read_as`, whose values it then widened."""

    def compute(read: Reader, start: int, stop: int) -> Array:
        values = tensor.dtype.decode(read(start, stop)).astype(np.float32)
        codes = (values.view(np.uint32) >> 16).astype(np.uint16) if read_as is BFLOAT16 else values.astype(np.float16)
        return codes.view(held.storage)

    return derived(tensor, held, compute)


def _low_halves(dtype: DType, read: Reader, start: int, stop: int) -> Array:
    return real_values(dtype.decode(read(start, stop))).astype(np.float32).view(np.uint32).astype(np.uint16)


def _one_side_misread(actual: Tensor, golden: Tensor) -> Iterator[tuple[str, Theory]]:
    # Decoding float8 takes a slow import, so it is tried only on bytes that stand against floats.
    has_bytes = 8 in (actual.dtype.bits, golden.dtype.bits) and "float" in (actual.dtype.kind, golden.dtype.kind)
    for dtype in COMMON_DTYPES + (_BYTE_FLOATS if has_bytes else ()):
        for side, other in ((actual, golden), (golden, actual)):
            count = min(side.size, side.size * side.dtype.sizeof() // dtype.sizeof())
            if dtype is side.dtype or not count:
                continue
            view, kept = reinterpreted(side, dtype, count), reinterpreted(other, other.dtype, count)
            if side is actual:
                summary = _("The actual's bytes are right as {dtype}, but are read as {own}.")
                theory = Theory(_("View the actual as {dtype}").format(dtype=dtype), view, kept)
            else:
                summary = _("The golden's bytes match as {dtype}, but are read as {own}.")
                theory = Theory(_("View the golden as {dtype}").format(dtype=dtype), kept, view)
            yield summary.format(dtype=dtype, own=side.dtype), theory


def _theories(actual: Tensor, golden: Tensor) -> Iterator[tuple[str, Theory]]:
    """Each with its summary."""
    yield from _one_side_misread(actual, golden)
    own = actual.dtype
    if own in (FLOAT32, FLOAT64):
        for read_as, held in ((FLOAT16, BFLOAT16), (BFLOAT16, FLOAT16)):
            summary = _("The actual holds the golden's {held} bits, taken as {read_as} and then widened.")
            title = _("View the actual as {dtype}").format(dtype=held)
            yield summary.format(held=held, read_as=read_as), Theory(title, _relabelled(actual, read_as, held), golden)
    if own.bits == 16:
        halves = derived(golden, UINT16, partial(_low_halves, golden.dtype))
        theory = Theory(_("View the low halves of float32"), reinterpreted(actual, UINT16, actual.size), halves)
        yield _("The actual holds the low 16 bits of each golden value as float32, instead of the high ones."), theory
    if own.sizeof() > 1:
        swapped = derived(actual, own, lambda read, start, stop: read(start, stop).byteswap())
        yield _("The actual is right but for its byte order."), Theory(_("Swap the actual's bytes"), swapped, golden)
    if own is golden.dtype and own.bits < 32 and (count := own.nbytes(actual.size) // 4):
        theory = Theory(
            _("View both as float32"), reinterpreted(actual, FLOAT32, count), reinterpreted(golden, FLOAT32, count)
        )
        yield _("Both files seem to hold float32, and match as that; they are read as {own}.").format(own=own), theory


def _agreement(theory: Theory, at: Array) -> float:
    actual, golden = values_at(theory.actual, at), values_at(theory.golden, at)
    sizes = np.abs(golden)
    tolerance = noise(epsilon(theory.actual.dtype, theory.golden.dtype)) * (sizes + percentile(sizes, 50) / 4)
    return float(np.mean(np.abs(actual - golden) <= tolerance))


def _is_telling(clues: Clues, theory: Theory) -> bool:
    """A view must not agree merely because it drops the bits that differ, or finds only zeros."""
    count, actual, golden = min(theory.golden.size, 1024), clues.pair.actual, clues.pair.golden
    if np.count_nonzero(real_values(theory.golden.values(0, count))) < 4:
        return False
    views_both = theory.actual.dtype is theory.golden.dtype is FLOAT32 and FLOAT32 not in (actual.dtype, golden.dtype)
    if not views_both:
        return not clues.is_slight
    # Read as a narrower type, the low halves of floats are random bits, which the high halves are not.
    codes = np.ascontiguousarray(golden.raw(0, count * 4 // golden.dtype.sizeof())).view(np.uint8)
    return bool(np.unique(codes[1::4]).size > 3 * np.unique(codes[3::4]).size)
