"""Problems of the JSON itself: its syntax, its keys and the schema."""

import difflib
import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

from ascend_gui.bundled import resource
from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import difference, make_strict, rename_key
from ascend_gui.config.findings import Fix, Problem, excerpt, setting_fix
from ascend_gui.config.model import TENSOR_SECTIONS
from ascend_gui.config.syntax import JsonFault, JsonPath, Node, Parsed, with_ascii_marks
from ascend_gui.errors import nearest
from ascend_gui.i18n import N_, _

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_TYPE_NAMES = {
    "object": N_("an object"),
    "array": N_("a list"),
    "string": N_("text"),
    "integer": N_("a whole number"),
    "boolean": N_("true or false"),
}
_ALIKE = 0.75  # as two swapped letters leave a word of four


def fault_problem(document: Document, fault: JsonFault) -> Problem:
    fixes: tuple[Fix, ...] = ()
    if not document.text[fault.offset : fault.offset + 1].isascii():
        if (edit := _ascii_marks(document)).start <= fault.offset < edit.end:
            fixes = (Fix(_("Use plain punctuation"), _ascii_marks),)
    elif document.text.startswith("\\", fault.offset):
        fixes = (Fix(_("Use / in this path"), partial(_forward_slashes, offset=fault.offset)),)
    return Problem(str(fault), offset=fault.offset, fixes=fixes)


def _ascii_marks(document: Document) -> Edit:
    return difference(document.text, with_ascii_marks(document.text))


def _forward_slashes(document: Document, offset: int) -> Edit:
    start, end = document.text.rfind('"', 0, offset), document.text.find('"', offset)
    return Edit(start, end, re.sub(r"\\\\?", "/", document.text[start:end]))


def strictness_problems(document: Document) -> Iterator[Problem]:
    assert isinstance(document.parsed, Parsed)
    if extras := document.parsed.extras:
        message = _("ascendebug wants strict JSON, without comments or trailing commas.")
        fix = Fix(_("Make the JSON strict"), make_strict)
        yield Problem(message, severity="warning", offset=extras[0][0], fixes=(fix,))
    for path, node in _objects(document.root, ()):
        if len(node.value) < len(node.children):
            yield from _repeated_keys(document, path, node)


def _repeated_keys(document: Document, path: JsonPath, node: Node) -> Iterator[Problem]:
    last = {child.key: child for child in node.children}
    for child in node.children:
        if child is not last[child.key]:
            assert child.comma
            line, _column = document.position(last[child.key].key_start)
            message = _("The key {key} stands twice, and only that on line {line} counts.")
            fix = Fix(_("Remove this one"), partial(_cut, start=child.key_start, end=child.comma + 1))
            yield Problem(
                message.format(key=child.key, line=line), (*path, child.key), "warning", False, child.key_start, (fix,)
            )


def _cut(document: Document, start: int, end: int) -> Edit:
    return Edit(start, len(document.text) - len(document.text[end:].lstrip()), "")


def schema_problems(document: Document) -> Iterator[Problem]:
    """A key that is missing because it is misspelt is one problem, at the misspelling."""
    misspelt = dict(_misspellings(document.root))
    missing: dict[JsonPath, None] = {}
    for error in _validator().iter_errors(document.root.value):
        path = tuple(error.absolute_path)
        if error.validator == "required":
            missing |= dict.fromkeys((*path, key) for key in _keys_of(error))
        else:
            yield _schema_problem(error, path)
    for path in missing:
        if path not in misspelt:
            yield Problem(_("The key {key} is missing.").format(key=path[-1]), path[:-1])
    for meant, key in misspelt.items():
        yield _misspelling(meant[:-1], key, str(meant[-1]), is_needed=meant in missing)
    if document.root.child("params") and document.root.child("inputs"):
        yield Problem(_("A config has either params, or inputs and outputs. Remove one form."), ("params",))


def _keys_of(error: "ValidationError") -> list[str]:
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


def _misspellings(root: Node) -> Iterator[tuple[JsonPath, str]]:
    """The path that was meant, and the key that was written. Other unknown keys are the user's own business."""
    for path, node in _objects(root, ()):
        known = _known_keys(path)
        for key in node.value:
            if key not in known and (meant := _meant(key, known)) and meant not in node.value:
                yield (*path, meant), key


@lru_cache(256)
def _meant(key: str, known: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(key.strip().lower(), known, 1, _ALIKE)), None)


def _known_keys(path: JsonPath) -> tuple[str, ...]:
    """Of the object at `path`."""
    schema = _schema()
    if not path:
        return tuple(schema["properties"])
    kind = "tensor" if path[0] in TENSOR_SECTIONS else path[0]
    is_entry = all(isinstance(step, int) for step in path[1:]) and kind in ("tensor", "attrs", "kernel_info")
    return tuple(schema["$defs"]["attr" if kind == "attrs" else kind]["properties"]) if is_entry else ()


def _objects(node: Node, path: JsonPath) -> Iterator[tuple[JsonPath, Node]]:
    if isinstance(node.value, dict):
        yield path, node
    for child in node.children:
        if child.children and (isinstance(node.value, list) or node.value[child.key] is child.value):
            yield from _objects(child, (*path, child.key))


@cache
def _schema() -> Any:
    return json.loads(resource("config.schema.json").read_bytes())


@cache
def _validator() -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(_inlined(_schema()))


def _inlined(schema: Any) -> Any:
    """Following a `$ref` costs more than the check that it leads to."""
    if not isinstance(schema, dict):
        return schema
    target = _schema()["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else {}
    return {key: _inlined(value) for key, value in (target | schema).items() if key not in ("$ref", "$defs")}


def _schema_problem(error: "ValidationError", path: JsonPath) -> Problem:
    key = next((step for step in reversed(path) if isinstance(step, str)), _("The config"))
    allowed, found = error.validator_value, error.instance
    choices = [str(choice) for choice in (allowed if isinstance(allowed, list) else [allowed])]
    if error.validator == "minLength":
        return Problem(_("{key} is still to fill in.").format(key=key), path)
    if error.validator == "pattern":
        message = _("{key} holds a control character. In a path, write / in place of a backslash.")
        return Problem(message.format(key=key), path)
    message = _("{key} must be {allowed}, not {found}.")
    if path and isinstance(path[-1], int):
        message = _("Each item of {key} must be {allowed}, not {found}.")
    names = _(" or ").join(_(_TYPE_NAMES.get(choice, choice)) for choice in choices)
    meant = nearest(str(found), choices) if error.validator == "enum" else _unquoted(found, choices)
    fixes = () if meant is None else (setting_fix(path, meant),)
    return Problem(message.format(key=key, allowed=names, found=excerpt(found)), path, fixes=fixes)


def _unquoted(found: object, types: list[str]) -> object:
    """What was meant by a value that was put in quotes by mistake."""
    try:
        value = json.loads(str(found).lower())
    except (ValueError, RecursionError):
        return None
    return value if any(_validator().is_type(value, name) for name in types) else None
