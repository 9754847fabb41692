"""Hazards as plain data, for the terminal, JSON, the report and the window."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from ascend_gui.emulator.machine.hazards.source_text import line_text
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.notes import SourceLine
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _, join_sentences


class HazardKind(Enum):
    RACE = "race"
    CORE_RACE = "core-race"
    CACHE_LINE = "cache-line"
    UNDEFINED = "undefined"
    OVERRUN = "overrun"
    QUEUE = "queue"
    FLAG = "flag"
    DEADLOCK = "deadlock"


_TITLES = {
    HazardKind.RACE: N_("Race within a core"),
    HazardKind.CORE_RACE: N_("Race between cores"),
    HazardKind.CACHE_LINE: N_("Scalar cache out of step"),
    HazardKind.UNDEFINED: N_("Unwritten memory"),
    HazardKind.OVERRUN: N_("Past the end"),
    HazardKind.QUEUE: N_("Misused queue"),
    HazardKind.FLAG: N_("Misused flag"),
    HazardKind.DEADLOCK: N_("Deadlock"),
}


class Place(NamedTuple):
    """One call that takes part in a hazard."""

    source: SourceLine
    instruction: str
    core: int
    pipe: Pipe | None
    step: int  # its index in the trace; past the end, if the trace was cut before it
    writes: bool = False

    @classmethod
    def of(cls, record: Record, step: int, *, writes: bool = False) -> "Place":
        return cls(record.source, record.name, record.core, record.pipe, step, writes)

    def __str__(self) -> str:
        return f"{self.instruction} ({self.source})"

    @property
    def on_core(self) -> str:
        text = _("{instruction} on core {core} ({place})")
        return text.format(instruction=self.instruction, core=self.core, place=self.source)

    def as_json(self) -> dict[str, Any]:
        where = {"file": self.source.file, "line": self.source.line}
        return where | {"instruction": self.instruction, "core": self.core, "pipe": self.pipe and self.pipe.name}


@dataclass
class Hazard:
    kind: HazardKind
    is_error: bool  # else it is a warning
    message: str
    fix: str
    places: Sequence[Place]  # of the first time that it happened, the earlier call first
    count: int = 1
    code: Sequence[str] = field(init=False)  # the source text of each place, as it was in the run

    def __post_init__(self) -> None:
        self.code = [line_text(place.source).strip() for place in self.places]

    @property
    def severity(self) -> str:
        return "error" if self.is_error else "warning"

    @property
    def title(self) -> str:
        return _(_TITLES[self.kind])

    @property
    def headline(self) -> str:
        text = _("Error: {title}") if self.is_error else _("Warning: {title}")
        times = _(", {count:,} times").format(count=self.count) if self.count > 1 else ""
        return f"{text.format(title=self.title)} [{self.kind.value}]{times}"

    @property
    def details(self) -> list[str]:
        """What follows the headline: the message, each source line, and the fix."""
        quotes = (f"{place.source}: {code}" for place, code in zip(self.places, self.code, strict=True) if code)
        return [self.message, *dict.fromkeys(quotes), _("Try: {fix}").format(fix=self.fix)]

    def __str__(self) -> str:
        return "\n  ".join([self.headline, *self.details])

    def as_json(self) -> dict[str, Any]:
        known = {"kind": self.kind.value, "severity": self.severity, "message": self.message, "fix": self.fix}
        return known | {"count": self.count, "places": [place.as_json() for place in self.places]}


class Hazards(list[Hazard]):
    """The hazards of a run, errors first. Those of one kind at the same lines are one finding."""

    def __init__(self) -> None:
        super().__init__()
        self._by_lines: dict[Hashable, tuple[Hazard, set[Hashable]]] = {}

    def report(
        self,
        kind: HazardKind,
        places: Sequence[Place],
        describe: Callable[[], tuple[str, str]],
        *,
        is_error: bool = True,
        subject: Hashable = None,
    ) -> None:
        """`describe` gives the message and the fix. `subject` sets apart findings that share their lines."""
        lines = tuple(place.source for place in places)
        if not (known := self._by_lines.get(key := (kind, is_error, frozenset(lines), subject))):
            hazard = Hazard(kind, is_error, *describe(), places)
            self._by_lines[key] = hazard, {lines}
            self.insert(len(errors_among(self)) if is_error else len(self), hazard)
            return
        hazard, orders = known
        hazard.count += 1
        if lines not in orders:  # a loop met the same two lines the other way round, which needs its own fix
            orders.add(lines)
            if (fix := describe()[1]) not in hazard.fix:
                hazard.fix = join_sentences(hazard.fix, fix)


def errors_among(hazards: Iterable[Hazard]) -> list[Hazard]:
    return [hazard for hazard in hazards if hazard.is_error]


class HazardError(UserError):
    """A launch from Python ran to its end, and would be wrong on a chip."""

    def __init__(self, hazards: Sequence[Hazard]) -> None:
        super().__init__("\n".join([_("The kernel is wrong on a chip."), *map(str, errors_among(hazards))]))
        self.hazards = list(hazards)

    def __reduce__(self) -> tuple[object, ...]:
        return HazardError, (self.hazards,)
