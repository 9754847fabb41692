"""The input and the result of a diagnosis."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from ascend_gui.diff.diagnosis.element_sets import ElementSet
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.i18n import _
from ascend_gui.tensors.tensor import Tensor


class Hints(NamedTuple):
    """What is known beside the two tensors. Lengths count elements of the output."""

    inputs: tuple[Tensor, ...] = ()
    cores: int | None = None
    tile: int | None = None
    touches_padding: ElementSet | None = None
    writer: Callable[[int], str | None] | None = None  # names the instruction that stored an element
    rerun: Tensor | None = None  # the same kernel's output on the same inputs


class Theory(NamedTuple):
    """The two tensors with a cause undone. If the cause is right, they match."""

    title: str
    actual: Tensor
    golden: Tensor


@dataclass(frozen=True)
class Finding:
    pattern: str
    explains: float  # share of the failing elements
    summary: str
    fix: str
    covers: ElementSet
    theory: Theory | None = None

    def as_json(self) -> dict[str, Any]:
        return {"pattern": self.pattern, "explains": self.explains, "summary": self.summary, "fix": self.fix}


@dataclass(frozen=True, repr=False)
class Diagnosis(Comparison):
    """A comparison with its likely causes, the most specific first."""

    causes: list[Finding] = field(default_factory=list)

    @classmethod
    def of(cls, comparison: Comparison, **added: Any) -> "Diagnosis":
        return cls(**{each.name: getattr(comparison, each.name) for each in fields(comparison)} | added)

    def cause_headline(self, cause: Finding) -> str:
        if cause is self.causes[0]:
            text = _("Likely cause: {pattern} (explains {share:.0%})")
        else:
            text = _("Also fits: {pattern} (explains {share:.0%})")
        return text.format(pattern=cause.pattern, share=cause.explains)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"causes": [cause.as_json() for cause in self.causes]}
