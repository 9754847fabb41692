"""python docs/instruction_tables.py: writes docs/calls.md and ascend_gui/asc.pyi from the declarations."""

import re
from collections.abc import Iterator
from pathlib import Path

from ascend_gui.emulator.catalog import all_instructions, public_names
from ascend_gui.emulator.library.declaring import LibraryCall
from ascend_gui.emulator.machine.instruction import Instruction, Trait
from ascend_gui.emulator.machine.overloads import Overload, Parameter, snake_case
from ascend_gui.emulator.machine.support import FAMILIES
from ascend_gui.tensors.dtypes import DType

ROOT = Path(__file__).parents[1]
INTRODUCTION = """# Calls

<!-- Written by docs/instruction_tables.py; do not edit. -->

Every call that the emulator has, for each family of chips (A2 stands for A3 too). A copy runs on the pipe of its route.
[Built-in operators](operators.md) lists dtypes, and [Kernels](kernels.md) shows how to use them.

- **=** Exact: it follows the vendor's description bit for bit. No result was checked on a device.
- **≈** Approximate: the last bits of a float may differ on a chip.
- **-** Absent: the chip does not have it.

| Ascend C | Python | Pipe | 950 | A2 | 310B | 310P | 910 | X90 | 9030 | What it does |
|---|---|---|---|---|---|---|---|---|---|---|
"""
MARKS = {"exact": "=", "approximate": "≈", "absent": "-"}
STUB_HEAD = """# Written by docs/instruction_tables.py; do not edit.
# mypy: disable-error-code="overload-cannot-match"
from collections.abc import Sequence
from typing import Any, overload

from ascend_gui.emulator.machine.memory import Region as _Tensor
from ascend_gui.tensors.dtypes import DType as _DType
"""


NOT_EMULATED = """
## Not emulated

A kernel that uses one of these stops, with its name and line.

- Families: MicroAPI, SIMT, the C API, HCCL, the tensor API, and the parameter records that end in `BitModeParam`.
- Libraries: `Conv3D`, `Conv3DBackpropInput`, `Conv3DBackpropFilter`, and `CubeResGroupHandle` with its messages.
- Matmul: a policy of your own, `intraBlockPartSum`, and batches with callbacks, scales or `enPartialSum`.
- The cube: `LoadDataUnzip`, `SetFixPipeClipRelu`, `SetFixPipeAddr`, the deprecated `Conv2D` and `Gemm`.
- Others: `GetArchVersion`, `GetProgramCounter`, `GetSpr`, `CheckLocalMemoryIA`, `SetStoreAtomicConfig`, and bits 45, 50
  and 60 of `SetCtrlSpr` at other values than their defaults.
"""


def page() -> str:
    return (
        INTRODUCTION
        + "".join(_row(each) for each in all_instructions() if each.signatures or (each.pipe and each.summary))
        + NOT_EMULATED
    )


def _row(instruction: Instruction) -> str:
    marks = (MARKS[instruction.support.fidelity(family)] for family in FAMILIES)
    names = [instruction.full_name] if instruction.owner else instruction.cpp_names
    python = instruction.run.__name__
    if not instruction.owner and python not in public_names():  # one of several forms of a call
        python = snake_case(names[0])
    python = f"adv.{instruction.run.__name__}" if isinstance(instruction, LibraryCall) else python
    pipe = instruction.pipe.name if instruction.pipe else "by route" if Trait.MOVES in instruction.traits else ""
    cells = ", ".join(f"`{name}`" for name in names), f"`{python}`", pipe, *marks
    return f"| {' | '.join(cells)} | {instruction.summary} |\n"


def stub() -> str:
    names, imports, lines = public_names(), [], []
    declared = {each.run: each for each in all_instructions()}
    for name, thing in sorted(names.items()):
        module = getattr(thing, "__module__", "builtins")
        if instruction := declared.get(getattr(thing, "__wrapped__", None)):
            lines += _definitions(name, instruction)
        elif isinstance(thing, DType):
            lines.append(f"{name}: _DType")
        elif getattr(thing, "__qualname__", "") == name and hasattr(__import__(module, fromlist=[name]), name):
            imports.append(f"from {module} import {name} as {name}")
        else:
            lines.append(f"{name}: Any")
    return "\n".join([STUB_HEAD, *imports, "", *lines, ""])


def _definitions(name: str, instruction: Instruction) -> Iterator[str]:
    signatures = list(dict.fromkeys(map(_python_signature, instruction.overloads)))
    for signature in signatures:
        yield "@overload\n" * (len(signatures) > 1) + f"def {name}{signature}: ..."


def _python_signature(overload: Overload) -> str:
    """pyasc's order: what C++ must give in angle brackets comes first, and what it may give comes last."""
    template = [each for each in overload.template if each.is_passed]
    first = [each for each in template if not each.default and len(each.type) > 1]
    last = [each._replace(default="...") for each in template if each not in first]
    parameters = [*first, *(each for each in overload.parameters if each.is_passed), *last]
    listed = ", ".join(f"{each.name}: {_python_type(each)}" + " = ..." * bool(each.default) for each in parameters)
    return f"({listed}) -> {_python_type(Parameter(overload.result, '', ''))}"


def _python_type(parameter: Parameter) -> str:
    kind = re.sub("<.*", "", parameter.type)
    if parameter.element:
        return "_Tensor"
    if kind in public_names() and not isinstance(public_names()[kind], DType):
        return kind
    plain = {"void": "None", "bool": "bool", "Mask": "int | Sequence[int]"}
    return plain.get(kind, "int" if re.fullmatch(r"u?int\d+_t", kind) else "Any")


FILES = {ROOT / "docs" / "calls.md": page, ROOT / "ascend_gui" / "asc.pyi": stub}

if __name__ == "__main__":
    for file, text in FILES.items():
        file.write_text(text(), encoding="utf-8")
