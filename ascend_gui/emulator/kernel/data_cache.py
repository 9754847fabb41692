"""The calls that control the scalar unit's cache of GM."""

from enum import IntEnum

from ascend_gui.emulator.machine.checks import require_range, require_support
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import instruction, public
from ascend_gui.emulator.machine.hazards.scalar_cache import line_at
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.support import Support


@public
class CacheLine(IntEnum):
    SINGLE_CACHE_LINE = 0
    ENTIRE_DATA_CACHE = 1


@public
class DcciDst(IntEnum):
    CACHELINE_ALL = 0
    CACHELINE_UB = 1
    CACHELINE_OUT = 2
    CACHELINE_ATOMIC = 3


@instruction(
    "DataCacheCleanAndInvalid",
    Pipe.S,
    "<T, CacheLine entire_type, DcciDst dcci_dst = DcciDst::CACHELINE_ALL>(Tensor<T> dst)",
    traits=Trait.SYNC,
    support=Support("* | * | * | * | | *"),
)
def data_cache_clean_and_invalid(
    entire_type: CacheLine, dst: Region | DcciDst, dcci_dst: DcciDst | Region | None = None
) -> None:
    """Writes the line at dst, or all lines, back to GM and drops them from the cache."""
    core = current_core()
    require_support()
    require_range("entire_type", entire_type, 0, len(CacheLine) - 1)
    tensor, scope = (dcci_dst, dst) if isinstance(dst, DcciDst) else (dst, dcci_dst)  # pyasc has both orders
    line = line_at(tensor.memory, tensor.address) if isinstance(tensor, Region) else None
    core.give_way_if_repeated(line)
    step = core.device.steps
    core.record_sync(CacheLine(entire_type))
    if scope != DcciDst.CACHELINE_UB and (entire_type or line):
        core.checker.cache.clean(None if entire_type else line, step)
