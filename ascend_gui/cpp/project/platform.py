"""What PlatformAscendC tells host code about the chip."""

from collections.abc import Callable, Sequence
from typing import Any

from ascend_gui.cpp.build import ARCHITECTURES
from ascend_gui.cpp.project.host_calls import HOST_CALLS, host_call
from ascend_gui.emulator.machine.chips import KIB, Chip
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import NoteKind, SourceLine
from ascend_gui.i18n import _

MIB = KIB * KIB
_MEMORIES = "L0_A", "L0_B", "L0_C", "L1", "L2", "UB", "HBM", "FB", "BT"  # CoreMemType
_SOC_VERSIONS = {  # by family: SocVersion, and its short name
    "910": (0, "Ascend910"),
    "A2": (1, "Ascend910B"),
    "310P": (2, "Ascend310P"),
    "310P-VectorCore": (2, "Ascend310P"),
    "310B": (3, "Ascend310B"),
    "950": (4, "Ascend950"),
    "X90": (20, "KirinX90"),
    "9030": (21, "Kirin9030"),
}
_KEPT_ON_A2 = 256  # bytes of UB and of L1, which PlatformAscendC keeps back for messages between cores


def system_workspace(chip: Chip) -> int:
    return (16 if chip.family in ("A2", "950") else 2) * MIB


def _fact(read: Callable[[Chip], int]) -> Callable[[Device], int]:
    return lambda device: read(device.chip)


HOST_CALLS |= {
    "GetCoreNumAic": _fact(lambda chip: chip.cube_cores),
    "GetCoreNumAiv": _fact(lambda chip: chip.vector_cores),
    "GetCoreNumVector": _fact(lambda chip: chip.vector_cores - 1 if chip.family == "310P" else 0),
    "GetVecRegLen": _fact(lambda chip: 256 if chip.family == "950" else 0),
    "GetLibApiWorkSpaceSize": _fact(system_workspace),
    "GetResGroupWorkSpaceSize": _fact(lambda chip: MIB if chip.family == "A2" else -1),
    "GetSocVersion": _fact(lambda chip: _SOC_VERSIONS[chip.family][0]),
    "GetCurNpuArch": _fact(lambda chip: ARCHITECTURES[chip.family][0]),
}


@host_call("GetLocalMemSize")
def memory_size(device: Device, memory: int, place: Sequence[Any]) -> int:
    chip, name = device.chip, _MEMORIES[memory % len(_MEMORIES)]
    known = {"L0_A": 64 * KIB, "L0_B": 64 * KIB, "L0_C": chip.l0c_bytes, "L1": chip.l1_bytes, "UB": chip.ub_bytes}
    if name in known:
        return known[name]
    size = {"L2": 192 * MIB, "HBM": 64 * KIB * MIB, "FB": 2 * KIB, "BT": KIB}[name]
    text = _("Assumed: {memory} has {size:,} bytes, as on an Ascend910B2. Its size on each chip is not known.")
    device.note(NoteKind.ASSUMED, text.format(memory=name, size=size), SourceLine(*place))
    return size


@host_call("GetCoreMemSize")
def usable_memory_size(device: Device, memory: int, place: Sequence[Any]) -> int:
    is_shared = device.chip.family == "A2" and _MEMORIES[memory % len(_MEMORIES)] in ("UB", "L1")
    return memory_size(device, memory, place) - _KEPT_ON_A2 * is_shared


@host_call("CalcTschNumBlocks")
def mixed_block_count(_device: Device, slices: int, cubes: int, vectors: int) -> int:
    """A block of a mixed kernel is a cube core with its vector cores. 0 where there are too few."""
    if not 0 < cubes <= vectors:
        return slices
    blocks = -(-slices // (vectors // cubes))
    return 0 if vectors // cubes == 2 and blocks > cubes else blocks


@host_call("GetPlatformRes")
def platform_setting(device: Device, key: str) -> str:
    """A line of the chip's .ini file. Empty for one that is not known."""
    chip = device.chip
    known = {"SoC_version": chip.name, "Short_SoC_version": _SOC_VERSIONS[chip.family][1], "ubblock_size": 32}
    known |= {"ai_core_cnt": chip.cube_cores, "cube_core_cnt": chip.cube_cores, "vector_core_cnt": chip.vector_cores}
    known |= {"NpuArch": ARCHITECTURES[chip.family][0], "ub_size": chip.ub_bytes, "l1_size": chip.l1_bytes}
    return str(known.get(key, ""))
