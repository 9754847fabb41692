"""Changes to a config's values, as the smallest edits of its text."""

import json
import re

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.syntax import JsonPath, Node


def set_value(document: Document, path: JsonPath, value: object) -> Edit:
    """Replace the value at `path`, or add its last key to the object that should hold it."""
    if node := document.root.find(path):
        return Edit(node.start, node.end, _written_like(document.text[node.start : node.end], value))
    parent = document.root.find(path[:-1])
    assert parent, path
    return _appended(document, parent, f"{_written_like('', path[-1])}: {_written_like('', value)}")


def _written_like(old: str, value: object) -> str:
    comma = "," if re.search(r",\S", old) else ", "
    return json.dumps(value, ensure_ascii=False, separators=(comma, ": "))


def _appended(document: Document, parent: Node, member: str) -> Edit:
    if not parent.children:
        return Edit(parent.start + 1, parent.start + 1, member)
    last = parent.children[-1]
    indent = re.search(r"(\r\n|\r|\n)[ \t]*\Z", document.text[parent.start : last.key_start])
    return Edit(last.end, last.end, f",{indent[0] if indent else ' '}{member}")
