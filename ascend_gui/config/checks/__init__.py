"""What is wrong with a config, and where."""

from ascend_gui.config.checks.entries import attr_problems, name_problems, tensor_problems
from ascend_gui.config.checks.files import file_problems, needs_no_file, path_problems
from ascend_gui.config.checks.reference import reference_problems
from ascend_gui.config.checks.schema import schema_problems
from ascend_gui.config.checks.text import fault_problem, strictness_problems
from ascend_gui.config.document import Document
from ascend_gui.config.importers import is_template
from ascend_gui.config.problem import Fix, Problem, setting_fix
from ascend_gui.config.provenance import stale_tensors
from ascend_gui.config.syntax import JsonFault
from ascend_gui.config.workspace import Workspace
from ascend_gui.i18n import _

__all__ = ["Fix", "Problem", "find_problems", "setting_fix"]


def find_problems(document: Document, workspace: Workspace) -> list[Problem]:
    """Report each mistake once: the checks of an entry stop at its first malformed part."""
    if is_template(document):
        return [Problem(_("This describes an operator, but is not a config. Make one with “ascend-gui convert”."))]
    if isinstance(document.parsed, JsonFault):
        return [fault_problem(document, document.parsed)]
    config, problems = workspace.config, list(schema_problems(document))
    errors = [problem.path for problem in problems if problem.severity == "error"]
    malformed = {path[:depth] for path in errors for depth in range(len(path) + 1)}
    stale = {spec.path for spec in stale_tensors(workspace)}
    for spec in config.tensors:
        if spec.path not in malformed:
            own = list(tensor_problems(document, workspace, spec))
            problems += own
            if needs_no_file(workspace, spec, is_stale=spec.path in stale):
                continue
            if all(problem.severity == "warning" for problem in own):
                problems += file_problems(workspace, spec, is_stale=spec.path in stale)
    for attr in config.attrs:
        if attr.path not in malformed:
            problems += attr_problems(attr)
    problems += reference_problems(document, workspace)
    return [*problems, *strictness_problems(document), *name_problems(config), *path_problems(workspace)]
