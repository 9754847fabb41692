"""Separates gross errors from the noise beneath them, which would hide their shape."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Clues
from ascend_gui.diff.diagnosis.evidence import Aside, Evidence
from ascend_gui.diff.diagnosis.sampling import Sample, Samples, percentile, sample_around

_SIGMAS = 8  # of the noise, from which an error is gross


def without_noise(evidence: Evidence, worst: int) -> Clues | None:
    """Only the gross errors, if noise fails too: from earlier layers, or under a tight rule."""
    errors = evidence.relative(evidence.spread.where(evidence.spread.golden != 0).finite())
    if evidence.dtype.is_integral or evidence.fill or errors.size < 32:
        return None
    samples = evidence.samples
    if not evidence.is_whole:  # few gross errors among much noise are missing from the sample
        near = sample_around(evidence.pair, worst)
        samples = Samples(samples.spread, near.where(near.fails), [near])
    failing = evidence.relative(samples.failing)
    # Half of a normal distribution lies within 0.67 sigma and a sixth within 0.2. The second holds if most is gross.
    for noise in (percentile(errors, 50) / 0.67, percentile(errors, 16) / 0.2):
        limit = _SIGMAS * max(noise, evidence.epsilon / 2)
        small, gross = samples.failing.where(failing <= limit), failing[~(failing <= limit)]
        if limit > 0.25 or small.at.size < max(failing.size / 50, 4) or not gross.size:
            continue
        lean = max(abs(np.sign((small.actual - small.golden) * side).mean()) for side in (1, small.golden))
        is_apart = np.sum(gross < 2 * limit) <= min(gross.size, small.at.size) / 6
        if is_apart and not percentile(gross, 50) < 4 * limit and (lean < 0.5 or noise < evidence.epsilon):
            aside = Aside(small.at.size / failing.size, float(limit / _SIGMAS))
            return _above(evidence, samples, aside)
    return None


def _above(evidence: Evidence, samples: Samples, aside: Aside) -> Clues:
    def judged(sample: Sample) -> Sample:
        return sample._replace(fails=sample.fails & ~(evidence.relative(sample) <= _SIGMAS * aside.noise))

    failing = judged(samples.failing)
    samples = Samples(judged(samples.spread), failing.where(failing.fails), list(map(judged, samples.stretches)))
    return Clues(evidence.comparison, evidence.hints, samples, aside)
