"""The actual is the golden times a factor, or plus an offset: one for all, or one for each group of elements."""

import numpy as np

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.dependence import linear_terms
from ascend_gui.diff.diagnosis.findings import Theory
from ascend_gui.diff.diagnosis.fitting import Fit
from ascend_gui.diff.diagnosis.sampling import real_values
from ascend_gui.diff.diagnosis.views import derived
from ascend_gui.diff.diagnosis.wording import factor_text
from ascend_gui.i18n import _, join_sentences
from ascend_gui.tensors.dtypes import FLOAT32, FLOAT64, Array
from ascend_gui.tensors.tensor import Reader


def detect_factor(clues: Clues) -> Claim | None:
    if not (fit := _exact_fit(clues)) or fit.model == "offset":
        return None
    title, summary = "", fit_text(fit)
    if np.allclose(fit.factors, -1, atol=0.01) and fit.model == "factor":
        title, fix = _("The sign is wrong"), _("Look for an Abs that overwrote its source, or swapped operands of Sub.")
    elif np.allclose(fit.factors, 2, atol=0.01) and fit.grouping.kind != "all":
        fix = _("Look for a part that is added or scaled twice, as when two writers share an atomic add.")
    elif fit.grouping.kind == "axes" and fit.model != "one factor":
        fix = _(
            "Check the number that each group is scaled by: which one is read and when, or how it is computed. "
            "For a sum, variance or maximum, check its length, its padding, its eps, and any Reciprocal or Rsqrt."
        )
    else:
        fix = _("Check the scalars and attributes, such as a scale or eps, and the count that a sum is divided by.")
    return Claim(Strength.VALUES, 1, summary, fix, theory=_theory(clues, fit), title=title)


def detect_offset(clues: Clues) -> Claim | None:
    if not (fit := _exact_fit(clues)) or fit.model != "offset":
        return None
    terms = linear_terms(clues)
    summary = join_sentences(fit_text(fit), terms.text) if terms and terms.is_exact else fit_text(fit)
    fix = _("Check what is added or subtracted there: a bias, mean or zero point may be missing, doubled or misplaced.")
    return Claim(Strength.VALUES, 1, summary, fix, theory=_theory(clues, fit))


def _exact_fit(clues: Clues) -> Fit | None:
    fit, failing = clues.fit, clues.failing
    if not fit or not fit.is_exact or np.isfinite(failing.error).mean() < 0.98:
        return None
    is_constant = failing.golden.std() < abs(failing.golden.mean()) / 100  # then a factor and an offset look alike
    is_erased = fit.model != "offset" and np.abs(fit.factors).min() < 1e-9
    if clues.dtype.is_integral:
        is_rounding = np.quantile(failing.error, 0.98) < 2 and (fit.share < 0.999 or fit.grouping.kind == "failing")
    else:
        is_rounding = clues.is_slight and fit.grouping.kind == "failing" and not clues.confined
    return None if is_constant or is_erased or is_rounding else fit


def fit_text(fit: Fit) -> str:
    kind = fit.grouping.kind
    if kind == "axes" and fit.groups.size > 1:
        text = {
            "factor": _("The actual is the golden times a factor for each {group}, from {f0} to {f1}."),
            "offset": _("The actual is the golden plus a constant for each {group}, from {o0:+.3g} to {o1:+.3g}."),
            "one factor": _("The actual is the golden times {f0}, plus a constant for each {group}."),
            "both": _(
                "The actual is the golden times a factor ({f0} to {f1}) plus a constant ({o0:+.3g} to {o1:+.3g}), "
                "both for each {group}."
            ),
        }[fit.model]
        low, high = map(factor_text, (fit.factors.min(), fit.factors.max()))
        return text.format(group=fit.grouping.name, f0=low, f1=high, o0=fit.offsets.min(), o1=fit.offsets.max())
    sentences = []
    for group, factor, offset in zip(fit.groups, fit.factors, fit.offsets, strict=True):
        if kind == "sign":
            text = (
                _("Where the golden is positive, the actual is {formula}.")
                if group
                else _("Where the golden is negative, the actual is {formula}.")
            )
        else:
            text = _("The actual is {formula}.") if kind == "all" else _("The failing elements are {formula}.")
        formula = {
            "factor": _("the golden times {factor}"),
            "offset": _("the golden plus a constant {offset:+.4g}"),
        }.get(fit.model, _("the golden times {factor}, plus {offset:+.4g}"))
        sentences.append(text.format(formula=formula.format(factor=factor_text(factor), offset=offset)))
    return join_sentences(*sentences)


def _theory(clues: Clues, fit: Fit) -> Theory | None:
    """Only for a fit of one or two numbers, since the others were fitted on a sample of the groups."""
    if fit.grouping.kind not in ("all", "sign"):
        return None
    golden, factors, offsets = clues.pair.golden, np.ones(2), np.zeros(2)
    dtype = golden.dtype if golden.dtype.kind != "float" else FLOAT64 if golden.dtype is FLOAT64 else FLOAT32
    changed = fit.groups if fit.grouping.kind == "sign" else slice(None)
    factors[changed], offsets[changed] = fit.factors, fit.offsets

    def compute(read: Reader, start: int, stop: int) -> Array:
        values = golden.dtype.decode(read(start, stop))
        side = (real_values(values) >= 0).astype(int)
        fitted = values * factors[side] + offsets[side]
        return dtype.encode(np.rint(fitted) if dtype.is_integral else fitted)

    return Theory(_("Apply the fit to the golden"), clues.pair.actual, derived(golden, dtype, compute))
