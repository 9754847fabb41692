"""The result of comparing two tensors."""

import math
from dataclasses import dataclass
from typing import Any

from ascend_gui.diff.pair import Pair
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.shapes import Shape

METRIC_NAMES = {
    "max_abs": N_("Max absolute error"),
    "max_rel": N_("Max relative error"),
    "mean_rel": N_("Mean relative error"),
    "rmse": N_("RMS error"),
    "cosine": N_("Cosine"),
    "max_ulp": N_("Max error in ULP"),
}


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    mismatches: int
    first_mismatch: Shape | None
    atol: float  # the largest that was used
    metrics: dict[str, float]
    notes: list[str]
    block_failures: list[int]  # in each `scan.BLOCK` elements of storage

    @property
    def elements(self) -> int:
        return self.pair.actual.size

    @property
    def passed(self) -> bool:
        return self.mismatches <= (self.pair.rule.allow or 0) * self.elements

    @property
    def count_text(self) -> str:
        if not self.mismatches:
            return _("all {elements:,} elements match").format(elements=self.elements)
        return _("{count:,} of {elements:,} elements fail ({share:.3g}%)").format(
            count=self.mismatches, elements=self.elements, share=100 * self.mismatches / self.elements
        )

    @property
    def rule_text(self) -> str:
        rule = self.pair.rule
        numbers = _("exact") if self.pair.is_exact else f"rtol {self.pair.rtol:.3g}, atol {self.atol:.3g}"
        allowed = _("{share:g}% may fail").format(share=100 * rule.allow) if rule.allow else _("none may fail")
        return _("rule {name}: {numbers}, {allowed}").format(name=rule.name, numbers=numbers, allowed=allowed)

    def as_json(self) -> dict[str, Any]:
        rule = self.pair.rule
        return {
            "passed": self.passed,
            "rule": {"name": rule.name, "rtol": self.pair.rtol, "atol": self.atol, "allow": rule.allow or 0},
            "elements": self.elements,
            "mismatches": self.mismatches,
            "first_mismatch": None if self.first_mismatch is None else list(self.first_mismatch),
            "metrics": {name: value if math.isfinite(value) else None for name, value in self.metrics.items()},
            "causes": [],
            "notes": self.notes,
        }
