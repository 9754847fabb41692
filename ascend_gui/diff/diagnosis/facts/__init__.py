"""The description of a failure: facts that are measured, and claim no cause."""

from collections.abc import Iterator

import numpy as np

from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.facts.places import error_profiles, places
from ascend_gui.diff.diagnosis.facts.relations import relations
from ascend_gui.diff.diagnosis.facts.values import contents, directions, value_range
from ascend_gui.diff.diagnosis.sampling import percentile
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.text import number_text


def describe(evidence: Evidence, gross: Evidence | None, worst: int, *, has_model: bool) -> Iterator[str]:
    """`gross` is the evidence without the noise, if there are both. With a model of the values, less is needed."""
    comparison, failing = evidence.comparison, evidence.every_failing
    yield from places(evidence, _("the failures"), failing.at, comparison.failing_indices, comparison.mismatches)
    subject = gross or evidence
    if gross and gross.aside:
        text = _("{share:.3g}% of the failures are gross errors. The others are noise of about {noise:.2g}.")
        summary = text.format(share=100 * (1 - gross.aside.share), noise=gross.aside.noise * evidence.typical)
        yield join_sentences(summary, _("The facts below are about the gross errors."))
        yield from places(gross, _("the gross errors"), gross.every_failing.at)
    yield from contents(subject)
    if subject.failing.finite().at.size > 3:
        yield from value_range(subject)
        if not subject.fill and subject.dtype.kind not in ("bool", "complex"):
            yield from directions(subject)
            yield from () if has_model else (*relations(subject), *error_profiles(subject))
            errors = subject.every_failing.finite()
            yield _("The median error is {error:.3g}, and the median size of the golden there is {value:.3g}.").format(
                error=percentile(errors.error, 50), value=percentile(np.abs(errors.golden), 50)
            )
    pair, element = evidence.pair, evidence.pair.judge_range(worst, worst + 1)
    yield _("The worst element is {position}: {actual} instead of {golden}.").format(
        position=format_shape(pair.layout.position(worst)),
        actual=number_text(element.actual[0], pair.actual.dtype),
        golden=f"{element.golden[0]:.9g}" if pair.golden.dtype.kind == "float" else element.golden[0],
    )
    if failing.at.size < comparison.mismatches:
        yield _(
            "Ranges of indices are exact. The other facts come from a sample of {count:,} failing elements."
        ).format(count=failing.at.size)
