"""A reference is a formula, or a function in a Python file. This module reads it, and never runs it."""

import ast
import builtins
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascend_gui.config.model import Config
from ascend_gui.errors import UserError, nearest
from ascend_gui.files import local_path
from ascend_gui.i18n import _, join_sentences

MSOPST_PREFIX = "msopst:"
LIBRARIES = ("np", "math", "erf", "torch")  # the names that every formula has
_MAX_LENGTH = 2000
_FUNCTION = re.compile(rf"(?P<msopst>{MSOPST_PREFIX})?(?P<file>.+\.py)\s*(?:[:：]\s*(?P<name>\w*))?", re.I)


class FormulaError(UserError):
    span = 0, 0  # the characters at fault


class Function(NamedTuple):
    file: Path
    name: str
    is_msopst: bool = False  # it takes a dict for each tensor, then the attrs, by position

    def __str__(self) -> str:
        return f"{MSOPST_PREFIX * self.is_msopst}{self.file.as_posix()}:{self.name}"


def function_in(reference: str, folder: Path) -> Function | None:
    """None if the reference is a formula."""
    if not (found := _FUNCTION.fullmatch(reference.strip())):
        return None
    return Function((folder / local_path(found["file"])).absolute(), found["name"] or "", bool(found["msopst"]))


def with_absolute_path(reference: str, folder: Path) -> str:
    """The reference with an absolute path, so that it means the same in any folder."""
    return str(function_in(reference, folder) or reference.strip())


def argument_names(config: Config) -> list[str]:
    return list(dict.fromkeys([*(spec.name for spec in config.inputs), *(attr.name for attr in config.attrs)]))


def parse_formula(text: str, names: list[str]) -> ast.Expression:
    """Raises a FormulaError for bad syntax and for an unknown name."""
    if len(text) > _MAX_LENGTH:
        message = _("A formula has at most {limit:,} characters. Use FILE.py:FUNC.").format(limit=_MAX_LENGTH)
        raise _error(message, _MAX_LENGTH, len(text))
    plain = "".join(map(_plain, text))
    indent = len(plain) - len(plain := plain.lstrip())
    try:
        tree = ast.parse(plain, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        start = min((getattr(error, "offset", None) or len(plain)) - 1, len(plain) - 1) + indent
        message = _("The formula is not valid Python: {reason}.").format(reason=getattr(error, "msg", error))
        raise _error(message, max(start, 0), start + 1) from error
    nodes = list(ast.walk(tree))
    known = [*names, *LIBRARIES, *(node.arg for node in nodes if isinstance(node, ast.arg))]
    known += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    for node in sorted((each for each in nodes if isinstance(each, ast.expr)), key=lambda each: each.col_offset):
        if unknown := _unknown_name(node, known, names):
            start, end = (len(plain.encode()[:at].decode()) for at in (node.col_offset, node.end_col_offset))
            raise _error(unknown, start + indent, end + indent)
    return tree


def uses_torch(formula: ast.Expression) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "torch" for node in ast.walk(formula))


def _plain(character: str) -> str:
    """A full-width mark as its ASCII twin, and any blank as a space. Places in the text stay the same."""
    if character.isspace() or not character.isprintable():
        return " "
    return unicodedata.normalize("NFKC", character) if "！" <= character <= "～" else character


def _unknown_name(node: ast.expr, known: list[str], names: list[str]) -> str | None:
    if isinstance(node, ast.Name) and node.id not in known and not hasattr(builtins, node.id):
        name, meant = node.id, f"np.{node.id}" if node.id in dir(np) else nearest(node.id, known)
    elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "np" and node.attr not in dir(np):
        name, meant = f"np.{node.attr}", (near := nearest(node.attr, dir(np))) and f"np.{near}"
    else:
        return None
    advice = (
        _("Did you mean {name}?").format(name=meant)
        if meant
        else _("The inputs and attrs are {names}.").format(names=", ".join(names))
    )
    return join_sentences(_("“{name}” is not known in a formula.").format(name=name), advice)


def _error(message: str, start: int, end: int) -> FormulaError:
    error = FormulaError(message)
    error.span = start, end
    return error
