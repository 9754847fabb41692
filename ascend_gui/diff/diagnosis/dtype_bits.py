"""The right bytes, read as the wrong type."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Strength, derived
from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence, epsilon, noise
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.diff.diagnosis.moves import Moves
from ascend_gui.diff.diagnosis.places import Places
from ascend_gui.diff.diagnosis.sampling import real, values_at
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, DTYPES, FLOAT16, FLOAT32, FLOAT64, Array, DType
from ascend_gui.tensors.tensor import Reader, Tensor

_VIEWS = "float16 bfloat16 float32 float64 int8 uint8 int16 uint16 int32 uint32 int64"
_BYTE_FLOATS = "float8_e4m3fn float8_e5m2"


def detect(evidence: Evidence, places: Places, moves: Moves) -> Claim | None:
    pair = evidence.pair
    if (evidence.fill and evidence.is_varied and evidence.fill.value != 0) or min(
        pair.actual.dtype.bits, pair.golden.dtype.bits
    ) < 8:
        return None
    for summary, theory in _theories(pair.actual, pair.golden):
        count = theory.actual.size
        # A few neighbours reject nearly every theory, and cost one read.
        start = evidence.first * count // evidence.size
        if _agreement(theory, np.arange(start, min(count, start + 64))) < 0.7:
            continue
        at = evidence.failing.thinned(256).at * count // evidence.size
        explains = _agreement(theory, np.unique(at))
        whole = np.unique(evidence.spread.thinned(256).at * count // evidence.size)
        if explains >= NEARLY_ALL and _agreement(theory, whole) >= NEARLY_ALL and _is_telling(evidence, theory):
            fix = _(
                "Make the kernel, its launcher, the config and the golden script agree on the dtype; convert with Cast."
            )
            return Claim(Strength.VALUES, explains, summary, fix, theory=theory)
    return None


def _viewed(tensor: Tensor, dtype: DType, count: int) -> Tensor:
    """The first `count` elements that the tensor's bytes hold as `dtype`."""
    own, other = tensor.dtype.sizeof(), dtype.sizeof()

    def compute(read: Reader, start: int, stop: int) -> Array:
        first, skipped = divmod(start * other, own)
        data = np.ascontiguousarray(read(first, -(-stop * other // own))).view(np.uint8)
        return data[skipped : skipped + (stop - start) * other].view(dtype.storage)

    view = derived(tensor, dtype, compute)
    return view if count == tensor.size else replace(view, shape=(count,), layout=None)


def _relabelled(tensor: Tensor, read_as: DType, held: DType) -> Tensor:
    """Undoes a kernel's reading of `held` bits as `read_as`, whose values it then widened."""

    def compute(read: Reader, start: int, stop: int) -> Array:
        values = tensor.dtype.decode(read(start, stop)).astype(np.float32)
        codes = (values.view(np.uint32) >> 16).astype(np.uint16) if read_as is BFLOAT16 else values.astype(np.float16)
        return codes.view(held.storage)

    return derived(tensor, held, compute)


def _low_halves(dtype: DType, read: Reader, start: int, stop: int) -> Array:
    return real(dtype.decode(read(start, stop))).astype(np.float32).view(np.uint32).astype(np.uint16)


def _theories(actual: Tensor, golden: Tensor) -> Iterator[tuple[str, Theory]]:
    # Decoding float8 takes a slow import, so it is tried only on bytes that stand against floats.
    has_bytes = 8 in (actual.dtype.bits, golden.dtype.bits) and "float" in (actual.dtype.kind, golden.dtype.kind)
    for dtype in map(DTYPES.__getitem__, f"{_VIEWS} {_BYTE_FLOATS * has_bytes}".split()):
        for side, other in ((actual, golden), (golden, actual)):
            count = min(side.size, side.size * side.dtype.sizeof() // dtype.sizeof())
            if dtype is not side.dtype and count:
                view, kept = _viewed(side, dtype, count), _viewed(other, other.dtype, count)
                if side is actual:
                    summary = _("The actual's bytes are right as {dtype}, but are read as {own}.")
                    theory = Theory(_("View the actual as {dtype}").format(dtype=dtype), view, kept)
                else:
                    summary = _("The golden's bytes match as {dtype}, but are read as {own}.")
                    theory = Theory(_("View the golden as {dtype}").format(dtype=dtype), kept, view)
                yield summary.format(dtype=dtype, own=side.dtype), theory
    if actual.dtype in (FLOAT32, FLOAT64):
        for read_as, held in ((FLOAT16, BFLOAT16), (BFLOAT16, FLOAT16)):
            summary = _("The actual holds the golden's {held} bits, taken as {read_as} and then widened.")
            title = _("View the actual as {dtype}").format(dtype=held)
            yield summary.format(held=held, read_as=read_as), Theory(title, _relabelled(actual, read_as, held), golden)
    if actual.dtype.bits == 16:
        halves = derived(golden, DTYPES["uint16"], partial(_low_halves, golden.dtype))
        theory = Theory(_("View the low halves of float32"), _viewed(actual, halves.dtype, actual.size), halves)
        yield _("The actual holds the low 16 bits of each golden value as float32, instead of the high ones."), theory
    if actual.dtype.sizeof() > 1:
        swapped = derived(actual, actual.dtype, lambda read, start, stop: read(start, stop).byteswap())
        yield _("The actual is right but for its byte order."), Theory(_("Swap the actual's bytes"), swapped, golden)
    if actual.dtype is golden.dtype and actual.dtype.bits < 32 and (count := actual.dtype.nbytes(actual.size) // 4):
        summary = _("Both files seem to hold float32, and match as that; they are read as {own}.").format(
            own=actual.dtype
        )
        yield (
            summary,
            Theory(_("View both as float32"), _viewed(actual, FLOAT32, count), _viewed(golden, FLOAT32, count)),
        )


def _agreement(theory: Theory, at: Array) -> float:
    actual, golden = values_at(theory.actual, at), values_at(theory.golden, at)
    rtol = noise(epsilon(theory.actual, theory.golden))
    return float(
        np.mean(np.abs(actual - golden) <= rtol * (np.abs(golden) + np.sort(np.abs(golden))[at.size // 2] / 4))
    )


def _is_telling(evidence: Evidence, theory: Theory) -> bool:
    """A view must not agree merely because it drops the bits that differ, or finds only zeros."""
    count, pair = min(theory.golden.size, 1024), evidence.pair
    viewed = real(theory.golden.values(0, count))
    if np.count_nonzero(viewed) < 4:
        return False
    if (theory.actual.dtype, theory.golden.dtype) != (FLOAT32, FLOAT32) or FLOAT32 in (
        pair.actual.dtype,
        pair.golden.dtype,
    ):
        return not evidence.is_slight
    # Read as a narrower type, the low halves of floats are random bits, which the high halves are not.
    codes = np.ascontiguousarray(pair.golden.raw(0, count * 4 // pair.golden.dtype.sizeof())).view(np.uint8)
    return bool(np.unique(codes[1::4]).size > 3 * np.unique(codes[3::4]).size)
