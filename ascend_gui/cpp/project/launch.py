"""Running an operator of a project on tensors that are in GM, as the framework would."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.cpp.build import preprocess
from ascend_gui.cpp.compile_errors import BuildError
from ascend_gui.cpp.entry import run_entry
from ascend_gui.cpp.project.call import Call, Operand, graph_dtype
from ascend_gui.cpp.project.definition import Definition, Port
from ascend_gui.cpp.project.folder import folded_name
from ascend_gui.cpp.project.host import Host
from ascend_gui.cpp.project.kernel import kernel_source, template_arguments
from ascend_gui.cpp.project.platform import system_workspace
from ascend_gui.cpp.project.tiling import Tiling
from ascend_gui.cpp.refusals import refuse_unemulated
from ascend_gui.cpp.source import Entry
from ascend_gui.cpp.texts import code_of
from ascend_gui.emulator.kernel.launch import MAX_CORES, allocate
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.jobs import Job
from ascend_gui.tensors.dtypes import UINT8, UINT64

_RESERVED_WORKSPACE = 16 << 20  # as kernel_operator.h has it
_MAX_WORKSPACE = 4 << 30
_SHAPE_WORDS = 9  # a rank and 8 sizes


def run_operator(device: Device, host: Host, call: Call, tiling: Tiling | None = None) -> Job[Tiling]:
    """Runs the TilingFunc, unless its result is given, and then the kernel."""
    tiling = tiling or (yield from host.tile(device, call))
    if not 1 <= tiling.block_dim <= MAX_CORES:
        message = _("TilingFunc of {operator} set {blocks} blocks. Call SetBlockDim with 1 to {most}.")
        raise UserError(message.format(operator=call.op_type, blocks=tiling.block_dim, most=MAX_CORES))
    try:
        yield from _launch(device, host, call, tiling)
    except BuildError as error:
        if error.source:  # a whole family of calls may be the cause
            refuse_unemulated({Path(error.source.file): code_of(Path(error.source.file))})
        raise
    return tiling


def _launch(device: Device, host: Host, call: Call, tiling: Tiling) -> Job[None]:
    definition, source = host.definition(call.op_type), kernel_source(host, call, tiling.key)
    entry = _entry(definition, (yield from preprocess(source.unit, device.chip)).entries, source.unit.file)
    _set_initial_values(device, definition, call, tiling)
    arguments = [_argument(port, operands) for port, operands in zip(definition.ports, call.ports, strict=True)]
    if count := sum("OutputShapeDependOnCompute" in port.calls for port in definition.outputs):
        arguments.append(allocate("shapes", UINT64, _SHAPE_WORDS * count))
    workspace = allocate("workspace", UINT8, _RESERVED_WORKSPACE + _user_workspace(device, tiling))
    arguments += workspace + _RESERVED_WORKSPACE, tiling.data
    has_workspace = any("space" in parameter.name.lower() for parameter in entry.parameters)
    if len(entry.parameters) == len(arguments) - 1 and not has_workspace:  # as in the manual's early examples
        del arguments[-2]
    if len(entry.parameters) != len(arguments):
        message = _(
            "{place}: {kernel} takes {count} arguments, but its definition gives it {names}, workspace and tiling."
        )
        names = ", ".join(port.name for port in definition.ports)
        raise UserError(message.format(place=entry.source, kernel=entry.name, count=len(entry.parameters), names=names))
    yield from run_entry(
        device,
        source.unit,
        entry,
        tiling.block_dim,
        arguments,
        template_arguments=template_arguments(host, source, entry),
        workspace=workspace,
        tiling_key=tiling.key,
    )


def _entry(definition: Definition, entries: list[Entry], file: Path | None) -> Entry:
    names = folded_name(definition.settings.get("opInterface.value", "")), folded_name(definition.op_type)
    named = [entry for name in names for entry in entries if folded_name(entry.name) == name]
    if not named and len(entries) != 1:
        message = _("{file} has no kernel named after {operator}, as add_custom is after AddCustom.")
        raise UserError(message.format(file=file, operator=definition.op_type))
    return (named or entries)[0]


def _argument(port: Port, operands: Sequence[Operand]) -> Any:
    if port.presence == "dynamic":
        return [(operand.address, operand.storage_shape or operand.shape) for operand in operands]
    return operands[0].address if operands else None


def _user_workspace(device: Device, tiling: Tiling) -> int:
    """The size that TilingFunc sets holds the system's part too, if the kernel needs that."""
    if tiling.workspace > _MAX_WORKSPACE:
        message = _("TilingFunc asks for a workspace of {size:,} bytes. The limit is 4 GiB.")
        raise UserError(message.format(size=tiling.workspace))
    system = system_workspace(device.chip)
    return tiling.workspace - system * (tiling.workspace >= system)


def _set_initial_values(device: Device, definition: Definition, call: Call, tiling: Tiling) -> None:
    for port, operands in zip(definition.outputs, call.outputs, strict=True):
        if (initial := port.argument("InitValue")) is None:
            continue
        for operand in operands:
            address = operand.address
            assert address
            value = initial
            if isinstance(initial, list):  # one for each dtype of the port
                dtypes = port.argument("DataType") or port.argument("DataTypeList") or []
                value = dict(zip(dtypes, initial, strict=False)).get(graph_dtype(operand.dtype.name), 0)
            count = math.prod(operand.storage_shape or operand.shape)
            content = operand.dtype.pack(np.repeat(operand.dtype.encode([value]), count))
            start = address.dtype.nbytes(address.offset)
            address.memory.data[start : start + content.size] = content
            address.memory.mark_written(start, start + content.size)
        if operands and not tiling.needs_atomic:
            text = _(
                "{name} has an InitValue. By the vendor's manual, it also needs SetNeedAtomic(true) in TilingFunc."
            )
            device.note(NoteKind.PITFALL, text.format(name=port.name))
