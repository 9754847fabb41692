"""The chips, as data."""

import re
from dataclasses import dataclass

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _

KIB = 1024


@dataclass(frozen=True)
class Chip:
    name: str
    family: str  # the column of the instruction tables: 950, A2 (A3 too), 310B, 310P, 910, X90 or 9030
    cube_cores: int
    vector_cores: int
    ub_bytes: int


CHIPS = (
    Chip("Ascend910B2", "A2", 24, 48, 192 * KIB),
    Chip("Ascend950PR_9599", "950", 36, 72, 248 * KIB),
    Chip("Ascend310B1", "310B", 1, 1, 248 * KIB),
    Chip("Ascend310P3", "310P", 8, 8, 256 * KIB),
    Chip("Ascend910A", "910", 32, 32, 256 * KIB),
    Chip("KirinX90", "X90", 1, 1, 118 * KIB),
    Chip("Kirin9030", "9030", 1, 1, 118 * KIB),
)


def chip_named(spelling: str) -> Chip:
    for chip in CHIPS:
        if _folded(chip.name) == _folded(spelling):
            return chip
    advice = suggest(spelling, (chip.name for chip in CHIPS))
    raise UserError(_("“{name}” is not a known chip. {advice}").format(name=spelling, advice=advice))


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()
