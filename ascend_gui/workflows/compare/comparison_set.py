"""A set of named comparisons, each of which is worked out once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.pictures.overview import compare_and_draw
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED, explain
from ascend_gui.files import real, stamp_if_any
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.tensors.filetypes.containers import open_container
from ascend_gui.tensors.filetypes.members import member_label
from ascend_gui.tensors.filetypes.reading import ReadOptions
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.run.device_results import stale_advice


@dataclass(frozen=True)
class Source:
    """One side of a comparison, not opened yet. Equal sources hold the same data."""

    key: str
    label: str
    version: object  # differs when the data does
    open: Callable[[], Tensor] = field(compare=False)
    path: Path | None = None
    description: str = ""  # for a verdict, where the label says too little
    notes: tuple[str, ...] = ()
    reading: ReadOptions | None = None  # of `path`
    why_stale: str = ""  # of a device's result that is older than its inputs or kernel, and so gets no verdict
    is_own_output: bool = False  # of a golden that was saved from the emulator

    @property
    def is_stale(self) -> bool:
        return bool(self.why_stale)

    @classmethod
    def of_file(cls, path: Path, reading: ReadOptions) -> "Source":
        key, label = (member_label(name, reading.member or "") for name in (str(path), path.name))
        return cls(key, label, stamp_if_any(path), partial(reading.open, path), path, reading=reading)

    @classmethod
    def of_tensor(cls, tensor: Tensor) -> "Source":
        if not (path := tensor.path):
            return cls(str(id(tensor)), tensor.label, tensor, lambda: tensor)

        def reopen() -> Tensor:
            opened = open_container(path).loader(tensor.member)(tensor.dtype, tensor.shape)
            return replace(opened, layout=tensor.layout, axis_names=tensor.axis_names)

        key = member_label(str(path), tensor.member)
        return cls(key, tensor.label, (stamp_if_any(path), tensor), reopen, path, reading=ReadOptions.of(tensor))


@dataclass(frozen=True)
class OpenedPair:
    """The tensors of two sources and their comparison, or why there is none."""

    actual: Tensor | None = None
    golden: Tensor | None = None
    comparison: Diagnosis | None = None
    failure: str = ""


class Request(NamedTuple):
    actual: Source | None
    golden: Source | None
    rule: Rule

    @property
    def sources(self) -> list[Source]:
        return [source for source in (self.actual, self.golden) if source]


class ComparisonSet:
    """Requests by name, and the results of those that are done. A result is kept while a name still asks for it."""

    def __init__(self) -> None:
        self.requests: dict[Hashable, Request] = {}
        self.results: dict[Request, OpenedPair] = {}

    def update(self, requests: dict[Hashable, Request]) -> None:
        self.requests = requests
        self.results = {request: self.results[request] for request in requests.values() if request in self.results}

    def next_request(self) -> Request | None:
        """The first that has no result yet."""
        return next((request for request in self.requests.values() if request not in self.results), None)

    def verdict(self, request: Request) -> Comparison | None:
        return self.results[request].comparison if request in self.results else None

    def fails(self, request: Request) -> bool:
        return bool((verdict := self.verdict(request)) and not verdict.passed)


def open_and_compare(actual: Source | None, golden: Source | None, rule: Rule) -> Job[OpenedPair]:
    if actual and golden and _identity(actual) == _identity(golden):
        alone = yield from open_and_compare(actual, None, rule)
        return OpenedPair(alone.actual, failure=_("Both sides are the same data. Choose another for one of them."))
    tensors: list[Tensor | None] = []
    failures = []
    for source in (actual, golden):
        try:
            tensors.append(source.open() if source else None)
        except EXPECTED as error:
            tensors.append(None)
            failures.append(explain(error))
    first, second = tensors
    if not first or not second:
        return OpenedPair(first, second, failure=next(iter(failures), ""))
    if actual and actual.is_stale:
        return OpenedPair(first, second, failure=join_sentences(actual.why_stale, stale_advice()))
    try:
        comparison = yield from compare_and_draw(first, second, rule)
    except EXPECTED as error:
        return OpenedPair(first, second, failure=explain(error))
    return OpenedPair(comparison.pair.actual, comparison.pair.golden, Diagnosis.of(comparison))


def _identity(source: Source) -> object:
    return (real(source.path), source.reading) if source.path else source.key
