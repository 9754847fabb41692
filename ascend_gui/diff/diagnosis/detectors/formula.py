"""The error follows the values of the inputs, not the place: the kernel computes another function."""

from ascend_gui.diff.diagnosis.claims import Claim, Clues, Strength
from ascend_gui.diff.diagnosis.dependence import error_curve, linear_terms
from ascend_gui.i18n import _


def detect(clues: Clues) -> Claim | None:
    if clues.fill or clues.dtype.kind in ("bool", "complex"):
        return None
    if (terms := linear_terms(clues)) and terms.is_exact:
        fix = _("Find the step that uses these inputs: it may be missing, be done twice, or have the wrong sign.")
        return Claim(Strength.SIGNATURE, 1, terms.text, fix)
    if (function := error_curve(clues)) and function.is_exact:
        fix = _(
            "Compare the kernel's formula and constants with the golden's. If they agree, look for an intermediate "
            "value that loses its precision in this range, such as 1 + x for a small x."
        )
        return Claim(Strength.SIGNATURE, 1, function.text, fix)
    return None
