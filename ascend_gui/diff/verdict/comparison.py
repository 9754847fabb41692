"""The result of comparing two tensors."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from functools import cached_property
from typing import Any

from ascend_gui.diff.verdict.criteria import Criterion, Default, default_atol
from ascend_gui.diff.verdict.pair import JudgedRange, Pair
from ascend_gui.diff.verdict.rules import rule_title
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import Shape

SCAN_SLICE = 1 << 19  # elements that one thread judges at a time


@dataclass(frozen=True, repr=False)
class Comparison:
    pair: Pair
    slice_failures: list[int]  # in each BLOCK of storage
    slice_errors: list[float]  # the largest absolute error in each
    fatal: int  # finite errors that fail the tensor whatever share is allowed
    drifted: int  # mismatches that are within their tolerance, in a chunk that drifts
    used: float  # the largest share of its tolerance that an error takes, where nothing fails
    atol: float  # the largest atol that was used
    metrics: dict[str, float]
    first_mismatch: Shape | None  # logical coordinates of the first mismatch in storage order
    failing_indices: dict[int, Array]  # for each logical axis, unless it is very long or of length 1
    notes: list[str]

    @property
    def elements(self) -> int:
        return math.prod(self.pair.layout.shape)

    @cached_property
    def mismatches(self) -> int:
        return sum(self.slice_failures)

    @property
    def passed(self) -> bool:
        return not self.fatal and not self.metrics["special_mismatches"] and self.within_share(self.mismatches)

    @property
    def rule(self) -> dict[str, Any]:
        return {
            "name": self.pair.rule.name,
            "rtol": self.pair.rtol,
            "atol": self.atol,
            "allow": self.pair.criterion.allow,
        }

    def within_share(self, mismatches: int) -> bool:
        return not mismatches or mismatches / self.elements <= self.pair.criterion.allow

    def judge_slice(self, number: int) -> JudgedRange:
        return self.pair.judge_range(number * SCAN_SLICE, (number + 1) * SCAN_SLICE)

    @property
    def headline(self) -> str:
        return _("Pass") if self.passed else _("Mismatch")

    @property
    def count_text(self) -> str:
        if not self.mismatches:
            return _("none of {elements:,} elements fails").format(elements=self.elements)
        return _("{count:,} of {elements:,} elements fail ({share:.3g}%)").format(
            count=self.mismatches, elements=self.elements, share=100 * self.mismatches / self.elements
        )

    @property
    def margin_text(self) -> str:
        """How near a pass is to failing. Empty where that cannot be said."""
        if self.mismatches or not self.passed:
            return ""
        if not self.metrics["max_abs"]:
            return _("Every element is equal.")
        text = _("The worst error takes {share} of its tolerance.")
        return text.format(share=f"{math.ceil(100 * min(self.used, 1))}%") if self.pair.criterion.has_margin else ""

    @property
    def rule_text(self) -> str:
        criterion = self.pair.criterion
        if criterion.is_exact and not (criterion.allow or self.pair.baseline or self.pair.rule.judge_as):
            return _("Must match exactly")
        allowed = (
            _("{share:g}% may fail").format(share=100 * criterion.allow) if criterion.allow else _("none may fail")
        )
        numbers = criterion.describe(self.atol)
        if self.pair.baseline:
            numbers = _("{numbers} beyond the baseline's error").format(numbers=numbers)
        if self.pair.rule.judge_as:
            numbers = _("as {dtype}, {numbers}").format(dtype=self.pair.dtype, numbers=numbers)
        return _("rule {name}: {numbers}, {allowed}").format(
            name=rule_title(self.pair.rule.name), numbers=numbers, allowed=allowed
        )

    @property
    def passing_atol(self) -> float | None:
        """The smallest `atol` that would pass with this `rtol`, rounded up, where there is one."""
        needed = self.metrics["passing_atol"]
        if self.passed or self.metrics["special_mismatches"] or type(self.pair.criterion) not in (Criterion, Default):
            return None
        if (scale := self.pair.local_scale) and (self.pair.strict or self.pair.lost or self.drifted):
            needed = max(needed, float(default_atol(self.pair.dtype, scale.cap)) * (1 + 1e-4))  # which ends those tests
        # The margin covers the rounding of float32, in which it was found.
        rounded = Context(prec=3, rounding=ROUND_CEILING).create_decimal_from_float(
            needed * (1 + 1e-4 * bool(self.pair.rtol))
        )
        return float(rounded) if math.isfinite(needed) else None

    def figures(self) -> list[tuple[str, str]]:
        """The metrics, named and written for people."""
        figures = self.metrics
        rows = [
            (_("Max absolute error"), f"{figures['max_abs']:.6g}"),
            (_("Max relative error"), f"{figures['max_rel']:.4g}"),
            (_("Mean relative error"), f"{figures['mean_rel']:.4g}"),
            (_("Max error in ULP"), f"{figures['max_ulp']:.4g}"),
            (_("RMS error"), f"{figures['rmse']:.4g}"),
            (_("Cosine"), f"{figures['cosine']:.6f}"),
            (_("Within 0.1%"), _percent(figures["one_thousandth"])),
            (_("Within 0.5%"), _percent(figures["five_thousandths"])),
            (_("NaN, actual / golden"), f"{figures['actual_nan']:,} / {figures['golden_nan']:,}"),
            (_("Inf, actual / golden"), f"{figures['actual_inf']:,} / {figures['golden_inf']:,}"),
        ]
        return rows if self.passing_atol is None else [*rows, (_("Smallest passing atol"), f"{self.passing_atol:g}")]

    def as_json(self) -> dict[str, Any]:
        figures = self.metrics | {"passing_atol": math.nan if self.passing_atol is None else self.passing_atol}
        return {
            "passed": self.passed,
            "rule": self.rule,
            "elements": self.elements,
            "mismatches": self.mismatches,
            "first_mismatch": None if self.first_mismatch is None else list(self.first_mismatch),
            "metrics": {name: value if math.isfinite(value) else None for name, value in figures.items()},
            "notes": self.notes,
        }


def _percent(share: float) -> str:
    """A percentage, rounded down so that 100% means all."""
    return f"{math.floor(share * 10_000 + 1e-9) / 100:.2f}%"
