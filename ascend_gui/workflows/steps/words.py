"""A step in words: its Ascend C call, its source line, and what becomes of one cell."""

import linecache

from ascend_gui.diff.element import number_text
from ascend_gui.emulator.memory import Region
from ascend_gui.emulator.trace import Record
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import DType
from ascend_gui.workflows.cpp import cpp_type, cpp_value
from ascend_gui.workflows.steps.buffers import Buffers
from ascend_gui.workflows.steps.operands import MOST_BYTES, operands
from ascend_gui.workflows.steps.sheets import Picture, Sheet, State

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
    sources = [operand.access for operand in operands(record) if operand.role != "dst"]
    regions = [access.region for access in (*record.writes[:1], *sources)]
    name, tensors = record.name, [buffers.view(region, step) for region in regions]
    if name == "ConvertToTensor" or "_fill_" in name:
        return f"{name}({_joined(_host_arguments(record, *regions))})"
    if name in ("GetValue", "SetValue"):
        name = f"{tensors.pop()}.{name}"
    elif name.startswith("Reduce"):
        tensors.append("sharedTmpBuffer")
    elif name in ("Load2D", "Load3D"):
        name = "LoadData"
    if template := [cpp_value(each) for each in record.arguments if _is_template_argument(each)]:
        types = [cpp_type(region.dtype) for region in regions[: 1 if name == "LoadData" else 2]]
        name += f"<{_joined(types + template)}>"
    given = [cpp_value(each) for each in record.arguments if not _is_template_argument(each)]
    return f"{name}({_joined(tensors + given)})"


def _host_arguments(record: Record, target: Region, source: Region) -> list[str]:
    if record.name == "ConvertToTensor":
        return [source.memory.name, "DT_" + _DATA_TYPES.get(target.dtype.name, target.dtype.name.upper())]
    *core_mask, _param = record.arguments
    return [source.memory.name, target.memory.name, *(f"{each:#x}" for each in core_mask), "&param"]


def _is_template_argument(argument: object) -> bool:
    return isinstance(argument, DType) or type(argument).__name__.endswith("Config")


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

    state = State(sheet.states(repeat)[cell])
    facts = [_("block {number}").format(number=sheet.block(cell))]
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
