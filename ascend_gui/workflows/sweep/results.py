"""What a sweep found, in words and as JSON."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ascend_gui.config.axes import axes_of, first_input, settable_values
from ascend_gui.i18n import N_, _, ngettext
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.user_files import Stamps
from ascend_gui.workflows.sweep.cases import Case
from ascend_gui.workflows.sweep.separating import separating_rule
from ascend_gui.workflows.sweep.trial import Outcome, case_json

STATUS_NAMES = {
    "pass": N_("passes"),
    "uncompared": N_("ran, not compared"),
    "mismatch": N_("mismatch"),
    "hazard": N_("hazard"),
    "fault": N_("stopped by a fault"),
    "refused": N_("refused"),
}
_MAX_GROUPS = 8


class Group(NamedTuple):
    """Cases that end in the same way."""

    headline: str
    rule: str  # a sentence, or empty
    smallest: Outcome

    @property
    def lines(self) -> list[str]:
        example = _("Smallest: {case}. {message}").format(case=self.smallest.case.title, message=self.smallest.message)
        return list(filter(None, [self.headline, self.rule, example]))


@dataclass
class Sweep:
    checked: CheckedConfig
    cases: list[Case]
    lists_shapes: bool = False  # the user gave whole shapes, so the cases form no grid of axes
    outcomes: list[Outcome | None] = field(default_factory=list)  # filled in as the cases end
    shrunk: list[Outcome] = field(default_factory=list)  # of the search for a smaller failing case
    seconds: float = 0
    made_from: Stamps = field(default_factory=dict)  # the files that the cases read
    left_out: int = 0  # default cases that would have taken too long
    tiling_keys: list[int] = field(default_factory=list)  # that the kernel has a branch for

    def with_cases(self, cases: Iterable[Case], known: Mapping[str, Outcome] = {}) -> "Sweep":
        """With each of these cases once, in the grid's order. Outcomes carry over, as do the `known` ones, by title."""
        once = {case.title: case for case in reversed(list(cases))}
        ended = {outcome.case.title: outcome for outcome in self.ended} | dict(known)
        rows = {each: n for n, each in enumerate(dict.fromkeys(map(_settings, reversed(once.values()))))}
        listed = sorted(once.values(), key=lambda case: (rows[_settings(case)], *case.lengths.values()))
        return replace(self, cases=listed, outcomes=[ended.get(case.title) for case in listed])

    @property
    def ended(self) -> list[Outcome]:
        return list(filter(None, self.outcomes))

    @property
    def failing(self) -> list[Outcome]:
        return [outcome for outcome in self.ended if outcome.fails]

    @property
    def ran(self) -> int:
        return sum(outcome.status != "refused" for outcome in self.ended)

    @property
    def passed(self) -> bool | None:
        """None where nothing failed, and nothing was compared."""
        is_clean = bool(self.ran) and not self.failing and all(self.outcomes)
        return None if is_clean and not self.checked.config.reference else is_clean

    @property
    def statuses(self) -> dict[str, str]:
        """The names of those that occur."""
        present = {outcome.status for outcome in self.ended}
        return {status: _(name) for status, name in STATUS_NAMES.items() if status in present}

    @property
    def smallest(self) -> Outcome | None:
        return min((each for each in (*self.ended, *self.shrunk) if each.fails), key=size_of, default=None)

    @property
    def headline(self) -> str:
        if failing := len(self.failing):
            text = ngettext("{count:,} of {total:,} cases fails", "{count:,} of {total:,} cases fail", failing)
            return text.format(count=failing, total=self.ran)
        if not self.ran:
            return _("No case was run")
        if not self.checked.config.reference:
            text = ngettext("No fault or hazard in {count:,} case", "No fault or hazard in {count:,} cases", self.ran)
            return text.format(count=self.ran)
        if not all(self.outcomes):
            return ngettext("{count:,} case passes so far", "{count:,} cases pass so far", self.ran).format(
                count=self.ran
            )
        return ngettext("The {count:,} case passes", "All {count:,} cases pass", self.ran).format(count=self.ran)

    @property
    def subject(self) -> str:
        """What was run, and against what."""
        checked = self.checked
        program = _("your kernel {kernel}").format(kernel=checked.kernel)
        if checked.operator:
            program = _("built-in {operator} (not your kernel)").format(operator=checked.operator.name)
        if checked.chip:
            program = _("{source} on {chip}").format(source=program, chip=checked.chip.name)
        if not checked.config.reference:
            return program
        return _("{actual} against {golden}").format(actual=program, golden=checked.config.reference)

    @property
    def notes(self) -> list[str]:
        """What the sweep assumed, and what it did not cover."""
        notes = [*self._notes_on_axes()]
        if not self.checked.config.reference:
            notes.append(_("No values were compared. Give a formula for the golden."))
        if self.left_out:
            message = ngettext(
                "{count:,} large case was left out, since it would take long.",
                "{count:,} large cases were left out, since they would take long.",
                self.left_out,
            )
            notes.append(message.format(count=self.left_out))
        reached = {outcome.tiling.key for outcome in self.ended}
        if unreached := [str(key) for key in self.tiling_keys if key not in reached]:
            message = _(
                "No case had the tiling key {keys}. Other attrs, unequal inputs or another chip may lead there."
            )
            notes.append(message.format(keys=_(" or ").join(unreached)))
        return notes

    def _notes_on_axes(self) -> Iterator[str]:
        config = self.checked.config
        axes, first, attrs = axes_of(self.checked.document, config), first_input(config), settable_values(config)
        for name, path in attrs.items():
            if product := axes.followers.get(path):
                yield _("{name} followed the shape, as {product}.").format(name=name, product=" * ".join(product))
        if self.lists_shapes or not first:
            return
        varied = self.cases[0].attrs if self.cases else {}
        if kept := [name for name, path in attrs.items() if name not in varied and path not in axes.followers]:
            yield _("These attrs were not varied: {names}.").format(names=", ".join(kept))
        if len(set(names := [*filter(None, axes.names.get(first.path, ()))])) < len(names):
            message = _("{name} was swept as {axes}. If its axes may differ in length, give each its own name.")
            yield message.format(name=first.name, axes=axes.text(first))

    def groups(self) -> list[Group]:
        """The failures first, from the smallest."""
        kinds: dict[object, list[Outcome]] = {}
        for outcome in sorted(self.ended, key=lambda each: (not each.fails, size_of(each))):
            if outcome.status not in ("pass", "uncompared"):
                kinds.setdefault(kind_of(outcome), []).append(outcome)
        return [self._group(kind, members) for kind, members in list(kinds.items())[:_MAX_GROUPS]]

    def summary(self) -> Iterator[str]:
        yield self.headline
        yield from (line for group in self.groups() for line in group.lines)
        yield from self.notes

    def as_json(self) -> dict[str, Any]:
        config, smallest = self.checked.config, self.smallest
        return {
            "passed": self.passed,
            "cases": [case_json(outcome, config) for outcome in self.ended],
            "smallest": smallest and case_json(smallest, config),
            "summary": list(self.summary()),
        }

    def _group(self, kind: object, members: list[Outcome]) -> Group:
        tried, count, status = [*self.ended, *self.shrunk], len(members), members[0].status
        alike = [each for each in tried if kind_of(each) == kind]
        headline = {
            "mismatch": ngettext("{count:,} case mismatches.", "{count:,} cases mismatch.", count),
            "hazard": ngettext("{count:,} case has a hazard.", "{count:,} cases have a hazard.", count),
            "fault": ngettext(
                "{count:,} case is stopped by a fault.", "{count:,} cases are stopped by a fault.", count
            ),
            "refused": ngettext(
                "{count:,} case is refused, and not judged.", "{count:,} cases are refused, and not judged.", count
            ),
        }[status].format(count=count)
        cases = [each.case for each in alike]
        if rule := separating_rule(cases, [each.case for each in tried if kind_of(each) != kind]):
            rule = _("Of the cases tried, a case does so exactly when {condition}.").format(condition=rule)
        elif rule := separating_rule(cases, [each.case for each in tried if each.status in ("pass", "uncompared")]):
            rule = _("In each of them, and in no passing case, {condition}.").format(condition=rule)
        return Group(headline, rule, min(alike, key=size_of))


def _settings(case: Case) -> str:
    return f"{case.dtype} {case.attrs}"


def size_of(outcome: Outcome) -> tuple[int, int]:
    return outcome.case.size, sum(outcome.case.lengths.values())


def kind_of(outcome: Outcome) -> object:
    """Equal for cases that end in the same way: at one line, or with one message apart from its numbers."""
    if outcome.status in ("pass", "uncompared", "mismatch"):
        return outcome.status
    return outcome.status, outcome.source or re.sub(r"[-\d][-\d,. ]*", "", outcome.message.partition("\n")[0])
