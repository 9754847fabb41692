"""Which two sources stand against each other, and what keeps their Pass from being the whole answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ascend_gui.config.workspace import BACKENDS
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.files import real
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.presenters.sources import Sighting, Source, sight


class Request(NamedTuple):
    actual: Source | None
    golden: Source | None
    rule: Rule

    @property
    def sources(self) -> list[Source]:
        return [source for source in (self.actual, self.golden) if source]

    def sight(self) -> Job[Sighting]:
        actual, golden, rule = self
        if actual and golden and _identity(actual) == _identity(golden):
            alone = yield from sight(actual, None, rule)
            return Sighting(alone.actual, failure=_("Both sides are the same data. Choose another for one of them."))
        return (yield from sight(actual, golden, rule))


class Reservation(NamedTuple):
    """Shown in place of a green Pass."""

    headline: str
    reason: str = ""


def devices_among(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if source.key in BACKENDS]


def device_to_show(devices: Sequence[Source], shown: str | None, fails: Callable[[Source], bool]) -> str | None:
    """One that fails; else a fresh one: that on show, or the newest. With none left, the side stays empty."""
    best = min(devices, key=lambda device: (not fails(device), device.is_stale, device.key != shown), default=None)
    return best.key if best else shown


def _identity(source: Source) -> object:
    return (real(source.path), source.reading) if source.path else source.key
