"""Problems of a config's reference that can be found without running it."""

from collections.abc import Iterator

from ascend_gui.config.document import Document
from ascend_gui.config.problem import Problem
from ascend_gui.config.reference import FormulaError, argument_names, function_in, parse_formula
from ascend_gui.config.workspace import Workspace
from ascend_gui.files import exists
from ascend_gui.i18n import _

_PATH = ("reference",)


def reference_problems(document: Document, workspace: Workspace) -> Iterator[Problem]:
    if not (reference := workspace.config.reference):
        return
    if function := function_in(reference, workspace.folder):
        if not function.name:
            yield Problem(
                _("Name the function, as in {file}:FUNC.").format(file=function.file.name), _PATH, about_data=True
            )
        elif not exists(function.file):
            yield Problem(
                _("{file} does not exist. Check the path.").format(file=function.file), _PATH, about_data=True
            )
        return
    try:
        parse_formula(reference, argument_names(workspace.config))
    except FormulaError as error:
        node = document.root.find(_PATH)
        start = document.text.find(reference, node.start, node.end) if node else -1
        yield Problem(str(error), _PATH, about_data=True, offset=start + error.span[0] if start >= 0 else None)
