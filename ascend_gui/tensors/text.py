"""Tensors and numbers as text."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.tensors.tensor import Tensor

TOO_LONG = "…"
_SHORTER = {"e+0": "e", "e+": "e", "e-0": "e-", ".e": "e", "nan": "NaN", "inf": "Inf"}


def tensor_text(tensor: Tensor) -> str:
    """A tensor's dtype, shape and format, such as `float16 [8, 2048] FRACTAL_NZ`."""
    text = f"{tensor.dtype} {format_shape(tensor.arrangement.shape)}"
    return f"{text} {tensor.layout.name}" if tensor.layout else text


def number_text(value: Any, dtype: DType) -> str:
    """The shortest text that tells a value from its neighbours in `dtype`."""
    if dtype.is_integral:
        return str(int(value))
    if dtype.bits > 16:
        return str(value).strip("()").removesuffix(".0")
    # That many digits tell apart any two values with so many mantissa bits.
    return f"{float(value):.{math.ceil((dtype.mantissa_bits + 1) * math.log10(2)) + 1}g}"


def exact_text(value: Any, dtype: DType) -> str:
    """A value with all the digits that float64 would print."""
    return str(int(value)) if dtype.is_integral else repr(value.item()).strip("()").removesuffix(".0")


def short_number(value: float, digits: int = 4) -> str:
    """A number for a sentence or a formula. Whole numbers keep all their digits."""
    return _tidy(str(int(value)) if _is_whole(value) else f"{value:.{digits}g}").replace("-", "−")


@lru_cache(maxsize=4096)
def number_in_width(value: complex, room: float) -> str:
    """A number for a cell that is `room` digits wide. It is rounded to fit, never cut off."""
    return next((text for text in map(_tidy, _spellings(value)) if _width(text) <= room), TOO_LONG)


def _spellings(value: complex) -> Iterator[str]:
    """Ways to write a number, the most exact first."""
    if not isinstance(value, complex) and _is_whole(value):
        yield from (str(int(value)), f"{value:.1e}")
    else:
        if complex(exact := f"{value:.4g}") == value:
            yield exact
        point = "#" if abs(value) >= 1 else ""  # 255.6 becomes “~256”, so that it does not pass for a whole number
        rounded = (f"{value:{point}.{digits}g}" for digits in (4, 3, 2, 1))
        yield from (f"~{text[:-1]}" if text.endswith(".") else text for text in rounded)
    yield f"{value:.0e}"


def _is_whole(value: float) -> bool:
    return isinstance(value, int) or (abs(value) < 2**32 and value == int(value))


def _tidy(text: str) -> str:
    for long, short in _SHORTER.items():
        text = text.replace(long, short)
    return text


def _width(text: str) -> float:
    return len(text) - (text.count(".") + text.count("-")) / 2
