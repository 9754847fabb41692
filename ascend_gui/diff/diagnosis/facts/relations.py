"""How the wrong values follow the golden and the inputs, where no exact model was found."""

from collections.abc import Callable, Iterator

import numpy as np

from ascend_gui.diff.diagnosis.dependence import error_curve, linear_terms
from ascend_gui.diff.diagnosis.detectors.affine import fit_text
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.sampling import correlation
from ascend_gui.diff.diagnosis.wording import percent
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import Array


def relations(evidence: Evidence) -> Iterator[str]:
    fit, failing = evidence.fit, evidence.failing.finite()
    found = [each[:2] for each in (linear_terms(evidence), error_curve(evidence)) if each and each.share > 0.5]
    if (
        fit
        and fit.share > (0.5 if fit.model in ("factor", "offset") else 0.85)
        and (fit.model == "offset" or np.abs(fit.factors).mean() > 0.3)
    ):
        found.append((fit.share, fit_text(fit)))
    for share, text in sorted(found, reverse=True)[:1]:
        rough = _("A rough fit, which accounts for {share} of the squared error:").format(share=percent(share))
        yield join_sentences(rough, text)
    row, near = evidence.shape[-1], evidence.opening
    start = -int(near.at[0]) % row
    near = near.where(slice(start, start + (near.at.size - start) // row * row))
    if not evidence.pair.actual.layout and near.fails.sum() >= 16:
        fails = near.fails.reshape(-1, row)
        actual, golden = (side.reshape(-1, row)[fails.any(axis=1)] for side in (near.actual, near.golden))
        yield from () if evidence.is_slight else _invariants(evidence, actual, golden)
        yield from _rank(*(side[:64, fails.any(axis=0)][:, :96] for side in (actual - golden, golden)))
    alike = correlation(failing.actual, failing.golden)
    if failing.at.size >= 32 and alike < 0.95:
        text = _("Their correlation with the golden is {correlation:.2f}, and they vary {ratio:.2g} times as much.")
        yield text.format(correlation=alike, ratio=failing.actual.std() / failing.golden.std())


def _rank(error: Array, golden: Array) -> Iterator[str]:
    """Each wrong term of a matmul's sum adds one to the rank of the error."""
    if min(error.shape) < 12 or np.mean(error != 0) < 0.5 or not np.isfinite(error).all():
        return
    values, own = (np.linalg.svd(each, compute_uv=False)[: min(error.shape) // 2 + 2] for each in (error, golden))
    gaps = values[:-1] / values[1:]
    rank = int(gaps.argmax()) + 1
    if (
        gaps.max() > 6
        and np.sum(values[rank:] ** 2) < np.sum(values**2) / 20
        and own[rank - 1] < gaps.max() / 3 * own[rank]
    ):
        yield (
            _("In the failing rows, the error is about one number for each row times one for each column.")
            if rank == 1
            else _(
                "As a matrix, the error has rank {rank}, as when {rank} terms of a matmul's sum are wrong or missing."
            )
        ).format(rank=rank)


def _invariants(evidence: Evidence, actual: Array, golden: Array) -> Iterator[str]:
    """What the failing rows get right, although their elements are wrong."""
    half = actual.shape[1] // 2
    measures: dict[str, Callable[[Array], Array]] = {
        _("Each failing row holds the right values in another order."): np.sort,
        _("Each pair of neighbours keeps its length, as in a wrong rotation."): (
            lambda rows: np.hypot(rows[:, : 2 * half : 2], rows[:, 1::2])
        ),
        _("Each pair of elements half a row apart keeps its length, as in a wrong rotation."): (
            lambda rows: np.hypot(rows[:, :half], rows[:, half : 2 * half])
        ),
        _("Each failing row still has the right sum."): lambda rows: rows.sum(axis=1),
        _("Each failing row still has the right sum of squares."): lambda rows: np.linalg.norm(rows, axis=1),
    }
    error = np.sum((actual - golden) ** 2)
    for text, measure in measures.items():
        if not evidence.close(measure(actual[:2]), measure(golden[:2])).all():  # two rows reject most at once
            continue
        ours, theirs = measure(actual), measure(golden)
        if evidence.close(ours, theirs).all() and np.sum((ours - theirs) ** 2) < error / 256 and actual.shape[0] > 1:
            yield text
            return
    ours, theirs = actual.sum(axis=1), golden.sum(axis=1)
    if np.ptp(theirs) < abs(theirs[0]) / 50 < np.ptp(ours) / 4 and theirs.size > 3:
        text = _("Each row of the golden sums to {total:.3g}, but the failing rows sum to {low:.3g} to {high:.3g}.")
        yield text.format(total=theirs.mean(), low=ours.min(), high=ours.max())
