"""Configs made from the vendors' other descriptions of an operator."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ascend_gui.config.document import Document
from ascend_gui.config.importers import atk, binary_info, cases, prototypes
from ascend_gui.config.importers.templates import Malformed, Template
from ascend_gui.config.syntax import JsonFault
from ascend_gui.errors import UserError
from ascend_gui.i18n import _

__all__ = ["Template", "is_template", "read_templates"]


def is_template(document: Document) -> bool:
    return _reader(document) is not None


def read_templates(document: Document, wanted: str = "") -> list[Template]:
    """One template for each operator and each combination of dtypes, formats and shapes.

    If an operator is `wanted`, the others may be left out.
    """
    read = _reader(document, wanted)
    if read is None:
        raise UserError(_format_error(document))
    try:
        templates = list(read(document))
    except Malformed as error:
        raise UserError(f"{document.path}: {error}") from error
    if not templates:
        raise UserError(_("{file} lists no operator with a case to convert.").format(file=document.path))
    return templates


def _reader(document: Document, wanted: str = "") -> Callable[[Document], Iterable[Template]] | None:
    top: Any = document.root.value
    if isinstance(top, dict) and "op_list" in top:
        return binary_info.read
    if isinstance(top, dict) and "op_type" in top:
        return None
    if isinstance(top, dict) and "test_cases" in top:
        return cases.read_profile
    items = top if isinstance(top, list) else [top]
    if atk.is_atk(items):
        return atk.read
    if any(isinstance(item, dict) and ("input_desc" in item or "output_desc" in item) for item in items):
        return cases.read if cases.is_cases(items) else prototypes.read_msopgen
    return partial(prototypes.read_ops_info, wanted=wanted) if prototypes.is_ops_info(document) else None


def _format_error(document: Document) -> str:
    if isinstance(document.parsed, JsonFault) and document.path.suffix.lower() == ".json":
        line, column = document.position(document.parsed.offset)
        return f"{document.path}:{line}:{column}: {document.parsed}"
    if document.root.child("op_type"):
        return _("{file} is a config already. Open or check it as it is.").format(file=document.path)
    return _(
        "{file} does not describe an operator. Give a *_param.json, *_binary.json, ops-info, "
        "msopgen, msopst, acl_op or msprof file."
    ).format(file=document.path)
