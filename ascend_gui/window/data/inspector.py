"""Runs the comparisons of the Data tab, and runs them again when the files, the config or the rule change."""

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
from ascend_gui.presenters.data_comparisons import DataComparisons, Outputs
from ascend_gui.presenters.run_verdict import RunVerdict, hazard_verdict, program_verdict
from ascend_gui.presenters.sources import EMULATOR, GOLDEN, file_source, input_stamps, program_sources
from ascend_gui.presenters.steps.cores import writing_cores
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.window.state.polling import PollTimer
from ascend_gui.window.state.session import Session
from ascend_gui.workflows.compare.comparison_set import OpenedPair, Request, Source, open_and_compare
from ascend_gui.workflows.compare.report import Reservation
from ascend_gui.workflows.programs.results import ProgramOutput
from ascend_gui.workflows.run.judging import explained_output
from ascend_gui.workflows.run.results import Output, Result

_MOST_INPUTS = 4  # whose values are given beside an output's
_POLL_MS = 400  # a file watcher forgets a file that is replaced, and misses network mounts


class Inspector(QObject):
    listed = Signal()  # `sources` and `request` are new
    pair_changed = Signal()  # `opened_pair` is new; None while it is worked out
    explained = Signal()  # `diagnosed` or `reservation` is new
    rule_changed = Signal()
    worked = Signal()  # `comparisons` may have new results
    left_loose = Signal()  # the files that came without a config are closed, or others are opened

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.comparisons = DataComparisons()
        self.spec: TensorSpec | None = None  # None for files that came without a config
        self.sources: list[Source] = []
        self.request = Request(None, None, Rule())
        self.opened_pair: OpenedPair | None = OpenedPair()
        self.diagnosed: Diagnosis | None = None  # the comparison again, with causes; the verdict never waits for it
        self.theory: Theory | None = None
        self.reservation: Reservation | None = None  # shown in place of a Pass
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
        return self.opened_pair.comparison if self.opened_pair else None

    @property
    def emulated(self) -> Result | None:
        """The run whose output is shown as the actual, if that is what is shown."""
        actual = self.request.actual
        return self.session.result if actual and actual.key == EMULATOR and not self.theory else None

    @property
    def shown_output(self) -> Output | ProgramOutput | None:
        """The output of the last run that is shown as the actual."""
        if self.emulated:
            return next((each for each in self.emulated.outputs if each.spec == self.spec), None)
        result, actual = self.session.program_result, self.request.actual
        outputs = result.outputs if result and actual and not self.theory else []
        return next((each for each in outputs if actual and actual.key == str(each.file)), None)

    @property
    def run_verdict(self) -> RunVerdict | None:
        result, output = self.session.program_result, self.shown_output
        if not output and not (result and not self.request.actual):
            return None
        if verdict := hazard_verdict(self.session.hazards, values_match=self.comparison is not None):
            return verdict
        shown = output.name if isinstance(output, ProgramOutput) and self.comparison else ""
        return program_verdict(result, shown) if result else None

    @property
    def has_no_data(self) -> bool:
        """Whether a config is open of which no tensor has anything to show."""
        session, checked = self.session, self.session.checked
        if not checked or not self.spec or session.result or session.stop or checked.workspace.in_memory:
            return False
        has_others = any(source.key != GOLDEN for source in self.sources)
        return not has_others and not any(map(checked.workspace.has_data, checked.config.tensors))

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
        """What the list of problems says is not said again."""
        why, checked = self._why_no_verdict(), self.session.checked
        shortened = self.session.shortened
        if checked and any(shortened(error.message) in shortened(why) for error in checked.errors):
            return _("The config has an error. Press F8 to go to it.")
        return shortened(why)

    def _why_no_verdict(self) -> str:
        if self.opened_pair and self.opened_pair.failure:
            return self.opened_pair.failure
        if self.session.program and not self.comparisons.loose:
            return self.session.run_failure or ("" if self.session.program_result else _("Press Run (F5)."))
        if not self.spec and self.session.checked and not self.comparisons.loose:
            return self.session.run_failure or _("There is no tensor to show. See the problems of the config.")
        if self.comparisons.loose:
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
        """Each function is called at every poll, so that a changed file is noticed."""
        self.comparisons.rule = None
        self.left_loose.emit()
        self.show_row(sources)

    def show_row(self, sources: Sequence[Callable[[], Source]]) -> None:
        """As `open_loose`, but under the same rule: for a pair of a table."""
        self.comparisons.loose = sources
        self.comparisons.chosen.pop((), None)
        self.refresh()

    def show_program_output(self, name: str = "") -> None:
        """Shows a program's output against its golden: the named one, or else the first that fails."""
        result = self.session.program_result
        outputs = result.outputs if result else []
        compared = sorted(
            (each for each in outputs if each.comparison),
            key=lambda each: bool(each.comparison and each.comparison.passed),
        )
        output = next((each for each in outputs if each.name == name), next(iter(compared or outputs), None))
        self.show_row(program_sources(result, output) if result and output else ())

    def add_source(self, source: Callable[[], Source]) -> None:
        """One more choice for either side of the files or the config's tensor on show."""
        if self.spec:
            self.comparisons.added.setdefault(self.spec.path, []).append(lambda _spec: source())
        else:
            self.comparisons.loose = [*self.comparisons.loose, source]

    def add_file(self, path: Path, member: str | None) -> None:
        """A file that is read as the config's tensor on show."""
        self.comparisons.added.setdefault(self._path, []).append(lambda spec: file_source(path, spec, member))

    def choose(self, actual: str, golden: str) -> None:
        self.comparisons.chosen[self._path] = actual, golden
        self.refresh()

    def set_rule(self, rule: Rule | None) -> None:
        self.comparisons.rule = rule
        self.rule_changed.emit()
        self.refresh()

    def try_theory(self, theory: Theory | None) -> None:
        self.theory = theory
        self.refresh()

    def compare_again(self) -> None:
        self.comparisons.results = {}
        self.poll()

    def poll(self) -> None:
        checked, result = self.session.checked, self.session.result
        if result and result.checked.runs_users_code and result.changed_files:
            self.session.set_result(None)
        if self.session.program_result and self.session.program_result.changed_files:
            self.session.set_result(None)
        if checked and input_stamps(checked) != self._inputs:
            self.session.recheck()
        self.refresh()

    def refresh(self) -> None:
        self.comparisons.checked, self.comparisons.result = self.session.checked, self.session.result
        self.spec = self._selected_spec()
        sources = self.comparisons.sources(self.spec)
        request = self.comparisons.request(self.spec, sources)
        if (sources, request) != (self.sources, self.request):
            self.theory = None
            self.sources, self.request = sources, request
            self.listed.emit()
        self._work()
        self.worked.emit()

    @property
    def _path(self) -> JsonPath:
        return self.spec.path if self.spec else ()

    def _selected_spec(self) -> TensorSpec | None:
        if self.comparisons.loose or not self.session.checked:
            return None
        config, selection = self.session.checked.config, self.session.selection
        chosen = (spec for spec in config.tensors if selection[: len(spec.path)] == spec.path)
        return next(chosen, next(iter(config.outputs), None))

    def _work(self) -> None:
        """What is shown is compared first."""
        shown, outputs = self.request, self.comparisons.output_requests()
        if theory := self.theory:
            shown = Request(_fixed("actual", theory.actual), _fixed("golden", theory.golden), shown.rule)
        of_outputs = {(spec.path, number): each for spec, requests in outputs for number, each in enumerate(requests)}
        self.comparisons.update(dict([("shown", shown), ("chosen", self.request), *of_outputs.items()]))
        self._publish(self.comparisons.results.get(shown), outputs)
        request = self.comparisons.next_request()
        if request is None:
            self._pending = None
            self.session.runner.cancel("compare")
        elif request != self._pending:
            self._pending, done = request, partial(self._learn, request)
            self.session.runner.start(
                "compare", open_and_compare(*request), done, lambda why: done(OpenedPair(failure=why))
            )

    def _publish(self, shown: OpenedPair | None, outputs: Outputs) -> None:
        verdicts = self.comparisons.verdicts(outputs)
        if list(map(id, verdicts.values())) != list(map(id, self.session.verdicts.values())):
            self.session.set_verdicts(verdicts)
        before, self.reservation = self.reservation, self.comparisons.reservation(self.request, outputs)
        if self.theory:
            self.reservation = Reservation(_("Pass in theory"), _("The real data still fails."))
        if shown is not self.opened_pair:
            self._show(shown)
        elif self.reservation != before:
            self.explained.emit()

    def _learn(self, request: Request, opened_pair: OpenedPair) -> None:
        self.comparisons.results[request], self._pending = opened_pair, None
        self.refresh()

    def _show(self, opened_pair: OpenedPair | None) -> None:
        self.opened_pair, self.diagnosed = opened_pair, None
        self.session.runner.cancel("diagnosis")
        self.pair_changed.emit()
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
        checked = self.session.checked
        for spec in checked.config.outputs if checked and (checked.operator or checked.kernel) else ():
            actual, golden = self.comparisons.chosen.get(spec.path, ("", GOLDEN))
            if EMULATOR not in (actual, golden):
                self.comparisons.chosen[spec.path] = EMULATOR, golden
        self._follow_selection()

    def _take_run(self) -> None:
        session, result = self.session, self.session.result
        if session.program:
            self.show_program_output()
        was_commanded = result and any(output.file for output in result.outputs)
        if result and was_commanded and self.spec and self.spec.direction == "input":
            session.select(result.outputs[0].spec.path)
        self.refresh()
        if self.opened_pair and not self.comparison:  # the reason may be another
            self.pair_changed.emit()

    def _note_inputs(self) -> None:
        self._inputs = self.session.checked and input_stamps(self.session.checked)

    def _follow_selection(self) -> None:
        if self.comparisons.loose:
            self.comparisons.loose, self.comparisons.rule = (), None
        self.left_loose.emit()
        self.refresh()

    def _forget(self) -> None:
        self.comparisons = DataComparisons()  # with the usual rule: a loosened one must not judge other data
        self._follow_selection()


def _fixed(key: str, tensor: Tensor) -> Source:
    return Source(key, tensor.label, tensor, lambda: tensor)
