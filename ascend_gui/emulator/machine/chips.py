"""The chips, as data."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ascend_gui.errors import UserError, suggest
from ascend_gui.i18n import _

KIB = 1024
WITHOUT_FIXPIPE = "310P", "310P-VectorCore", "910"  # families


@dataclass(frozen=True)
class Chip:
    name: str
    family: str  # its column in the instruction tables; A3 shares that of A2
    cube_cores: int
    vector_cores: int  # those that run vector instructions, which on older chips are the AI cores
    ub_bytes: int  # what a kernel may use
    l1_bytes: int
    l0c_bytes: int
    stand_in: str = ""  # where nothing is published about it, the chip whose data it has

    @property
    def is_split(self) -> bool:
        """Whether the cube and the vector unit are in separate cores."""
        return self.family in ("A2", "950")

    @property
    def has_fixpipe(self) -> bool:
        return self.family not in WITHOUT_FIXPIPE

    @property
    def event_ids(self) -> int:
        return 4 if self.family == "910" else 8

    @property
    def memory_bytes(self) -> dict[str, int]:
        """A core's memories.

        BT is the bias table, FB has Fixpipe's scales, CMPMASK is the register of Compare, SPARSE has the indexes
        of a sparse L0B, and L0A_MX and L0B_MX have the scales of MmadMx.
        """
        sizes = {"UB": self.ub_bytes, "L1": self.l1_bytes, "L0A": 64 * KIB, "L0B": 64 * KIB, "L0C": self.l0c_bytes}
        tables = {"BT": 4 * KIB, "FB": 16 * KIB} if self.family == "950" else {"BT": KIB, "FB": 7 * KIB}
        return sizes | tables | {"CMPMASK": 16, "SPARSE": 16 * KIB, "L0A_MX": 4 * KIB, "L0B_MX": 4 * KIB}


CHIPS = (  # one of each family, in the order in which a case tries them
    Chip("Ascend910B2", "A2", 24, 48, 192 * KIB, 512 * KIB, 128 * KIB),
    Chip("Ascend950PR_9599", "950", 36, 72, 248 * KIB, 512 * KIB, 256 * KIB),
    Chip("Ascend310B1", "310B", 1, 1, 248 * KIB, 1024 * KIB, 128 * KIB),
    Chip("Ascend310P3", "310P", 8, 8, 256 * KIB, 1024 * KIB, 256 * KIB),
    Chip("Ascend910A", "910", 32, 32, 256 * KIB, 1024 * KIB, 256 * KIB),
    Chip("KirinX90", "X90", 1, 1, 118 * KIB, 1024 * KIB, 128 * KIB),
    Chip("Kirin9030", "9030", 1, 1, 118 * KIB, 512 * KIB, 64 * KIB),
    Chip("Ascend310P-VectorCore", "310P-VectorCore", 0, 7, 256 * KIB, 0, 0),
)
DSPS = (Chip("FT78NE", "FT78NE", 0, 8, 0, 0, 0), Chip("MT7004", "MT7004", 0, 4, 0, 0, 0))
_FAMILIES = {chip.family: chip for chip in CHIPS}


def _models(family: str, prefix: str, suffixes: str, cube_cores: int, vector_cores: int) -> list[Chip]:
    kin = replace(_FAMILIES[family], cube_cores=cube_cores, vector_cores=vector_cores)
    return [replace(kin, name=prefix + suffix) for suffix in suffixes.split()]


MODELS = (  # every chip by name
    *_models("A2", "Ascend910", "B1 B2 B2C", 24, 48),
    *_models("A2", "Ascend910", "B3 B4 B4-1", 20, 40),
    *_models("A2", "Ascend910_", "9362 9372", 20, 40),
    *_models("A2", "Ascend910_", "9381 9382 9391 9392", 24, 48),
    *_models("950", "Ascend950", "PR_9599", 36, 72),
    *_models("310B", "Ascend310", "B1 B2 B3 B4", 1, 1),
    *_models("310P", "Ascend310", "P1", 10, 10),
    *_models("310P", "Ascend310", "P3 P5 P7", 8, 8),
    *_models("910", "Ascend910", "A ProA PremiumA", 32, 32),
    *_models("910", "Ascend910", "B ProB", 30, 30),
    replace(_FAMILIES["X90"], name="Kirin9020", stand_in="KirinX90"),
    *CHIPS[-3:],
    *DSPS,
)
_FAMILY_SPELLINGS = {  # folders, products and architectures, as patterns over folded names
    r"910b|(atlas)?a2.*|(dav)?2201|(dav)?c220": "Ascend910B2",
    r"91093|(atlas)?a3.*": "Ascend910_9391",
    r"950(pr|dt)?|91095|(dav)?3510": "Ascend950PR_9599",
    r"310b|atlas200i.*|atlas500a2.*|(dav)?3002": "Ascend310B1",
    r"310p|310p3vir0[1248]|atlasinference(series)?(aicore)?|(dav)?2002|(dav)?m200": "Ascend310P3",
    r"atlasinference(series)?vectorcore": "Ascend310P-VectorCore",
    r"910|atlastraining(series)?|(dav)?1001|(dav)?c100": "Ascend910A",
    r"x90|(dav)?3003": "KirinX90",
    r"9030|(dav)?3113": "Kirin9030",
    r"ft78": "FT78NE",
    r"ft04": "MT7004",
}
_CORES_OF_950 = {"7": 28, "8": 32, "9": 36, "a": 36}  # by the third digit of the part number


def chip_named(spelling: str) -> Chip:
    """By its name in `npu-smi`, its folder, product or architecture.

    `Ascend910B`, spelt just so, is the first-generation chip; the folder `ascend910b` means Atlas A2.
    """
    by_name, folded = {chip.name: chip for chip in MODELS}, _folded(spelling)
    if spelling in by_name:
        return by_name[spelling]
    for pattern, name in _FAMILY_SPELLINGS.items():
        if re.fullmatch(pattern, folded):
            return by_name[name]
    for chip in MODELS:
        if _folded(chip.name) == folded:
            return chip
    if part := re.fullmatch(r"950(pr|dt)(95(\w)\w)", folded):
        kin, name = _FAMILIES["950"], f"Ascend950{part[1].upper()}_{part[2].upper()}"
        if cores := _CORES_OF_950.get(part[3]):
            return replace(kin, name=name, cube_cores=cores, vector_cores=2 * cores)
        return replace(kin, name=name, stand_in=kin.name)
    raise UserError(
        _("“{name}” is not a known chip. {advice}").format(name=spelling, advice=suggest(spelling, by_name))
    )


def supported_chips_hint(chips: Iterable[Chip]) -> str:
    """The sentence that names the chips that would run a refused call."""
    names = ", ".join(chip.name for chip in chips)
    return _("Chips that take it: {names}.").format(names=names) if names else _("No chip takes it.")


def _folded(name: str) -> str:
    return re.sub(r"[\s_/-]", "", name).lower().removeprefix("ascend")
