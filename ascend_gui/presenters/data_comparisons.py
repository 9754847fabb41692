"""The comparisons of the Data tab: which two sources each tensor shows, and when a Pass is not the whole answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.diff.verdict.comparison import Comparison
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.i18n import _
from ascend_gui.presenters.run_verdict import RunVerdict, hazard_verdict
from ascend_gui.presenters.sources import EMULATOR, GOLDEN, device_to_show, devices_among, sources_of
from ascend_gui.workflows.compare.comparison_set import ComparisonSet, Request, Source
from ascend_gui.workflows.compare.report import Reservation
from ascend_gui.workflows.compare.table import Table, TableRow
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.run.judging import usual_rule
from ascend_gui.workflows.run.results import Result

_MOST_JUDGED = 32  # outputs that are compared before they are selected

Outputs = list[tuple[TensorSpec, list[Request]]]


class DataComparisons(ComparisonSet):
    def __init__(self) -> None:
        super().__init__()
        self.checked: CheckedConfig | None = None
        self.result: Result | None = None
        self.rule: Rule | None = None  # None: the usual one
        self.loose: Sequence[Callable[[], Source]] = ()  # files that came without a config
        self.chosen: dict[JsonPath, tuple[str, str]] = {}  # the keys of the actual and the golden
        self.added: dict[JsonPath, list[Callable[[TensorSpec], Source]]] = {}  # sources that the user added
        self._devices: dict[JsonPath, str | None] = {}  # the actual, until the user chooses one

    def sources(self, spec: TensorSpec | None) -> list[Source]:
        if not spec or not self.checked:
            return [source() for source in self.loose]
        others = {source.key: source for source in (make(spec) for make in self.added.get(spec.path, []))}
        return [*sources_of(self.checked, spec, self.result), *others.values()]

    def request(self, spec: TensorSpec | None, sources: list[Source]) -> Request:
        """A side that is gone stays empty, since another in its place could pass where it failed."""
        checked, by_key = self.checked, {source.key: source for source in sources}
        rule = self.rule or Rule(usual_rule(checked) if checked and spec else "default")
        if spec and spec.direction == "output":
            device = self._devices[spec.path] = device_to_show(
                devices_among(sources),
                self._devices.get(spec.path),
                lambda source: self.fails(self._with_reference(spec, Request(source, by_key.get(GOLDEN), rule))),
            )
            usual = [device or EMULATOR, GOLDEN]
        else:  # an input's own file, or the loose files, in their order
            usual = [*sorted(by_key, key=lambda key: key != GOLDEN), "", ""][:2]
        actual, golden = self.chosen.get(spec.path if spec else (), usual)
        return self._with_reference(spec, Request(by_key.get(actual), by_key.get(golden), rule))

    def _with_reference(self, spec: TensorSpec | None, request: Request) -> Request:
        """A golden from a reference brings its baseline, and is rounded for the rule `exact`."""
        computed = self.result.goldens.get(spec.path) if self.result and spec else None
        if not (computed and spec and spec.dtype and request.golden and request.golden.key == GOLDEN):
            return request
        dtype, rule = spec.dtype, request.rule
        golden = replace(request.golden, open=lambda: computed.under(rule, dtype))
        return Request(request.actual, golden, computed.informing(rule))

    def output_requests(self) -> Outputs:
        """For each output, its chosen sides, and then each device's result against the golden."""
        checked, requests = self.checked, []
        for spec in checked.config.outputs[:_MOST_JUDGED] if checked and not self.loose else ():
            sources = self.sources(spec)
            chosen, golden = self.request(spec, sources), next((each for each in sources if each.key == GOLDEN), None)
            others = [
                self._with_reference(spec, Request(device, golden, chosen.rule))
                for device in devices_among(sources)
                if golden
            ]
            requests.append((spec, list(dict.fromkeys([chosen, *others]))))
        return requests

    def _is_built_in(self, request: Request) -> bool:
        checked = self.checked
        return bool(checked and not checked.kernel and request.actual and request.actual.key == EMULATOR)

    def _hazard_verdict(self, request: Request) -> RunVerdict | None:
        is_emulated = any(source.key == EMULATOR for source in request.sources)
        return hazard_verdict(self.result.hazards, values_match=True) if self.result and is_emulated else None

    def verdicts(self, outputs: Outputs) -> dict[JsonPath, Comparison]:
        """The worst of each output. A built-in's Pass is left out, since it says nothing about the user's kernel."""
        verdicts = {}
        for spec, requests in outputs:
            request = next(filter(self.fails, requests), requests[0])
            if (verdict := self.verdict(request)) and not (
                verdict.passed and (self._is_built_in(request) or self._hazard_verdict(request))
            ):
                verdicts[spec.path] = verdict
        return verdicts

    def output_table(self) -> Table:
        """The chosen sides of each output of the config."""
        table = Table()
        for spec, (request, *_others) in self.output_requests():
            verdict, result = self.verdict(request), self.results.get(request)
            if not verdict:
                table.add(TableRow(spec.name, "uncompared", message=result.failure if result else ""))
            elif verdict.passed and (self._is_built_in(request) or (request.golden and request.golden.is_own_output)):
                table.add(TableRow.of(spec.name, verdict, status="reserved"))
            else:
                table.add(TableRow.of(spec.name, verdict))
        return table

    def reservation(self, shown: Request, outputs: Outputs) -> Reservation | None:
        others = [(spec, each) for spec, requests in outputs for each in requests if each != shown]
        if verdict := self._hazard_verdict(shown):
            return Reservation(verdict.headline, verdict.reason)
        if self._is_built_in(shown):
            return Reservation(_("Built-in: Pass"), _("This says nothing about your kernel."))
        if failing := [
            f"{spec.name} ({each.actual.label})" for spec, each in others if each.actual and self.fails(each)
        ]:
            return Reservation(_("Pass in part"), _("Other results fail: {names}.").format(names=", ".join(failing)))
        if shown.golden and shown.golden.is_own_output:
            return Reservation(_("Pass: unchanged"))  # a note says where the golden came from
        if any(each not in self.results for _spec, each in others):
            return Reservation(_("Pass so far"))
        if unjudged := [
            spec.name for spec, (chosen, *_others) in outputs if chosen.golden and not self.verdict(chosen)
        ]:
            return Reservation(_("Pass in part"), _("Not compared: {names}.").format(names=", ".join(unjudged)))
        checked = self.checked
        if checked and outputs and len(checked.config.outputs) > _MOST_JUDGED:
            reason = _("Only the first {count} outputs and the selected one are compared. The terminal compares all.")
            return Reservation(_("Pass in part"), reason.format(count=_MOST_JUDGED))
        return None
