"""Decides what is compared with what, and keeps that fresh as files, the config and the rule change."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Diagnosis, Theory
from ascend_gui.diff.pictures.grids import Grouping
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import EXPECTED
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.presenters.sources import (
    EMULATOR,
    GOLDEN,
    Sighting,
    Source,
    file_source,
    input_stamps,
    sources_of,
)
from ascend_gui.presenters.steps.cores import writing_cores
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.data.sides import Request, Reservation, device_to_show, devices_among
from ascend_gui.window.state.polling import PollTimer
from ascend_gui.window.state.session import Session
from ascend_gui.workflows.run.results import Output, Result, explained_output, usual_rule

_MOST_JUDGED = 32  # outputs that are compared before they are selected
_MOST_INPUTS = 4  # whose values are given beside an output's
_POLL_MS = 400  # a file watcher forgets a file that is replaced, and misses network mounts

_Outputs = list[tuple[TensorSpec, list[Request]]]


class Inspector(QObject):
    listed = Signal()  # `sources` and `request` are new
    sighted = Signal()  # `sighting` is new; None while it is worked out
    explained = Signal()  # `diagnosed` or `reservation` is new

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.rule: Rule | None = None  # None: the usual one
        self.spec: TensorSpec | None = None  # None for files that came without a config
        self.sources: list[Source] = []
        self.request = Request(None, None, Rule())
        self.sighting: Sighting | None = Sighting()
        self.diagnosed: Diagnosis | None = None  # the comparison again, with causes; the verdict never waits for it
        self.theory: Theory | None = None
        self.reservation: Reservation | None = None  # should the shown sides pass
        self._loose: Sequence[Callable[[], Source]] = ()
        self._chosen: dict[JsonPath, tuple[str, str]] = {}  # the keys of the actual and the golden
        self._devices: dict[JsonPath, str | None] = {}  # the actual, until the user chooses one
        self._others: dict[JsonPath, dict[Path, str | None]] = {}  # files that the user added, with their dumps
        self._known: dict[Request, Sighting] = {}
        self._pending: Request | None = None
        self._inputs: object = None
        self._status = ""
        session.opened.connect(self._forget)
        session.changed.connect(self._note_inputs)
        session.commanded.connect(self._follow_run)
        session.ran.connect(self._take_run)
        session.selected.connect(self._follow_selection)
        self.timer = PollTimer(self, self.poll, _POLL_MS)
        self.timer.start()

    @property
    def comparison(self) -> Diagnosis | None:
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
        checked, result = self.session.checked, self.session.result
        if result and result.checked.kernel and result.changed_files:
            self.session.set_result(None)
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
        """A side that is gone stays empty, since another in its place could pass where it failed."""
        checked, by_key = self.session.checked, {source.key: source for source in sources}
        rule = self.rule or Rule(usual_rule(checked) if checked and spec else "default")
        if spec and spec.direction == "output":
            device = self._devices[spec.path] = device_to_show(
                devices_among(sources),
                self._devices.get(spec.path),
                lambda source: self._fails(Request(source, by_key.get(GOLDEN), rule)),
            )
            usual = [device or EMULATOR, GOLDEN]
        else:  # an input's own file, or the loose files, in their order
            usual = [*sorted(by_key, key=lambda key: key != GOLDEN), "", ""][:2]
        actual, golden = self._chosen.get(spec.path if spec else (), usual)
        return Request(by_key.get(actual), by_key.get(golden), rule)

    def _output_requests(self) -> _Outputs:
        """For each output, its chosen sides, and then each device's result against the golden."""
        checked, requests = self.session.checked, []
        for spec in checked.config.outputs[:_MOST_JUDGED] if checked and not self._loose else ():
            sources = self._sources(spec)
            chosen, golden = self._request(spec, sources), next((each for each in sources if each.key == GOLDEN), None)
            others = [Request(device, golden, chosen.rule) for device in devices_among(sources) if golden]
            requests.append((spec, list(dict.fromkeys([chosen, *others]))))
        return requests

    def _verdict(self, request: Request) -> Comparison | None:
        return self._known[request].comparison if request in self._known else None

    def _fails(self, request: Request) -> bool:
        return bool((verdict := self._verdict(request)) and not verdict.passed)

    def _is_built_in(self, request: Request) -> bool:
        checked = self.session.checked
        return bool(checked and not checked.kernel and request.actual and request.actual.key == EMULATOR)

    def _work(self) -> None:
        """What is shown is compared first."""
        shown, outputs = self.request, self._output_requests()
        if theory := self.theory:
            shown = Request(_fixed("actual", theory.actual), _fixed("golden", theory.golden), shown.rule)
        wanted = [shown, self.request, *(request for _spec, requests in outputs for request in requests)]
        self._known = {request: self._known[request] for request in wanted if request in self._known}
        self._publish(self._known.get(shown), outputs)
        request = next((request for request in wanted if request not in self._known), None)
        if request is None:
            self._pending = None
            self.session.runner.cancel("compare")
        elif request != self._pending:
            self._pending, done = request, partial(self._learn, request)
            self.session.runner.start("compare", request.sight(), done, lambda why: done(Sighting(failure=why)))

    def _publish(self, shown: Sighting | None, outputs: _Outputs) -> None:
        verdicts = {}
        for spec, requests in outputs:
            request = next(filter(self._fails, requests), requests[0])
            if (verdict := self._verdict(request)) and not (verdict.passed and self._is_built_in(request)):
                verdicts[spec.path] = verdict
        if list(map(id, verdicts.values())) != list(map(id, self.session.verdicts.values())):
            self.session.set_verdicts(verdicts)
        before, self.reservation = self.reservation, self._reservation(outputs)
        if shown is not self.sighting:
            self._show(shown)
        elif self.reservation != before:
            self.explained.emit()

    def _reservation(self, outputs: _Outputs) -> Reservation | None:
        others = [(spec, each) for spec, requests in outputs for each in requests if each != self.request]
        if self.theory:
            return Reservation(_("Pass in theory"), _("The real data still fails."))
        if self._is_built_in(self.request):
            return Reservation(_("Built-in: Pass"), _("This says nothing about your kernel."))
        if failing := [
            f"{spec.name} ({each.actual.label})" for spec, each in others if each.actual and self._fails(each)
        ]:
            return Reservation(_("Pass in part"), _("Other results fail: {names}.").format(names=", ".join(failing)))
        if self.request.golden and self.request.golden.is_own_output:
            return Reservation(_("Pass: unchanged"))  # a note says where the golden came from
        if any(each not in self._known for _spec, each in others):
            return Reservation(_("Pass so far"))
        if unjudged := [
            spec.name for spec, (chosen, *_others) in outputs if chosen.golden and not self._verdict(chosen)
        ]:
            return Reservation(_("Pass in part"), _("Not compared: {names}.").format(names=", ".join(unjudged)))
        checked = self.session.checked
        if checked and outputs and len(checked.config.outputs) > _MOST_JUDGED:
            reason = _("Only the first {count} outputs and the selected one are compared. The terminal compares all.")
            return Reservation(_("Pass in part"), reason.format(count=_MOST_JUDGED))
        return None

    def _learn(self, request: Request, sighting: Sighting) -> None:
        self._known[request], self._pending = sighting, None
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

    def _diagnosis(self, comparison: Comparison) -> Job[Diagnosis]:
        checked = self.session.checked
        if not checked or not self.spec or self.theory:
            return diagnose(comparison)
        result = self.emulated or Result(checked, "", [], [])
        return explained_output(result, Output(self.spec, comparison.pair.actual), comparison)

    def _take_diagnosis(self, comparison: Diagnosis) -> None:
        self.diagnosed = comparison
        self.explained.emit()

    def _follow_run(self) -> None:
        """Run brings the emulator's result to the front, so that a run that fails leaves no Pass on show."""
        assert self.session.checked
        for spec in self.session.checked.config.outputs:
            actual, golden = self._chosen.get(spec.path, ("", GOLDEN))
            if EMULATOR not in (actual, golden):
                self._chosen[spec.path] = EMULATOR, golden
        self._follow_selection()

    def _take_run(self) -> None:
        session, result = self.session, self.session.result
        was_commanded = result and any(output.file for output in result.outputs)
        if result and was_commanded and self.spec and self.spec.direction == "input":
            session.select(result.outputs[0].spec.path)
        self.refresh()
        if self.sighting and not self.comparison:  # the reason may be another
            self.sighted.emit()

    def _note_inputs(self) -> None:
        self._inputs = self.session.checked and input_stamps(self.session.checked)

    def _follow_selection(self) -> None:
        if self._loose:
            self._loose, self.rule = (), None
        self.refresh()

    def _forget(self) -> None:
        self._chosen, self._devices, self._others = {}, {}, {}
        self.rule = None  # a loosened rule must not judge other data
        self._follow_selection()


def _fixed(key: str, tensor: Tensor) -> Source:
    return Source(key, tensor.label, tensor, lambda: tensor)
