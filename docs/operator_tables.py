"""python docs/operator_tables.py: writes docs/operators.md from the operators' declarations and trial runs."""

import json
import re
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from ascend_gui.config.model import read_config
from ascend_gui.i18n import use_language
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.operators.declaration import Attr, Operator
from ascend_gui.tensors.dtypes import DTYPES
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.new import new_config
from ascend_gui.workflows.run.files import emulate

PAGE = Path(__file__).with_name("operators.md")
INTRODUCTION = """# Built-in operators

<!-- Written by docs/operator_tables.py; do not edit. -->

Nothing here was checked on a device. A result is meant to equal the hardware's bit for bit, unless its run has a note
that says what is approximate, assumed or unknown; each entry lists the notes of a new config's run, and
the dtypes that each chip family takes with a new config's attrs (A2 stands for A3 too).
[The emulator](kernels.md) explains the forms and the chips, and [img2col](img2col.md) the cube's operators.
"""


def page() -> str:
    operators = sorted(all_operators(), key=lambda operator: operator.name)
    users: dict[str, list[str]] = {}
    for operator in operators:
        for attr in operator.attrs:
            users.setdefault(_attr_row(attr), []).append(operator.name)
    rows = [f"{row} {', '.join(names) if len(names) < 5 else 'several'} |" for row, names in sorted(users.items())]
    attrs = ["## Attrs\n", "| Attr | Type | Default | Values | Meaning | Of |", "|---|---|---|---|---|---|", *rows]
    return "\n".join([INTRODUCTION, *map(_entry, operators), *attrs]) + "\n"


def _entry(operator: Operator) -> str:
    sides = (
        ", ".join(f"[{s.name}]" if s.optional else s.name for s in side) for side in (operator.inputs, operator.outputs)
    )
    attrs = ", ".join(f"`{attr.name}`" for attr in operator.attrs)
    lines = [f"## {operator.name}\n", f"`({') → '.join(sides)}`. {operator.summary}\n"]
    lines += [f"- Attrs: {attrs}"] * bool(attrs)
    lines += [f"- {', '.join(chips)}: {dtypes}" for dtypes, chips in _dtypes(operator).items()]
    lines += ["- Judged by the rule `exact`."] * operator.exact
    return "\n".join([*lines, *(f"- Note: {note}" for note in _notes(operator)), ""])


def _dtypes(operator: Operator) -> dict[str, list[str]]:
    """Lists of the data's dtypes, each with the chips that take just those, for some dtype of output."""
    usual = operator.bind(read_config(new_config(operator, Path())))
    required = sum(not slot.optional for slot in operator.inputs)
    data = usual.inputs[required - 1 if operator.name == "Select" else 0].dtype if usual.inputs else None
    cases = []
    for dtype, count in product(DTYPES.values(), {required, len(usual.inputs)}):
        inputs = [each._replace(dtype=dtype) if each.dtype is data else each for each in usual.inputs[:count]]
        for output in DTYPES.values() if inputs else [dtype]:
            cases.append((dtype, replace(usual, inputs=inputs, outputs=[usual.outputs[0]._replace(dtype=output)])))
    sound = [(dtype, case) for dtype, case in cases if not any(operator.constraints(case))]
    chips: dict[str, list[str]] = {}
    for chip in operator.chips:
        if taken := dict.fromkeys(dtype.name for dtype, case in sound if not operator.chip_error(case, chip)):
            chips.setdefault(" ".join(taken), []).append(chip.family)
    return chips


def _notes(operator: Operator) -> list[str]:
    with TemporaryDirectory() as folder:
        document = new_config(operator, Path(folder))
        for spec in read_config(document).inputs:
            if spec.data_file and spec.dtype:
                Path(folder, spec.data_file).write_bytes(bytes(spec.dtype.nbytes(spec.size)))
        notes = run_job(emulate(check(document))).notes
    return [re.sub(r" \(\w+\.py:\d+\)", "", note) for note in notes]


def _attr_row(attr: Attr) -> str:
    values = ", ".join(attr.choices) or (f"{attr.limits[0]} to {attr.limits[1]}" if attr.limits else "")
    default = "" if attr.default is None else json.dumps(attr.default)
    return f"| `{attr.name}` | {attr.dtype} | {default} | {values} | {attr.help} |"


if __name__ == "__main__":
    use_language("en")
    PAGE.write_text(page(), encoding="utf-8")
