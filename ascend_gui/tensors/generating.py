"""Test data for any dtype, made in blocks."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from ascend_gui.errors import UserError
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.boxes import CHUNK
from ascend_gui.tensors.dtypes import FLOAT32, FLOAT64, Array, DType
from ascend_gui.tensors.gather import filler
from ascend_gui.tensors.layouts import Layout

PATTERNS = {
    "uniform": N_("Uniform"),
    "normal": N_("Normal"),
    "constant": N_("Constant"),
    "counting": N_("Counting"),
    "edges": N_("Edge values"),
}
RANGED = ("uniform", "normal")
_BLOCK = 1 << 15  # whole runs, and few enough that temporaries stay in the cache
_Maker: TypeAlias = Callable[[Array], Array]  # from logical indices to raw elements


@dataclass(frozen=True)
class Recipe:
    pattern: str = "uniform"
    limits: tuple[float, float] | None = None  # both included; whole numbers stay exact as ints
    value: float = 1
    seed: int = 0


def parse_number(text: str) -> float:
    """A whole number stays exact."""
    for kind in (partial(int, base=0), float):
        with suppress(ValueError):
            return kind(text)
    raise UserError(_("“{text}” is not a number.").format(text=text))


def generated_blocks(
    recipe: Recipe, dtype: DType, size: int, name: str = "", layout: Layout | None = None
) -> Iterator[Array]:
    """Raw elements in storage order, with zeros as filler. Each name draws its own numbers from the seed.

    A recipe that the dtype cannot follow is refused at once, before the first block.
    """
    if recipe.seed < 0:
        raise UserError(_("The seed must be a whole number from 0."))
    random = np.random.default_rng([recipe.seed, *name.encode(errors="replace")])
    make = _maker(recipe, dtype, random)

    def block(start: int) -> Array:
        stop = min(start + _BLOCK, size)
        if layout is None:
            return make(np.arange(start, stop))
        raw = make(_logical_indices(layout, start, stop))
        if (padding := filler(layout, range(start // CHUNK, -(-stop // CHUNK)))) is not None:
            raw[padding.ravel()[: raw.size]] = 0
        return raw

    return map(block, range(0, size, _BLOCK))


def whole_elements(dtype: DType, values: Iterable[float]) -> Array:
    """Raw elements from whole numbers. They pass through uint64, which wraps to any integer type's code."""
    return dtype.encode(np.array([int(value) % (1 << 64) for value in values], np.uint64))


def _logical_indices(layout: Layout, start: int, stop: int) -> Array:
    """The logical index of each element of a stored block. Filler gets any index."""
    group = math.gcd(layout.storage[-1], _BLOCK)
    firsts = np.ravel_multi_index(layout.position(np.arange(start, stop, group)), layout.shape, mode="clip")
    along = next(axis for axis, parts in enumerate(layout.axes) if len(layout.storage) - 1 in parts)
    indices = np.add.outer(firsts, np.arange(group) * math.prod(layout.shape[along + 1 :]))
    return np.clip(indices, 0, math.prod(layout.shape) - 1).ravel()


def _maker(recipe: Recipe, dtype: DType, random: "np.random.Generator") -> _Maker:
    if dtype.kind == "complex":
        part = _maker(recipe, FLOAT32 if dtype.bits == 64 else FLOAT64, random)
        imaginary: _Maker = np.zeros_like if recipe.pattern in ("constant", "counting") else part
        return lambda index: _paired(part(index), imaginary(index), dtype)
    if recipe.pattern == "constant":
        constant = _constant(dtype, recipe.value)
        return lambda index: np.repeat(constant, index.size)
    if recipe.pattern == "counting":
        return _counter(dtype)
    if recipe.pattern == "edges":  # each one once, then at random, so that two inputs meet in many pairs
        edges = _edges(dtype)
        return lambda index: edges[np.where(index < edges.size, index, random.integers(edges.size, size=index.size))]
    low, high = _inner_limits(dtype, recipe.limits or ((-100, 100) if dtype.is_integral else (-1, 1)))
    is_normal = recipe.pattern == "normal"
    if dtype.is_integral:
        return lambda index: dtype.encode(_whole_numbers(random, int(low), int(high), index.size, is_normal))

    def draw(index: Array) -> Array:
        share = _shares(random, index.size, is_normal)
        return dtype.encode(np.clip(low * (1 - share) + high * share, low, high))  # high - low could overflow

    return draw


def _paired(real: Array, imaginary: Array, dtype: DType) -> Array:
    return np.stack([real, imaginary.astype(real.dtype)], axis=-1).view(dtype.storage).ravel()


def _shares(random: "np.random.Generator", count: int, is_normal: bool) -> Array:
    """Random numbers from 0 to 1. A normal range spans six standard deviations."""
    return np.clip(random.normal(0.5, 1 / 6, count), 0, 1) if is_normal else random.random(count)


def _whole_numbers(random: "np.random.Generator", low: int, high: int, count: int, is_normal: bool) -> Array:
    """Counted up from `low` in unsigned 64 bits, which wrap round to the right code of any integer type."""
    if is_normal:
        steps = np.minimum(np.rint(_shares(random, count, True) * float(high - low)), np.nextafter(2.0**64, 0))
        offsets = np.minimum(steps.astype(np.uint64), np.uint64(high - low))
    else:
        offsets = random.integers(0, high - low, count, dtype=np.uint64, endpoint=True)
    return offsets + np.uint64(low % (1 << 64))


def _lowest(dtype: DType) -> float:
    return {"int": -dtype.largest - 1, "float": -dtype.largest}.get(dtype.kind, 0)


def _inner_limits(dtype: DType, limits: tuple[float, float]) -> tuple[float, float]:
    """The dtype's own values nearest inside the limits, so that rounding cannot lead out of them."""
    low, high = max(limits[0], _lowest(dtype)), min(limits[1], dtype.largest)
    if low <= high and dtype.is_integral:
        low, high = math.ceil(low), math.floor(high)
    elif low <= high and dtype.bits <= 16:
        values = _finite_values(dtype)
        low, high = values[values >= low].min(), values[values <= high].max()
    elif low <= high:
        first, last = dtype.storage.type(low), dtype.storage.type(high)
        low = float(first if float(first) >= low else np.nextafter(first, dtype.storage.type(np.inf)))
        high = float(last if float(last) <= high else np.nextafter(last, dtype.storage.type(-np.inf)))
    if not low <= high:
        message = _("{dtype} has no value from {low} to {high}. Give another range.")
        raise UserError(message.format(dtype=dtype, low=limits[0], high=limits[1]))
    return low, high


@cache
def _finite_values(dtype: DType) -> Array:
    values = dtype.decode(np.arange(1 << dtype.bits, dtype=f"u{dtype.sizeof()}").view(dtype.storage))
    return np.unique(values[np.isfinite(values)].astype(np.float64))


def _constant(dtype: DType, value: float) -> Array:
    if _lowest(dtype) <= value <= dtype.largest:
        if dtype.is_integral and value == int(value):
            return whole_elements(dtype, [value])
        if not dtype.is_integral and (value > 0 or _held(dtype, [0]).size):  # float8_e8m0 is only positive
            return dtype.encode([float(value)])
    elif dtype.kind == "float" and (value != value or abs(value) == math.inf) and _held(dtype, [value]).size:
        return dtype.encode([value])
    raise UserError(_("{value} is not a value of {dtype}.").format(value=value, dtype=dtype))


def _counter(dtype: DType) -> _Maker:
    """0, 1, 2 and so on, starting again where the dtype can no longer tell neighbours apart."""
    if dtype.kind == "float" and dtype.bits <= 8:
        values = _finite_values(dtype)
        wholes = dtype.encode(values[(values >= 0) & (values % 1 == 0)])
        return lambda index: wholes[index % wholes.size]
    period = min(int(dtype.largest) + 1 if dtype.is_integral else 2 << dtype.mantissa_bits, 1 << 62)
    return lambda index: dtype.encode(index % period)


def _edges(dtype: DType) -> Array:
    if dtype.is_integral:
        low, high = int(_lowest(dtype)), int(dtype.largest)
        wholes = dict.fromkeys(value for value in (0, 1, -1, high, low, high - 1, low + 1) if low <= value <= high)
        return whole_elements(dtype, wholes)
    sizes = 0.0, 1.0, dtype.largest, dtype.smallest, dtype.smallest * 2**dtype.mantissa_bits, math.inf
    return _held(dtype, [*(sign * size for size in sizes for sign in (1, -1)), math.nan])


def _held(dtype: DType, values: list[float]) -> Array:
    """The raw elements of those values that a float dtype has."""
    raw, wanted = dtype.encode(np.array(values, np.float64)), np.array(values)
    back = dtype.decode(raw)
    held: Array = raw[(back == wanted) | (np.isnan(back) & np.isnan(wanted))]
    return held
