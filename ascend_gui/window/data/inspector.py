"""Decides what is compared with what, and keeps that fresh as files, the config and the rule change."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.comparison import Comparison
from ascend_gui.diff.diagnosis import Theory
from ascend_gui.diff.grids import Grouping
from ascend_gui.diff.rules import Rule
from ascend_gui.errors import EXPECTED
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.session import Session
from ascend_gui.workflows.compare import explained
from ascend_gui.workflows.results import Output, Result, explained_output, usual_rule
from ascend_gui.workflows.sources import (
    EMULATOR,
    GOLDEN,
    Sighting,
    Source,
    file_source,
    input_stamps,
    sight,
    sources_of,
)
from ascend_gui.workflows.steps.cores import writing_cores

_MOST_JUDGED = 32  # outputs that are compared before they are selected
_MOST_INPUTS = 4  # whose values are given beside an output's
_THEORY: JsonPath = ("theory",)  # stands for the shown tensor as a theory reads it
_POLL_MS = 400  # a file watcher forgets a file that is replaced, and misses network mounts


class Request(NamedTuple):
    actual: Source | None
    golden: Source | None
    rule: Rule

    @property
    def sources(self) -> list[Source]:
        return [source for source in (self.actual, self.golden) if source]


class _Answer(NamedTuple):
    request: Request
    sighting: Sighting


class Inspector(QObject):
    listed = Signal()  # `sources` and `request` are new
    sighted = Signal()  # `sighting` is new; None while it is worked out
    explained = Signal()  # `diagnosed` is new

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.rule: Rule | None = None  # None: the usual one
        self.spec: TensorSpec | None = None  # None for files that came without a config
        self.sources: list[Source] = []
        self.request = Request(None, None, Rule())
        self.sighting: Sighting | None = Sighting()
        self.diagnosed: Comparison | None = None  # the comparison again, with causes; the verdict never waits for it
        self.theory: Theory | None = None
        self._loose: Sequence[Callable[[], Source]] = ()
        self._chosen: dict[JsonPath, tuple[str, str]] = {}  # the keys of the actual and the golden
        self._others: dict[JsonPath, dict[Path, str | None]] = {}  # files that the user added, with their dumps
        self._known: dict[JsonPath, _Answer] = {}
        self._pending: Request | None = None
        self._inputs: object = None
        self._status = ""
        session.opened.connect(self._forget)
        session.changed.connect(self._note_inputs)
        session.ran.connect(self._take_run)
        session.selected.connect(self._follow_selection)
        self.timer = QTimer(self, interval=_POLL_MS)
        self.timer.timeout.connect(self.poll)
        self.timer.start()

    @property
    def comparison(self) -> Comparison | None:
        return self.sighting.comparison if self.sighting else None

    @property
    def emulated(self) -> Result | None:
        """The run whose output is shown as the actual, if that is what is shown."""
        actual = self.request.actual
        return self.session.result if actual and actual.key == EMULATOR and not self.theory else None

    @property
    def folder(self) -> Path:
        """Where a file dialog should start."""
        if self.spec and not self.session.untitled:
            return self.session.document.path.parent
        return next((source.path.parent for source in self.sources if source.path and not self.spec), Path())

    @property
    def actual_name(self) -> str:
        actual = self.request.actual
        name = (actual.description or actual.label) if actual else ""
        return f"{name} ({self.theory.title})" if self.theory else name

    @property
    def sides(self) -> str:
        actual, golden, _rule = self.request
        return (
            _("{actual} against {golden}").format(actual=self.actual_name, golden=golden.label)
            if actual and golden
            else ""
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note for source in self.request.sources for note in source.notes)

    @property
    def why_no_verdict(self) -> str:
        if self.sighting and self.sighting.failure:
            return self.sighting.failure
        if not self.spec and self.session.checked and not self._loose:
            return self.session.run_failure or _("There is no tensor to show. See the problems of the config.")
        if self._loose:
            return _("To compare it, choose a golden in the second list above the heatmap.")
        if not self.spec:
            return _("Open a config, or an actual and its golden, to compare them.")
        if self.spec.direction == "input":
            return _("{name} is an input. Select an output to see its verdict.").format(name=self.spec.name)
        if self.request.actual:
            return _("{source}. It has no golden, so nothing was compared.").format(source=self.actual_name)
        return self.session.run_failure or _("Press Run, or choose a device's result in the list above the heatmap.")

    def writing_cores(self) -> Grouping | None:
        """Which core wrote each element, where a trace says so."""
        return writing_cores(self.emulated, self.spec) if self.emulated and self.spec else None

    def inputs_like(self, output: Tensor) -> dict[str, Tensor]:
        """By name, the first inputs whose elements lie as those of the shown output do."""
        checked, spec, inputs = self.session.checked, self.spec, {}
        if not checked or not spec or spec.direction != "output":
            return {}
        alike = [each for each in checked.config.inputs if (each.shape, each.format) == (spec.shape, spec.format)]
        for each in alike[:_MOST_INPUTS]:
            with suppress(*EXPECTED):
                inputs[each.name] = checked.workspace.open(each)
        return {name: tensor for name, tensor in inputs.items() if tensor.shape == output.shape}

    def open_loose(self, sources: Sequence[Callable[[], Source]]) -> None:
        """Each is called again to notice a change."""
        self._loose, self.rule = sources, None
        self._chosen.pop((), None)
        self.refresh()

    def add_loose(self, source: Callable[[], Source]) -> None:
        self._loose = [*self._loose, source]

    def choose(self, actual: str, golden: str) -> None:
        self._chosen[self._path] = actual, golden
        self.refresh()

    def add_file(self, path: Path, dump: str | None) -> None:
        self._others.setdefault(self._path, {})[path] = dump

    def set_rule(self, rule: Rule | None) -> None:
        self.rule = rule
        self.refresh()

    def try_theory(self, theory: Theory | None) -> None:
        self.theory = theory
        self.refresh()

    def compare_again(self) -> None:
        self._known = {}
        self.poll()

    def poll(self) -> None:
        checked = self.session.checked
        if checked and input_stamps(checked) != self._inputs:
            self.session.recheck()
        self.refresh()

    def refresh(self) -> None:
        self.spec = self._selected_spec()
        sources = self._sources(self.spec)
        request = self._request(self.spec, sources)
        if (sources, request) != (self.sources, self.request):
            self.theory = None
            self.sources, self.request = sources, request
            self.listed.emit()
        self._work()

    @property
    def _path(self) -> JsonPath:
        return self.spec.path if self.spec else ()

    def _selected_spec(self) -> TensorSpec | None:
        if self._loose or not self.session.checked:
            return None
        config, selection = self.session.checked.config, self.session.selection
        chosen = (spec for spec in config.tensors if selection[: len(spec.path)] == spec.path)
        return next(chosen, next(iter(config.outputs), None))

    def _sources(self, spec: TensorSpec | None) -> list[Source]:
        if not spec or not self.session.checked:
            return [source() for source in self._loose]
        others = [file_source(path, spec, dump) for path, dump in self._others.get(spec.path, {}).items()]
        return [*sources_of(self.session.checked, spec, self.session.result), *others]

    def _request(self, spec: TensorSpec | None, sources: list[Source]) -> Request:
        checked, by_key = self.session.checked, {source.key: source for source in sources}
        actuals = [key for key in by_key if key != GOLDEN]
        if spec and spec.direction == "output":
            usual = [next(iter(actuals), ""), GOLDEN]
        else:  # an input's own file, or the loose files, in their order
            usual = [*sorted(by_key, key=lambda key: key != GOLDEN), "", ""][:2]
        actual, golden = self._chosen.get(spec.path if spec else (), usual)
        rule = self.rule or Rule(usual_rule(checked) if checked and spec else "default")
        return Request(by_key.get(actual) or by_key.get(usual[0]), by_key.get(golden), rule)

    def _wanted(self) -> dict[JsonPath, Request]:
        """What is shown first, then the other outputs, whose verdicts the tree shows."""
        checked, wanted = self.session.checked, {self._path: self.request}
        if theory := self.theory:
            wanted[_THEORY] = Request(_fixed(theory.actual), _fixed(theory.golden), self.request.rule)
        for spec in checked.config.outputs[:_MOST_JUDGED] if checked else ():
            if spec.path not in wanted:
                wanted[spec.path] = self._request(spec, self._sources(spec))
        return wanted

    def _work(self) -> None:
        wanted = self._wanted()
        self._known = {path: known for path, known in self._known.items() if wanted.get(path) == known.request}
        self._publish()
        path = next((path for path in wanted if path not in self._known), None)
        if path is None:
            self._pending = None
            self.session.runner.cancel("compare")
        elif wanted[path] != self._pending:
            request = self._pending = wanted[path]
            done = partial(self._learn, path, request)
            self.session.runner.start("compare", sight(*request), done, lambda why: done(Sighting(failure=why)))

    def _publish(self) -> None:
        sightings = {path: known.sighting for path, known in self._known.items()}
        verdicts = {path: sighting.comparison for path, sighting in sightings.items() if sighting.comparison}
        if list(map(id, verdicts.values())) != list(map(id, self.session.verdicts.values())):
            self.session.set_verdicts(verdicts)
        shown = sightings.get(_THEORY if self.theory else self._path)
        if shown is not self.sighting:
            self._show(shown)

    def _learn(self, path: JsonPath, request: Request, sighting: Sighting) -> None:
        self._known[path], self._pending = _Answer(request, sighting), None
        self.refresh()

    def _show(self, sighting: Sighting | None) -> None:
        self.sighting, self.diagnosed = sighting, None
        self.session.runner.cancel("diagnosis")
        self.sighted.emit()
        status = ""
        if comparison := self.comparison:
            self.session.runner.start(
                "diagnosis", self._diagnosis(comparison), self._take_diagnosis, self.session.said.emit
            )
            watched = [source.label for source in self.request.sources if source.path]
            message = _("Watching {files} · compared at {time}") if watched else _("Compared at {time}")
            status = message.format(files=", ".join(watched), time=f"{datetime.now():%H:%M:%S}")
        if status or self._status:  # else the status bar holds another's message
            self.session.said.emit(status)
        self._status = status

    def _diagnosis(self, comparison: Comparison) -> Job[Comparison]:
        checked = self.session.checked
        if not checked or not self.spec or self.theory:
            return explained(comparison)
        result = self.emulated or Result(checked, "", [], [])
        return explained_output(result, Output(self.spec, comparison.pair.actual), comparison)

    def _take_diagnosis(self, comparison: Comparison) -> None:
        self.diagnosed = comparison
        self.explained.emit()

    def _take_run(self) -> None:
        """A run that the user caused brings the emulator's result to the front, over a device's."""
        session, result = self.session, self.session.result
        was_commanded = result and any(output.file for output in result.outputs)
        if result and (was_commanded or session.history.count()):
            for output in result.outputs:
                _actual, golden = self._chosen.get(output.spec.path, ("", GOLDEN))
                self._chosen[output.spec.path] = EMULATOR, golden
        if result and was_commanded and self.spec and self.spec.direction == "input":
            session.select(result.outputs[0].spec.path)
        self.refresh()
        if self.sighting and not self.comparison:  # the reason may be another
            self.sighted.emit()

    def _note_inputs(self) -> None:
        self._inputs = self.session.checked and input_stamps(self.session.checked)

    def _follow_selection(self) -> None:
        self._loose = ()
        self.refresh()

    def _forget(self) -> None:
        self._chosen, self._others, self.rule = {}, {}, None  # a loosened rule must not judge other data
        self._follow_selection()


def _fixed(tensor: Tensor) -> Source:
    return Source("", tensor.label, tensor, lambda: tensor)
