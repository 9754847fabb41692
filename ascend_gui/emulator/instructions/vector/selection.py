"""Compare writes one bit per element, least significant first; Select reads such bits."""

from enum import IntEnum
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import check_repeats
from ascend_gui.emulator.instructions.vector.addressing import (
    BINARY_PARAMS,
    UB_ADDRESS_BITS,
    UNARY_PARAMS,
    BinaryRepeatParams,
    Form,
    Mask,
    UnaryRepeatParams,
    both_forms,
    read_form,
)
from ascend_gui.emulator.instructions.vector.elementwise import DEFAULT_BINARY_CONFIG, with_element
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import (
    require_family,
    require_in_ub,
    require_one_dtype,
    require_range,
    require_support,
)
from ascend_gui.emulator.machine.chips import KIB
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_NAMES, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region, Scratch
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import with_filler
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BIT, FLOAT64, INT32, UINT8, UINT32, Array, DType

_COMPARE = Support("G u16 u32 bf16 + b8 b64 f64 | F s32 | F | F | F | F s32")
_COMPARE_SCALAR = Support("G u16 u32 bf16 + b8 b64 f64 | F s32 | G u16 u32 | F | | F s32")
_SELECT = Support("G u16 u32 bf16 + b8 b64 c64 | F | F | F | F | G u16 u32 + b8")
_REGISTER, _ANY_REGISTER = Support("F | F | | F | |"), Support("* | * | | * | |")
_WORK_ADDRESSES = {"A2": 184 * KIB, "310P": 248 * KIB}  # where Select keeps its scalar, or the address of its bits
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


_MIRRORED = {CMPMODE.LT: CMPMODE.GT, CMPMODE.GT: CMPMODE.LT, CMPMODE.LE: CMPMODE.GE, CMPMODE.GE: CMPMODE.LE}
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
def compare(*arguments: Any, **named: Any) -> None:
    """Compares two tensors, and writes one bit per element."""
    has_dst = sum(isinstance(each, Region) for each in (*arguments, *named.values())) != 2 or len(arguments) > 6
    (_compare_tensors if has_dst else compare_to_register)(*arguments, **named)


@instruction(
    "CompareToRegister",
    Pipe.V,
    f"<T, bool is_set_mask = true>(Local<T> src0, Local<T> src1, CMPMODE cmp_mode, Mask mask, {BINARY_PARAMS})",
    traits=Trait.LANES | Trait.WHOLE_CALL,
    support=_REGISTER,
    called_as="Compare",
)
def compare_to_register(
    src0: Region, src1: Region, cmp_mode: CMPMODE, mask: Mask, repeat_params: Any, is_set_mask: bool = True
) -> None:
    """Compares one repeat of two tensors, and keeps the bits in a register for Select."""
    core = current_core()
    require_in_ub(src0, src1)
    form = read_form(core, src0.dtype, BinaryRepeatParams, mask, 1, repeat_params, is_set_mask)
    require_support(src0.dtype)
    form = form._replace(repeats=1, total=None, arguments=(mask, repeat_params))
    _compare(core, form, cmp_mode, _register(core, UINT8), (src0, src1))


def _register(core: Core, dtype: DType) -> Region:
    """The 128 bits that Compare leaves for Select."""
    return Region(memory := core.memory("CMPMASK"), UINT8, 0, memory.size).typed(dtype)


@instruction("GetCmpMask", Pipe.V, "<T>(Local<T> dst)", traits=Trait.WHOLE_CALL, support=_ANY_REGISTER)
def get_cmp_mask(dst: Region) -> None:
    """Stores the 128 bits of the register of Compare."""
    _move_register(dst, is_stored=True)


@instruction("SetCmpMask", Pipe.V, "<T>(Local<T> src)", traits=Trait.WHOLE_CALL, support=_ANY_REGISTER)
def set_cmp_mask(src: Region) -> None:
    """Loads that register with what a Select with no mask needs: bits, a scalar, or the address of bits."""
    _move_register(src, is_stored=False)


def _move_register(tensor: Region, *, is_stored: bool) -> None:
    core = current_core()
    require_in_ub(tensor)
    require_support()
    size = (register := _register(core, UINT8)).size
    write, read = (Access(each.typed(UINT8), Span(size)) for each in (register, tensor)[:: -1 if is_stored else 1])
    core.issue((write,), (read,), tensor, write_alignment=size, read_alignment=size)
    write.copy(read)


def _compare_tensors(dst: Region, src0: Region, src1: Region, cmp_mode: CMPMODE, *extent: Any, **named: Any) -> None:
    core = current_core()
    require_in_ub(dst, src0, src1)
    form = read_form(core, src0.dtype, BinaryRepeatParams, *extent, **named)
    require_support(src0.dtype, masked=form.strides is not None)
    _compare(core, form, cmp_mode, dst, (src0, src1))


@instruction(
    "CompareScalar",
    Pipe.V,
    *both_forms("T, U", _COMPARED.format("T src1_scalar"), UNARY_PARAMS),
    *both_forms("T, U", "Local<U> dst, T src0, Local<T> src1_scalar, CMPMODE cmp_mode", UNARY_PARAMS),
    *(
        form.replace(">(", ", BinaryConfig config = DEFAULT_BINARY_CONFIG, T, U>(", 1)
        for form in both_forms("V = void, W = void", _COMPARED.format("Local<T> src1_scalar"), UNARY_PARAMS)
    ),
    traits=Trait.LANES,
    support=_COMPARE_SCALAR,
    called_as="CompareScalar Compares",
)
def compare_scalar(dst: Region, src0: Any, src1_scalar: Any, cmp_mode: CMPMODE, *extent: Any, **named: Any) -> None:
    """Compares each element with a scalar, and writes one bit for it. On the 950 the scalar may come first."""
    core, tensor, scalar = current_core(), src0, src1_scalar
    if isinstance(tensor, Region) and isinstance(scalar, Region):
        tensor, scalar = with_element(tensor, scalar, named.pop("config", DEFAULT_BINARY_CONFIG))
    if isinstance(scalar, Region):
        require_family(_("a scalar before the tensor"), "950")
        tensor, scalar, cmp_mode = scalar, tensor, _MIRRORED.get(cmp_mode, cmp_mode)
    require_in_ub(dst, tensor)
    form = read_form(core, tensor.dtype, UnaryRepeatParams, *extent, **named)
    require_support(tensor.dtype, masked=form.strides is not None)
    _compare(core, form, cmp_mode, dst, (tensor,), scalar)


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
    if form.strides is None and form.total and (spare := -form.total % form.width):
        writes.append(Access(bits, Grid((spare,), (1,), form.total)))
    reads = form.accesses(dst, *sources)[1:]
    is_in_ub = dst.memory is sources[0].memory
    core.issue(tuple(writes), tuple(reads), *(scalar if is_in_ub else sources), mode, *form.arguments, flow=with_filler)
    for read in reads * is_in_ub:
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
    """The lanes that Compare really covers. The 950 and the 310B do as they are told; the others do whole repeats."""
    if core.chip.family in ("950", "310B"):
        return form
    if form.strides is None and form.total and (dropped := form.total % form.width):
        text = _("{instruction} works on whole repeats of 256 bytes, so it dropped the last {dropped} of {count}.")
        core.note(NoteKind.PITFALL, text.format(instruction=core.instruction.name, dropped=dropped, count=form.total))
        return form._replace(total=form.total - dropped, repeats=form.repeats - 1)
    if form.mask != (everything := (1 << form.width) - 1):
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
def select(*arguments: Any, **named: Any) -> None:
    """Takes each element from src0 where its bit is 1, and else from src1, which may be a scalar."""
    has_strides = any(isinstance(each, BinaryRepeatParams) for each in (*arguments[4:5], named.get("repeat_params")))
    if not has_strides or "mask" in named or len(arguments) > 6 or (len(arguments) > 5 and "repeat_params" in named):
        _select_by_bits(*arguments, **named)
    elif "sel_mode" in named or len(arguments) > 5:
        select_by_register(*arguments, **named)
    else:
        select_register_scalar(*arguments, **named)


def _select_by_bits(
    dst: Region, sel_mask: Region, src0: Region, src1: Any, sel_mode: SelMode, *extent: Any, **named: Any
) -> None:
    core = current_core()
    require_range("sel_mode", sel_mode, 0, len(SelMode) - 1)
    mode = SelMode(sel_mode)
    sources, scalar = ((src0,), (src1,)) if mode is SelMode.VSEL_TENSOR_SCALAR_MODE else ((src0, src1), ())
    require_in_ub(dst, sel_mask, *sources)
    _require_bits("sel_mask", sel_mask)
    form = read_form(core, dst.dtype, BinaryRepeatParams, *extent, **named)
    work = _spoilt_by_select(core, dst.dtype.sizeof() if scalar else 4) if mode else ()
    other = scalar_raw(src1, dst.dtype) if scalar else None
    _select(core, form._replace(arguments=(*scalar, mode, *form.arguments)), mode, dst, sel_mask, sources, other, work)


def _spoilt_by_select(core: Core, element_bytes: int) -> tuple[Scratch, ...]:
    """Select's work space, if the kernel keeps data there."""
    if not (address := _WORK_ADDRESSES.get(core.chip.family)):
        return ()
    work = Scratch(Region(core.memory("UB"), UINT8, address, size := 32 * element_bytes), Span(size))
    if not np.any(work.defined()):
        return ()
    text = _("Select in modes 1 and 2 needs the last 8 KiB of UB, and overwrote data at byte {address:,}.")
    core.note(NoteKind.PITFALL, text.format(address=address))
    return (work,)


_UNMASKED = f"uint8_t repeat_times, {BINARY_PARAMS})"


@instruction(
    "SelectByRegister",
    Pipe.V,
    f"<T, SelMode sel_mode>(Local<T> dst, Local<T> src0, Local<T> src1, {_UNMASKED}",
    traits=Trait.LANES | Trait.WHOLE_CALL,
    support=_REGISTER,
    called_as="Select",
)
def select_by_register(
    dst: Region, src0: Region, src1: Region, repeat_times: int, repeat_params: Any, sel_mode: SelMode
) -> None:
    """Select under the mask that is set. The register of Compare holds its bits, or in mode 2 their address."""
    core = current_core()
    require_in_ub(dst, src0, src1)
    require_range("sel_mode", sel_mode, 0, len(SelMode) - 1)
    form = read_form(core, dst.dtype, BinaryRepeatParams, None, repeat_times, repeat_params, False)
    bits = _register(core, UINT8)
    if mode := SelMode(sel_mode):
        address, ub = int(_register(core, UINT32).raw[0]) & UB_ADDRESS_BITS, core.memory("UB")
        bits = Region(ub, UINT8, address, max(ub.size - address, 0))
    form = form._replace(arguments=(mode, dst, src0, src1, repeat_times, repeat_params))
    _select(core, form, mode, dst, bits, (src0, src1))


@instruction(
    "SelectRegisterScalar",
    Pipe.V,
    f"<T, U>(Local<T> dst, Local<U> sel_mask, Local<T> src0, {_UNMASKED}",
    traits=Trait.LANES,
    support=_REGISTER,
    called_as="Select",
)
def select_register_scalar(dst: Region, sel_mask: Region, src0: Region, repeat_times: int, repeat_params: Any) -> None:
    """Select in mode 1 under the mask that is set. The register of Compare holds its scalar."""
    core = current_core()
    require_in_ub(dst, sel_mask, src0)
    form = read_form(core, dst.dtype, BinaryRepeatParams, None, repeat_times, repeat_params, False)
    scalar = Access(_register(core, dst.dtype), Span(1))
    if scalar.defined() is not True:
        raise fault(_("no {call} has left a result for it to read.").format(call="SetCmpMask"))
    form = form._replace(arguments=form.arguments[1:])
    _select(core, form, SelMode.VSEL_TENSOR_SCALAR_MODE, dst, sel_mask, (src0,), scalar.read())


def _select(
    core: Core,
    form: Form,
    mode: SelMode,
    dst: Region,
    sel_mask: Region,
    sources: tuple[Region, ...],
    scalar: Array | None = None,
    work: tuple[Scratch, ...] = (),
) -> None:
    require_one_dtype(dst, *sources)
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
    is_given = Trait.WHOLE_CALL not in core.instruction.traits  # else the bits are no operand, and come last
    core.issue((write, *work), (choices, *reads) if is_given else (*reads, choices), *form.arguments)
    for each in work:
        each.spoil()
    for read in reads:
        check_repeats(write, read, form.width)
    chosen = choices.read().view(bool)
    other = reads[1].read() if scalar is None else scalar
    real = reads[0].defined(), scalar is not None or reads[1].defined()
    defined = choices.defined() & (True if real[0] is True and real[1] is True else np.where(chosen, *real))
    write.write(np.where(chosen, reads[0].read(), other), defined)


def _require_bits(operand: str, tensor: Region) -> None:
    if tensor.dtype.kind not in ("int", "uint"):
        problem = _("{operand} holds bits, so it must be of an integer type such as uint8, not {dtype}.")
        raise fault(problem.format(operand=operand, dtype=tensor.dtype))
