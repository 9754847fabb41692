"""What each chip family's cube takes. Each `*_refusal` says why not, or gives None."""

from ascend_gui.emulator.chips import Chip
from ascend_gui.emulator.core import current_core
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType

_FP8 = ("float8_e4m3fn", "float8_e5m2", "hifloat8")
_WIDE = ("float16", "bfloat16", "int32", "uint32", "float32")
_NARROW = ("int8", "uint8", "int16", "uint16", "float16")
_ALL = ("int8", "uint8", "int16", "uint16", *_WIDE)
_KIRIN = {"X90": ("int8", "float16"), "9030": ("float16",)}

PADDING_DTYPES = {**dict.fromkeys(("950", "A2", "310B"), _ALL), "310P": _NARROW, **_KIRIN}
_TO_L0A = {
    "950": (*_ALL, *_FP8),
    **dict.fromkeys(("A2", "310B"), ("int4", "int8", "uint8", *_WIDE)),
    "310P": ("int4", "int8", "uint8", "float16"),
    "X90": _KIRIN["X90"],
}
LOAD3D_DTYPES = {"L0A": _TO_L0A, "L0B": {**_TO_L0A, "A2": _WIDE, "310B": _WIDE}}
LOAD2D_DTYPES = {**PADDING_DTYPES, "A2": ("int4", *_ALL), "310P": ("int4", *_NARROW), "910": _NARROW}
_TRANSPOSED_BITS = {"950": (8, 16, 32), "A2": (16, 32), "310B": (16, 32)}  # elsewhere the docs list none

_FLOATS = [(name, name, "float32") for name in ("float16", "bfloat16", "float32")]
_INT8, _INT4, _HALVES = ("int8", "int8", "int32"), ("int4", "int4", "int32"), ("float16",) * 3
_OLDER = [_INT8, ("uint8", "int8", "int32"), _FLOATS[0], _HALVES]
MMAD_DTYPES = {  # A, B and C; the widest C comes first
    "950": [_INT8, *_FLOATS, *((a, b, "float32") for a in _FP8[:2] for b in _FP8[:2]), (_FP8[2], _FP8[2], "float32")],
    **{family: [_INT8, _INT4, *_FLOATS] for family in ("A2", "310B")},
    "310P": [*_OLDER, _INT4, ("uint8", "uint8", "int32")],
    "910": [*_OLDER, ("uint8", "uint8", "uint32")],
    "X90": [_INT8, _HALVES],
    "9030": [_HALVES],
}
_WITH_BIAS = ("950", "A2", "310B", "X90")
WITH_FIXPIPE = (*_WITH_BIAS, "9030")


def require(instruction: str, refusal: str | None) -> None:
    if refusal:
        raise current_core().fault(instruction, refusal)


def absence(instruction: str, chip: Chip) -> str:
    return _("{chip} does not support {instruction}.").format(chip=chip.name, instruction=instruction)


def dtype_refusal(instruction: str, table: dict[str, tuple[str, ...]], chip: Chip, dtype: DType) -> str | None:
    if chip.family not in table:
        return absence(instruction, chip)
    if dtype.name not in table[chip.family]:
        return _("{instruction} on {chip} takes {names}, not {dtype}.").format(
            instruction=instruction, chip=chip.name, names=", ".join(table[chip.family]), dtype=dtype
        )
    return None


def padding_refusal(chip: Chip, dtype: DType) -> str | None:
    return dtype_refusal("SetLoadDataPaddingValue", PADDING_DTYPES, chip, dtype)


def load3d_refusal(chip: Chip, dtype: DType, buffer: str, channels: int, *, transposed: bool = False) -> str | None:
    if refusal := dtype_refusal(f"Load3Dv2 (L1 → {buffer})", LOAD3D_DTYPES[buffer], chip, dtype):
        return refusal
    if transposed and buffer == "L0A" and dtype.bits not in _TRANSPOSED_BITS.get(chip.family, (16,)):
        return _("enTranspose on {chip} does not take {dtype}.").format(chip=chip.name, dtype=dtype)
    if loads_one_group(chip, dtype) and channels > dtype.per_block and not channels % dtype.per_block:
        message = _("On {chip}, the only multiple of {c0} that channelSize may be is {c0} itself.")
        return message.format(chip=chip.name, c0=dtype.per_block)
    return None


def loads_one_group(chip: Chip, dtype: DType) -> bool:
    return chip.family == "310P" and dtype.bits > 4


def accumulators(chip: Chip, a: DType, b: DType) -> list[str]:
    """The dtypes that Mmad can sum these products in."""
    return [c for *operands, c in MMAD_DTYPES.get(chip.family, ()) if operands == [a.name, b.name]]


def mmad_refusal(chip: Chip, a: DType, b: DType, c: DType, *, bias: bool) -> str | None:
    if chip.family not in MMAD_DTYPES:
        return absence("Mmad", chip)
    if c.name not in accumulators(chip, a, b):
        names = ", ".join("{} × {} → {}".format(*row) for row in MMAD_DTYPES[chip.family])
        message = _("Mmad on {chip} takes {names}, not {a} × {b} → {c}.")
        return message.format(chip=chip.name, names=names, a=a, b=b, c=c)
    if bias and (chip.family not in _WITH_BIAS or a.bits == 4):
        return _("Mmad on {chip} takes no bias with {dtype}.").format(chip=chip.name, dtype=a)
    return None
