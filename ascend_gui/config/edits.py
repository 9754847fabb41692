"""Changes to a config's values, as the smallest edits of its text."""

import bisect
import json
import re
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.model import read_config
from ascend_gui.config.syntax import JsonPath, Node

Change: TypeAlias = Callable[[Document], Edit]


def set_value(document: Document, path: JsonPath, value: object) -> Edit:
    """Replace the value at `path`, or add its last key to the object that should hold it."""
    if node := document.root.find(path):
        return Edit(node.start, node.end, _written_like(document.text[node.start : node.end], value))
    parent = document.root.find(path[:-1])
    assert parent, path
    return _appended(document, parent, f"{_written_like('', path[-1])}: {_written_like('', value)}")


def set_attr(document: Document, name: str, dtype: str, value: object) -> Edit:
    """Adds the attr, and the list of attrs, where they are missing."""
    entry = {"name": name, "dtype": dtype, "value": value}
    attrs = document.root.child("attrs")
    if not attrs or not isinstance(attrs.value, list):
        return set_value(document, ("attrs",), [entry])
    for attr in reversed(read_config(document).attrs):
        if attr.name == name:
            return combined(
                document,
                partial(set_value, path=(*attr.path, "dtype"), value=dtype),
                partial(set_value, path=(*attr.path, "value"), value=value),
            )
    return _appended(document, attrs, _written_like("", entry))


def combined(document: Document, *changes: Change) -> Edit:
    """Several changes, each made to the result of the last, as one undo step."""
    changed = document
    for change in changes:
        changed = changed.apply(change(changed))
    return difference(document.text, changed.text)


def difference(old: str, new: str) -> Edit:
    """The one span of `old` that must change."""
    start = _shared(old, new)
    tail = _shared(old[start:][::-1], new[start:][::-1])
    return Edit(start, len(old) - tail, new[start : len(new) - tail])


def _shared(one: str, other: str) -> int:
    """How many characters both begin with."""
    return bisect.bisect(range(len(one)), False, key=lambda last: not other.startswith(one[: last + 1]))


def _written_like(old: str, value: object) -> str:
    comma = "," if re.search(r",\S", old) else ", "
    return json.dumps(value, ensure_ascii=False, separators=(comma, ": "))


def _appended(document: Document, parent: Node, member: str) -> Edit:
    if not parent.children:
        return Edit(parent.start + 1, parent.start + 1, member)
    last = parent.children[-1]
    indent = re.search(r"(\r\n|\r|\n)[ \t]*\Z", document.text[parent.start : last.key_start])
    return Edit(last.end, last.end, f",{indent[0] if indent else ' '}{member}")
