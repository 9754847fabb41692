"""Compare writes one bit per element, least significant first; Select reads such bits."""

from enum import IntEnum
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats
from ascend_gui.emulator.instructions.vector.addressing import (
    BINARY_PARAMS,
    UNARY_PARAMS,
    BinaryRepeatParams,
    Form,
    UnaryRepeatParams,
    both_forms,
    read_form,
)
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    require_family,
    require_in_ub,
    require_one_dtype,
    require_range,
    require_support,
)
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BIT, FLOAT64, INT32

_COMPARE = Support("G u16 u32 bf16 + b8 b64 f64 | F s32 | F | F | F | F s32")
_COMPARE_SCALAR = Support("G u16 u32 bf16 + b8 b64 f64 | F s32 | G u16 u32 | F | | F s32")
_SELECT = Support("G u16 u32 bf16 + b8 b64 c64 | F | F | F | F | G u16 u32 + b8")
_RELATIONS = (np.less, np.greater, np.equal, np.less_equal, np.greater_equal, np.not_equal)


@public
class CMPMODE(IntEnum):
    LT = 0
    GT = 1
    EQ = 2
    LE = 3
    GE = 4
    NE = 5


@public
class SelMode(IntEnum):
    VSEL_CMPMASK_SPR = 0
    VSEL_TENSOR_SCALAR_MODE = 1
    VSEL_TENSOR_TENSOR_MODE = 2


CPP_NAMES[SelMode] = "SELMODE"
_COMPARED = "Local<U> dst, Local<T> src0, {}, CMPMODE cmp_mode"
_SELECTED = "Local<T> dst, Local<U> sel_mask, Local<T> src0, {} src1, SelMode sel_mode"


@instruction(
    "Compare",
    Pipe.V,
    *both_forms("T, U", _COMPARED.format("Local<T> src1"), BINARY_PARAMS),
    traits=Trait.LANES,
    support=_COMPARE,
)
def compare(dst: Region, src0: Region, src1: Region, cmp_mode: CMPMODE, *extent: Any, **named: Any) -> None:
    """Compares two tensors, and writes one bit per element."""
    core = current_core()
    require_in_ub(dst, src0, src1)
    form = read_form(core, src0.dtype, BinaryRepeatParams, *extent, **named)
    require_support(src0.dtype, masked=form.strides is not None)
    _compare(core, form, cmp_mode, dst, (src0, src1))


@instruction(
    "CompareScalar",
    Pipe.V,
    *both_forms("T, U", _COMPARED.format("T src1_scalar"), UNARY_PARAMS),
    traits=Trait.LANES,
    support=_COMPARE_SCALAR,
)
def compare_scalar(dst: Region, src0: Region, src1_scalar: Any, cmp_mode: CMPMODE, *extent: Any, **named: Any) -> None:
    """Compares each element with a scalar, and writes one bit for it."""
    core = current_core()
    require_in_ub(dst, src0)
    form = read_form(core, src0.dtype, UnaryRepeatParams, *extent, **named)
    require_support(src0.dtype, masked=form.strides is not None)
    _compare(core, form, cmp_mode, dst, (src0,), src1_scalar)


def _compare(core: Core, form: Form, mode: CMPMODE, dst: Region, sources: tuple[Region, ...], *scalar: Any) -> None:
    dtype, family = sources[0].dtype, core.chip.family
    require_one_dtype(*sources)
    _require_bits("dst", dst)
    require_range("cmp_mode", mode, 0, len(CMPMODE) - 1)
    mode = CMPMODE(mode)
    if mode is not CMPMODE.EQ and (dtype is INT32 or (dtype is FLOAT64 and scalar)):
        able = () if dtype is FLOAT64 else ("950", "310B") if scalar else ("950",)
        require_family(_("{dtype} with {mode}").format(dtype=dtype, mode=mode.name), *able)
    form, everything, bits = _effective(core, form), (1 << form.width) - 1, dst.typed(BIT)
    writes = [form.in_order(bits)]
    if form.mask != everything:
        writes.append(form._replace(mask=everything ^ form.mask).in_order(bits))
    reads = form.accesses(dst, *sources)[1:]
    core.issue(tuple(writes), tuple(reads), *scalar, mode, *form.arguments, flow=with_filler)
    for read in reads:
        check_repeats(writes[0], read, form.width)
    raws = [read.read() for read in reads] + [scalar_raw(value, dtype) for value in scalar]
    first, second = map(dtype.decode, raws)
    holds = _RELATIONS[mode](first, second)
    if mode is CMPMODE.NE and family != "950" and (unordered := np.isnan(first) | np.isnan(second)).any():
        holds &= ~unordered
        core.note(NoteKind.PITFALL, _("NE with a NaN is false here, as is documented for Atlas A2 and A3."))
    writes[0].write(holds.view(np.uint8), reads[0].defined() & reads[-1].defined())
    for off in writes[1:]:
        off.write(np.zeros((), np.uint8))


def _effective(core: Core, form: Form) -> Form:
    """The lanes that Compare really covers: it works on whole repeats."""
    if form.strides is None and form.total and (dropped := form.total % form.width):
        text = _("{instruction} works on whole repeats of 256 bytes, so it dropped the last {dropped} of {count}.")
        core.note(NoteKind.PITFALL, text.format(instruction=core.instruction.name, dropped=dropped, count=form.total))
        return form._replace(total=form.total - dropped, repeats=form.repeats - 1)
    if form.mask != (everything := (1 << form.width) - 1) and core.chip.family not in ("950", "310B"):
        core.note(
            NoteKind.PITFALL,
            _("{instruction} ignores its mask on {chip}.").format(
                instruction=core.instruction.name, chip=core.chip.name
            ),
        )
        return form._replace(mask=everything)
    return form


@instruction(
    "Select",
    Pipe.V,
    *both_forms("T, U", _SELECTED.format("Local<T>"), BINARY_PARAMS),
    *both_forms("T, U", _SELECTED.format("T"), BINARY_PARAMS),
    traits=Trait.LANES,
    support=_SELECT,
)
def select(
    dst: Region, sel_mask: Region, src0: Region, src1: Any, sel_mode: SelMode, *extent: Any, **named: Any
) -> None:
    """Takes each element from src0 where its bit is 1, and else from src1, which may be a scalar."""
    core = current_core()
    require_range("sel_mode", sel_mode, 0, len(SelMode) - 1)
    mode = SelMode(sel_mode)
    sources, scalar = ((src0,), (src1,)) if mode is SelMode.VSEL_TENSOR_SCALAR_MODE else ((src0, src1), ())
    require_in_ub(dst, sel_mask, *sources)
    require_one_dtype(dst, *sources)
    _require_bits("sel_mask", sel_mask)
    form = read_form(core, dst.dtype, BinaryRepeatParams, *extent, **named)
    require_support(dst.dtype, masked=form.strides is not None)
    if mode:
        require_family(mode.name, "950", "A2", "310B", "310P", "X90", "9030")
    bits = sel_mask.typed(BIT)
    choices = form.in_order(bits) if mode else Access(bits, form.lanes(form.width, 1, 0))
    if not mode and form.repeats > 1:
        core.note(
            NoteKind.PITFALL,
            _("Select in mode 0 uses the same first {width} bits in every repeat.").format(width=form.width),
        )
    write, *reads = form.accesses(dst, *sources)
    core.issue((write,), (choices, *reads), *scalar, mode, *form.arguments)
    for read in reads:
        check_repeats(write, read, form.width)
    chosen = choices.read().view(bool)
    other = scalar_raw(src1, dst.dtype) if scalar else reads[1].read()
    real = reads[0].defined(), bool(scalar) or reads[1].defined()
    defined = choices.defined() & (True if real[0] is True and real[1] is True else np.where(chosen, *real))
    write.write(np.where(chosen, reads[0].read(), other), defined)


def _require_bits(operand: str, tensor: Region) -> None:
    if tensor.dtype.kind not in ("int", "uint"):
        problem = _("{operand} holds bits, so it must be of an integer type such as uint8, not {dtype}.")
        raise fault(problem.format(operand=operand, dtype=tensor.dtype))
