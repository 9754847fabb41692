"""A program's translation units, with the headers that the vendor's build would generate for them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ascend_gui.bundled import resource
from ascend_gui.cpp import cache
from ascend_gui.cpp.build import Unit
from ascend_gui.cpp.programs.aclnn.interface import INNER, interface_code, interface_units
from ascend_gui.cpp.programs.aclnn.operators import Operator
from ascend_gui.cpp.programs.folder import ProgramFolder
from ascend_gui.cpp.project.in_program import HOST_UNITS
from ascend_gui.cpp.texts import includes_in, with_headers

_ACLNN_CALL = re.compile(r"\b(acl\w+)GetWorkspaceSize\s*\(", re.ASCII)
_ACLNN_HEADER = re.compile(r"(aclnnop/)?aclnn_\w+\.h", re.ASCII)
_INNER_HEADER = re.compile(rf"{INNER}_\w+\.h", re.ASCII)
_LAUNCHER_HEADER = re.compile(r"aclrtlaunch_(\w+)\.h", re.ASCII)
_LAUNCHER = "#include <ascend_gui/launcher.h>\n"
_ACLNN_UNIT = Unit(resource("cpp/host/aclnn.cpp"), has_kernels=False)
_STANDARD_HEADERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "cmath", "cstring", "iostream", "vector"))
_HOST_LIBRARY = re.compile(r"(^|/)(tiling|register|graph|exe_graph)/|_tiling(_intf)?\.h$")
_KERNEL_WORDS = re.compile(r"__aicore__|__global__|kernel_operator|tikicpulib|<<<")


def code_by_source(program: ProgramFolder) -> dict[Path, dict[Path, str]]:
    """The code of each source and of its headers."""
    return {source.file: with_headers([source.file], source.includes) for source in program.sources}


def aclnn_calls(code: Mapping[Path, str]) -> list[str]:
    """Such as aclnnAddCustom."""
    return list(dict.fromkeys(name for text in code.values() for name in _ACLNN_CALL.findall(text)))


def units_of(
    program: ProgramFolder, code: Mapping[Path, Mapping[Path, str]], operators: Mapping[str, Operator]
) -> list[Unit]:
    texts = {source: "\n".join(files.values()) for source, files in code.items()}
    included = sorted({name for text in texts.values() for name in includes_in(text)})
    launched = [found[1] for found in map(_LAUNCHER_HEADER.fullmatch, included) if found]
    headers = {
        f"aclrtlaunch_{name}.h": f"#pragma once\n{_LAUNCHER}ASCEND_GUI_DECLARE_LAUNCHER({name})\n" for name in launched
    }
    interfaces = {each.project: interface_code(each.project) for each in operators.values() if not each.op_type}
    interface_texts = {
        file: text for own in interfaces.values() for files in own.values() for file, text in files.items()
    }
    headers |= _aclnn_headers(included, operators, interface_texts) | _inner_headers(interface_texts)
    generated = (_folder_of(headers),) if headers else ()
    installed = [folder for project in interfaces for folder in project.interface_options()[1]]
    units = [unit for project, own in interfaces.items() for unit in interface_units(project, own, generated)]
    for source in program.sources:
        text = texts[source.file]
        has_kernels = source.file.suffix == ".asc" or bool(_KERNEL_WORDS.search(text))
        own = [name for name in launched if re.search(rf"__global__[^;{{}}]*\b{name}\s*\([^;]*?\{{", text)]
        after = "".join(f"{_LAUNCHER}ASCEND_GUI_DEFINE_LAUNCHER({name})\n" for name in own)
        # The vendor's compiler gives these unasked.
        before = _STANDARD_HEADERS * (has_kernels and bool(re.search(r"\bmain\s*\(", text)))
        units.append(
            Unit(
                source.file,
                tuple(_relative(define, program) for define in source.defines),
                (*generated, *source.includes, *installed),
                before,
                after,
                has_kernels,
            )
        )
    units += [Unit(None)] * (not any(unit.has_kernels for unit in units))  # which brings the runtime
    has_aclnn = any("aclnn" in name for name in included) or bool(operators)
    return units + [_ACLNN_UNIT] * has_aclnn + HOST_UNITS * (has_aclnn or any(map(_HOST_LIBRARY.search, included)))


def _aclnn_headers(included: list[str], operators: Mapping[str, Operator], own: Mapping[Path, str]) -> dict[str, str]:
    """The first of them that a program includes declares all its calls. `own` are the projects' files."""
    declared = [f"ASCEND_GUI_ACLNN({call})" for call, operator in operators.items() if operator.op_type]
    by_hand = [
        file.name for file, text in own.items() if file.suffix == ".h" and set(operators) & {*aclnn_calls({file: text})}
    ]
    lines = ["#ifndef ASCEND_GUI_ACLNN", "#include <ascend_gui/aclnn/generated.h>", *declared]
    text = "\n".join([*lines, *(f"#include <{name}>" for name in by_hand), "#endif", ""])
    names = {file.name for file in own}
    return {name: text for name in included if _ACLNN_HEADER.fullmatch(name) and name not in names}


def _inner_headers(own: Mapping[Path, str]) -> dict[str, str]:
    """Those of the generated interfaces that a project's own code wraps."""
    declared = "".join(f"ASCEND_GUI_ACLNN({call})\n" for call in aclnn_calls(own) if call.startswith(INNER))
    text = f"#ifndef {INNER}_H\n#define {INNER}_H\n#include <ascend_gui/aclnn/generated.h>\n{declared}#endif\n"
    return {name: text for code in own.values() for name in includes_in(code) if _INNER_HEADER.fullmatch(name)}


def _relative(define: str, program: ProgramFolder) -> str:
    """A path such as DATA="${CMAKE_SOURCE_DIR}/output" must lead into the copy that the program runs in."""
    if re.search(r'\.(h|hpp|inc)"?$', define):  # for an #include
        return define
    return define.replace(str(program.folder), Path(os.path.relpath(program.folder, program.cwd)).as_posix())


def _folder_of(headers: Mapping[str, str]) -> Path:
    if not cache.is_cached(folder := cache.entry(".include", headers)):
        cache.make_folder(folder, headers)
    return folder
