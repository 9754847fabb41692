"""The values between two repeats of one instruction, where a later repeat writes over them."""

from collections.abc import Sequence

import numpy as np

from ascend_gui.emulator.instructions.vector.addressing import Form
from ascend_gui.emulator.instructions.vector.elementwise import Elementwise
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Device, current_core
from ascend_gui.emulator.machine.declaring import running_as
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.jobs import run_job
from ascend_gui.presenters.steps.operands import StepOperand, operands
from ascend_gui.presenters.steps.replay import Snapshot
from ascend_gui.tensors.dtypes import BLOCK_BYTES


def after_repeats(chip: Chip, record: Record, snapshot: Snapshot, count: int) -> list[tuple[bytes, bytes]] | None:
    """Each operand's content and shadow after so many repeats, found by running them again in a scratch memory.

    None if all repeats together give another result than the run: the snapshot does not hold the core's registers.
    """
    shown = operands(record)
    lanes = shown[-1].access.pattern
    if not isinstance(record.instruction, Elementwise) or not isinstance(lanes, Lanes):
        return None
    if _redo(chip, record, shown, snapshot, lanes)[-1][0] != snapshot.contents[-1]:
        return None
    return _redo(chip, record, shown, snapshot, lanes._replace(repeats=count))


def _redo(
    chip: Chip, record: Record, shown: Sequence[StepOperand], snapshot: Snapshot, lanes: Lanes
) -> list[tuple[bytes, bytes]]:
    memory, row = Memory.blank("UB", chip.ub_bytes), record.instruction
    assert isinstance(row, Elementwise)
    data, shadow = (each.reshape(-1, BLOCK_BYTES) for each in (memory.data, memory.shadow))
    for operand, content, marks in zip(shown, snapshot.contents, snapshot.shadows, strict=False):
        data[operand.blocks()] = np.frombuffer(content, np.uint8).reshape(-1, BLOCK_BYTES)
        shadow[operand.blocks()] = np.frombuffer(marks, np.uint8).reshape(-1, BLOCK_BYTES) if marks else 0xFF
    accesses = [record.writes[0], *record.reads[: len(row.sources)]]
    dst, *sources = (Region(memory, region.dtype, region.address, region.size) for region, _pattern in accesses)
    strides = [(each.block_stride, each.repeat_stride) for _region, each in accesses if isinstance(each, Lanes)]
    form = Form(lanes.width, lanes.mask, lanes.repeats, lanes.limit, strides or None, ())
    scalar = record.arguments[:1] if row.has_scalar else ()
    execute = running_as(row, row.execute)
    run_job(Device(chip).launch(1, lambda: execute(current_core(), form, dst, tuple(sources), *scalar)))
    return [(data[operand.blocks()].tobytes(), shadow[operand.blocks()].tobytes()) for operand in shown]
