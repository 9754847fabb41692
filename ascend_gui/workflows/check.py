"""Everything that can be said of a config without running it."""

from dataclasses import dataclass
from pathlib import Path

from ascend_gui.config.document import Document
from ascend_gui.config.model import Config, read_config
from ascend_gui.config.problems import Problem, find_problems
from ascend_gui.config.workspace import Workspace
from ascend_gui.emulator.chips import CHIPS, Chip
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.operators import find_operator
from ascend_gui.operators.declaration import Case, Operator


@dataclass(frozen=True)
class Checked:
    document: Document
    workspace: Workspace
    problems: list[Problem]
    operator: Operator | None
    chip: Chip | None  # the one that would run the built-in operator

    @property
    def config(self) -> Config:
        return self.workspace.config

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    def refuse(self, errors: list[Problem]) -> None:
        """Stop a job at the first of these, if there is one."""
        if errors:
            raise UserError(f"{errors[0].located(self.document)}: {errors[0].message}")


def check(document: Document, chip: Chip | None = None, work_dir: Path | None = None) -> Checked:
    config = read_config(document)
    workspace = Workspace(config, document.path.parent, work_dir)
    problems = find_problems(document, workspace)
    operator = find_operator(config.op_type)
    if operator and not any(problem.severity == "error" and not problem.about_data for problem in problems):
        case = operator.bind(config)
        objections = operator.problems(case)
        if not objections:
            chip, objections = _choose_chip(operator, case, chip)
        problems += objections
    return Checked(document, workspace, sorted(problems, key=lambda p: p.position(document)), operator, chip)


def _choose_chip(operator: Operator, case: Case, wanted: Chip | None) -> tuple[Chip | None, list[Problem]]:
    for chip in [wanted] if wanted else CHIPS:
        if not operator.refusal(case, chip):
            return chip, []
    able = ", ".join(chip.name for chip in CHIPS if not operator.refusal(case, chip))
    advice = _("Chips that take it: {names}.").format(names=able) if able else _("No chip takes it.")
    return None, [Problem(f"{operator.refusal(case, wanted or CHIPS[0])} {advice}", ("op_type",))]
