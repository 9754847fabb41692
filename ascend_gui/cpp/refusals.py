"""The families of Ascend C that are not emulated. Refusing them by name is quicker and clearer than a build."""

import re
from collections.abc import Mapping
from pathlib import Path

from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _

_FAMILIES = {
    N_("register-level vector code (MicroAPI)"): r"\b(?:MicroAPI|Reg)::|namespace (?:AscendC::)?MicroAPI|__simd_vf__",
    N_("SIMT code"): r"\bSimt::|__simt_vf__|\bsimt_api/|\bthreadIdx\.",
    N_("the C API"): r"\bc_api/",
    N_("HCCL"): r"\bHccl\w*|\bhccl[/.]",
    N_("a template library"): r"\b(?:catlass|act|atvc|pto|tensor_api)/\w|\bCatlass::",
    N_("AI CPU code"): r"\baicpu_api\.h|__aicpu__",
    N_("run-time compilation"): r"\baclrtc\w+",
    N_("an offline model"): r"\bacl(?:mdl[A-Z]\w+|opExecute\w*|opCompile\w*)",
}
_CONDITION = re.compile(r"[ \t]*#[ \t]*(if|endif)(ndef\s+\w+_H(?:PP)?_*\s*$)?")


def refuse_unemulated(code: Mapping[Path, str], *, conditional: bool = False) -> None:
    """`code` has no comments. Lines under an #if may be for another chip, so they count only if `conditional`."""
    for file, text in code.items():
        for family, pattern in _FAMILIES.items():
            for found in re.finditer(pattern, text):
                before = text[: found.start()].split("\n")
                if conditional or not _is_conditional(before):
                    message = _("{file}:{line}: {name} belongs to {family}, which is not emulated.")
                    name = found[0].removeprefix("namespace ").strip(":/.")
                    raise UserError(message.format(file=file, line=len(before), name=name, family=_(family)))
                break


def _is_conditional(lines: list[str]) -> bool:
    """Whether an #if is still open after these lines, other than a header's guard."""
    is_guard: list[bool] = []
    for directive in filter(None, map(_CONDITION.match, lines)):
        is_guard = [*is_guard, bool(directive[2])] if directive[1] == "if" else is_guard[:-1]
    return not all(is_guard)
