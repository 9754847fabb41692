"""Changes to a config's values, as the smallest edits of its text. New text takes the style of its neighbours."""

import bisect
import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TypeAlias

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.model import read_config
from ascend_gui.config.syntax import JsonPath, Node, Parsed, after_blanks

Change: TypeAlias = Callable[[Document], Edit]
_STEP = "    "
_BLANK = " \t\r\n"
_LINE_COMMENT = re.compile(r"[ \t]*//[^\r\n]*")


def written(value: object, margin: str | None = None, step: str = _STEP, comma: str = ", ") -> str:
    """JSON on one line, or, given a newline and an indent as `margin`, with one line for each key."""
    is_nested = isinstance(value, list) and any(isinstance(item, dict | list) and _has_keys(item) for item in value)
    if margin is None or not value or not (isinstance(value, dict) or is_nested):
        text = json.dumps(value, ensure_ascii=False, separators=(comma, ": "))
        return text.encode("utf-8", "backslashreplace").decode()  # half a surrogate pair could not be saved
    inner = margin + step
    if isinstance(value, dict):
        members = (f"{inner}{written(key)}: {written(item, inner, step)}" for key, item in value.items())
        return f"{{{','.join(members)}{margin}}}"
    assert isinstance(value, list)
    return f"[{','.join(inner + written(item, inner, step) for item in value)}{margin}]"


def set_value(document: Document, path: JsonPath, value: object) -> Edit:
    """Replace the value at `path`, or add its last key to the object that should hold it."""
    if node := document.root.find(path):
        comma = "," if re.search(r",\S", document.text[node.start : node.end]) else ", "
        return Edit(node.start, node.end, written(value, _margin(document, node), _step(document), comma))
    return append(document, path[:-1], value, path[-1])


def set_values(document: Document, values: Mapping[JsonPath, object]) -> Edit:
    """Set many values in one pass. The objects that hold them must not be empty."""
    return together(document, (set_value(document, path, value) for path, value in values.items()))


def set_nested(document: Document, path: JsonPath, value: object) -> Edit:
    """Like `set_value`, but it also makes the objects on the way to `path`."""
    if path[1:] and not isinstance(document.value_at(path[:-1]), dict):
        return set_nested(document, path[:-1], {path[-1]: value})
    return set_value(document, path, value)


def set_attr(document: Document, name: str, dtype: str, value: object) -> Edit:
    """Adds the attr, and the list of attrs, where they are missing."""
    for attr in reversed(read_config(document).attrs):
        if attr.name == name:
            return set_values(document, {(*attr.path, "dtype"): dtype, (*attr.path, "value"): value})
    return add_entry(document, "attrs", {"name": name, "dtype": dtype, "value": value})


def add_entry(document: Document, section: str, entry: object) -> Edit:
    if isinstance(document.value_at((section,)), list):
        return append(document, (section,), entry)
    return set_value(document, (section,), [entry])


def append(document: Document, path: JsonPath, value: object, key: str | int | None = None) -> Edit:
    """Add a member to the list at `path`, or with a key to the object there."""
    parent, step = _node(document, path), _step(document)
    label = "" if key is None else f"{written(key)}: "
    if parent.children:
        last = parent.children[-1]
        is_spread = key is not None or document.newline in document.text[last.start : last.end]
        return insert_after(
            document, last, label + written(value, _margin(document, last) if is_spread else None, step)
        )
    margin = _margin(document, parent)
    member = f"{margin}{step}{label}{written(value, margin + step, step)}{margin}" if margin else label + written(value)
    return Edit(parent.start + 1, parent.start + 1, member)


def insert_after(document: Document, sibling: Node, member: str) -> Edit:
    """Insert a member after a sibling. A comment at the end of the sibling's line stays there."""
    gap = _own_margin(document, sibling) or " "
    start = sibling.end if sibling.comma is None else sibling.comma + 1
    comment = _LINE_COMMENT.match(document.text, start) if gap != " " else None
    end = comment.end() if comment else start
    added = document.text[start:end] + gap + member
    return Edit(start, end, f",{added}" if sibling.comma is None else f"{added},")


def remove(document: Document, *paths: JsonPath) -> Edit:
    """Remove members, and keep the comments around them."""
    doomed: dict[JsonPath, set[str | int]] = {}
    named = set(paths)
    for path in named:
        if not any(path[:depth] in named for depth in range(len(path))):
            doomed.setdefault(path[:-1], set()).add(path[-1])
    cuts = (_cuts(document, _node(document, parent), keys) for parent, keys in doomed.items())
    return together(document, (cut for some in cuts for cut in some))


def _cuts(document: Document, parent: Node, keys: set[str | int]) -> Iterable[Edit]:
    text = document.text
    kept = [child for child in parent.children if child.key not in keys]
    for child in parent.children:
        if child.key not in keys:
            continue
        start, end = child.key_start, child.end if child.comma is None else child.comma + 1
        if kept and child.start < kept[-1].start:
            end = after_blanks(text, end)
        else:
            blank = _back_over(text, start, _BLANK)
            start = start if "//" in _line_before(text, blank) else blank  # a comment needs its newline
        yield Edit(start, end, "" if child.comma is None else text[child.end : child.comma])
    if kept and kept[-1].comma is not None and parent.children[-1].comma is None:
        yield Edit(kept[-1].comma, kept[-1].comma + 1, "")


def swap(document: Document, one: JsonPath, other: JsonPath) -> Edit:
    first, second = _node(document, one), _node(document, other)
    pairs = (first, second), (second, first)
    return together(document, (Edit(a.start, a.end, document.text[b.start : b.end]) for a, b in pairs))


def rename_key(document: Document, path: JsonPath, key: str) -> Edit:
    start = _node(document, path).key_start
    _key, end = json.JSONDecoder(strict=False).raw_decode(document.text, start)
    return Edit(start, end, written(key))


def wrap(document: Document, path: JsonPath) -> Edit:
    """Puts a value in a list of its own."""
    node, step = _node(document, path), _step(document)
    text = document.text[node.start : node.end]
    if margin := _own_margin(document, node):
        text = margin + step + text.replace(margin, margin + step) + margin
    return Edit(node.start, node.end, f"[{text}]")


def unwrap(document: Document, path: JsonPath) -> Edit:
    """Puts the members of a list in its place, with the comments around them."""
    node = _node(document, path)
    first, last = node.children[0], node.children[-1]
    rest = document.text[last.end : node.end - 1]
    if last.comma is not None:
        rest = document.text[last.end : last.comma] + document.text[last.comma + 1 : node.end - 1]
    text = document.text[after_blanks(document.text, node.start + 1) : last.end] + (rest if rest.strip() else "")
    inner, outer = _own_margin(document, first), _margin(document, node)
    return Edit(node.start, node.end, text.replace(inner, outer) if inner and outer else text)


def make_strict(document: Document) -> Edit:
    """Takes out comments, with the lines that they leave empty, and trailing commas."""
    assert isinstance(document.parsed, Parsed)
    text, cuts = document.text, []
    for start, end in document.parsed.extras:
        is_last_on_line = re.search(r"[\r\n]", text[end : after_blanks(text, end)])
        cuts.append(Edit(_back_over(text, start, _BLANK) if is_last_on_line else start, end, ""))
    return together(document, cuts)


def together(document: Document, edits: Iterable[Edit]) -> Edit:
    """Merge edits of separate spans of one text into one edit."""
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
    start = end = ordered[0].start if ordered else 0
    pieces = []
    for edit in ordered:
        pieces += [document.text[end : edit.start], edit.text]
        end = max(end, edit.end)
    return Edit(start, end, "".join(pieces))


def combined(document: Document, *changes: Change) -> Edit:
    """Several changes, each made to the result of the last, as one undo step."""
    changed = document
    for change in changes:
        changed = changed.apply(change(changed))
    return difference(document.text, changed.text)


def setting(values: Mapping[JsonPath, object]) -> Change:
    return partial(set_values, values=values)


def difference(old: str, new: str) -> Edit:
    """The single edit that turns the old text into the new one."""
    start = _shared(old, new)
    tail = _shared(old[start:][::-1], new[start:][::-1])
    return Edit(start, len(old) - tail, new[start : len(new) - tail])


def _shared(one: str, other: str) -> int:
    """The length of the common prefix of two texts."""
    return bisect.bisect(range(len(one)), False, key=lambda last: not other.startswith(one[: last + 1]))


def _has_keys(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_keys, value)))


def _node(document: Document, path: JsonPath) -> Node:
    node = document.root.find(path)
    assert node, path
    return node


def _back_over(text: str, offset: int, characters: str) -> int:
    while offset and text[offset - 1] in characters:
        offset -= 1
    return offset


def _line_before(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 : offset]


def _own_margin(document: Document, node: Node) -> str | None:
    """The newline and indent of a member that begins a line."""
    start = _back_over(document.text, node.key_start, " \t")
    begins_line = document.text[start - 1 : start] in ("\r", "\n")
    return document.newline + document.text[start : node.key_start] if begins_line else None


def _margin(document: Document, node: Node) -> str | None:
    return document.newline if node is document.root else _own_margin(document, node)


def _step(document: Document) -> str:
    margin = _own_margin(document, document.root.children[0]) if document.root.children else None
    return (margin or "").lstrip("\r\n") or _STEP
