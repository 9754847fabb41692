"""Problems of a config's keys and kinds of values, which the schema states."""

import difflib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

from ascend_gui.bundled import resource
from ascend_gui.config.checks.text import slashes_fix
from ascend_gui.config.document import Document
from ascend_gui.config.edits import rename_key
from ascend_gui.config.model import TENSOR_SECTIONS
from ascend_gui.config.problem import Fix, Problem, excerpt, setting_fix
from ascend_gui.config.syntax import JsonPath
from ascend_gui.errors import nearest
from ascend_gui.i18n import N_, _

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_TYPE_NAMES = {
    "object": N_("an object"),
    "array": N_("a list"),
    "string": N_("text"),
    "integer": N_("a whole number"),
    "number": N_("a number"),
    "boolean": N_("true or false"),
}
# Without these keys, something else would be run or judged.
_DECISIVE = "data_file", "kernel_info", "attrs", "project", "reference"
# The definition in the schema for the objects under each key.
_KINDS = {"attrs": "attr", "kernel_info": "kernel_info", "generate": "generate", "sweep": "sweep"}
_KINDS |= dict.fromkeys(TENSOR_SECTIONS, "tensor")
_ALIKE = 0.75  # the similarity of a four-letter word with two letters swapped


def schema_problems(document: Document) -> Iterator[Problem]:
    """A key that is missing because it is misspelt is one problem, at the misspelling."""
    misspelt = dict(_misspellings((), document.root.value, _schema()))
    missing: dict[JsonPath, None] = {}
    for error in _validator().iter_errors(document.root.value):
        path = tuple(error.absolute_path)
        if error.validator == "required":
            missing |= dict.fromkeys((*path, key) for key in _missing_keys(error))
        else:
            yield _schema_problem(document, error, path)
    for path in missing:
        if path not in misspelt:
            yield Problem(_("The key {key} is missing.").format(key=path[-1]), path[:-1])
    for meant, key in misspelt.items():
        yield _misspelling(meant[:-1], key, str(meant[-1]), is_needed=meant in missing or meant[-1] in _DECISIVE)
    if document.root.child("params") and document.root.child("inputs"):
        yield Problem(_("A config has either params, or inputs and outputs. Remove one form."), ("params",))


def _missing_keys(error: "ValidationError") -> list[str]:
    required: Any = error.validator_value
    present: Any = error.instance
    return [key for key in required if key not in present]


def _misspelling(path: JsonPath, key: str, meant: str, *, is_needed: bool) -> Problem:
    return Problem(
        _("“{key}” is not a known key. Did you mean {name}?").format(key=key, name=meant),
        (*path, key),
        "error" if is_needed else "warning",
        fixes=(Fix(_("Rename it {name}").format(name=meant), partial(rename_key, path=(*path, key), key=meant)),),
    )


def _misspellings(path: JsonPath, value: Any, schema: Any) -> Iterator[tuple[JsonPath, str]]:
    """Find misspelt keys, each as the intended path and the written key. Other unknown keys are allowed."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _misspellings((*path, index), item, schema)
    elif isinstance(value, dict):
        known = schema["properties"]
        for key, member in value.items():
            if key in _KINDS and key in known:
                yield from _misspellings((*path, key), member, _schema()["$defs"][_KINDS[key]])
            elif key not in known and (meant := _meant(key, tuple(known))) and meant not in value:
                yield (*path, meant), key


@lru_cache(256)
def _meant(key: str, known: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(key.strip().lower(), known, 1, _ALIKE)), None)


@cache
def _schema() -> Any:
    return json.loads(resource("config.schema.json").read_bytes())


@cache
def _validator() -> "Draft202012Validator":
    # jsonschema imports this where Jupyter has installed it. That takes 0.6 s, for a format that we do not check.
    with _without_module("rfc3987_syntax"):
        from jsonschema import Draft202012Validator
    return Draft202012Validator(_schema())


@contextmanager
def _without_module(name: str) -> Iterator[None]:
    """Make any import of this module fail at once, unless it is already loaded."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(name, None)
    try:
        yield
    finally:
        if modules[name] is None:
            del modules[name]


def _schema_problem(document: Document, error: "ValidationError", path: JsonPath) -> Problem:
    key = next((step for step in reversed(path) if isinstance(step, str)), _("The config"))
    allowed, found = error.validator_value, error.instance
    choices = [str(choice) for choice in (allowed if isinstance(allowed, list) else [allowed])]
    if error.validator == "minLength":
        return Problem(_("{key} is still to fill in.").format(key=key), path)
    if error.validator in ("minItems", "maxItems"):
        return Problem(_("{key} must be two numbers: the lowest and the highest.").format(key=key), path)
    if error.validator == "pattern":
        message = _("{key} holds a control character. In a path, write / in place of a backslash.")
        *_above, node = document.root.along(path)
        has_backslash = "\\" in document.text[node.start : node.end]
        return Problem(message.format(key=key), path, fixes=(slashes_fix(node.start + 1),) if has_backslash else ())
    message = _("{key} must be {allowed}, not {found}.")
    if path and isinstance(path[-1], int):
        message = _("Each item of {key} must be {allowed}, not {found}.")
    names = _(" or ").join(_(_TYPE_NAMES.get(choice, choice)) for choice in choices)
    meant = nearest(str(found), choices) if error.validator == "enum" else _unquoted(found, choices)
    fixes = () if meant is None else (setting_fix(path, meant),)
    return Problem(message.format(key=key, allowed=names, found=excerpt(found)), path, fixes=fixes)


def _unquoted(found: object, types: list[str]) -> object:
    """The intended value, if it was put in quotes by mistake."""
    try:
        value = json.loads(str(found).lower())
    except (ValueError, RecursionError):
        return None
    return value if any(_validator().is_type(value, name) for name in types) else None
