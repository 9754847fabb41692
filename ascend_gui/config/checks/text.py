"""Problems of the JSON text: its syntax, and what strict JSON forbids."""

import re
from collections.abc import Iterator
from functools import partial

from ascend_gui.config.document import Document, Edit
from ascend_gui.config.edits import difference, make_strict
from ascend_gui.config.problem import Fix, Problem
from ascend_gui.config.syntax import JsonFault, JsonPath, Node, Parsed, after_blanks, with_ascii_marks
from ascend_gui.i18n import _

_NOT_UNICODE = re.compile("[\udc80-\udcff]")


def fault_problem(document: Document, fault: JsonFault) -> Problem:
    fixes: tuple[Fix, ...] = ()
    if not document.text[fault.offset : fault.offset + 1].isascii():
        edit = _ascii_marks(document)
        if edit.start <= fault.offset < edit.end:
            fixes = (Fix(_("Use plain punctuation"), _ascii_marks),)
    elif document.text.startswith("\\", fault.offset):
        fixes = (slashes_fix(fault.offset),)
    return Problem(str(fault), offset=fault.offset, fixes=fixes)


def _ascii_marks(document: Document) -> Edit:
    return difference(document.text, with_ascii_marks(document.text))


def slashes_fix(offset: int) -> Fix:
    """A fix that turns backslashes into slashes in the string at this offset."""
    return Fix(_("Use / in this path"), partial(_forward_slashes, offset=offset))


def _forward_slashes(document: Document, offset: int) -> Edit:
    start, end = document.text.rfind('"', 0, offset), document.text.find('"', offset)
    return Edit(start, end, re.sub(r"\\\\?", "/", document.text[start:end]))


def strict_fix() -> Fix:
    return Fix(_("Make the JSON strict"), make_strict)


def strictness_problems(document: Document) -> Iterator[Problem]:
    assert isinstance(document.parsed, Parsed)
    if extras := document.parsed.extras:
        message = _("ascendebug wants strict JSON, without comments or trailing commas.")
        yield Problem(message, severity="warning", offset=extras[0][0], fixes=(strict_fix(),))
    if _NOT_UNICODE.search(document.text):
        yield from _encoding_problems((), document.root)
    if document.parsed.repeats_keys:
        yield from _repeated_keys(document, (), document.root)


def _encoding_problems(path: JsonPath, node: Node) -> Iterator[Problem]:
    """Warn of values that are not UTF-8. Comments may be in any encoding."""
    if isinstance(node.value, str) and _NOT_UNICODE.search(node.value):
        yield Problem(_("This text is not UTF-8; it may be GBK. Type it again here."), path, "warning")
    for child in node.children:
        yield from _encoding_problems((*path, child.key), child)


def _repeated_keys(document: Document, path: JsonPath, node: Node) -> Iterator[Problem]:
    last = {child.key: child for child in node.children}
    for child in node.children:
        if child is last[child.key]:
            yield from _repeated_keys(document, (*path, child.key), child)
            continue
        assert child.comma
        line, _column = document.position(last[child.key].key_start)
        message = _("The key {key} stands twice, and only that on line {line} counts.").format(key=child.key, line=line)
        fix = Fix(_("Remove this one"), partial(_cut, start=child.key_start, end=child.comma + 1))
        yield Problem(message, (*path, child.key), "warning", offset=child.key_start, fixes=(fix,))


def _cut(document: Document, start: int, end: int) -> Edit:
    return Edit(start, after_blanks(document.text, end), "")
