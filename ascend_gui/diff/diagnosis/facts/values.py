"""What the failing elements hold, and which way they are off."""

import math
from collections.abc import Iterator

import numpy as np

from ascend_gui.diff.diagnosis.evidence import NEARLY_ALL, Evidence
from ascend_gui.diff.diagnosis.facts.places import places
from ascend_gui.diff.diagnosis.wording import percent
from ascend_gui.i18n import _, join_sentences


def contents(evidence: Evidence) -> Iterator[str]:
    """Zeros, NaN and other values that stand out, each with its own place."""
    failing = evidence.every_failing
    if evidence.fill:
        yield evidence.fill.sentence
    kinds = {
        _("{share} of the failing elements are NaN."): np.isnan(failing.actual),
        _("{share} of the failing elements are infinite."): np.isinf(failing.actual),
        _("{share} of the failing elements are zero."): failing.actual == 0,
        _("At {share} of the failing elements, the golden is NaN or infinite."): ~np.isfinite(failing.golden),
        _("At {share} of the failing elements, the golden is zero."): failing.golden == 0,
    }
    for text, chosen in kinds.items():
        is_told = evidence.fill and evidence.fill.holds(failing)[chosen].all() and np.isfinite(failing.golden).all()
        is_special = not np.isfinite(failing.error[chosen]).any()
        if chosen.any() and not is_told and (is_special or chosen.mean() > 0.1):
            where = places(evidence, _("those"), failing.at[chosen]) if chosen.mean() < NEARLY_ALL else ()
            yield join_sentences(text.format(share=percent(chosen.mean())), *where)


def directions(evidence: Evidence) -> Iterator[str]:
    failing = evidence.every_failing.finite()
    actual, golden = failing.actual, failing.golden
    inward, flipped = np.abs(actual) < np.abs(golden), actual * golden < 0
    shares = {
        _("{share} of the failing elements have the wrong sign."): flipped.mean(),
        _("{share} of the failing elements are nearer to zero than the golden."): inward.mean(),
        _("{share} of the failing elements are further from zero than the golden."): np.mean(
            np.abs(actual) > np.abs(golden)
        ),
        _("{share} of the failing elements are above the golden."): np.mean(actual > golden),
        _("{share} of the failing elements are below the golden."): np.mean(actual < golden),
    }
    text = max(shares, key=shares.__getitem__)
    order = np.argsort(np.abs(golden))
    small, large = inward[order[: order.size // 4]], inward[order[-(order.size // 50 + 8) :]]
    if shares[text] > 0.75 + 1 / math.sqrt(2 * actual.size) or shares[text] == 1:
        yield text.format(share=percent(shares[text]))
    if order.size > 64 and flipped.mean() < 0.1 and abs(large.mean() - small.mean()) > 0.7 > shares[text] - 0.2:
        yield (
            _("The largest values are mostly too near to zero, and the small ones too far from it.")
            if large.mean() > small.mean()
            else _("The largest values are mostly too far from zero, and the small ones too near to it.")
        )


def value_range(evidence: Evidence) -> Iterator[str]:
    """The narrowest range of the golden, or of an input, that holds all the failures."""
    failing, spread, found = evidence.every_failing, evidence.spread, []
    for (name, bad), (_name, every) in zip(evidence.operands(failing), evidence.operands(spread), strict=True):
        for is_size, measure in enumerate((np.positive, np.abs)):
            low, high = measure(bad).min(), measure(bad).max()
            inside = (measure(every) >= low) & (measure(every) <= high)
            share = (inside.sum() + 1) / (inside.size + 1)
            if share < 0.8 and (bad.size - 2) * math.log(share) < -14 and inside.any():
                found.append((share * (1 + is_size / 4), name, is_size, low, high, spread.fails[inside].mean()))
    if found and (best := min(found))[-1] > 0.2:
        _share, name, is_size, low, high, rate = best
        if is_size:
            text = _("The failures lie only where the size of {name} is from {low:.4g} to {high:.4g}.")
        elif high < 0:
            text = _("The failures lie only where {name} is negative, from {low:.4g} to {high:.4g}.")
        else:
            text = _("The failures lie only where {name} is from {low:.4g} to {high:.4g}.")
        there = _("About {share:.0%} of such elements fail.").format(share=rate)
        yield join_sentences(text.format(name=name, low=low, high=high), there)
