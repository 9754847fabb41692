"""The evidence again, with those failures set aside that may hide the shape of the others."""

import numpy as np

from ascend_gui.diff.diagnosis.evidence import Aside, Evidence
from ascend_gui.diff.diagnosis.sampling import Sample, Samples, take
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

_MOST_STRAYS = 0.05  # of the failures
_STRAYS_IN_BLOCK = 8  # a block with no more failures holds nothing else
_LONELY = 16  # elements to the next failure


def beneath_noise(evidence: Evidence) -> Evidence | None:
    """Only the gross errors, if a tight rule fails both those and rounding noise."""

    def judged(sample: Sample) -> Sample:
        return sample._replace(fails=sample.fails & ~evidence.close(sample.actual, sample.golden))

    failing = judged(evidence.failing)
    share = float(failing.fails.mean())
    gross = failing.where(failing.fails)
    if not 0 < share < 0.98 or np.mean(gross.error <= 4 * evidence.tolerance(gross.golden)) > 0.5:
        return None
    samples = Samples(judged(evidence.spread), gross, list(map(judged, evidence.stretches)))
    aside = Aside(1 - share, _("The other failing elements are off by no more than rounding noise."))
    return Evidence(evidence.comparison, evidence.hints, samples, aside)


def without_strays(evidence: Evidence) -> Evidence | None:
    """Without a few lone failures, which would pass for the beginning or the end of the damage."""
    comparison, samples = evidence.comparison, Samples(evidence.spread, evidence.failing, evidence.stretches)
    counts, most = np.array(comparison.slice_failures), _MOST_STRAYS * comparison.mismatches
    is_sparse = counts <= _STRAYS_IN_BLOCK
    if (skipped := counts[is_sparse].sum()) > most:
        return None
    if skipped:
        samples = take(comparison, np.where(is_sparse, 0, counts))
    seen = np.concatenate([stretch.at[stretch.fails] for stretch in samples.stretches])
    strays = _lone(seen)
    if not 0 < skipped + strays.size <= most or strays.size > _MOST_STRAYS * seen.size:
        return None

    def judged(sample: Sample) -> Sample:
        return sample._replace(fails=sample.fails & ~np.isin(sample.at, strays))

    failing = judged(samples.failing)
    samples = Samples(judged(samples.spread), failing.where(failing.fails), list(map(judged, samples.stretches)))
    note = _("A few other elements fail alone, and may have a cause of their own.")
    return Evidence(comparison, evidence.hints, samples, Aside((skipped + strays.size) / comparison.mismatches, note))


def _lone(failing: Array) -> Array:
    is_apart = np.diff(failing, prepend=-np.inf, append=np.inf) > _LONELY
    lone: Array = failing[is_apart[:-1] & is_apart[1:]]
    return lone
