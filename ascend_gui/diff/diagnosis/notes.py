"""What is worth saying beside the causes, or in their place."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import listed
from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.failing_runs import FailingRuns
from ascend_gui.diff.diagnosis.findings import Finding
from ascend_gui.diff.diagnosis.sampling import STRETCH, percentile
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.shapes import format_shape

_HARMLESS = ("rounding", "false-alarm", "precision-noise")


def notes_on(evidence: Evidence, runs: FailingRuns, causes: list[Finding]) -> list[str]:
    notes = []
    if not causes:
        notes += [join_sentences(_("No known pattern fits."), _place(evidence, runs), _content(evidence))]
        notes += [] if evidence.comparison.passed else [_experiment(evidence)]
    elif evidence.comparison.passed and causes[0].pattern not in _HARMLESS:
        notes.append(
            _("This passes only by the allowed share: the failing elements show a real fault ({pattern}).").format(
                pattern=causes[0].pattern
            )
        )
    if evidence.aside:
        notes.append(evidence.aside.note)
    if evidence.hints.writer and (writer := evidence.hints.writer(evidence.first)):
        notes.append(_("The first failing element was stored by {instruction}.").format(instruction=writer))
    return notes


def _place(evidence: Evidence, runs: FailingRuns) -> str:
    layout = evidence.pair.layout
    first, last = (format_shape(layout.position(at)) for at in (evidence.first, evidence.last))
    if evidence.first == evidence.last:
        return _("Only element {position} fails.").format(position=first)
    if len(evidence.shape) > 1 and evidence.size <= STRETCH:
        failing = evidence.opening.at[evidence.opening.fails]
        for axis, along in enumerate(layout.position(failing)):
            hit = np.flatnonzero(np.bincount(along))
            if hit.size <= layout.shape[axis] / 2 and failing.size >= 4 * hit.size:
                return _("On axis {axis}, the errors lie only at {indices}.").format(axis=axis, indices=listed(hit))
    if runs.count == 1 or evidence.comparison.mismatches > 0.8 * (evidence.last - evidence.first):
        return _("Most elements from {first} to {last} fail.").format(first=first, last=last)
    return _("The errors are scattered from {first} to {last}.").format(first=first, last=last)


def _content(evidence: Evidence) -> str:
    failing = evidence.failing
    if evidence.fill and failing.at.size > 1:
        return evidence.fill.sentence
    if not np.isfinite(failing.golden).all():
        return _("The golden holds NaN or infinity at some of them; check how it was made.")
    if not np.isfinite(failing.actual).all():
        return _("The actual holds NaN or infinity at some of them.")
    difference = failing.actual - failing.golden
    low, middle, high = (percentile(difference, percent) for percent in (5, 50, 95))
    if difference.size > 8 and high - low < abs(middle) / 5 and evidence.dtype.kind != "complex":
        return _("They are all off by about {offset:+.4g}, as a wrong bias would leave them.").format(offset=middle)
    return _("A typical error is {error:.3g}, where a typical value is {value:.3g}.").format(
        error=percentile(failing.error, 50), value=evidence.typical
    )


def _experiment(evidence: Evidence) -> str:
    if not evidence.is_varied and evidence.dtype.bits >= 8 and evidence.dtype.kind != "bool":
        return _("Next, rerun with random inputs: this golden has too few values to show where data came from.")
    if evidence.spread.fails.mean() > 0.5:
        return _(
            "Next, check that the golden was made from these inputs. Then rerun with counting inputs or identity "
            "weights, and call DumpTensor after each stage to find the first that goes wrong."
        )
    return _(
        "Next, run it twice: errors that move mean a race. If they stay, rerun on one core, and then with a shape "
        "whose rows are whole 32-byte blocks."
    )
