"""A step in words: its Ascend C call, its source line, and what becomes of one cell."""

import linecache
import re
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from ascend_gui.diff.element import number_text
from ascend_gui.emulator.trace import Record
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import DType
from ascend_gui.workflows.img2col.words import cpp_type
from ascend_gui.workflows.steps.buffers import Buffers
from ascend_gui.workflows.steps.operands import MOST_BYTES, operands
from ascend_gui.workflows.steps.sheets import Picture, Sheet, State

_IN_ORDER = ("RepeatParams", "CopyParams", "CopyExtParams", "PadParams", "PadExtParams")  # as kernels write them
_DATA_TYPES = {"float32": "FLOAT", "float64": "DOUBLE", "bfloat16": "BF16"}
_FATES = {
    State.UNTOUCHED: N_("not touched"),
    State.SKIPPED: N_("skipped by a stride"),
    State.MASKED: N_("masked off"),
    State.WAITING: N_("its repeat is still to come"),
    State.DONE: N_("its repeat is done"),
    State.PADDING: N_("padding"),
}


def call_text(buffers: Buffers, step: int) -> str:
    record = buffers.trace[step]
    name, arguments = record.name, list(record.arguments)
    sources = [each for each in operands(record) if each.role != "dst"]
    regions = [access.region for access in (*record.writes[:1], *(each.access for each in sources))]
    tensors = [buffers.view(region, step) for region in regions]
    if name == "ConvertToTensor":
        target = regions[0].dtype.name
        return f"{name}({regions[1].memory.name}, DT_{_DATA_TYPES.get(target, target.upper())})"
    if "_fill_" in name:
        mask = [f"{each:#x}" for each in arguments[:-1]]
        return f"{name}({', '.join([regions[1].memory.name, regions[0].memory.name, *mask, '&param'])})"
    if name in ("GetValue", "SetValue"):
        name = f"{tensors.pop()}.{name}"
    elif name.startswith("Reduce"):
        tensors.append("sharedTmpBuffer")
    elif name in ("Load2D", "Load3D"):
        name = "LoadData"
    given = [each for each in arguments if not isinstance(each, DType) and not type(each).__name__.endswith("Config")]
    template = [_cpp(each) for each in arguments if not any(each is other for other in given)]
    if template and regions:
        template[:0] = [cpp_type(region.dtype) for region in regions[: 1 if name == "LoadData" else 2]]
    return f"{name}{f'<{_joined(template)}>' if template else ''}({_joined([*tensors, *map(_cpp, given)])})"


def source_text(record: Record) -> str:
    linecache.checkcache(record.source[0])
    return linecache.getline(*record.source).strip()


def heading(sheet: Sheet) -> str:
    """What follows an operand's name."""
    region = sheet.region
    text = _("{dtype} at byte {address:,} of {memory}").format(
        dtype=region.dtype, address=region.address, memory="GM" if region.memory.is_global else region.memory.name
    )
    if sheet.operand.is_cut:
        text += " · " + _("only its first {size} MiB is drawn").format(size=MOST_BYTES >> 20)
    return text


def cell_text(buffers: Buffers, step: int, picture: Picture, repeat: int, sheet: Sheet, cell: int) -> str:
    def element(sheet: Sheet, cell: int) -> str:
        name, values = buffers.element(sheet.region, step, sheet.address(cell)), picture.values(sheet, repeat)
        if not values or not values.is_known[cell]:
            return name
        if not values.is_real[cell]:
            return _("{element} (never written)").format(element=name)
        return f"{name} = {number_text(values.numbers[cell], sheet.dtype)}"

    state, facts = State(sheet.states(repeat)[cell]), [_("block {number}").format(number=sheet.block(cell))]
    if (lane := sheet.lane(cell, repeat)) is not None:
        facts.append(_("lane {number}").format(number=lane))
    if state in _FATES:
        facts.append(_(_FATES[state]))
    sources = picture.sources(cell, repeat) if sheet is picture.target and state is State.ACTIVE else {}
    made = [
        element(source, int(cells[0]))
        if cells.size == 1
        else _("{count:,} elements of {operand}").format(count=cells.size, operand=source.operand.role)
        for source, cells in sources.items()
        if cells.size
    ]
    return f"{_joined(facts)}:  {element(sheet, cell)}" + (f"  ←  {_joined(made)}" if made else "")


def _joined(parts: list[str]) -> str:
    return ", ".join(parts)


def _cpp(value: Any) -> str:
    if isinstance(value, Enum):
        return f"{type(value).__name__.replace('SelMode', 'SELMODE')}::{value.name}"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, DType):
        return cpp_type(value)
    if is_dataclass(value) or hasattr(value, "_asdict"):
        names = [each.name for each in fields(value)] if is_dataclass(value) else value._fields
        members = {name: getattr(value, name) for name in names if name != "dtype"}
        if type(value).__name__.endswith((*_IN_ORDER, "Config")):
            return f"{{{_joined([*map(_cpp, members.values())])}}}"
        plain = {each.name: each.default for each in fields(value)} if is_dataclass(value) else {}
        changed = [f".{_camel(name)} = {_cpp(each)}" for name, each in members.items() if each != plain.get(name)]
        return f"{{{_joined(changed)}}}"
    if isinstance(value, list | tuple):  # two numbers are the words of a mask
        return f"{{{_joined([f'{each:#x}' if len(value) == 2 else _cpp(each) for each in value])}}}"
    return str(value)


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)
