"""The failing elements hold their own result plus that of another place."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.sampling import values_at
from ascend_gui.i18n import _, join_sentences


def detect(clues: Clues) -> Claim | None:
    failing = clues.failing.finite()
    failing = failing.where(failing.actual != 0).thinned(128)  # the other piece may be left unwritten
    if clues.fill or clues.is_slight or not clues.is_varied or failing.at.size < 32:
        return None
    steps = {stride * step for size, stride in clues.axes for step in (size // 2, *(1 << np.arange(8)).tolist())}
    steps |= {*clues.runs.first_starts[:4], int(clues.runs.lengths[0]), clues.hints.tile or 1}
    lags = np.array([sign * step for step in sorted(steps) for sign in (-1, 1) if 0 < step < clues.size])
    origins = failing.at + lags[:, None]
    error = failing.actual - failing.golden
    weight = 1 / (np.abs(error) + clues.typical)
    for tensor, text in (
        (
            clues.pair.golden,
            _("Failing elements hold about the sum of their own golden and that of another element."),
        ),
        (
            clues.pair.actual,
            _("Failing elements hold about the sum of their own golden and another element's actual."),
        ),
    ):
        added = np.nan_to_num(values_at(tensor, origins.clip(0, clues.size - 1)))
        left = np.mean(((error - added) * weight) ** 2, axis=1)
        # A bias is added only once, so the sum need not be exact. In smooth data, a factor of 2 looks the same.
        rivals = (np.mean((each * weight) ** 2) for each in (error, error - failing.golden, error - np.median(error)))
        if left.min() < min(rivals) / 5:
            summary = join_sentences(text, clues.distance_text(int(lags[left.argmin()])))
            fix = _("Clear the accumulator between output tiles (cmatrixInitVal), and check where atomic add is on.")
            return Claim(
                Strength.VALUES if left.min() < 1e-3 else Strength.SIGNATURE,
                float(np.mean(clues.failing.actual != 0)),
                summary,
                fix,
            )
    return None
