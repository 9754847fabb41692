"""A table of many comparisons: the members of two containers, a config's outputs, or a sweep's cases."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.i18n import N_, _, join_sentences
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.tensor import Tensor


class Status(NamedTuple):
    title: str
    passes: bool | None  # None: it decides nothing


STATUSES = {
    "pass": Status(N_("Pass"), True),
    "mismatch": Status(N_("Mismatch"), False),
    "hazard": Status(N_("Hazard"), False),
    "fault": Status(N_("Fault"), False),
    "error": Status(N_("Cannot be compared"), False),
    "reserved": Status(N_("Pass, proves little"), None),
    "uncompared": Status(N_("Not compared"), None),
    "only_golden": Status(N_("No actual"), False),
    "only_actual": Status(N_("No golden"), None),
    "refused": Status(N_("Refused"), None),
    "empty": Status(N_("Nothing to compare"), None),
}
RowSides: TypeAlias = tuple[Callable[[], Tensor] | None, Callable[[], Tensor] | None]  # open the actual and the golden
JUMP = 8  # an error jumps if it is this many times the largest before it
MASK_SIZE = 1e30  # an attention mask holds its dtype's lowest value, so its error says nothing about a model


@dataclass(frozen=True)
class TableRow:
    name: str
    status: str  # a key of STATUSES
    shape: str = ""
    error: float | None = None  # relative, in the Euclidean norm; infinite where a NaN or the shape differs
    message: str = ""
    rounding: float = 0  # the relative error that one rounding to the coarser dtype may cause
    record: dict[str, Any] | None = None  # the comparison, as JSON
    diagnosis: Diagnosis | None = None  # only a few rows keep theirs, so that memory does not grow with the table
    sides: RowSides = (None, None)

    @classmethod
    def of(cls, name: str, comparison: Comparison, **more: Any) -> "TableRow":
        pair, metrics = comparison.pair, comparison.metrics
        error: float | None = relative_error(metrics["rmse"], metrics["golden_rms"])
        if metrics["special_mismatches"]:
            error = math.inf
        elif metrics["golden_rms"] > MASK_SIZE:
            error = None
        fields: dict[str, Any] = {
            "status": "pass" if comparison.passed else "mismatch",
            "shape": format_shape(pair.layout.shape),
            "error": error,
            "message": comparison.count_text if comparison.mismatches else "",
            "rounding": max(map(rounding_of, (pair.actual.dtype, pair.golden.dtype, pair.rule.judge_as))),
            "record": comparison.as_json(),
        }
        return cls(name, **fields | more)

    @property
    def passes(self) -> bool | None:
        return STATUSES[self.status].passes

    def cells(self) -> list[str]:
        """Under `headings`."""
        error = "" if self.error is None else f"{self.error:.2e}" if self.error else "0"
        return [self.name, self.shape, _(STATUSES[self.status].title), error]


def headings() -> list[str]:
    return [_("Name"), _("Shape"), _("Verdict"), _("Relative error")]


def relative_error(difference: float, scale: float) -> float:
    return difference / scale if scale else math.inf if difference else 0


def rounding_of(dtype: DType | None) -> float:
    return 2.0 ** -(dtype.mantissa_bits + 1) if dtype and not dtype.is_integral else 0


@dataclass
class Table:
    title: str = ""  # what was compared with what
    rows: list[TableRow] = field(default_factory=list)
    order: str = ""  # what the order of the rows means; empty if a row does not inherit the errors of earlier ones
    notes: list[str] = field(default_factory=list)
    divergence: TableRow | None = None  # the first row whose error jumps
    _level: float = 0  # the largest error before that

    def add(self, row: TableRow) -> None:
        if self.order and not self.divergence and row.error is not None:
            if self.is_jump(row):
                self.divergence = row
            else:  # a row that passes with a large error must not hide later jumps
                self._level = max(self._level, min(row.error, JUMP * max(self._level, row.rounding)))
        self.rows.append(row)

    def is_jump(self, row: TableRow) -> bool:
        """Whether this row, if it came next, would be the first divergence."""
        is_large = row.error is not None and row.error > JUMP * max(self._level, row.rounding)
        return bool(self.order) and not self.divergence and row.passes is False and is_large

    @property
    def passed(self) -> bool | None:
        decided = {row.passes for row in self.rows} - {None}
        return all(decided) if decided else None

    @property
    def headline(self) -> str:
        if self.passed is None or {row.status for row in self.rows if row.passes is False} == {"error"}:
            return _("No verdict")
        return _("Pass") if self.passed else _("Mismatch")

    @property
    def count_text(self) -> str:
        counts = Counter(row.status for row in self.rows)
        passing = _("{count:,} of {rows:,} pass").format(count=counts.pop("pass", 0), rows=len(self.rows))
        if counts.keys() == {"mismatch"}:
            return passing
        return " · ".join(
            [passing, *(f"{_(each.title)}: {counts[key]:,}" for key, each in STATUSES.items() if counts[key])]
        )

    @property
    def divergence_text(self) -> str:
        if row := self.divergence:
            if row.error == math.inf:
                message = _("First divergence, {order}: {name}. {reason}")
            elif self._level:
                message = _("First divergence, {order}: {name}. The relative error jumps from {before} to {error}.")
            else:
                message = _("First divergence, {order}: {name}. Its relative error is {error}; earlier rows have none.")
            figures = {"before": f"{self._level:.2g}", "error": f"{row.error:.2g}"}
            text = message.format(order=self.order, name=row.name, reason=row.message, **figures).strip()
            scale = (row.record or {}).get("metrics", {}).get("golden_rms")
            if not (scale and self._level > row.rounding):
                return text
            advice = _("An atol of {atol:.2g} hides most of the error that it inherits.")
            return join_sentences(text, advice.format(atol=JUMP * self._level * scale))
        if self.order and any(row.status == "mismatch" for row in self.rows):
            message = _(
                "No divergence: {order}, no failing error is {jump} times the rounding or the errors before it."
            )
            return message.format(order=self.order, jump=JUMP)
        return ""

    def most_telling(self, most: int) -> list[tuple[int, TableRow]]:
        """Rows with their numbers: those around the divergence, a few of each status but Pass, then failing ones."""
        middle = next((number for number, row in enumerate(self.rows) if row is self.divergence), -9)
        seen, ranks = Counter[str](), []
        for number, row in enumerate(self.rows):
            seen[row.status] += 1
            is_example = bool(row.diagnosis) or (not row.passes and seen[row.status] <= 3)
            ranks.append((abs(number - middle) > 3, not is_example, row.passes is not False, bool(row.passes), number))
        return [(number, self.rows[number]) for number in sorted(rank[-1] for rank in sorted(ranks)[:most])]

    def names(self, status: str) -> list[str]:
        return [row.name for row in self.rows if row.status == status]

    def as_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "tensors": [
                {
                    "name": row.name,
                    "status": row.status,
                    "relative_error": row.error if row.error != math.inf else None,
                    "message": row.message,
                    "comparison": row.record,
                }
                for row in self.rows
                if not row.status.startswith("only_")
            ],
            "only_actual": self.names("only_actual"),
            "only_golden": self.names("only_golden"),
            "first_divergence": self.divergence and self.divergence.name,
            "notes": self.notes,
        }
