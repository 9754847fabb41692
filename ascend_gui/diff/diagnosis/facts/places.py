"""Where the failures lie, in the user's axes."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ascend_gui.diff.diagnosis.evidence import Evidence, confined_axes
from ascend_gui.diff.diagnosis.sampling import Sample, correlation
from ascend_gui.diff.diagnosis.wording import LISTED_RANGES, axis_name, listed, percent, ranges
from ascend_gui.diff.verdict.lost_lines import divisors
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import format_shape

_POWERS = [1 << power for power in range(1, 14)]
_SURPRISE = 5  # the logarithm of the odds against chance, from which a pattern is worth telling


def places(
    evidence: Evidence, subject: str, at: Array, indices: dict[int, Array] | None = None, count: int = 0
) -> Iterator[str]:
    """The place of the elements `at`. If they are a sample, `indices` and `count` may tell of the whole set."""
    layout, is_flat = evidence.pair.layout, len(evidence.shape) < 2
    position, count, size = layout.position(at), count or at.size, evidence.comparison.elements
    listing = _("The places of {subject} are {positions}.")
    if count <= 3:
        positions = ", ".join(format_shape(layout.position(index)) for index in at.tolist())
        yield from [listing.format(subject=subject, positions=positions)] if evidence.comparison.mismatches > 1 else ()
        return
    is_complete = indices is not None or evidence.is_whole
    indices = indices or {axis: np.unique(along) for axis, along in enumerate(position) if layout.shape[axis] > 1}
    confined = {} if is_flat else confined_axes(layout.shape, indices, count)
    if not is_complete:  # a sample comes from a few places, so it misses indices of the outer axes
        confined = {axis: hit for axis, hit in confined.items() if layout.parts(axis)[0].stride < 256}
    texts = [_on_axis(evidence, subject, axis, hit) for axis, hit in confined.items()]
    box = math.prod(confined[axis].size if axis in confined else length for axis, length in enumerate(layout.shape))
    if texts and not is_complete:
        texts.insert(0, _("In a sample:"))
    elif texts:
        texts.append(_("They are {share} of the elements there.").format(share=percent(count / box)))
    first, last = (evidence.first, evidence.last) if count > at.size else (int(at[0]), int(at[-1]))
    lengths = [*_POWERS, evidence.hints.tile or 2, *(divisors(evidence.size)[1:] if is_flat else ())]
    if is_flat and count == at.size and 1 < len(ranges(at)) <= min(LISTED_RANGES, count / 2):
        texts.append(listing.format(subject=subject, positions=listed(at)))
    elif count < 0.9 * box and list(confined)[-1:] != list(indices)[-1:] and (period := _period(at, lengths)):
        texts.append(_("In storage order, {subject} lie only at {period}.").format(subject=subject, period=period))
    elif not texts and not is_flat and (diagonals := _diagonals(evidence, position)):
        text = _("For {subject}, the last index minus the one before it is always from {low} to {high}.")
        texts.append(text.format(subject=subject, low=diagonals[0], high=diagonals[1]))
    if is_complete and (not texts or (0.9 * box > count > (last - first) / 2 and last - first < 0.8 * size)):
        text = _("In storage order, {subject} lie from {first} to {last}, and are {share} of the elements there.")
        ends = {name: format_shape(layout.position(end)) for name, end in (("first", first), ("last", last))}
        share = percent(count / min(last - first + 1, size))
        texts.append(text.format(subject=subject, share=share, **ends))
    yield from [join_sentences(*texts)] if texts else ()


def _on_axis(evidence: Evidence, subject: str, axis: int, hit: Array) -> str:
    length, name = evidence.pair.layout.shape[axis], axis_name(evidence.pair.actual, axis)
    spared = np.setdiff1d(np.arange(length), hit, assume_unique=True) if hit.size > 0.8 * length else hit
    if spared.size < hit.size and len(ranges(spared)) <= LISTED_RANGES:
        text, shown = _("On {axis}, of length {length:,}, {subject} lie everywhere but at {indices}."), listed(spared)
    else:
        text, shown = _("On {axis}, of length {length:,}, {subject} lie only at {indices}."), listed(hit)
        if len(ranges(hit)) > 2 and (period := _period(hit, [*_POWERS, *np.diff(ranges(hit)[:3, 0]).tolist()])):
            shown = period
        elif len(ranges(hit)) > LISTED_RANGES:
            shown = _("{count:,} indices: {indices}").format(count=hit.size, indices=shown)
    return text.format(axis=name, length=length, subject=subject, indices=shown)


def _period(indices: Array, lengths: Iterable[int]) -> str | None:
    """Words for the shortest period in which the indices keep to a few places."""
    best, text = 0.9, None
    for length in sorted({length for length in lengths if 2 * length <= indices[-1] - indices[0] and length < 1 << 16}):
        kept = np.flatnonzero(np.bincount(indices % length))
        surprise = (indices.size - kept.size) * math.log(length / kept.size)
        repeats = np.count_nonzero(np.diff(indices // length)) + 1
        is_simple = len(ranges(kept)) <= 3 and indices.size > 2 * kept.size and repeats > 2
        if is_simple and kept.size / length < 0.9 * best and surprise > _SURPRISE + math.log(length):
            best = kept.size / length
            text = _("positions {indices} of every {length:,}").format(indices=listed(kept), length=length)
    return text


def _diagonals(evidence: Evidence, position: tuple[Array, ...]) -> tuple[int, int] | None:
    """The range of column minus row, if it is narrow. Above 0 lies the part that a causal mask covers."""
    every, own = (np.subtract(*each[:-3:-1]) for each in (evidence.pair.layout.position(evidence.spread.at), position))
    share = np.mean((every >= own.min()) & (every <= own.max()))
    return (own.min(), own.max()) if share < 0.7 and own.size >= 32 else None


def error_profiles(evidence: Evidence) -> Iterator[str]:
    """The axes along which the relative error changes much."""
    sample, layout = (evidence.opening if evidence.is_whole else evidence.spread).finite(), evidence.pair.layout
    for axis, along in enumerate(layout.position(sample.at)):
        length, hit = layout.shape[axis], evidence.confined.get(axis)
        if length < 4 or sample.at.size < 256 or (hit is not None and hit.size < 0.8 * length):
            continue
        name, errors = axis_name(evidence.pair.actual, axis), _profile(sample, along * min(length, 6) // length)
        trend = correlation(np.argsort(np.argsort(errors)), np.arange(errors.size))
        if abs(trend) > 0.8 and max(errors[0], errors[-1]) > 2 * min(errors[0], errors[-1]):
            text = _("Along {axis}, the relative error goes from {first:.2g} at the start to {last:.2g} at the end.")
            yield text.format(axis=name, first=errors[0], last=errors[-1])
        elif sample.at.size >= 32 * length:
            errors = _profile(sample, along)
            low, high = np.quantile(errors, [0.1, 0.97])
            worst = np.flatnonzero(errors >= high / 2)
            if high > 4 * low and (len(ranges(worst)) <= 3 or length <= 128):
                text = _("Along {axis}, the relative error is largest at {worst}: up to {high:.2g}, against {low:.2g}.")
                yield text.format(axis=name, worst=listed(worst), high=errors.max(), low=low)


def _profile(sample: Sample, group: Array) -> Array:
    """The sum of the errors in each group, over that of the golden's sizes."""
    sizes = np.bincount(group, np.abs(sample.golden))
    return np.asarray(np.bincount(group, sample.error) / (sizes + sizes.mean() / 16))
