"""Which chips take which dtypes, in a notation short enough for one row per instruction."""

from dataclasses import dataclass
from functools import cached_property

from ascend_gui.tensors.dtypes import DTYPES, DType

_SHORT = {
    **{
        f"{letter}{bits}": f"{kind}{bits}" for letter, kind in (("s", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)
    },
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "s4": "int4",
    "bf16": "bfloat16",
    "c64": "complex64",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
    "F": "float16 float32",
    "G": "int16 int32 float16 float32",
    "H": "int16 uint16 int32 uint32 float16 float32",
    "b8": "int8 uint8",
    "b64": "int64 uint64",
    "fp8": "float8_e5m2 float8_e4m3fn float8_e8m0 hifloat8",
    "fp4": "float4_e2m1 float4_e1m2",
}
FAMILIES = "950", "A2", "310B", "310P", "910", "X90", "9030"
BEFORE_950 = " ".join(FAMILIES[1:])
Types = tuple[DType, ...]


def dtypes(names: str) -> list[DType]:
    return [DTYPES[name] for short in names.split() for name in _SHORT.get(short, short).split()]


def by_family(row: str) -> dict[str, str]:
    """The cells of `950 | A2 and A3 | 310B | 310P | 910 | Kirin`. A seventh cell sets the Kirin 9030 apart."""
    cells = [cell.strip() for cell in row.split("|")]
    return dict(zip(FAMILIES, [*cells, cells[-1]], strict=False))


@dataclass(frozen=True)
class Support:
    """A row of cells. Each lists dtypes, or groups such as `s8,s8,s32` where the operands differ; `*` is any dtype.

    Those after a `+` have only the count form. An empty cell means that the chip lacks the instruction.
    """

    row: str
    approximate: str = ""  # the families whose last bits may differ from the emulator's, or `*`

    @cached_property
    def cells(self) -> dict[str, str]:
        return {family: cell for family, cell in by_family(self.row).items() if cell}

    @cached_property
    def counted(self) -> dict[str, list[Types]]:
        return {family: _groups(cell.replace("+", "")) for family, cell in self.cells.items()}

    @cached_property
    def masked(self) -> dict[str, list[Types]]:
        return {family: _groups(cell.partition("+")[0]) for family, cell in self.cells.items()}

    def fidelity(self, family: str) -> str:
        is_approximate = self.approximate == "*" or family in self.approximate.split()
        return "absent" if family not in self.cells else "approximate" if is_approximate else "exact"

    def takes(self, family: str, *types: DType, masked: bool = False) -> bool:
        """With no types, whether the chip has the instruction at all."""
        if not (cell := self.cells.get(family)):
            return False
        return not types or cell == "*" or types in (self.masked if masked else self.counted)[family]


ANY_CHIP = Support("* | * | * | * | * | *")


def _groups(cell: str) -> list[Types]:
    groups: list[Types] = []
    for word in cell.replace("*", "").split():
        found = dtypes(word.replace(",", " "))
        groups += [tuple(found)] if "," in word else zip(found)
    return groups
