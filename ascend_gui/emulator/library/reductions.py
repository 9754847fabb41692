"""Reductions along one axis of a matrix, running sums, and the largest few of each row."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.library.declaring import BASIC, CONFIG, REUSE, TEMP, chips, library_call, only_950, record
from ascend_gui.emulator.library.formula import BY_ROW, Reach, evaluate, matrix, require_whole_blocks
from ascend_gui.emulator.machine.checks import require_range, require_support, require_tensors
from ascend_gui.emulator.machine.core import current_core
from ascend_gui.emulator.machine.declaring import PUBLIC, U32, public
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.support import Support
from ascend_gui.tensors.dtypes import INT16, Array
from ascend_gui.tensors.rounding import to_integer
from ascend_gui.tensors.shapes import round_up


@record
class SumParams(NamedTuple):
    outter: U32 = 1  # the vendor's spelling
    inner: U32 = 0  # a row with its padding
    n: U32 = 0


@record
class CumSumInfo(NamedTuple):
    outter: U32 = 0
    inner: U32 = 0


@public
class CumSumAlgorithm(Enum):
    CUMSUM_ALGORITHM_LINEBYLINE = 0
    CUMSUM_ALGORITHM_SKLANSKY = 1


@record
class CumSumConfig(NamedTuple):
    is_last_axis: bool = True
    is_reuse_source: bool = False
    output_last_row: bool = False
    algorithm: CumSumAlgorithm = CumSumAlgorithm.CUMSUM_ALGORITHM_LINEBYLINE


PUBLIC["MeanParams"] = PUBLIC["TopKInfo"] = SumParams  # library.h has the same names
_ALONG_ROWS = PUBLIC["defaultCumSumConfig"] = CumSumConfig(True, False, True)


def _require_padded(tensor: Region, params: SumParams) -> None:
    require_tensors(tensor)
    require_support(tensor.dtype)
    require_range("n", params.n, 1, params.inner)
    require_whole_blocks(params.inner, tensor.dtype)


def _of_rows(reduce: Callable[..., Array]) -> Callable[..., None]:
    def run(dst: Region, src: Region, params: SumParams, temp_buffer: Region | None = None) -> None:
        _require_padded(src, params)
        write, read = matrix(dst, params.outter, 1), matrix(src, params.outter, params.n, params.inner)
        evaluate(lambda x: reduce(x, 1, keepdims=True), [write], [read], temp_buffer, reach=BY_ROW)

    return run


_ROWS = f"(Local<T> dst, Local<T> src, {TEMP}|, SumParams params)"
_FLAGS = f"{REUSE}, {BASIC}"
library_call(
    "Sum", f"<T, int32_t _axis = -1, {_FLAGS}>{_ROWS}", support=chips(also="310P Kirin"), summary="The sum of each row."
)(_of_rows(np.sum))
library_call(
    "Mean", f"<T, A = T, {_FLAGS}, int32_t _axis = -1>{_ROWS}", support=chips(), summary="The mean of each row."
)(_of_rows(np.mean))


def _declare_along(kind: str, what: str, reduce: Callable[..., Array], support: Support) -> None:
    def run(
        dst: Region, src: Region, shape: Sequence[int], axis: int, is_padded: bool = True, temp_buffer: Any = None
    ) -> None:
        require_tensors(src)
        require_support(src.dtype)
        require_range("axis", axis, 0, 1)
        rows, columns = shape
        is_padded = is_padded or current_core().chip.family != "950"  # the others take padded rows for granted
        read = matrix(src, rows, columns, round_up(columns, src.dtype.per_block) if is_padded else columns)
        write = matrix(dst, rows, 1) if axis else matrix(dst, 1, columns)
        evaluate(lambda x: reduce(x, axis, keepdims=True), [write], [read], temp_buffer, reach=Reach((0,), (axis,)))

    library_call(
        f"Reduce{kind}Along",
        f"<T, P, {REUSE}>(Local<T> dst, Local<T> src, {TEMP}|, uint32_t[2] shape, bool is_padded, "
        "int32_t axis = @P::axis)",
        support=support,
        summary=f"{what} along one axis of a matrix.",
        called_as=f"Reduce{kind}",
    )(run)


_ORDERED = chips(later="b8 s16 u16 s32 u32 bf16 b64", also="", exact=True)
_TRUTHS = chips("u8 f32", also="", exact=True)
_declare_along("Sum", "The sum", np.sum, chips("f32", later="s32 u32 b64", also=""))
_declare_along("Mean", "The mean", np.mean, chips("f32", also=""))
_declare_along("Prod", "The product", np.prod, chips("f32", also=""))
_declare_along("Max", "The maximum", np.max, _ORDERED)
_declare_along("Min", "The minimum", np.min, _ORDERED)
_declare_along("Any", "Whether any of the zeros and ones is 1,", np.max, _TRUTHS)
_declare_along("All", "Whether all of the zeros and ones are 1,", np.min, _TRUTHS)


@library_call(
    "ReduceXorSum",
    f"<T, {REUSE}>(Local<T> dst, Local<T> src0, Local<T> src1, {TEMP}|, uint32_t count)",
    support=chips("s16", exact=True),
    work=(3, 3),
)
def reduce_xor_sum(dst: Region, src0: Region, src1: Region, count: int, temp_buffer: Region | None = None) -> None:
    """The sum of the exclusive or of two tensors, held within int16."""

    def formula(first: Array, second: Array) -> Array:
        return to_integer((first ^ second).sum(1, keepdims=True), INT16)

    require_tensors(src0, src1)
    require_support(src0.dtype)
    reads = [matrix(src0, 1, count), matrix(src1, 1, count)]
    evaluate(formula, [matrix(dst, 1, 1)], reads, temp_buffer, reach=Reach((0, 1)))


@library_call(
    "CumSum",
    f"<T, CumSumConfig config = defaultCumSumConfig>(Local<T> dst, Local<T> dst_last_row, Local<T> src, {TEMP}|, "
    "CumSumInfo info)",
    support=chips(),
    work=(2, 1),
)
def cum_sum(
    dst: Region,
    dst_last_row: Region,
    src: Region,
    info: CumSumInfo,
    temp_buffer: Region | None = None,
    config: CumSumConfig = _ALONG_ROWS,
) -> None:
    """The running sums along the rows or the columns of a matrix."""

    def formula(x: Array) -> tuple[Array, Array]:
        sums = x.cumsum(axis)
        return sums, sums[-1:]

    _require_padded(src, SumParams(*info, info.inner))
    axis = int(config.is_last_axis)
    writes = [matrix(dst, *info), *[matrix(dst_last_row, 1, info.inner)] * config.output_last_row]
    reach = Reach((0,), (axis,), is_running=True)
    evaluate(formula, writes, [matrix(src, *info)], temp_buffer, reach=reach, in_place=True)


@library_call(
    "TopK",
    "<T, bool has_indices = false, bool has_finish = false, bool _reuse = false, "
    f"TopKMode _mode = TopKMode::TOPK_NORMAL, {CONFIG}>(Local<T> dst, Local<int32_t> dst_index, Local<T> src, "
    f"Local<int32_t> src_index, Local<bool> finish, {TEMP}|, int32_t k, tiling::TopkTiling _tiling, SumParams info, "
    "bool is_largest = true, bool is_small = @_mode==TopKMode::TOPK_NSMALL)",
    support=chips(later="b8 s16 u16 s32 u32 bf16 b64", also="310P Kirin", exact=True),
    work=(8, 4),
)
def top_k(
    dst: Region,
    dst_index: Region,
    src: Region,
    src_index: Region,
    finish: Region,
    k: int,
    info: SumParams,
    is_largest: bool = True,
    temp_buffer: Region | None = None,
    has_indices: bool = False,
    has_finish: bool = False,
    is_small: bool = False,
) -> None:
    """The k largest or smallest elements of each row, in order, with their indices."""

    def formula(x: Array, indices: Any, is_finished: Any) -> tuple[Array, Array]:
        order = _in_order(x, is_largest)[:, :k]
        found = np.take_along_axis(indices, order, 1) if has_indices else order
        return np.take_along_axis(x, order, 1), np.where(is_finished, info.n, found)

    _require_padded(src, info)
    require_range("k", k, 1, info.n)
    rows = info.outter
    writes = [matrix(each, rows, k, k if is_small else round_up(k, each.dtype.per_block)) for each in (dst, dst_index)]
    indices = matrix(src_index, rows, info.n, info.inner * is_small) if has_indices else 0
    operands = [matrix(src, rows, info.n, info.inner), indices, matrix(finish, rows, 1) if has_finish else False]
    evaluate(formula, writes, operands, temp_buffer, reach=Reach((0, 1, 2)))


_SORTED = f"{REUSE}, const auto& _config = DEFAULT_SORT_CONFIG>(Local<T> dst"
_SORT_ENDING = f"{TEMP}|, uint32_t count, bool is_descend = @_config.isDescend)"


@library_call(
    "SortValues",
    f"<T, {_SORTED}, Local<uint32_t> dst_index|, Local<T> src, {_SORT_ENDING}",
    f"<T, U, {_SORTED}, Local<U> dst_index, Local<T> src, Local<U> src_index, {_SORT_ENDING}",
    support=only_950("H b8 b64 bf16"),
    called_as="Sort",
    roles="src srcIndex",
)
def sort(
    dst: Region,
    src: Region,
    count: int,
    dst_index: Region | None = None,
    src_index: Region | None = None,
    is_descend: bool = False,
    temp_buffer: Region | None = None,
) -> None:
    """The form with a SortConfig: the elements in order, and their indices. Equal ones keep their order."""

    def formula(x: Array, indices: Array | None = None) -> tuple[Array, Array]:
        order = _in_order(x, is_descend)
        return x[:, order[0]], order if indices is None else indices[:, order[0]]

    require_tensors(dst, src)
    require_support(src.dtype)
    writes, reads = (
        [matrix(each, 1, count) for each in pair if each is not None] for pair in ((dst, dst_index), (src, src_index))
    )
    evaluate(formula, writes, reads, temp_buffer, reach=Reach((0, 1)))


def _in_order(rows: Array, is_descending: bool) -> Array:
    if not is_descending:
        return np.argsort(rows, 1, "stable")
    return np.asarray(rows.shape[1] - 1 - np.argsort(rows[:, ::-1], 1, "stable")[:, ::-1])
