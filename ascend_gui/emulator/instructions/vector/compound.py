"""Element-wise instructions that do two things at once, and those that only the 950 has. Each is a row."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.vector import arithmetic as do
from ascend_gui.emulator.instructions.vector.addressing import count_form
from ascend_gui.emulator.instructions.vector.elementwise import (
    DEFAULT_BINARY_CONFIG,
    BinaryConfig,
    Elementwise,
    binary,
    unary,
    with_element,
    with_scalar,
)
from ascend_gui.emulator.instructions.vector.settings import SaturationMode, saturates
from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.machine.checks import require_in_ub, require_one_dtype, require_range, require_support
from ascend_gui.emulator.machine.core import Core, current_core
from ascend_gui.emulator.machine.declaring import instruction, public, register
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.emulator.machine.support import BEFORE_950, Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, FLOAT32, Array, DType
from ascend_gui.tensors.rounding import RoundMode, to_float, to_integer

_TWO_ROUNDINGS = partial(Support, approximate=BEFORE_950)


def _then_relu(compute: do.Compute) -> do.Compute:
    return lambda core, dtype, *values: do.relu(core, dtype, compute(core, dtype, *values))


def _then_cast(function: Callable[[Array, Array], Array]) -> do.Compute:
    """The exact result, rounded to nearest and held within dst's range."""

    def compute(core: Core, dtype: DType, first: Array, second: Array) -> Array:
        wide = np.float64 if first.dtype.kind == "f" else np.int64
        exact = function(first.astype(wide), second.astype(wide))
        if not dtype.is_integral:
            return exact
        if wide is np.int64:
            return to_integer(exact, dtype)
        text = _("Assumed: {instruction} rounds only once, to nearest. A result may differ by 1 on a chip.")
        core.note(NoteKind.ASSUMED, text.format(instruction=core.instruction.name))
        return to_integer(np.rint(exact), dtype)

    return compute


def _mul_add_dst(core: Core, dtype: DType, first: Array, second: Array, old: Array) -> Array:
    return do.axpy(core, dtype, first, old, second)


def _fused_mul_add(core: Core, dtype: DType, first: Array, second: Array, old: Array) -> Array:
    return do.axpy(core, dtype, first, second, old)


def _add_deq_relu(core: Core, dtype: DType, first: Array, second: Array) -> Array:
    return np.asarray(np.maximum((first + second) * float(core.registers.deq_scale), 0))


def _exp_sub(core: Core, dtype: DType, first: Array, second: Array) -> Array:
    return do.approximate(np.exp)(core, dtype, first.astype(dtype.storage) - second.astype(dtype.storage))


_with_dst = partial(binary, traits=Trait.ACCUMULATES)
_converting = partial(binary, converts=True)
_either_side = partial(with_scalar, either_side=True)
_RELU = Support("s16 F + b64 | s16 F | F | s16 F | |")
_NARROWED = "f16,s8 s16,s8 f32,f16"
_RELU_CAST = Support(f"{_NARROWED} + s64,f32 s64,s32 | {_NARROWED} | f16,s8 f32,f16 | {_NARROWED} | |", "*")
_BITWISE = Support("s16 u16 + b64 | | | | |")

_with_dst(
    "MulAddDst",
    "Adds the product of two tensors to dst.",
    _mul_add_dst,
    _TWO_ROUNDINGS("F + b64 | F | H | F | | F"),
    mixed=(FLOAT16, FLOAT32),
)
_with_dst(
    "FusedMulAdd",
    "Multiplies dst by src0, and adds src1.",
    _fused_mul_add,
    _TWO_ROUNDINGS("F bf16 + b64 | F | F | F | | F"),
)
_with_dst(
    "FusedMulAddRelu",
    "Multiplies dst by src0, adds src1, and makes negative results 0.",
    _then_relu(_fused_mul_add),
    _TWO_ROUNDINGS("F + b64 | F | F | F | |"),
    called_as="FusedMulAddRelu MulAddRelu",
)
for _name, _verb, _function in ("Add", "Adds", np.add), ("Sub", "Subtracts", np.subtract):
    _summary = f"{_verb} two tensors, and makes negative results 0"
    binary(f"{_name}Relu", f"{_summary}.", _then_relu(do.overflowing(_function)), _RELU)
    _converting(f"{_name}ReluCast", f"{_summary}, in a narrower dtype.", _then_relu(_then_cast(_function)), _RELU_CAST)
_converting(
    "MulCast",
    "Multiplies two tensors, into a narrower dtype.",
    _then_cast(np.multiply),
    Support("f16,s8 f16,u8 + s64,f32 s64,s32" + "| f16,s8 f16,u8" * 3 + "| |", approximate="*"),
)
_converting(
    "AddDeqRelu",
    "Adds int32 tensors, multiplies by the scale of SetDeqScale, and makes negative results 0.",
    _add_deq_relu,
    Support("s32,f16 | s32,f16 | | s32,f16 | |", approximate="*"),
)
_converting(
    "ExpSub",
    "e to the power of the difference of two tensors.",
    _exp_sub,
    Support("+ f16,f32 f32,f32 f16,f16 | | | | |", approximate="*"),
    called_as="ExpSub FusedExpSub",
)
binary(
    "AbsSub",
    "The magnitude of the difference of two tensors.",
    do.plain(lambda first, second: np.abs(first - second)),
    Support("+ F | | | | |"),
    called_as="AbsSub FusedAbsSub",
)
binary("Prelu", "Multiplies the negative elements of src0 by src1.", do.plain(do.leaky_relu), Support("+ F | | | | |"))
unary("Neg", "Changes the sign of each element.", do.overflowing(np.negative), Support("+ G s8 s64 | | | | |"))
_either_side(
    "Subs",
    "Subtracts a scalar from each element, or each element from it.",
    do.overflowing(np.subtract),
    Support("G bf16 + b64 c64 | | | | |"),
)
_either_side(
    "Divs",
    "Divides each element by a scalar, or the scalar by each element.",
    do.approximate(np.divide),
    Support("F + b64 c64 | | | | |", approximate="*"),
)
_either_side("Ands", "Bitwise and with a scalar.", do.plain(np.bitwise_and), _BITWISE, is_bitwise=True)
_either_side("Ors", "Bitwise or with a scalar.", do.plain(np.bitwise_or), _BITWISE, is_bitwise=True)


@instruction(
    "Mull",
    Pipe.V,
    "<T>(Local<T> dst0, Local<T> dst1, Local<T> src0, Local<T> src1, uint32_t count)",
    traits=Trait.LANES | Trait.WHOLE_CALL,
    support=Support("s32 u32 | | | | |"),
)
def mull(dst0: Region, dst1: Region, src0: Region, src1: Region, count: int) -> None:
    """Multiplies two tensors. dst0 gets the low 32 bits of each product, and dst1 the high ones."""
    core, operands = current_core(), (dst0, dst1, src0, src1)
    require_in_ub(*operands)
    require_one_dtype(*operands)
    require_support(dst0.dtype)
    low, high, first, second = count_form(core, dst0.dtype, count).accesses(*operands)
    core.issue((low,), (first, second), *operands, count)
    product = first.read().astype(f"{dst0.dtype.kind}64") * second.read()
    defined = first.defined() & second.defined()
    low.write(product.astype(dst0.dtype.storage), defined)
    core.issue((high,), (first, second), *operands, count)
    high.write((product >> 32).astype(dst0.dtype.storage), defined)


@instruction(
    "MulsCast",
    Pipe.V,
    *(
        "<U = void, V = void, BinaryConfig config = DEFAULT_BINARY_CONFIG>"
        f"(Local<half> dst, {operands}, uint32_t count)"
        for operands in (
            "Local<float> src0, float src1",
            "float src0, Local<float> src1",
            "Local<float> src0, Local<float> src1",
        )
    ),
    traits=Trait.LANES,
    support=Support("f32,f16 | | | | |"),
)
def muls_cast(dst: Region, src0: Any, src1: Any, count: int, config: BinaryConfig = DEFAULT_BINARY_CONFIG) -> None:
    """Multiplies float32 elements by a scalar, and rounds to float16 with ties away from 0."""
    if isinstance(src0, Region) and isinstance(src1, Region):
        src0, src1 = with_element(src0, src1, config)
    core, (src, scalar) = current_core(), (src0, src1) if isinstance(src0, Region) else (src1, src0)
    require_in_ub(dst, src)
    require_support(src.dtype, dst.dtype)
    write, read = count_form(core, FLOAT32, count).accesses(dst, src)
    core.issue((write,), (read,), scalar, count)
    products, saturate = read.read() * scalar_raw(scalar, FLOAT32), saturates(core, SaturationMode.FLOAT)
    write.write(to_float(products, FLOAT16, RoundMode.CAST_ROUND, saturate=saturate), read.defined())


def _by_tensor(shift: do.Compute) -> do.Compute:
    def compute(core: Core, dtype: DType, values: Array, counts: Array) -> Array:
        shifted = values.copy()
        for count in np.unique(counts):
            require_range("src1", count, 0, int(dtype.largest))
            shifted[counts == count] = shift(core, dtype, values[counts == count], count.astype(values.dtype))
        return shifted

    return compute


def _shift_by_tensor(name: str, shift: do.Compute) -> None:
    def run(dst: Region, src0: Region, src1: Region, count: int) -> None:
        core = current_core()
        require_in_ub(dst, src0, src1)
        require_one_dtype(src0.typed(DTYPES[f"int{src0.dtype.bits}"]), src1)
        row.execute(core, count_form(core, dst.dtype, count), dst, (src0, src1.typed(src0.dtype)))

    signature = "<T, U>(Local<T> dst, Local<T> src0, Local<U> src1, int32_t count)"
    support, summary = Support("b8 s16 u16 s32 u32 b64 | | | | |"), "Shifts each element by its own count of bits."
    row = Elementwise(
        f"{name}ByTensor",
        Pipe.V,
        (signature,),
        Trait.LANES,
        support,
        summary,
        name,
        compute=_by_tensor(shift),
        is_bitwise=True,
    )
    run.__qualname__ = run.__name__ = snake_case(row.name)
    public(register(row, run))


_shift_by_tensor("ShiftLeft", do.shift_left)
_shift_by_tensor("ShiftRight", do.shift_right)
