"""What the element-wise instructions compute. Each function takes the core, the dtype and the operands' values."""

from collections.abc import Callable
from functools import cache
from math import isqrt
from typing import TypeAlias

import numpy as np

from ascend_gui.emulator.instructions.vector.settings import SaturationMode, saturates
from ascend_gui.emulator.machine.core import Core
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, FLOAT16, FLOAT32, Array, DType
from ascend_gui.tensors.rounding import integer_limits, saturated

Compute: TypeAlias = Callable[..., Array]


def operand_values(raw: Array, dtype: DType) -> Array:
    """NumPy's float16 arithmetic already rounds as the device does, so only bfloat16 is widened."""
    return dtype.decode(raw) if dtype is BFLOAT16 else raw


def result_raw(core: Core, values: Array, dtype: DType) -> Array:
    """A result's raw elements: rounded to the dtype, and saturated if the core is in that mode."""
    if dtype is FLOAT16 or dtype is BFLOAT16:
        if saturates(core, SaturationMode.FLOAT):
            note_saturation(core, values, dtype)
            return dtype.encode(saturated(values, dtype))
        if core.chip.family not in ("A2", "950") and not np.isfinite(values).all():
            text = _("Whether {chip} saturates infinities and NaN is not documented; here it does not.")
            core.note(NoteKind.ASSUMED, text.format(chip=core.chip.name))
    return values if values.dtype is dtype.storage else dtype.encode(values)


def note_saturation(core: Core, values: Array, dtype: DType) -> None:
    if not (np.abs(values) <= dtype.largest).all():
        text = _("{chip} saturated {dtype} results: NaN became 0, and an overflow became the largest value.")
        core.note(NoteKind.PITFALL, text.format(chip=core.chip.name, dtype=dtype))


def plain(function: Callable[..., Array]) -> Compute:
    return lambda core, dtype, *values: function(*values)


def overflowing(function: Callable[..., Array]) -> Compute:
    """A function whose integer results wrap, unless the core saturates them."""

    def compute(core: Core, dtype: DType, *values: Array) -> Array:
        if dtype.kind not in ("int", "uint") or not saturates(core, SaturationMode.INT):
            return function(*values)
        wide = function(*(value.astype(np.float64) for value in values))
        low, high = np.array(integer_limits(dtype), dtype.storage)
        if dtype.bits < 64:
            return wide.clip(low, high).astype(dtype.storage)
        wrapped = function(*values)
        lost = wide - wrapped  # a multiple of 2^64, but for float64's rounding
        return np.where(lost > 2.0**63, high, np.where(lost < -(2.0**63), low, wrapped))

    return compute


def extreme(choose: np.ufunc, of_zeros: np.ufunc) -> Compute:
    """Max or Min. NaN wins, and +0 is greater than -0."""

    def compute(core: Core, dtype: DType, first: Array, second: Array) -> Array:
        if dtype.is_integral:
            return np.asarray(choose(first, second))
        if dtype is FLOAT16:
            first, second = dtype.decode(first), dtype.decode(second)
        chosen: Array = choose(first, second)
        if not chosen.all():
            codes = of_zeros(first.view(np.uint32), second.view(np.uint32))
            np.copyto(chosen, codes.view(np.float32), where=first == second)
        return chosen

    return compute


maximum, minimum = extreme(np.maximum, np.bitwise_and), extreme(np.minimum, np.bitwise_or)


def relu(core: Core, dtype: DType, x: Array) -> Array:
    kept = ~(x <= 0)
    return np.asarray((x.view(f"u{x.itemsize}") * kept).view(x.dtype))


def leaky_relu(x: Array, slope: Array) -> Array:
    return np.where(np.signbit(x), x * slope, x)


def invert(x: Array) -> Array:
    return np.asarray(~x.view(f"u{x.itemsize}")).view(x.dtype)


def axpy(core: Core, dtype: DType, x: Array, old: Array, scalar: Array) -> Array:
    if dtype.is_integral:
        return np.asarray(x * scalar + old)
    if core.chip.family == "950" and dtype is not BFLOAT16:
        return _fused(x.astype(np.float64) * scalar.astype(np.float64), old.astype(np.float64))
    if core.chip.family != "950":
        text = _("Assumed: {instruction} rounds the product and then the sum. The last bit may differ on a chip.")
        core.note(NoteKind.ASSUMED, text.format(instruction=core.instruction.name))
    product = result_raw(core, x.astype(old.dtype) * scalar.astype(old.dtype), dtype)
    return np.asarray(operand_values(product, dtype) + old)


def _fused(product: Array, addend: Array) -> Array:
    """A sum in float64 that is odd where it is inexact, so that narrowing it rounds only once."""
    total = product + addend
    shift = total - product
    error = (product - (total - shift)) + (addend - shift)
    nudged = (np.abs(error) > 0) & (total.view(np.uint64) & np.uint64(1) == 0)
    total[nudged] = np.nextafter(total[nudged], error[nudged] * np.inf)
    return np.asarray(total)


def shift_left(core: Core, dtype: DType, x: Array, bits: Array) -> Array:
    """Unlike C, a signed shift keeps the sign bit."""
    shifted: Array = x << bits if bits < dtype.bits else np.zeros_like(x)
    if dtype.kind == "uint":
        return shifted
    sign = np.array(integer_limits(dtype)[0], x.dtype)
    return np.asarray(x & sign | shifted & ~sign)


def shift_right(core: Core, dtype: DType, x: Array, bits: Array) -> Array:
    if bits < dtype.bits:
        return np.asarray(x >> bits)
    return -(x < 0).astype(x.dtype)


def shift_right_rounding(core: Core, dtype: DType, x: Array, bits: Array) -> Array:
    last_out = shift_right(core, dtype, x, bits - np.ones_like(bits)) & 1 if bits else 0
    return np.asarray(shift_right(core, dtype, x, bits) + last_out)


def approximate(function: Callable[..., Array]) -> Compute:
    """A function whose algorithm on the chip is not published. Here it is correctly rounded."""

    def compute(core: Core, dtype: DType, *values: Array) -> Array:
        if dtype.is_integral:
            return _quotient(core, *values) if len(values) > 1 else _quotient(core, np.ones_like(values[0]), *values)
        text = _("{instruction} is not exact on a chip: its results may differ from these by 1 ulp or more.")
        core.note(NoteKind.APPROXIMATE, text.format(instruction=core.instruction.name))
        if dtype.kind == "complex":
            return function(*values)
        wide = (_flushed(core, dtype.decode(x), dtype) for x in values)
        if function in (np.exp, np.log):  # NumPy's float32 ones are off by a few ulps, and vary between machines
            wide = (x.astype(np.float64) for x in wide)
        return _flushed(core, function(*wide), dtype)

    return compute


def _flushed(core: Core, x: Array, dtype: DType) -> Array:
    if core.chip.family != "950":
        return x
    least = dtype.smallest * 2**dtype.mantissa_bits
    if ((subnormal := np.abs(x) < least) & (np.abs(x) > dtype.smallest / 2)).any():
        text = _("{instruction} on {chip} flushes {dtype} inputs and results below {least:.3g} to 0, and did so here.")
        core.note(
            NoteKind.PITFALL,
            text.format(instruction=core.instruction.name, chip=core.chip.name, dtype=dtype, least=least),
        )
    return np.where(subnormal, x * 0, x)


def _quotient(core: Core, dividend: Array, divisor: Array) -> Array:
    text = _(
        "How the chip rounds an integer division, or divides by 0, is not documented; here it truncates, or gives 0."
    )
    core.note(NoteKind.ASSUMED, text)
    return np.asarray((dividend - np.fmod(dividend, divisor)) // divisor)


def estimated(exact: Callable[[Array], Array], *, root: bool) -> Compute:
    """Before the 950, a table gives 8 bits. Arm's FRECPE and FRSQRTE tables match the vendor's figures."""
    precise = approximate(exact)

    def estimate(x: Array) -> Array:
        fraction, exponent = np.frexp(np.abs(x))
        if root:
            odd = exponent & 1
            fraction, exponent = np.ldexp(fraction, -odd), (exponent + odd) >> 1
        magnitude = np.ldexp(_estimates(root).take((fraction * 512).astype(np.int32), mode="clip"), -exponent)
        true = exact(x)
        return np.where((x != 0) & np.isfinite(x) & ~np.isnan(true), np.copysign(magnitude, x), true)

    @cache
    def table() -> Array:
        """Only the first 17 bits of a normal float32 matter."""
        return estimate((np.arange(1 << 17, dtype=np.uint32) << np.uint32(15)).view(np.float32))

    def compute(core: Core, dtype: DType, x: Array) -> Array:
        if core.chip.family == "950":
            return precise(core, dtype, x)
        text = _("{instruction} on this chip is an estimate, good to 2^-8. The table behind these results is inferred.")
        core.note(NoteKind.APPROXIMATE, text.format(instruction=core.instruction.name))
        x = dtype.decode(x)
        estimates = table().take(x.view(np.uint32) >> np.uint32(15), mode="wrap")
        if not (normal := np.abs(x) >= 2.0**-126).all():
            estimates[~normal] = estimate(x[~normal])
        return estimates

    return compute


@cache
def _estimates(root: bool) -> Array:
    """The chip's estimates, by the first 9 bits of the fraction."""
    if root:
        middles = (2 * top + 1 if top < 256 else top // 2 * 4 + 2 for top in range(512))
        steps = [isqrt((2**28 - 1) // middle) for middle in middles]
    else:
        steps = [2**19 // (2 * top + 1) for top in range(512)]
    return np.array([(step + 1) // 2 / 256 for step in steps], FLOAT32.storage)
