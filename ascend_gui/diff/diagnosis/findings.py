"""What a diagnosis takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascend_gui.diff.diagnosis.regions import Region
from ascend_gui.tensors.tensor import Tensor


class Hints(NamedTuple):
    """What is known beside the two tensors. Lengths count elements of the output."""

    inputs: tuple[Tensor, ...] = ()
    cores: int | None = None
    tile: int | None = None
    touches_padding: Region | None = None
    writer: Callable[[int], str | None] | None = None  # names the instruction that stored an element
    rerun: Tensor | None = None  # the same kernel's output on the same inputs


class Theory(NamedTuple):
    """The pair as a cause reads it; compared again, the mismatch vanishes."""

    title: str
    actual: Tensor
    golden: Tensor


@dataclass(frozen=True)
class Finding:
    pattern: str
    explains: float  # share of the failing elements
    summary: str
    fix: str
    covers: Region
    theory: Theory | None = None

    def as_json(self) -> dict[str, Any]:
        return {"pattern": self.pattern, "explains": self.explains, "summary": self.summary, "fix": self.fix}


@dataclass(frozen=True)
class Diagnosis:
    causes: list[Finding] = field(default_factory=list)  # the most specific first
    notes: list[str] = field(default_factory=list)
