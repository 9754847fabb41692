"""Which operator project each aclnn call of a program belongs to. On a device it is the one that was installed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ascend_gui.cpp.project.folder import Project, folded_name, is_project
from ascend_gui.cpp.texts import MAX_FILES, SOURCE_SUFFIXES, code_of, walk
from ascend_gui.errors import UserError
from ascend_gui.i18n import _

_LEVELS_UP, _LEVELS_DOWN = 3, 2
_REGISTERED = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")


class Operator(NamedTuple):
    project: Project
    op_type: str  # empty where the project has written the interface by hand


def find_operator(call: str, folder: Path, chosen: Path | None) -> tuple[Path, str]:
    """The nearest project that defines the operator of a call such as aclnnAddCustom, and the operator's name."""
    for home in [chosen] if chosen else [folder, *folder.parents[:_LEVELS_UP]]:
        found = [(project, name) for project in _projects_in(home) for name in _operators_for(project, call)]
        if len(found) == 1:
            return found[0]
        if found:
            message = _("Several projects define the operator of {call}: {folders}. Choose one with --project.")
            raise UserError(message.format(call=call, folders=", ".join(str(project) for project, _name in found)))
    message = _(
        "No operator project near {folder} defines {call}. If it is yours, give its folder with --project. "
        "CANN's own operators are not emulated."
    )
    raise UserError(message.format(folder=chosen or folder, call=call))


def launched_operator(op_type: str, projects: Sequence[Project]) -> Project | None:
    """The project of an operator that an interface launches: one of these, or else one beside them."""
    beside = (replace(own, folder=other) for own in projects for other in _projects_in(own.folder.parent, 1))
    for group in projects, beside:
        if found := next((project for project in group if _operators_named(project.folder, op_type)), None):
            return found
    return None


def _projects_in(folder: Path, levels: int = _LEVELS_DOWN) -> Iterator[Path]:
    if is_project(folder):
        yield folder
    elif levels:
        with suppress(OSError):  # a file, or a folder that is closed to us
            for child in sorted(islice(folder.iterdir(), MAX_FILES // 100)):
                if not child.name.startswith((".", "build")) and not child.is_symlink():
                    yield from _projects_in(child, levels - 1)


def _operators_for(project: Path, call: str) -> list[str]:
    by_hand = re.compile(rf"aclnnStatus\s+{call}GetWorkspaceSize\s*\([^;{{]*\{{")
    if any(by_hand.search(code_of(file)) for file in Project(project).interface_sources()):
        return [""]
    return _operators_named(project, call.removeprefix("aclnn"))


def _operators_named(project: Path, wanted: str) -> list[str]:
    code = {file: code_of(file) for file in walk(project / "op_host") if file.suffix in SOURCE_SUFFIXES}
    names = dict.fromkeys(name for text in code.values() for name in _REGISTERED.findall(text))
    if not names:  # a macro registers it, so go by the file's name
        return [wanted] * any(folded_name(file.stem.removesuffix("_def")) == folded_name(wanted) for file in code)
    return [name for name in names if folded_name(name) == folded_name(wanted)]
