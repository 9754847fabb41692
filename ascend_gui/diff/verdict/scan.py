"""One pass over a pair, in storage order, gives the verdict and the metrics."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ascend_gui.diff.verdict.comparison import SCAN_SLICE, Comparison
from ascend_gui.diff.verdict.criteria import Default, Msopst, Totals
from ascend_gui.diff.verdict.failing_indices import FailingIndices
from ascend_gui.diff.verdict.lost_lines import Lines, on_lines
from ascend_gui.diff.verdict.pair import Pair
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.sides import JudgedChunks
from ascend_gui.diff.verdict.tally import Tally, metrics, tally
from ascend_gui.errors import UserError
from ascend_gui.forking import can_fork, in_forked_processes
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, in_parallel
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.tensor import Tensor

SliceObserver: TypeAlias = Callable[[range, JudgedChunks], object]  # is given each slice's chunks, on any thread
_WORTH_FORKING = 16  # slices


def compare(actual: Tensor, golden: Tensor, rule: Rule, observer: SliceObserver | None = None) -> Job[Comparison]:
    """Judges the actual against the golden. Raises UserError where a Pass would prove nothing."""
    pair = Pair.of(actual, golden, rule)
    comparison = yield from _verdict(pair, observer)
    if comparison.passed and (error := (yield from _no_verdict_error(comparison))):
        raise UserError(error.format(actual=actual.label, golden=golden.label, step=actual.blur + golden.blur))
    comparison.notes.extend(_notes(comparison))
    return comparison


def _no_verdict_error(comparison: Comparison) -> Job[str | None]:
    pair = comparison.pair
    if not comparison.elements:
        return _("{actual} and {golden} are empty, so nothing was compared. Check what wrote them.")
    if comparison.metrics["golden_nan"] == comparison.elements and pair.rule.name != "exact":
        return _(
            "{actual} and {golden} are NaN throughout, so nothing was compared. "
            "Check the inputs and the dtype, or use the rule exact."
        )
    if pair.actual.blur or pair.golden.blur:
        as_printed = Pair.of(replace(pair.actual, blur=0), replace(pair.golden, blur=0), pair.rule)
        if not (yield from _verdict(as_printed)).passed:
            return _(
                "The printed digits are too few to judge {actual} against {golden}. "
                "Compare the raw data, or accept that precision with an atol of {step:g}."
            )
    return None


def _verdict(pair: Pair, observer: SliceObserver | None = None) -> Job[Comparison]:
    indices = FailingIndices(pair.layout)
    tallies = yield from _scan(pair, indices, observer)
    pair = replace(pair, lost=(yield from _lost_lines(pair, tallies)))
    failures, figures = sum(each.failures for each in tallies), metrics(pair, tallies)
    if overall_error := _overall_error(pair, tallies, figures):
        pair = replace(pair, strict=True)
        tallies = yield from _scan(pair, indices)
    elif pair.lost:
        for each in tallies:
            if each.suspects is not None:
                indices.add(lost := each.suspects[on_lines(pair.lost, each.suspects)])
                each.failures += lost.size
    counts = [each.failures for each in tallies]
    start = next((number * SCAN_SLICE for number, failed in enumerate(counts) if failed), None)
    first = None if start is None else start + int(pair.judge_range(start, start + SCAN_SLICE).fails.argmax())
    return Comparison(
        pair=pair,
        first_mismatch=None if first is None else pair.layout.position(first),
        failing_indices={axis: np.flatnonzero(flags) for axis, flags in indices.flags.items() if first is not None},
        slice_failures=counts,
        slice_errors=[math.inf if each.specials.special_mismatches else each.max_abs for each in tallies],
        fatal=sum(each.fatal for each in tallies),
        drifted=sum(each.drifted for each in tallies),
        used=max((each.used for each in tallies), default=0),
        atol=max((each.atol for each in tallies), default=pair.criterion.atol or 0),
        metrics=figures,
        notes=[overall_error] if overall_error and sum(counts) > 2 * failures else [],
    )


def scan_slices(size: int) -> list[range]:
    return [range(start // CHUNK, -(-min(start + SCAN_SLICE, size) // CHUNK)) for start in range(0, size, SCAN_SLICE)]


def _scan(pair: Pair, indices: FailingIndices, observer: SliceObserver | None = None) -> Job[list[Tally]]:
    def examine(chunks: range) -> Tally:
        judged = pair.judge(chunks)
        if observer:
            observer(chunks, judged)
        result = tally(pair, chunks, judged)
        if result.failures:
            indices.add_slice(chunks.start * CHUNK, judged.fails.ravel())
        return result

    slices, tallies = scan_slices(pair.actual.size), []
    if len(slices) >= _WORTH_FORKING and not observer and can_fork():
        results = in_forked_processes(lambda number: examine(slices[number]), len(slices), batch=2)
    else:
        results = in_parallel(examine, slices)
    with closing(results):
        for result in results:
            tallies.append(result)
            yield len(tallies) / len(slices)
    return tallies


def _lost_lines(pair: Pair, tallies: list[Tally]) -> Job[tuple[Lines, ...]]:
    suspects = [each.suspects for each in tallies if each.suspects is not None]
    candidates = Lines.through(pair.actual, np.concatenate(suspects)) if suspects else []
    found: list[Lines] = []
    for lines in sorted(candidates, key=lambda lines: -lines.length):
        lost = yield from lines.without_parts_of(found).lost(pair.actual, pair.golden, pair.dtype)
        found += [lost] if lost.starts.size else []
    return tuple(found)


def _overall_error(pair: Pair, tallies: list[Tally], figures: dict[str, float]) -> str | None:
    off, score, noisier, filled = (
        sum(getattr(each, name) for each in tallies) for name in ("off", "score", "noisier", "filled")
    )
    mean_score = score / max(math.prod(pair.layout.shape), 1)
    totals = Totals(off, noisier / max(filled, 1), mean_score, figures["max_abs"], figures["cosine"])
    return pair.criterion.overall_error(totals)


def _notes(comparison: Comparison) -> Iterator[str]:
    pair = comparison.pair
    if pair.lost:
        yield _("Whole rows or columns are zero where the golden is not. They fail however small their values.")
    if isinstance(pair.criterion, Default) and comparison.drifted > comparison.mismatches / 2:
        yield _(
            "Most of these errors are within rtol. They fail by drift: neighbouring elements are off in one direction, "
            "by more than {limit:.3g} of their value on average."
        ).format(limit=pair.criterion.drift)
    if pair.rule.baseline and not pair.baseline:
        yield _("The baseline was not used: only the default rule takes one, for floats and with a tolerance.")
    if comparison.fatal and comparison.within_share(comparison.mismatches):
        yield _("{count:,} errors are above this rule's limit on any one error.").format(count=comparison.fatal)
    if _original_would_pass(comparison):
        yield _("Only a NaN or infinity mismatch fails this. It always does here, though the original rule would pass.")
    if pair.rule.name == "ascendebug":
        yield _("ascendebug does not publish its formula; this rule is reconstructed from its report.")
    if pair.layout.assumed:
        yield _("The shape was taken as the storage shape of {format}.").format(format=pair.layout.name)
    if pair.actual.blur or pair.golden.blur:
        message = _("The values were rounded for printing, so differences up to {step:g} are ignored.")
        yield message.format(step=pair.actual.blur + pair.golden.blur)


def _original_would_pass(comparison: Comparison) -> bool:
    pair, broken = comparison.pair, int(comparison.metrics["special_mismatches"])
    if not broken or comparison.fatal or pair.rule.name in ("default", "exact"):
        return False
    if pair.rule.name == "msprobe":
        return comparison.mismatches == comparison.metrics["opposite_inf"]
    return comparison.within_share(comparison.mismatches - broken * isinstance(pair.criterion, Msopst))
