"""What is wrong with a config, and where."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from jsonschema import Draft202012Validator, ValidationError

from ascend_gui.bundled import resource
from ascend_gui.config.document import Document
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonFault, JsonPath
from ascend_gui.config.workspace import Workspace
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import dtype_named
from ascend_gui.tensors.shapes import checked_rank

_TYPE_NAMES = {
    "object": N_("an object"),
    "array": N_("a list"),
    "string": N_("text"),
    "integer": N_("a whole number"),
    "boolean": N_("true or false"),
    "null": "null",
}


@dataclass(frozen=True)
class Problem:
    message: str
    path: JsonPath = ()
    severity: Literal["error", "warning"] = "error"
    about_data: bool = False  # the config itself is sound, so an operator can still judge it
    offset: int | None = None  # for a place that no path names

    def position(self, document: Document) -> tuple[int, int]:
        *_above, node = document.root.along(self.path)
        return document.position(node.key_start if self.offset is None else self.offset)

    def located(self, document: Document) -> str:
        line, column = self.position(document)
        return f"{document.path}:{line}:{column}"


def find_problems(document: Document, workspace: Workspace) -> list[Problem]:
    if isinstance(document.parsed, JsonFault):
        return [Problem(str(document.parsed), offset=document.parsed.offset)]
    problems = [_schema_problem(error) for error in _validator().iter_errors(document.root.value)]
    malformed = {problem.path[:depth] for problem in problems for depth in range(len(problem.path) + 1)}
    for spec in workspace.config.tensors:
        if spec.path not in malformed:
            problems += list(_tensor_problems(document, spec)) or _file_problems(workspace, spec)
    return problems


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(resource("config.schema.json").read_bytes()))


def _schema_problem(error: ValidationError) -> Problem:
    path = tuple(error.absolute_path)
    key = next((step for step in reversed(path) if isinstance(step, str)), _("The config"))
    allowed = error.validator_value
    choices = allowed if isinstance(allowed, list) else [allowed]
    if error.validator == "required":
        message = _("The key {key} is missing.").format(key=error.message.split("'")[1])
    elif error.validator in ("type", "enum"):
        names = _(" or ").join(_(_TYPE_NAMES.get(str(name), str(name))) for name in choices)
        message = _("{key} must be {allowed}, not {found}.").format(
            key=key, allowed=names, found=json.dumps(error.instance, ensure_ascii=False)[:40]
        )
    else:
        message = _("{key} holds a value that is not allowed: {reason}").format(key=key, reason=error.message)
    return Problem(message, path)


def _tensor_problems(document: Document, spec: TensorSpec) -> Iterator[Problem]:
    entry = document.root.find(spec.path)
    assert entry
    for key, check in (("dtype", dtype_named), ("shape", checked_rank)):
        try:
            if entry.value[key] is not None:
                check(entry.value[key])
        except UserError as error:
            yield Problem(str(error), (*spec.path, key))
    sizes = entry.value["shape"] or []
    if not spec.ignore and any(type(size) is not int or size < 0 for size in sizes):
        message = _("The shape of {name} is still to fill in: sizes are whole numbers from 0.")
        yield Problem(message.format(name=spec.name), (*spec.path, "shape"))
        return
    try:
        _layout = spec.layout
    except UserError as error:
        yield Problem(str(error), (*spec.path, "shape"))


def _file_problems(workspace: Workspace, spec: TensorSpec) -> Iterator[Problem]:
    if spec.is_absent or spec.is_scalar or (spec.direction == "output" and not spec.data_file):
        return
    path = (*spec.path, "data_file")
    try:
        workspace.open(spec)
    except EXPECTED as error:
        yield Problem(explain(error), path, about_data=True)
        return
    used, *shadowed = (file for file in workspace.candidates(spec) if file.exists())
    if shadowed and not used.samefile(shadowed[0]):
        message = _("{used} is used, but {other} exists too.").format(used=used, other=shadowed[0])
        yield Problem(message, path, "warning", about_data=True)
