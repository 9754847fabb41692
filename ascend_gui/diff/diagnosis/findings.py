"""The input and the result of a diagnosis."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import Tensor


class Blame(NamedTuple):
    """The lines of a kernel that a run points at."""

    title: str
    summary: str
    fix: str


class Hints(NamedTuple):
    """What is known beside the two tensors. Lengths count elements of the output."""

    inputs: tuple[Tensor, ...] = ()
    core_of: Callable[[Array], Array] | None = None  # the core that stored each element, or -1
    tile: int | None = None
    touches_padding: ElementSet | None = None
    blame: Callable[[Array, Array, bool], Job[Blame | None]] | None = None  # from failing and passing elements
    half_sum: str = ""  # a line of the kernel that sums in float16
    rerun: Tensor | None = None  # the same kernel's output on the same inputs


class Theory(NamedTuple):
    """The two tensors with a cause undone. If the cause is right, they match."""

    title: str
    actual: Tensor
    golden: Tensor


@dataclass(frozen=True)
class Finding:
    pattern: str
    title: str
    explains: float  # share of the failing elements
    summary: str
    fix: str
    covers: ElementSet
    theory: Theory | None = None

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("pattern", "title", "explains", "summary", "fix")}


@dataclass(frozen=True, repr=False)
class Diagnosis(Comparison):
    """A comparison with a description of its failures, and their likely causes."""

    causes: list[Finding] = field(default_factory=list)
    description: list[str] = field(default_factory=list)  # measured facts
    axes: list[dict[str, Any]] = field(default_factory=list)  # the failing ranges of each axis that has passing ones
    worst_mismatch: Shape | None = None

    @classmethod
    def of(cls, comparison: Comparison, **added: Any) -> "Diagnosis":
        return cls(**{each.name: getattr(comparison, each.name) for each in fields(comparison)} | added)

    def cause_headline(self, cause: Finding) -> str:
        text = _("Likely cause: {title}") if cause is self.causes[0] else _("Also fits: {title}")
        share = _(" (explains {share:.0%} of the failures)").format(share=cause.explains) * (cause.explains < 0.995)
        return text.format(title=cause.title) + share

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {
            "worst_mismatch": None if self.worst_mismatch is None else list(self.worst_mismatch),
            "axes": self.axes,
            "description": self.description,
            "causes": [cause.as_json() for cause in self.causes],
        }
