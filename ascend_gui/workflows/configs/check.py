"""Checking a config without running it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ascend_gui.config.checks import find_problems
from ascend_gui.config.checks.files import needs_no_file
from ascend_gui.config.document import Document
from ascend_gui.config.edits import setting
from ascend_gui.config.model import Config, TensorSpec, read_config
from ascend_gui.config.problem import Fix, Problem
from ascend_gui.config.provenance import stale_tensors
from ascend_gui.config.syntax import JsonPath
from ascend_gui.config.workspace import Workspace, base_name
from ascend_gui.emulator.machine.chips import CHIPS, DSPS, Chip, supported_chips_hint
from ascend_gui.errors import UserError
from ascend_gui.files import exists, local_path
from ascend_gui.i18n import _, join_sentences
from ascend_gui.operators import find_operator
from ascend_gui.operators.declaration import Case, Operator
from ascend_gui.workflows.configs.kernels import KernelName
from ascend_gui.workflows.configs.projects import check_project, project_of
from ascend_gui.workflows.configs.usual_formulas import offered_formula


@dataclass(frozen=True)
class CheckedConfig:
    document: Document
    workspace: Workspace
    problems: list[Problem]
    operator: Operator | None  # None too where the user's kernel takes its place
    chip: Chip | None  # the chip that would run it
    kernel: KernelName | None = None
    cores: int | None = None  # as asked for
    operator_errors: Sequence[Problem] = ()  # the problems that only the built-in operator has
    project: Path | None = None  # the folder of the operator project, whose kernel file `kernel` then is
    defines: tuple[str, ...] = ()  # for C++, from -D
    includes: tuple[Path, ...] = ()  # from -I
    timeout: float | None = None  # in seconds, for the user's code

    @property
    def config(self) -> Config:
        return self.workspace.config

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def runs_users_code(self) -> bool:
        return bool(self.kernel or self.config.reference)

    @property
    def run_files(self) -> list[Path]:
        """The input files and kernel sources that a run of this config reads."""
        inputs = [spec for spec in self.config.inputs if spec.is_stored and spec.data_file]
        files = [*map(self.workspace.data_path, inputs), *([self.kernel.file] if self.kernel else [])]
        listed = self.document.value_at(("kernel_info", "kernel_source"))
        if isinstance(listed, list):
            files += [self.workspace.folder / local_path(name) for name in listed if name and isinstance(name, str)]
        return list(dict.fromkeys(files))

    @cached_property
    def home(self) -> Path:
        """The folder that the window shows paths relative to: the one that holds the config's project and data."""
        folder, workspace = self.workspace.folder, self.workspace
        if not self.project:
            return folder
        files = [workspace.data_path(spec) for spec in self.config.tensors if Path(spec.data_file).is_absolute()]
        homes = self.project, *self.project.parents[:2]
        return next((home for home in homes if all(file.is_relative_to(home) for file in files)), self.project)

    def shortened(self, message: str) -> str:
        return (
            self.workspace.without_scratch(message).replace(f"{self.home}{os.sep}", "") if self.home.name else message
        )

    def short_name(self, spec: TensorSpec) -> str:
        file = self.workspace.folder / spec.data_file
        return file.relative_to(self.home).as_posix() if file.is_relative_to(self.home) else base_name(spec.data_file)

    def with_document(self, document: Document) -> "CheckedConfig":
        """Another text, checked with the same choices of chip, kernel and so on."""
        choices = self.chip, self.workspace.work_dir, self.kernel, self.cores, self.config.reference, self.project
        return replace(check(document, *choices), defines=self.defines, includes=self.includes, timeout=self.timeout)

    def refuse(self, errors: list[Problem]) -> None:
        """Raise the first of these problems, if there is one."""
        if errors:
            raise UserError(self.workspace.without_scratch(f"{errors[0].located(self.document)}: {errors[0].message}"))


def check(
    document: Document,
    chip: Chip | None = None,
    work_dir: Path | None = None,
    kernel: KernelName | None = None,
    cores: int | None = None,
    reference: str | None = None,
    project: Path | None = None,
) -> CheckedConfig:
    config = read_config(document)
    if reference is not None:
        config = replace(config, reference=reference)
    project = project if kernel else project or project_of(config, document.path)
    workspace = Workspace(config, document.path.parent, work_dir, document.path.name, runs_project=bool(project))
    problems = find_problems(document, workspace)
    problems += _unjudged_goldens(document, config, problems)
    if project and not kernel:
        kernel, chip, found = check_project(project, config.op_type, chip)
        problems += found
    if not kernel and (kernel := KernelName.of(config, document.path.parent)):
        problems += _kernel_problems(kernel)
    operator = None if kernel else find_operator(config.op_type)
    if kernel:
        chip = chip or CHIPS[0]
    operator_errors: list[Problem] = []
    if operator and not any(problem.severity == "error" and not problem.about_data for problem in problems):
        case = operator.bind(config)
        operator_errors = operator.problems(case)
        if not operator_errors:
            chip, operator_errors = _choose_chip(operator, case, chip)
            workspace = replace(workspace, config=operator.with_defined_parts(config, case))
        problems += operator_errors
    if config.reference or project:
        workspace = replace(workspace, in_memory=_inputs_in_memory(workspace, problems))
    problems = _with_formula_fix(problems, config)
    problems.sort(key=lambda problem: problem.start(document))
    return CheckedConfig(document, workspace, problems, operator, chip, kernel, cores, operator_errors, project)


def derived_shapes(checked: CheckedConfig) -> dict[JsonPath, object]:
    """The output shapes that a built-in operator wants in place of the config's."""
    operator = checked.operator
    if not operator or any(not error.about_data and error not in checked.operator_errors for error in checked.errors):
        return {}
    case = operator.bind(checked.config)
    if not (problems := operator.problems(case)) or any(
        not each.fixes or each.path[-1] != "shape" for each in problems
    ):
        return {}
    shapes = zip(case.outputs, operator.output_shapes(case), strict=False)
    return {(*output.path, "shape"): list(shape) for output, shape in shapes if output.shape != shape}


def _with_formula_fix(problems: list[Problem], config: Config) -> list[Problem]:
    """Where a golden file is missing or wrong, the operator's usual formula is the quickest remedy."""
    goldens = {(*spec.path, "data_file") for spec in config.outputs}
    wrong = [each for each in problems if each.path in goldens and each.severity == "error"]
    if not wrong or not (formula := offered_formula(config)):
        return problems
    fix = Fix(_("Use the formula {formula}").format(formula=formula), setting({("reference",): formula}))
    return [replace(each, fixes=(*each.fixes, fix)) if each in wrong else each for each in problems]


def _inputs_in_memory(workspace: Workspace, problems: list[Problem]) -> frozenset[JsonPath]:
    stale = {spec.path for spec in stale_tensors(workspace)}
    wrong = {each.path[:depth] for each in problems if each.severity == "error" for depth in (2, 3)}
    return frozenset(
        spec.path
        for spec in workspace.config.inputs
        if spec.is_stored and spec.path not in wrong and needs_no_file(workspace, spec, is_stale=spec.path in stale)
    )


def _unjudged_goldens(document: Document, config: Config, known: list[Problem]) -> list[Problem]:
    """Report outputs with a golden and a null shape. They count as absent, so the run would pass without them."""
    message = _("{name} has a golden but no shape, so it cannot be compared. Give it a shape.")
    return [
        Problem(message.format(name=spec.name), (*spec.path, "shape"))
        for spec in config.outputs
        if spec.is_absent and spec.data_file and not spec.ignore
        if document.value_at((*spec.path, "param_type")) != "optional"
        if not any(each.severity == "error" and each.path[: len(spec.path)] == spec.path for each in known)
    ]


def _kernel_problems(kernel: KernelName) -> list[Problem]:
    """Report a missing Python kernel. A C++ kernel may lie on the machine that has the device."""
    if not kernel.is_python or exists(kernel.file):
        return []
    message = _("{file} does not exist. Check the path.").format(file=kernel.file)
    return [Problem(message, ("kernel_info", "kernel_source"), about_data=True)]


def _choose_chip(operator: Operator, case: Case, wanted: Chip | None) -> tuple[Chip | None, list[Problem]]:
    def chip_error(chip: Chip) -> str | None:
        if (chip in DSPS) != (operator.chips[0] in DSPS):
            return _("{chip} does not have {operator}.").format(chip=chip.name, operator=operator.name)
        return operator.chip_error(case, chip)

    first = wanted or operator.chips[0]
    if not (reason := chip_error(first)):
        return first, []
    able = (chip for chip in operator.chips if not chip_error(chip))
    if not wanted and (chip := next(able, None)):
        return chip, []
    return None, [Problem(join_sentences(reason, supported_chips_hint(able)), ("op_type",))]
