"""The values between two repeats of one instruction, where a later repeat writes over them."""

from collections.abc import Sequence

import numpy as np

from ascend_gui.emulator.chips import Chip
from ascend_gui.emulator.core import Core, Device
from ascend_gui.emulator.elementwise import BINARY, UNARY, WITH_SCALAR
from ascend_gui.emulator.memory import Memory, Region
from ascend_gui.emulator.patterns import Lanes
from ascend_gui.emulator.trace import Record
from ascend_gui.emulator.vector import Form
from ascend_gui.tensors.dtypes import BLOCK_BYTES
from ascend_gui.workflows.steps.operands import Operand, operands
from ascend_gui.workflows.steps.replay import Frame

_ROWS = {row.name: row for row in (*BINARY, *WITH_SCALAR, *UNARY)}


def after_repeats(chip: Chip, record: Record, frame: Frame, count: int) -> list[tuple[bytes, bytes]] | None:
    """Each operand's content and shadow after so many repeats, by doing them again in a memory of their own.

    None unless doing them all gives what the run gave: the frame does not hold the core's registers.
    """
    shown = operands(record)
    lanes = shown[-1].access.pattern
    if record.name not in _ROWS or not isinstance(lanes, Lanes):
        return None
    if _redo(chip, record, shown, frame, lanes)[-1][0] != frame.contents[-1]:
        return None
    return _redo(chip, record, shown, frame, lanes._replace(repeats=count))


def _redo(
    chip: Chip, record: Record, shown: Sequence[Operand], frame: Frame, lanes: Lanes
) -> list[tuple[bytes, bytes]]:
    memory, row = Memory.blank("UB", chip.ub_bytes), _ROWS[record.name]
    data, shadow = (each.reshape(-1, BLOCK_BYTES) for each in (memory.data, memory.shadow))
    for operand, content, marks in zip(shown, frame.contents, frame.shadows, strict=False):
        data[operand.blocks()] = np.frombuffer(content, np.uint8).reshape(-1, BLOCK_BYTES)
        shadow[operand.blocks()] = np.frombuffer(marks, np.uint8).reshape(-1, BLOCK_BYTES) if marks else 0xFF
    accesses = [record.writes[0], *record.reads[: 2 if row in BINARY else 1]]
    dst, *sources = (Region(memory, region.dtype, region.address, region.size) for region, _pattern in accesses)
    strides = [(each.block_stride, each.repeat_stride) for _region, each in accesses if isinstance(each, Lanes)]
    form = Form(lanes.width, lanes.mask, lanes.repeats, lanes.limit, strides or None, ())
    scalar = record.arguments[:1] if row in WITH_SCALAR else ()
    with np.errstate(all="ignore"):
        row.execute(Core(Device(chip), 0, 1), form, dst, tuple(sources), *scalar)
    return [(data[operand.blocks()].tobytes(), shadow[operand.blocks()].tobytes()) for operand in shown]
