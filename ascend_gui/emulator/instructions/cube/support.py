"""What each chip family's cube takes. Each `*_error` says why not, or gives None."""

from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType

PADDING = Support("b8 H bf16 | b8 H bf16 | b8 H bf16 | b8 s16 u16 f16 | | s8 f16 | f16")
LOAD2D = Support("b8 H bf16 | s4 b8 H bf16 | b8 H bf16 | s4 b8 s16 u16 f16 | b8 s16 u16 f16 | s8 f16 | f16")
_WIDE = "f16 bf16 s32 u32 f32"
LOAD3D = {
    buffer: Support(f"b8 H bf16 e4m3 e5m2 hifloat8 | {split} | {split} | s4 b8 f16 | | s8 f16 |")
    for buffer, split in (("L0A", f"s4 b8 {_WIDE}"), ("L0B", _WIDE))
}
LOAD3D_V1 = Support("| | | b8 f16 | b8 f16 |")
_TRANSPOSED_BITS = {"950": (8, 16, 32), "A2": (16, 32), "310B": (16, 32)}  # elsewhere the docs list none

# The dtypes of A, B and C. The widest C comes first.
_FLOATS, _OLDER = "f16,f16,f32 bf16,bf16,f32 f32,f32,f32", "s8,s8,s32 u8,s8,s32 f16,f16,f32 f16,f16,f16"
_FP8 = "e4m3,e4m3,f32 e4m3,e5m2,f32 e5m2,e4m3,f32 e5m2,e5m2,f32 hifloat8,hifloat8,f32"
MMAD = Support(
    f"s8,s8,s32 {_FLOATS} {_FP8} | s8,s8,s32 s4,s4,s32 {_FLOATS} | s8,s8,s32 s4,s4,s32 {_FLOATS} | "
    f"{_OLDER} s4,s4,s32 u8,u8,s32 | {_OLDER} u8,u8,u32 | s8,s8,s32 f16,f16,f16 | f16,f16,f16",
    approximate="*",
)
_BIAS = Support("* | * | * | | | * |")
FIXPIPE = Support("* | * | * | | | *")


def absence(instruction: str, chip: Chip) -> str:
    return _("{chip} does not support {instruction}.").format(chip=chip.name, instruction=instruction)


def dtype_error(instruction: str, support: Support, chip: Chip, dtype: DType) -> str | None:
    if not support.takes(chip.family):
        return absence(instruction, chip)
    if not support.takes(chip.family, dtype):
        names = ", ".join(str(taken) for (taken,) in support.counted[chip.family])
        return _("{instruction} on {chip} takes {names}, not {dtype}.").format(
            instruction=instruction, chip=chip.name, names=names, dtype=dtype
        )
    return None


def padding_error(chip: Chip, dtype: DType) -> str | None:
    return dtype_error("SetLoadDataPaddingValue", PADDING, chip, dtype)


def load3d_error(chip: Chip, dtype: DType, buffer: str, channels: int, *, transposed: bool = False) -> str | None:
    if chip_error := dtype_error(f"Load3Dv2 (L1 → {buffer})", LOAD3D[buffer], chip, dtype):
        return chip_error
    if transposed and buffer == "L0A" and dtype.bits not in _TRANSPOSED_BITS.get(chip.family, (16,)):
        return _("enTranspose on {chip} does not take {dtype}.").format(chip=chip.name, dtype=dtype)
    if loads_one_group(chip, dtype) and channels > dtype.per_block and not channels % dtype.per_block:
        message = _("On {chip}, the only multiple of {c0} that channelSize may be is {c0} itself.")
        return message.format(chip=chip.name, c0=dtype.per_block)
    return None


def has_only_v1(chip: Chip) -> bool:
    return LOAD3D_V1.takes(chip.family) and not LOAD3D["L0A"].takes(chip.family)


def window_error(chip: Chip, dtype: DType, buffer: str, channels: int, *, transposed: bool = False) -> str | None:
    """As `load3d_error`, by whichever version of Load3D the chip has."""
    if not has_only_v1(chip):
        return load3d_error(chip, dtype, buffer, channels, transposed=transposed)
    if buffer != "L0A" or transposed or channels % dtype.per_block:
        message = _("{chip} has only Load3Dv1. Here it loads whole groups of {c0} channels to L0A, with no transpose.")
        return message.format(chip=chip.name, c0=dtype.per_block)
    return dtype_error("Load3Dv1", LOAD3D_V1, chip, dtype)


def loads_one_group(chip: Chip, dtype: DType) -> bool:
    return chip.family == "310P" and dtype.bits > 4


def accumulators(chip: Chip, a: DType, b: DType) -> list[str]:
    """The dtypes that Mmad can sum these products in."""
    return [c.name for *operands, c in MMAD.counted.get(chip.family, ()) if operands == [a, b]]


def mmad_error(chip: Chip, a: DType, b: DType, c: DType, *, bias: bool) -> str | None:
    if not MMAD.takes(chip.family):
        return absence("Mmad", chip)
    if c.name not in accumulators(chip, a, b):
        names = ", ".join("{} × {} → {}".format(*row) for row in MMAD.counted[chip.family])
        message = _("Mmad on {chip} takes {names}, not {a} × {b} → {c}.")
        return message.format(chip=chip.name, names=names, a=a, b=b, c=c)
    if bias and (not _BIAS.takes(chip.family) or a.bits == 4):
        return _("Mmad on {chip} takes no bias with {dtype}.").format(chip=chip.name, dtype=a)
    return None
