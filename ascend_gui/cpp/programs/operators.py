"""Which operator project each aclnn call of a program belongs to. On a device it is the one that was installed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ascend_gui.cpp.project.folder import folded, is_project
from ascend_gui.cpp.texts import MAX_FILES, SOURCE_SUFFIXES, code_of, walk
from ascend_gui.errors import UserError
from ascend_gui.i18n import _

_LEVELS_UP, _LEVELS_DOWN = 3, 2
_REGISTERED = re.compile(r"\bOP_ADD\s*\(\s*(\w+)")


def find_operator(call: str, folder: Path, chosen: Path | None) -> tuple[Path, str]:
    """The nearest project that defines the operator of a call such as aclnnAddCustom, and the operator's name."""
    for home in [chosen] if chosen else [folder, *folder.parents[:_LEVELS_UP]]:
        found = [(project, name) for project in _projects_in(home) for name in _operators_of(project, call)]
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


def _projects_in(folder: Path, levels: int = _LEVELS_DOWN) -> Iterator[Path]:
    if is_project(folder):
        yield folder
    elif levels:
        with suppress(OSError):  # a file, or a folder that is closed to us
            for child in sorted(islice(folder.iterdir(), MAX_FILES // 100)):
                if not child.name.startswith((".", "build")) and not child.is_symlink():
                    yield from _projects_in(child, levels - 1)


def _operators_of(project: Path, call: str) -> list[str]:
    code = {file: code_of(file) for file in walk(project / "op_host") if file.suffix in SOURCE_SUFFIXES}
    for file, text in code.items():
        if re.search(rf"aclnnStatus\s+{call}GetWorkspaceSize\s*\([^;{{]*\{{", text):
            message = _(
                "{file} defines {call} by hand, with CANN's own operators, which is not emulated. To run the kernel, "
                "make a config with “ascend-gui convert”."
            )
            raise UserError(message.format(file=file, call=call))
    names = dict.fromkeys(name for text in code.values() for name in _REGISTERED.findall(text))
    wanted = call.removeprefix("aclnn")
    if not names:  # a macro registers it, so go by the file's name
        return [wanted] * any(folded(file.stem.removesuffix("_def")) == folded(wanted) for file in code)
    return [name for name in names if folded(name) == folded(wanted)]
