"""Which chips take which dtypes, in a notation short enough for one row per instruction."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ascend_gui.emulator.chips import CHIPS, takers
from ascend_gui.emulator.core import Core, KernelFault
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, DType

_SHORT = {
    **{
        f"{letter}{bits}": f"{kind}{bits}" for letter, kind in (("s", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)
    },
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "s4": "int4",
    "bf16": "bfloat16",
    "c64": "complex64",
    "F": "float16 float32",
    "G": "int16 int32 float16 float32",
    "H": "int16 uint16 int32 uint32 float16 float32",
    "b8": "int8 uint8",
    "b64": "int64 uint64",
    "fp8": "float8_e5m2 float8_e4m3fn float8_e8m0 hifloat8",
    "fp4": "float4_e2m1 float4_e1m2",
}
_COLUMNS = {"950": 0, "A2": 1, "310B": 2, "310P": 3, "910": 4, "X90": 5, "9030": 5}


def dtypes(names: str) -> frozenset[DType]:
    return frozenset(DTYPES[name] for short in names.split() for name in _SHORT.get(short, short).split())


def by_family(row: str) -> dict[str, str]:
    """The cells of `950 | A2 and A3 | 310B | 310P | 910 | Kirin`."""
    cells = row.split("|")
    return {family: cells[column].strip() for family, column in _COLUMNS.items()}


class Support(NamedTuple):
    masked: frozenset[tuple[str, DType]]  # (family, dtype)
    counted: frozenset[tuple[str, DType]]

    def require(self, core: Core, instruction: str, dtype: DType, *, masked: bool = False) -> None:
        pairs = self.masked if masked else self.counted
        if (core.chip.family, dtype) not in pairs:
            what = str(dtype)
            if (core.chip.family, dtype) in self.counted:
                what = _("{dtype} in the mask form").format(dtype=dtype)
            raise unsupported(core, instruction, what, lambda family: (family, dtype) in pairs)


def support(row: str) -> Support:
    """In each cell of the row, the dtypes after a `+` have only the count form."""
    cells = by_family(row).items()
    return Support(
        frozenset((family, dtype) for family, cell in cells for dtype in dtypes(cell.partition("+")[0])),
        frozenset((family, dtype) for family, cell in cells for dtype in dtypes(cell.replace("+", ""))),
    )


def unsupported(core: Core, instruction: str, what: str, takes: Callable[[str], object]) -> KernelFault:
    problem = _("{chip} does not take {what}.").format(chip=core.chip.name, what=what)
    return core.fault(instruction, problem, takers(chip for chip in CHIPS if takes(chip.family)))


def require_family(core: Core, instruction: str, what: str, *families: str) -> None:
    if core.chip.family not in families:
        raise unsupported(core, instruction, what, families.__contains__)


def python_name(instruction: str) -> str:
    """pyasc's name for an instruction of Ascend C."""
    name = re.sub(r"\B([A-Z])", r"_\1", instruction).lower()
    return f"bitwise_{name}" if name in ("and", "or", "not") else name
