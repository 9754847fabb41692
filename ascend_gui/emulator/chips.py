"""The chips, as data."""

import re
from dataclasses import dataclass

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _

KIB = 1024


@dataclass(frozen=True)
class Chip:
    name: str
    family: str  # its column in the instruction tables; A3 shares that of A2
    cube_cores: int
    vector_cores: int
    ub_bytes: int
    l1_bytes: int
    l0c_bytes: int  # L0A and L0B have 64 KiB on every chip


CHIPS = (
    Chip("Ascend910B2", "A2", 24, 48, 192 * KIB, 512 * KIB, 128 * KIB),
    Chip("Ascend950PR_9599", "950", 36, 72, 248 * KIB, 512 * KIB, 256 * KIB),
    Chip("Ascend310B1", "310B", 1, 1, 248 * KIB, 1024 * KIB, 128 * KIB),
    Chip("Ascend310P3", "310P", 8, 8, 256 * KIB, 1024 * KIB, 256 * KIB),
    Chip("Ascend910A", "910", 32, 32, 256 * KIB, 1024 * KIB, 256 * KIB),
    Chip("KirinX90", "X90", 1, 1, 118 * KIB, 1024 * KIB, 128 * KIB),
    Chip("Kirin9030", "9030", 1, 1, 118 * KIB, 512 * KIB, 64 * KIB),
    Chip("Ascend310P-VectorCore", "310P-VectorCore", 0, 7, 256 * KIB, 0, 0),
)


def chip_named(spelling: str) -> Chip:
    for chip in CHIPS:
        if _folded(chip.name) == _folded(spelling):
            return chip
    advice = suggest(spelling, (chip.name for chip in CHIPS))
    raise UserError(_("“{name}” is not a known chip. {advice}").format(name=spelling, advice=advice))


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()
