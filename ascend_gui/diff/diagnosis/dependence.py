"""Fits the errors with the values of the inputs and the golden, wherever the elements lie."""

from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ascend_gui.diff.diagnosis.evidence import Evidence
from ascend_gui.diff.diagnosis.sampling import correlation
from ascend_gui.i18n import _

_MOST_OPERANDS = 5
_NOISE = 1e-12  # a share of the squared error that only rounding leaves, and no second term should fit


class Dependence(NamedTuple):
    share: float  # of the squared error, which it accounts for
    text: str
    is_exact: bool


def linear_terms(evidence: Evidence) -> Dependence | None:
    """The error of the failing elements as one or two terms, each an input, a product of two, or the golden."""
    failing = evidence.failing.finite()
    golden, *inputs = (values for _name, values in evidence.operands(failing)[:_MOST_OPERANDS])
    terms = {source.label: values for source, values in zip(evidence.inputs, inputs, strict=False)}
    varying = [name for name, values in terms.items() if (values != values[:1]).any()]  # a constant only scales
    terms |= {f"{a} × {b}": terms[a] * terms[b] for a, b in combinations_with_replacement(varying, 2)}
    terms = {name: values for name, values in terms.items() if np.isfinite(values).all()}
    if not terms or failing.at.size < 16:
        return None
    terms[_("golden")], error = golden, failing.actual - golden
    weight = 1 / (np.abs(golden) + evidence.rounding.typical)
    if not all(np.isfinite(np.sum((each * weight) ** 2)) for each in (error, *terms.values())):
        return None

    def solve(names: tuple[str, ...]) -> tuple[float, tuple[str, ...], list[float]]:
        matrix = np.stack([terms[name] * weight for name in names], axis=1)
        factors = np.linalg.lstsq(matrix, error * weight, rcond=None)[0]
        return (
            float(np.sum((error * weight - matrix @ factors) ** 2) / np.sum((error * weight) ** 2)),
            names,
            factors.tolist(),
        )

    one, two = (min(map(solve, combinations(terms, count))) for count in (1, 2))
    left, names, factors = two if one[0] > _NOISE and two[0] < min(one[0] / 4, 0.1) else one
    if not left < solve((_("golden"),))[0] / 2:
        return None
    parts = {_("golden"): 0.0} | dict(zip(names, factors, strict=True))
    parts[_("golden")] += 1
    formula = " ".join(
        f"{'+-'[factor < 0]} " + f"{abs(factor):.3g} × {name}".removeprefix("1 × ")
        for name, factor in parts.items()
        if name != _("golden") or abs(factor) > 5e-3
    )
    residual = error - sum(factor * terms[name] for name, factor in zip(names, factors, strict=True))
    is_exact = left < 1e-4 or (left < 0.1 and evidence.rounding.covers(residual, failing.actual))
    return Dependence(
        1 - left, _("At the failing elements, actual = {terms}.").format(terms=formula.removeprefix("+ ")), is_exact
    )


def error_curve(evidence: Evidence) -> Dependence | None:
    """The error of all elements as a smooth function of one input, or of the golden."""
    sample, found = evidence.survey.finite(), []
    if sample.fails.sum() < 32:
        return None
    for name, values in evidence.operands(sample):
        order = np.lexsort((np.sin(sample.at * 1e4), values))  # equal values in no order of place
        error = (sample.actual - sample.golden)[order]
        weighted = error / (np.abs(sample.golden[order]) + evidence.typical)
        # In sorted data, or with few values, a fault of place looks the same.
        if abs(correlation(order, np.arange(order.size))) > 0.5 or np.unique(values).size < 64:
            continue
        left = float(np.sum(np.diff(weighted) ** 2) / 2 / np.sum((weighted - weighted.mean()) ** 2))
        is_exact = left < 0.01 or (
            left < 0.2 and evidence.rounding.covers(np.diff(error) / 2, sample.actual[order[1:]])
        )
        worst = int(np.argmax(np.abs(error) * sample.fails[order]))
        text = _("The error is a function of {name}. It is largest, {error:+.3g}, where that is {value:.3g}.")
        text = text.format(name=name, error=error[worst], value=values[order[worst]])
        if left < 0.2:
            found.append(Dependence(1 - left, text, is_exact))
    return max(found, default=None)
