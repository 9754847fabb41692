"""Copies between the cube core of a block and its vector cores."""

from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.machine.checks import require_range
from ascend_gui.emulator.machine.core import Core, OtherCoresWork
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import _


def reached(core: Core, dst: Region, src: Region, sub_block: int = 0) -> Region:
    """Where a copy lands. In a mixed launch, one from UB goes to the cube core, and one to UB to a vector core."""
    kinds = {dst.memory.kind, src.memory.kind}
    if not core.launch.is_mixed or "UB" not in kinds or kinds <= {"UB", "GM"}:
        return dst
    if (src.memory.kind == "UB") != core.is_vector:
        raise OtherCoresWork
    if getattr(dst, "position", None) is TPosition.TSCM and core.is_vector:
        return dst  # only this core's Matmul reads it, and does so here
    cube, *vectors = core.launch.blocks[core.role.block]
    require_range("sub_block_id", sub_block, 0, len(vectors) - 1)
    text = _("{instruction} wrote to the {memory} of another core. Races between cores there are not checked.")
    core.note(NoteKind.ASSUMED, text.format(instruction=core.instruction.name, memory=dst.memory.name))
    memory = core.memory(dst.memory.name, cube if core.is_vector else vectors[sub_block])
    return Region(memory, dst.dtype, dst.address, dst.size)
