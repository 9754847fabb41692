"""The library's functions of each element: mathematics and activations. Each is a row."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ascend_gui.emulator.kernel.tensors import scalar_raw
from ascend_gui.emulator.library.declaring import CONFIG, REUSE, TEMP, chips, library_call, only_950
from ascend_gui.emulator.library.formula import evaluate
from ascend_gui.emulator.machine.checks import require_one_dtype, require_range, require_support, require_tensors
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array

_KIRIN = "310P Kirin"
_ENDING = f"{TEMP}|, uint32_t count|"
_UNARY = f"<T, {REUSE}, {CONFIG}>(Local<T> dst, Local<T> src, {_ENDING})"
_BINARY = f"<T, {REUSE}, {CONFIG}>(Local<T> dst, Local<T> src0, Local<T> src1, {_ENDING})"
_NUMBERS = "b8 H bf16 b64"
_IGNORED = {"is_reuse_source", "taylor_expand_level"}  # which pyasc takes


def row(
    name: str,
    summary: str,
    formula: Callable[..., Any],
    support: Support,
    work: tuple[int, int] = (0, 0),
    signatures: tuple[str, ...] = (_UNARY,),
    operands: str = "src",
    *,
    outputs: str = "dst",
    chooser: int | None = None,
    in_place: bool = False,
    traits: Trait = Trait.NONE,
    **more: Any,
) -> None:
    """Python gives `outputs` and `operands` in this order, and then the count and the work buffer in either."""
    names, first_operand = f"{outputs} {operands}".split(), len(outputs.split())

    def run(*given: Any, count: int | None = None, temp_buffer: Region | None = None, **named: Any) -> None:
        bound = dict(zip(names, given, strict=False)) | named
        for extra in given[len(names) :]:
            if isinstance(extra, Region):
                temp_buffer = extra
            elif count is None:
                count = extra
        if bound.keys() - _IGNORED != {*names}:
            raise fault(_("it takes {names}.").format(names=", ".join([*names, "count", "temp_buffer"])))
        targets, sources = [bound[key] for key in names[:first_operand]], [bound[key] for key in names[first_operand:]]
        tensors = [each for at, each in enumerate(sources) if isinstance(each, Region) and at != chooser] or targets
        require_tensors(*targets)
        require_one_dtype(*tensors)
        require_support(dtype := tensors[0].dtype)
        require_range("count", count := tensors[0].size if count is None else count, 0, 2**31 - 1)
        span = Span(int(count))
        values = [
            Access(each, span) if isinstance(each, Region) else dtype.decode(scalar_raw(each, dtype)).item()
            for each in sources
        ]
        values += [Access(targets[0], span)] * (traits is Trait.ACCUMULATES)
        writes = [Access(each, span) for each in targets]
        evaluate(formula, writes, values, temp_buffer, chooser=chooser, in_place=in_place)

    library_call(name, *signatures, support=support, summary=summary, traits=traits, work=work, **more)(run)


def _each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    """NumPy lacks the special functions of `math`."""
    return np.vectorize(function, [np.float64])


def _log_gamma(x: float) -> float:
    return math.inf if x <= 0 and (x == -math.inf or x.is_integer()) else math.lgamma(x)


def _digamma(x: Array) -> Array:
    """Reflects negative arguments, steps up by 10, and then sums the asymptotic series."""
    y = np.where(x < 0, 1 - x, x)
    square = (y + 10) ** -2
    series = np.log(y + 10) - 0.5 / (y + 10) - square * (1 / 12 - square * (1 / 120 - square / 252))
    value = series - sum(1 / (y + step) for step in range(10))
    return np.where(x < 0, np.where(x == np.floor(x), np.nan, value - np.pi / np.tan(np.pi * x)), value)


def _power(base: Any, exponent: Any) -> Array:
    if np.result_type(base, exponent).kind == "f":
        return np.asarray(np.power(base, exponent))
    whole = np.power(base, np.abs(exponent))
    return np.where((exponent < 0) & (np.abs(base) != 1), 0, whole)


def _sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def _gelu(x: Array) -> Array:
    """The tanh form, which is the vendor's."""
    return np.asarray(x * _sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)))


def _faster_gelu_v2(x: Array) -> Array:
    bend = 0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2
    return np.asarray(x * (np.copysign(bend, x) + 0.5))


_formula: Callable[..., Any]
_USUAL, _WITH_KIRIN, _EXACT = chips(), chips(also=_KIRIN), chips(exact=True)
for _name, _what, _formula, _support, _work in (
    ("Sin", "The sine", np.sin, _WITH_KIRIN, (8, 3)),
    ("Cos", "The cosine", np.cos, _WITH_KIRIN, (8, 3)),
    ("Tan", "The tangent", np.tan, _WITH_KIRIN, (10, 4)),
    ("Asin", "The inverse sine", np.arcsin, _WITH_KIRIN, (6, 2)),
    ("Acos", "The inverse cosine", np.arccos, _WITH_KIRIN, (6, 2)),
    ("Atan", "The inverse tangent", np.arctan, _WITH_KIRIN, (12, 5)),
    ("Sinh", "The hyperbolic sine", np.sinh, _WITH_KIRIN, (4, 1)),
    ("Cosh", "The hyperbolic cosine", np.cosh, _WITH_KIRIN, (6, 2)),
    ("Tanh", "The hyperbolic tangent", np.tanh, _WITH_KIRIN, (4, 1)),
    ("Asinh", "The inverse hyperbolic sine", np.arcsinh, _USUAL, (3, 3)),
    ("Acosh", "The inverse hyperbolic cosine", np.arccosh, _USUAL, (2, 1)),
    ("Atanh", "The inverse hyperbolic tangent", np.arctanh, _USUAL, (4, 1)),
    ("Log", "The natural logarithm", np.log, _WITH_KIRIN, (0, 0)),
    ("Log2", "The logarithm to base 2", np.log2, _WITH_KIRIN, (2, 0)),
    ("Log10", "The logarithm to base 10", np.log10, _WITH_KIRIN, (0, 0)),
    ("Erf", "The error function", _each(math.erf), _WITH_KIRIN, (8, 3)),
    ("Erfc", "1 minus the error function", _each(math.erfc), _WITH_KIRIN, (16, 7)),
    ("Lgamma", "The logarithm of the magnitude of the gamma function", _each(_log_gamma), _USUAL, (13, 8)),
    ("Digamma", "The digamma function", _digamma, _USUAL, (16, 7)),
    ("Floor", "The whole number at or below the value", np.floor, chips(also=f"310B {_KIRIN}", exact=True), (2, 0)),
    ("Ceil", "The whole number at or above the value", np.ceil, _EXACT, (2, 1)),
    ("Round", "The nearest whole number, and the even one at a tie,", np.rint, _EXACT, (1, 0)),
    ("Frac", "The part after the point", lambda x: x - np.trunc(x), _EXACT, (4, 0)),
    ("Sign", "The sign, as -1, 0 or 1,", np.sign, chips(later="s64", also=_KIRIN, exact=True), (3, 3)),
    ("Sigmoid", "The logistic function", _sigmoid, chips(also=f"910 {_KIRIN}"), (1, 1)),
    ("Silu", "The value times the sigmoid", lambda x: x * _sigmoid(x), _WITH_KIRIN, (0, 0)),
):
    row(_name, f"{_what} of each element.", _formula, _support, _work)
row("Trunc", "The part before the point of each element.", np.trunc, _EXACT, (2, 1), in_place=True)

_GELU = (f"<T, bool _precise = false, bool _fast = false>(Local<T> dst, Local<T> src, {TEMP}|, uint32_t count)",)
for _name, _what, _formula, _support in (
    ("Gelu", "GELU, in its tanh form.", _gelu, _WITH_KIRIN),
    ("FasterGelu", "GELU, as x times the sigmoid of 1.702 x.", lambda x: x * _sigmoid(1.702 * x), _WITH_KIRIN),
    ("FasterGeluV2", "GELU, by a parabola.", _faster_gelu_v2, _USUAL),
):
    row(_name, _what, _formula, _support, (2, 2), _GELU, in_place=True)

_INTEGERS = chips("s16 u16", also="310B 310P", exact=True)
for _name, _what, _formula, _support, _work in (
    ("Fmod", "The remainder of src0 by src1, with the sign of src0.", np.fmod, _USUAL, (6, 1)),
    ("Hypot", "The root of the sum of two squares.", np.hypot, only_950("F bf16", exact=False), (0, 0)),
    ("Xor", "Bitwise exclusive or.", np.bitwise_xor, _INTEGERS, (1, 1)),
    ("GeGLU", "src0 times the GELU of src1.", lambda x, gate: x * _gelu(gate), _WITH_KIRIN, (4, 0)),
    ("ReGlu", "src0 times the ReLU of src1.", lambda x, gate: x * gate.clip(0), chips("F bf16", also=_KIRIN), (6, 0)),
):
    row(_name, _what, _formula, _support, _work, (_BINARY,), "src0 src1")

_POWERS = (_BINARY, *(_BINARY.replace(f"Local<T> src{at}", f"T src{at}") for at in (0, 1)))
_TAKES_POWERS = chips("F s32", later="b8 s16 u16 u32 bf16")
row("Power", "src0 to the power of src1. Either may be a scalar.", _power, _TAKES_POWERS, (14, 4), _POWERS, "src0 src1")
row(
    "SeriesExp",
    "e to the power of each element, by a Taylor series.",
    np.exp,
    chips(also=""),
    (8, 3),
    (f"<T, uint8_t _terms, {REUSE}>(Local<T> dst, Local<T> src, {TEMP}|, uint32_t count)",),
    called_as="Exp",
)
row(
    "PreciseAxpy",
    "Adds src times a scalar to dst.",
    lambda x, scalar, old: x * scalar + old,
    _USUAL,
    (4, 1),
    (f"<T, U, {REUSE}>(Local<T> dst, Local<U> src, U scalar, {TEMP}, uint32_t count)",),
    "src scalar",
    traits=Trait.ACCUMULATES,
    in_place=True,
    called_as="Axpy",
)
row(
    "Swish",
    "Each element times the sigmoid of a multiple of it.",
    lambda x, beta: x * _sigmoid(beta * x),
    _USUAL,
    signatures=(f"<T, {REUSE}>(Local<T> dst, Local<T> src, uint32_t count, T scalar)",),
    operands="src scalar",
)
row(
    "SwiGLU",
    "src0 times the Swish of src1.",
    lambda x, gate, beta: x * gate * _sigmoid(beta * gate),
    _WITH_KIRIN,
    (6, 0),
    (f"<T, {REUSE}>(Local<T> dst, Local<T> src0, Local<T> src1, float scalar, {_ENDING})",),
    "src0 src1 scalar",
)
_CLAMP = (f"<T, {REUSE}>(Local<T> dst, Local<T> src, {TEMP}|, T scalar, uint32_t count)",)
row("ClampMin", "Raises each element to a scalar at least.", np.maximum, _EXACT, (1, 1), _CLAMP, "src scalar")
row("ClampMax", "Lowers each element to a scalar at most.", np.minimum, _EXACT, (1, 1), _CLAMP, "src scalar")


def _later(name: str, summary: str, formula: Callable[..., Any], dtypes: str, parameters: str, **more: Any) -> None:
    """A row of the 950, where the config comes first. The result's element type is U, if it is not T."""
    types = "U, T" if "<U>" in parameters else "T"
    names = [each.split()[-1] for each in parameters.split(", ")]
    outputs, operands = (
        " ".join(each for each in names if each.startswith("dst") is is_dst) for is_dst in (True, False)
    )
    signature = f"<{more.pop('template', f'{CONFIG}, {types}')}>({parameters}, {TEMP}|, uint32_t count)"
    support = only_950(dtypes, exact=name not in ("Fma", "SinCos"))
    row(name, summary, formula, support, (0, 0), (signature,), operands, outputs=outputs, **more)


_ONE, _TWO = "Local<T> src", "Local<T> src0, Local<T> src1"
_later("Rint", "The nearest whole number of each element.", np.rint, "F", f"Local<T> dst, {_ONE}")
_later("IsNan", "Whether each element is NaN.", np.isnan, "F", f"Local<U> dst, {_ONE}")
_later("IsInf", "Whether each element is infinite.", np.isinf, "F", f"Local<U> dst, {_ONE}")
_later("IsFinite", "Whether each element is finite.", np.isfinite, "F bf16", f"Local<U> dst, {_ONE}", template="T, U")
_later("BitwiseNot", "Flips each bit.", np.invert, "b8 s16 u16 s32 u32 b64", f"Local<T> dst, {_ONE}")
_later("LogicalNot", "Whether each element is 0.", np.logical_not, f"bool {_NUMBERS}", f"Local<U> dst, {_ONE}")
_later("Fma", "src0 times src1, plus src2.", lambda a, b, c: a * b + c, "F", f"Local<T> dst, {_TWO}, Local<T> src2")
_later(
    "SinCos",
    "The sine and the cosine of each element.",
    lambda x: (np.sin(x), np.cos(x)),
    "F",
    f"Local<T> dst0, Local<T> dst1, {_ONE}",
)
_later(
    "Clamp",
    "Holds each element between two bounds.",
    lambda x, low, high: np.minimum(np.maximum(x, low), high),
    _NUMBERS,
    f"Local<T> dst, {_ONE}, T low|Local<T> low, T high|Local<T> high",
)
_later(
    "Where",
    "src0 where the condition holds, and src1 elsewhere.",
    lambda first, second, condition: np.where(condition, first, second),
    f"bool {_NUMBERS}",
    "Local<T> dst, T src0|Local<T> src0, T src1|Local<T> src1, Local<U> condition",
    template="T, U",
    chooser=2,
)
for _name in "And", "Or", "Xor":
    _bitwise, _logical = (getattr(np, f"{kind}_{_name.lower()}") for kind in ("bitwise", "logical"))
    _later(f"Bitwise{_name}", f"Bitwise {_name.lower()}.", _bitwise, "b8 s16 u16 s32 u32 b64", f"Local<T> dst, {_TWO}")
    _later(f"Logical{_name}", f"Logical {_name.lower()}.", _logical, f"bool {_NUMBERS}", f"Local<U> dst, {_TWO}")
for _name, _logical in ("And", np.logical_and), ("Or", np.logical_or):
    _summary, _operands = f"Logical {_name.lower()} with a scalar.", "Local<U> dst, Local<T> src0, T src1"
    _later(f"Logical{_name}s", _summary, _logical, f"bool {_NUMBERS}", _operands)
