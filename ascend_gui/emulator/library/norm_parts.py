"""LayerNorm in parts: Welford's running statistics, the step after them, and the gradients."""

from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.library.declaring import CONFIG, REUSE, TEMP, chips, library_call, record
from ascend_gui.emulator.library.formula import Reach, evaluate, matrix
from ascend_gui.emulator.library.normalisation import LayerNormPara, rows_of
from ascend_gui.emulator.library.tilings import BSH, sent
from ascend_gui.emulator.machine.checks import require_support, require_tensors
from ascend_gui.emulator.machine.declaring import PUBLIC, U32
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Grid
from ascend_gui.tensors.dtypes import Array


@record
class WelfordUpdateParam(NamedTuple):
    rn_length: U32 = 1
    ab_length: U32 = 0
    ab_compute_length: U32 = 0
    n_rec: float = 0.0  # 1 over the number of this call


@record
class WelfordFinalizePara(NamedTuple):
    rn_length: U32 = 0
    ab_length: U32 = 0
    head_count: U32 = 0
    head_count_length: U32 = 0
    tail_count: U32 = 0
    tail_count_length: U32 = 0
    ab_rec: float = 0.0
    r_rec: float = 0.0


PUBLIC["NormalizePara"] = LayerNormPara


@library_call(
    "WelfordUpdate",
    f"<T, U, {REUSE}, {CONFIG}>(Local<U> dst_mean, Local<U> dst_squares, Local<U> mean, Local<U> squares, "
    f"Local<T> src, {TEMP}|, WelfordUpdateParam para)",
    support=chips(later="bf16"),
)
def welford_update(
    dst_mean: Region,
    dst_squares: Region,
    mean: Region,
    squares: Region,
    src: Region,
    para: WelfordUpdateParam,
    temp_buffer: Region | None = None,
) -> None:
    """Takes one more row into each column's mean and sum of squared deviations."""

    def formula(old_mean: Array, old_squares: Array, x: Array) -> tuple[Array, Array]:
        old_mean, old_squares, x = (each.astype(np.float32) for each in (old_mean, old_squares, x))  # as on a chip
        new_mean = old_mean + (x - old_mean) * np.float32(para.n_rec)
        return new_mean, old_squares + (x - old_mean) * (x - new_mean)

    require_tensors(dst_mean, dst_squares, mean, squares, src)
    require_support(src.dtype)
    used, rest = para.ab_compute_length, max(para.ab_length - para.ab_compute_length, 0)
    rows = [matrix(each, 1, used) for each in (dst_mean, dst_squares, mean, squares, src)]
    evaluate(formula, rows[:2], rows[2:], temp_buffer, in_place=True)
    if rest and dst_mean.address != mean.address:  # the columns past the row's end are carried over
        kept = [Access(each, Grid((1, rest), (0, 1), used)) for each in (dst_mean, dst_squares, mean, squares)]
        evaluate(lambda *old: old, kept[:2], kept[2:])


@library_call(
    "WelfordFinalize",
    f"<{REUSE}>(Local<float> dst_mean, Local<float> dst_variance, Local<float> mean, Local<float> squares, "
    f"Local<int32_t> counts|, {TEMP}|, WelfordFinalizePara para)",
    support=chips("f32"),
)
def welford_finalize(
    dst_mean: Region,
    dst_variance: Region,
    mean: Region,
    squares: Region,
    para: WelfordFinalizePara,
    counts: Region | None = None,
    temp_buffer: Region | None = None,
) -> None:
    """Merges the columns of WelfordUpdate into one mean and one variance."""

    def formula(means: Array, sums: Array, *given: Array) -> tuple[Array, Array]:
        parts = (para.head_count, para.tail_count), (para.head_count_length, para.tail_count_length)
        weights = given[0] if given else np.repeat(*parts) if para.tail_count_length else para.rn_length
        whole = (weights * means).sum(1, keepdims=True) * para.r_rec
        return whole, (sums + weights * (means - whole) ** 2).sum(1, keepdims=True) * para.r_rec

    reads = [matrix(each, 1, para.ab_length) for each in (mean, squares, counts) if each is not None]
    writes = [matrix(dst_mean, 1, 1), matrix(dst_variance, 1, 1)]
    evaluate(formula, writes, reads, temp_buffer, reach=Reach((0, 1, 2)), in_place=True)


@library_call(
    "Normalize",
    f"<U, T, {REUSE}, const auto& _config = NLCFG_NORM>(Local<T> dst, Local<float> dst_rstd, Local<float> mean, "
    f"Local<float> variance, Local<T> src, Local<U> gamma, Local<U> beta, {TEMP}|, float epsilon, LayerNormPara para, "
    "bool has_gamma = @!_config.isNoGamma, bool has_beta = @!_config.isNoBeta)",
    support=chips(later="bf16"),
    work=(4, 2),
)
def normalize(
    dst: Region,
    dst_rstd: Region,
    mean: Region,
    variance: Region,
    src: Region,
    gamma: Region,
    beta: Region,
    epsilon: float,
    para: LayerNormPara,
    temp_buffer: Region | None = None,
    has_gamma: bool = True,
    has_beta: bool = True,
) -> None:
    """Normalises each row by a mean and a variance that are known."""

    def formula(means: Array, variances: Array, x: Array, scales: Any, shifts: Any) -> tuple[Array, Array]:
        rstd = (variances + epsilon) ** -0.5
        return (x - means) * rstd * scales + shifts, rstd

    require_tensors(src)
    require_support(src.dtype)
    count, width, _padded = para
    scales = [matrix(gamma, 1, width) if has_gamma else 1.0, matrix(beta, 1, width) if has_beta else 0.0]
    operands = [matrix(mean, count, 1), matrix(variance, count, 1), matrix(src, *para), *scales]
    writes = [matrix(dst, *para), matrix(dst_rstd, count, 1)]
    evaluate(formula, writes, operands, temp_buffer, reach=Reach((1,)), in_place=True)


@library_call(
    "LayerNormGrad",
    f"<T, {REUSE}>(Local<T> dst, Local<T> dst_normalised, Local<T> grad, Local<T> src, Local<T> variance, "
    f"Local<T> mean, Local<T> gamma, {TEMP}|, T epsilon, {sent('LayerNormGradTiling', BSH)})",
    support=chips(),
    work=(6, 3),
)
def layer_norm_grad(
    dst: Region,
    dst_normalised: Region,
    grad: Region,
    src: Region,
    variance: Region,
    mean: Region,
    gamma: Region,
    epsilon: float,
    tiling: Any = None,
    temp_buffer: Region | None = None,
    **given: Any,
) -> None:
    """The gradient of LayerNorm by its source, and the source before it is scaled."""

    def formula(slopes: Array, x: Array, variances: Array, means: Array, scales: Array) -> tuple[Array, Array]:
        rstd = (variances + epsilon) ** -0.5
        plain, scaled = (x - means) * rstd, slopes * scales
        along = (scaled * plain).mean(1, keepdims=True) * (plain - plain.mean(1, keepdims=True))
        return (scaled - scaled.mean(1, keepdims=True) - along) * rstd, plain

    rows = count, width, _padded = rows_of(src, tiling, given)
    reads = [matrix(grad, *rows), matrix(src, *rows), matrix(variance, count, 1), matrix(mean, count, 1)]
    writes = [matrix(dst, *rows), matrix(dst_normalised, *rows)]
    evaluate(
        formula, writes, [*reads, matrix(gamma, 1, width)], temp_buffer, reach=Reach((0, 1, 2, 3, 4)), in_place=True
    )


@library_call(
    "LayerNormGradBeta",
    f"<T, {REUSE}>(Local<T> dst_gamma, Local<T> dst_beta, Local<T> normalised, Local<T> grad, {TEMP}|, "
    f"{sent('LayerNormGradBetaTiling', BSH)})",
    support=chips(),
    work=(6, 2),
)
def layer_norm_grad_beta(
    dst_gamma: Region,
    dst_beta: Region,
    normalised: Region,
    grad: Region,
    tiling: Any = None,
    temp_buffer: Region | None = None,
    **given: Any,
) -> None:
    """The gradients of LayerNorm by gamma and by beta."""

    def formula(plain: Array, slopes: Array) -> tuple[Array, Array]:
        return (plain * slopes).sum(0, keepdims=True), slopes.sum(0, keepdims=True)

    rows = rows_of(grad, tiling, given)
    writes = [matrix(dst_gamma, 1, rows[1]), matrix(dst_beta, 1, rows[1])]
    evaluate(formula, writes, [matrix(normalised, *rows), matrix(grad, *rows)], temp_buffer, reach=Reach((0, 1), (0,)))
