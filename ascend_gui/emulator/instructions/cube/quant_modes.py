"""What Fixpipe does to the values on their way out of L0C."""

from enum import Enum

import numpy as np

from ascend_gui.emulator.instructions.quantisation import scales, shifted, to_byte
from ascend_gui.emulator.machine.checks import refuse, require_family
from ascend_gui.emulator.machine.core import Core
from ascend_gui.emulator.machine.declaring import CPP_NAMES, public
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import dtypes
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array, DType
from ascend_gui.tensors.rounding import RoundMode, to_float


@public
class QuantModes(Enum):
    """A mode that starts with V has a scale for each column.

    Each value lists the dtypes that go in and come out, the kind of scale, and the only family that has it.
    """

    NoQuant = ""
    F322F16 = "f32 f16"
    F322BF16 = "f32 bf16"
    DEQF16 = "s32 f16 *"
    VDEQF16 = "s32 f16 V"
    REQ8 = "s32 b8 *"
    VREQ8 = "s32 b8 V"
    QF322B8_PRE = "f32 b8 *"
    VQF322B8_PRE = "f32 b8 V"
    QS322BF16_PRE = "s32 bf16 * 950"
    VQS322BF16_PRE = "s32 bf16 V 950"
    QF322F16_PRE = "f32 f16 * 950"
    VQF322F16_PRE = "f32 f16 V 950"
    QF322BF16_PRE = "f32 bf16 * 950"
    VQF322BF16_PRE = "f32 bf16 V 950"
    QF322F32_PRE = "f32 f32 * 950"
    VQF322F32_PRE = "f32 f32 V 950"
    QF322FP8_PRE = "f32 e4m3 * 950"
    VQF322FP8_PRE = "f32 e4m3 V 950"
    QF322HIF8_PRE = "f32 hifloat8 * 950"
    VQF322HIF8_PRE = "f32 hifloat8 V 950"

    @property
    def is_scaled(self) -> bool:
        return len(self.value.split()) > 2

    @property
    def by_column(self) -> bool:
        return self.name.startswith("V")


CPP_NAMES[QuantModes] = "::QuantMode_t"


def require_conversion(mode: QuantModes, source: DType, target: DType) -> None:
    given, made, *more = mode.value.split() or (source.name, source.name)
    if source not in dtypes(given) or target not in dtypes(made):
        message = _("quantPre {mode} does not turn {source} into {target}; it is never deduced from the types.")
        refuse(message.format(mode=mode.name, source=source, target=target))
    if more[1:]:
        require_family(mode.name, *more[1:])


def converted(core: Core, values: Array, mode: QuantModes, codes: Array, dtype: DType) -> Array:
    """The raw elements of a result. `codes` has one code, or one for each column."""
    if not mode.is_scaled:
        return dtype.encode(values)
    scaled = (values.astype(np.float32) if core.chip.family == "950" else shifted(values, codes)) * scales(codes)
    if dtype.is_integral:
        return to_byte(scaled, codes).view(dtype.storage)
    text = _("{mode} multiplies in float32 here. A chip may keep fewer bits.")
    core.note(NoteKind.APPROXIMATE, text.format(mode=mode.name))
    return to_float(scaled, dtype, RoundMode.CAST_ROUND if dtype.name == "hifloat8" else RoundMode.CAST_RINT)
