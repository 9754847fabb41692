"""Advice beside the causes, or in their place."""

from collections.abc import Iterator

from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.findings import Finding
from ascend_gui.i18n import _

_HARMLESS = ("rounding", "false-alarm", "precision-noise")


def notes_on(evidence: Evidence, causes: list[Finding]) -> Iterator[str]:
    is_fault = bool(causes) and causes[0].pattern not in _HARMLESS
    if evidence.comparison.passed:
        if is_fault:
            text = _("This passes only by the allowed share: the failing elements show a real fault ({title}).")
            yield text.format(title=causes[0].title)
    elif advice := list(_if_correct(evidence, is_fault=is_fault)):
        yield from advice
    elif not causes:
        yield _experiment(evidence)


def _if_correct(evidence: Evidence, *, is_fault: bool) -> Iterator[str]:
    """What helps if the kernel is right. Nothing here allows errors that lean one way or collapse to zero."""
    pair, figures = evidence.pair, evidence.comparison.metrics
    step = max(evidence.epsilon, 2**-13)
    is_small = (
        figures["rmse"] <= 4 * step * figures["golden_rms"] and evidence.relative(evidence.failing).max() < 64 * step
    )
    if evidence.dtype.is_integral or evidence.aside or not is_small:
        return
    if pair.golden.dtype.bits <= min(evidence.dtype.bits, 16 if is_fault else 32):
        text = _("The golden is only {dtype}, so it may be the less exact side. Compute it in float64 to decide.")
        yield text.format(dtype=pair.golden.dtype)
    elif not is_fault and evidence.is_noise and evidence.dtype.bits < 32:
        yield _("If the golden was made from inputs before they were rounded to {dtype}, round them first.").format(
            dtype=evidence.dtype
        )
    if not is_fault and evidence.is_noise and not pair.baseline:
        yield _(
            "If the kernel rounds intermediate values on purpose, give --baseline: the same computation, done "
            "correctly at that precision."
        )


def _experiment(evidence: Evidence) -> str:
    if not evidence.is_varied and evidence.dtype.bits >= 8 and evidence.dtype.kind != "bool":
        return _("Next, rerun with random inputs: this golden has too few values to show where data came from.")
    return _(
        "No known cause fits. Check that the golden was made from these inputs. Then call DumpTensor after each "
        "stage, to find the first that goes wrong."
    )
