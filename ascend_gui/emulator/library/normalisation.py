"""The normalisations. Each takes the statistics of its source along some axes, then scales and shifts."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.library.declaring import BASIC, REUSE, TEMP, chips, library_call, record
from ascend_gui.emulator.library.formula import BY_ROW, Reach, evaluate, matrix
from ascend_gui.emulator.library.tilings import BSH, sent, sizes
from ascend_gui.emulator.machine.checks import require_support, require_tensors
from ascend_gui.emulator.machine.declaring import PUBLIC, U32
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid
from ascend_gui.tensors.dtypes import Array

_GROUPS = "n g d hw hwAlignSize"
_STATISTICS = "Local<T> dst, Local<T> dst_mean, Local<T> dst_variance, Local<T> src"
_SCALED = f"{_STATISTICS}, Local<T> gamma, Local<T> beta, {TEMP}|, T epsilon"


@record
class LayerNormPara(NamedTuple):
    a_length: U32 = 0
    r_length: U32 = 0
    r_length_with_padding: U32 = 0


@record
class LayerNormConfig(NamedTuple):
    is_no_beta: bool = False
    is_no_gamma: bool = False
    is_only_output: bool = False
    is_output_rstd: bool = True


_WITH_BOTH = PUBLIC["LNCFG_NORM"] = LayerNormConfig()


def _normalised(x: Array, gamma: Any, beta: Any, epsilon: float, axes: tuple[int, ...] = (1,)) -> tuple[Array, ...]:
    """The result, the mean and the variance."""
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta, mean, variance


def rows_of(src: Region, tiling: Any, given: dict[str, Any]) -> tuple[int, int, int]:
    """How many rows there are, their length, and their length with padding."""
    require_tensors(src)
    require_support(src.dtype)
    batch, sequence, padded, width = sizes(tiling, given, BSH)
    return batch * sequence, width, padded


@library_call(
    "RmsNorm",
    f"<T, {BASIC}>(Local<T> dst, Local<T> src, Local<T> gamma, {TEMP}|, T epsilon, {sent('RmsNormTiling', BSH)})",
    support=chips(also="310P Kirin"),
    work=(4, 1),
)
def rmsnorm(
    dst: Region, src: Region, gamma: Region, epsilon: float, tiling: Any = None, temp_buffer: Any = None, **given: Any
) -> None:
    """Divides each row by the root of its mean square, and scales it."""

    def formula(x: Array, scales: Array, small: float) -> Array:
        return np.asarray(x / np.sqrt((x * x).mean(1, keepdims=True) + small) * scales)

    rows = rows_of(src, tiling, given)
    operands = [matrix(src, *rows), matrix(gamma, 1, rows[1]), float(epsilon)]
    evaluate(formula, [matrix(dst, *rows)], operands, temp_buffer, reach=BY_ROW, in_place=True)


@library_call("LayerNorm", f"<T, {REUSE}>({_SCALED}, {sent('LayerNormTiling', BSH)})", support=chips(), work=(6, 3))
def layer_norm(
    dst: Region,
    dst_mean: Region,
    dst_variance: Region,
    src: Region,
    gamma: Region,
    beta: Region,
    epsilon: float,
    tiling: Any = None,
    temp_buffer: Region | None = None,
    **given: Any,
) -> None:
    """Normalises each row, and gives its mean and variance."""
    rows = count, width, _padded = rows_of(src, tiling, given)
    writes = [matrix(dst, *rows), matrix(dst_mean, count, 1), matrix(dst_variance, count, 1)]
    operands = [matrix(src, *rows), matrix(gamma, 1, width), matrix(beta, 1, width), float(epsilon)]
    evaluate(_normalised, writes, operands, temp_buffer, reach=BY_ROW, in_place=True)


@library_call(
    "LayerNormWithRstd",
    f"<U, T, {REUSE}, LayerNormConfig config = LNCFG_NORM>(Local<T> dst, Local<float> dst_mean, Local<float> dst_rstd, "
    f"Local<T> src, Local<U> gamma, Local<U> beta, float epsilon, {TEMP}|, LayerNormPara para, "
    "tiling::LayerNormSeparateTiling _tiling)",
    support=chips(later="bf16"),
    work=(6, 3),
    called_as="LayerNorm",
)
def layer_norm_with_rstd(
    dst: Region,
    dst_mean: Region,
    dst_rstd: Region,
    src: Region,
    gamma: Region,
    beta: Region,
    epsilon: float,
    para: LayerNormPara,
    temp_buffer: Region | None = None,
    config: LayerNormConfig = _WITH_BOTH,
) -> None:
    """Normalises each row, and gives its mean and the reciprocal of its standard deviation."""

    def formula(*values: Any) -> tuple[Array, ...]:
        result, mean, variance = _normalised(*values)
        return result, mean, (variance + epsilon) ** -0.5 if config.is_output_rstd else variance

    require_tensors(src)
    require_support(src.dtype)
    count, width, _padded = para
    statistics = [matrix(dst_mean, count, 1), matrix(dst_rstd, count, 1)] * (not config.is_only_output)
    scales = 1.0 if config.is_no_gamma else matrix(gamma, 1, width)
    operands = [matrix(src, *para), scales, 0.0 if config.is_no_beta else matrix(beta, 1, width), float(epsilon)]
    evaluate(formula, [matrix(dst, *para), *statistics], operands, temp_buffer, reach=BY_ROW, in_place=True)


@library_call(
    "DeepNorm",
    f"<T, {REUSE}, {BASIC}>({_STATISTICS}, Local<T> gx, Local<T> beta, Local<T> gamma, {TEMP}|, T alpha, T epsilon, "
    f"{sent('DeepNormTiling', BSH)})",
    support=chips(),
    work=(6, 3),
)
def deep_norm(
    dst: Region,
    dst_mean: Region,
    dst_variance: Region,
    src: Region,
    gx: Region,
    beta: Region,
    gamma: Region,
    alpha: float,
    epsilon: float,
    tiling: Any = None,
    temp_buffer: Region | None = None,
    **given: Any,
) -> None:
    """The LayerNorm of alpha * src + gx."""

    def formula(x: Array, sublayer: Array, shifts: Array, scales: Array, weight: float, small: float) -> Any:
        return _normalised(weight * x + sublayer, scales, shifts, small)

    rows = count, width, _padded = rows_of(src, tiling, given)
    writes = [matrix(dst, *rows), matrix(dst_mean, count, 1), matrix(dst_variance, count, 1)]
    reads = [matrix(src, *rows), matrix(gx, *rows), matrix(beta, 1, width), matrix(gamma, 1, width)]
    evaluate(formula, writes, [*reads, float(alpha), float(epsilon)], temp_buffer, reach=Reach((0, 1)), in_place=True)


def _declare_by_grids(name: str, summary: str, template: str, fields: str, also: str, grids: Any) -> None:
    """`grids` gives, from the tiling's fields, the patterns of the data, of a statistic and of a scale."""

    def run(
        dst: Region,
        dst_mean: Region,
        dst_variance: Region,
        src: Region,
        gamma: Region,
        beta: Region,
        epsilon: float,
        tiling: Any = None,
        temp_buffer: Region | None = None,
        **given: Any,
    ) -> None:
        require_tensors(src)
        require_support(src.dtype)
        data, statistic, scale = grids(*sizes(tiling, given, fields))
        axes = tuple(axis for axis, step in enumerate(statistic.steps) if not step)
        writes = [Access(dst, data), Access(dst_mean, statistic), Access(dst_variance, statistic)]
        operands = [Access(src, data), Access(gamma, scale), Access(beta, scale), float(epsilon)]
        reach = Reach((0,), axes)
        evaluate(partial(_normalised, axes=axes), writes, operands, temp_buffer, reach=reach, in_place=True)

    signature = f"<{template}>({_SCALED}, {sent(f'{name}Tiling', fields)})"
    library_call(name, signature, support=chips(also=also), summary=summary, work=(6, 3))(run)


def _batches(count: int, width: int) -> tuple[Grid, ...]:
    return Grid((count, width), (width, 1)), Grid((1, width), (0, 1)), Grid((count, 1), (1, 0))


def _groups(count: int, groups: int, channels: int, area: int, padded: int) -> tuple[Grid, ...]:
    data = Grid((count, groups, channels, area), (groups * channels * padded, channels * padded, padded, 1))
    return data, Grid((count, groups, 1, 1), (groups, 1, 0, 0)), Grid((1, groups, channels, 1), (0, channels, 1, 0))


_declare_by_grids(
    "BatchNorm",
    "Normalises along the first axis.",
    f"T, {REUSE}, {BASIC}",
    "originalBLength meanVarSize",
    "310P",
    _batches,
)
_declare_by_grids("GroupNorm", "Normalises each group of channels.", f"T, {REUSE}", _GROUPS, "", _groups)
