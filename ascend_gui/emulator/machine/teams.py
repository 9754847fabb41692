"""The cores that a launch starts. On Atlas A2 and the 950, a block may be a cube core with one or two vector cores."""

from enum import Enum, auto
from typing import NamedTuple

from ascend_gui.emulator.machine.chips import Chip


class KernelType(Enum):
    AIV_ONLY = auto()
    AIC_ONLY = auto()
    MIX_AIV_HARD_SYNC = auto()
    MIX_AIC_HARD_SYNC = auto()
    MIX_AIV_1_0 = auto()
    MIX_AIC_1_0 = auto()
    MIX_AIC_1_1 = auto()
    MIX_AIC_1_2 = auto()


_CORES_PER_BLOCK = {  # cube and vector
    **dict.fromkeys((KernelType.AIV_ONLY, KernelType.MIX_AIV_HARD_SYNC, KernelType.MIX_AIV_1_0), (0, 1)),
    **dict.fromkeys((KernelType.AIC_ONLY, KernelType.MIX_AIC_HARD_SYNC, KernelType.MIX_AIC_1_0), (1, 0)),
    KernelType.MIX_AIC_1_1: (1, 1),
    KernelType.MIX_AIC_1_2: (1, 2),
}


class Role(NamedTuple):
    """A core's part in a launch."""

    number: int  # in the trace: the vector cores from 0, then the cube cores
    block: int
    sub_block: int = 0  # among the block's cores of its own kind
    ratio: int = 1  # how many of those there are
    is_cube: bool = True
    is_vector: bool = True

    @property
    def block_index(self) -> int:
        return self.block * self.ratio + self.sub_block


def roles(chip: Chip, blocks: int, kernel_type: KernelType | None) -> list[Role]:
    """In the order in which they start. With no type, a block is one core that has both units."""
    if kernel_type is None or not chip.is_split:
        return [Role(block, block) for block in range(blocks)]
    cubes, vectors = _CORES_PER_BLOCK[kernel_type]
    found = []
    for block in range(blocks):
        found += [Role(blocks * vectors + block, block, is_vector=False)] * cubes
        found += [Role(block * vectors + sub, block, sub, vectors, is_cube=False) for sub in range(vectors)]
    return found
