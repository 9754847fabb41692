"""SoftMax in its forms. Each works on the rows of a matrix, and keeps a row's maximum and sum in a block each."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from ascend_gui.emulator.kernel.tensors import LocalTensor
from ascend_gui.emulator.library.declaring import BASIC, CONFIG, REUSE, TEMP, chips, library_call, record
from ascend_gui.emulator.library.formula import Reach, evaluate, matrix, require_whole_blocks
from ascend_gui.emulator.library.namespaces import ADV
from ascend_gui.emulator.library.tilings import sent, sizes
from ascend_gui.emulator.machine.checks import require_range, require_support, require_tensors
from ascend_gui.emulator.machine.core import fault
from ascend_gui.emulator.machine.declaring import PUBLIC, U32, public
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.patterns import Axis, Strided
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS


@public
class SoftmaxMode(Enum):
    SOFTMAX_NORMAL = 0
    SOFTMAX_OUTPUT_WITHOUT_BRC = 1  # one element for each row's maximum and sum


@record
class SoftmaxConfig(NamedTuple):
    is_check_tiling: bool = True
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0
    mode: SoftmaxMode = SoftmaxMode.SOFTMAX_NORMAL


@record
class SoftMaxShapeInfo(NamedTuple):
    src_m: U32 = 0
    src_k: U32 = 0
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0


_DEFAULT = PUBLIC["SOFTMAX_DEFAULT_CFG"] = SoftmaxConfig()
_NZ = "bool data_format_nz = false"
_TEMPLATE = f"{REUSE}, {BASIC}, {_NZ}, SoftmaxConfig config = SOFTMAX_DEFAULT_CFG"
_TILING = sent("SoftMaxTiling", "srcM srcK")
_SHAPES = "SoftMaxShapeInfo shape_info = {}, " + ", ".join(
    f"uint32_t[src.shape_info.{name}Dim] {ours} = @src.shape_info.{name}"
    for name, ours in (("shape", "shape"), ("originalShape", "original_shape"))
)
_ENDING = f"{TEMP}|, {_TILING}, {_SHAPES}"
_ALL, _MOST = chips(also="310B 310P Kirin"), chips(also="310B 310P")


class _Rows:
    """The matrix of a call. Its shape is the call's own, or else the tensor's, or else the tiling's."""

    def __init__(
        self,
        src: Region,
        tiling: Any,
        shape_info: SoftMaxShapeInfo = SoftMaxShapeInfo(),  # noqa: B008
        shape: Sequence[int] = (),
        original_shape: Sequence[int] = (),
        data_format_nz: bool = False,
        config: SoftmaxConfig = _DEFAULT,
        **given: Any,
    ) -> None:
        require_tensors(src)
        require_support(src.dtype)
        if isinstance(src, LocalTensor) and (kept := src.get_shape_info()):  # C++ passes it as an argument
            shape, original_shape = kept.sizes, kept.original_sizes
        if shape_info.src_m and shape_info.src_k:
            self.count, self.width, self.used = shape_info.src_m, shape_info.src_k, shape_info.ori_src_k
        elif shape:
            self.count, self.width, self.used = int(np.prod(shape[:-1])), shape[-1], (original_shape or shape)[-1]
        else:
            self.count, self.width = sizes(tiling, given, "srcM srcK")
            self.used = self.width
        self.used = config.ori_src_k or self.used
        require_whole_blocks(self.width, src.dtype)
        require_range("ori_src_k", self.used, 1, self.width)
        self.is_nz, self.is_packed = data_format_nz, config.mode is SoftmaxMode.SOFTMAX_OUTPUT_WITHOUT_BRC

    def whole(self, tensor: Region, columns: int = 0) -> Access:
        if not self.is_nz:
            return matrix(tensor, self.count, columns or self.width, self.width)
        across = Axis(columns or self.width, 1, FRACTAL_ROWS, self.count * FRACTAL_ROWS)
        return Access(tensor, Strided((Axis(self.count, FRACTAL_ROWS), across)))

    def valid(self, tensor: Region) -> Access:
        """Without the padding at the end of each row."""
        return self.whole(tensor, self.used)

    def blocks(self, tensor: Region) -> Access:
        return matrix(tensor, self.count, 1 if self.is_packed else tensor.dtype.per_block)

    def firsts(self, tensor: Region) -> Access:
        return matrix(tensor, self.count, 1, 1 if self.is_packed else tensor.dtype.per_block)


def _exponentials(valid: Array, x: Array, least: Array | float = -np.inf) -> tuple[Array, Array, Array]:
    """exp(x - max), its sum and the maximum."""
    top = np.maximum(valid.max(1, keepdims=True), least)
    return np.exp(x - top), np.exp(valid - top).sum(1, keepdims=True), top


def _normalised(finish: Callable[[Array], Array]) -> Callable[..., None]:
    def run(
        dst: Region,
        sum: Region | None = None,
        max: Region | None = None,
        src: Any = None,
        tiling: Any = None,
        temp_buffer: Region | None = None,
        **named: Any,
    ) -> None:
        def formula(valid: Array, x: Array) -> tuple[Array, ...]:
            powers, total, top = _exponentials(valid, x)
            return finish(powers / total), total, top

        rows = _Rows(src, tiling, **named)
        writes = [rows.whole(dst), *(rows.blocks(each) for each in (sum, max) if each is not None)]
        evaluate(formula, writes, [rows.valid(src), rows.whole(src)], temp_buffer, reach=Reach((0,)), in_place=True)

    return run


ADV.own["softmax"] = library_call(  # as pyasc spells it
    "SoftMax",
    f"<T, {_TEMPLATE}, S>(Local<T> dst, Local<S> sum, Local<S> max, Local<T> src, {_ENDING})",
    f"<T, {REUSE}, {BASIC}, SoftmaxConfig config = SOFTMAX_DEFAULT_CFG>(Local<T> dst, Local<T> src, {_ENDING})",
    support=_ALL,
    summary="The softmax of each row, with its sum and maximum.",
    work=(2, 1),
    roles="unpadded src",
)(_normalised(np.asarray))
library_call(
    "LogSoftMax",
    f"<T, {REUSE}, {_NZ}>(Local<T> dst, Local<T> sum, Local<T> max, Local<T> src, {TEMP}, "
    f"{sent('LogSoftMaxTiling', 'srcM srcK')}, {_SHAPES})",
    support=chips(),
    summary="The logarithm of the softmax of each row. As in the vendor's, its base is 10.",
    work=(2, 1),
    roles="unpadded src",
)(_normalised(np.log10))


@library_call(
    "SimpleSoftMax",
    f"<T, {_TEMPLATE}, S>(Local<T> dst, Local<S> in_sum, Local<S> in_max, Local<T> src, {_ENDING})",
    support=_MOST,
)
def simple_softmax(
    dst: Region,
    in_sum: Region,
    in_max: Region,
    src: Region,
    tiling: Any = None,
    temp_buffer: Region | None = None,
    **named: Any,
) -> None:
    """The softmax of each row, from a sum and a maximum that are known."""
    rows = _Rows(src, tiling, **named)
    reads = [rows.firsts(in_sum), rows.firsts(in_max), rows.whole(src)]
    evaluate(lambda total, top, x: np.exp(x - top) / total, [rows.whole(dst)], reads, temp_buffer, in_place=True)


@library_call(
    "SoftmaxFlashV2",
    f"<T, bool is_update = false, {_TEMPLATE}, S>(Local<T> dst, Local<S> reduce_max|, Local<S> sum, Local<S> max, "
    f"Local<T> src, Local<T> exp_max, Local<S> in_sum, Local<S> in_max, {_ENDING})",
    support=_ALL,
    work=(2, 1),
    roles="unpadded src inExpSum inMax",
)
def softmax_flash_v2(
    dst: Region,
    sum: Region,
    max: Region,
    src: Region,
    exp_max: Region,
    in_sum: Region,
    in_max: Region,
    tiling: Any = None,
    temp_buffer: Region | None = None,
    is_update: bool = False,
    reduce_max: Region | None = None,
    **named: Any,
) -> None:
    """One block of FlashAttention-2: exp(x - max), with the running sum and maximum of each row."""

    def updated(valid: Array, x: Array, old_total: Array, old_top: Array) -> tuple[Array, ...]:
        powers, total, top = _exponentials(valid, x, old_top)
        shrink = np.exp(old_top - top)
        return powers, shrink * old_total + total, top, shrink, valid.max(1, keepdims=True)

    rows = _Rows(src, tiling, **named)
    writes, reads = [rows.whole(dst), rows.blocks(sum), rows.blocks(max)], [rows.valid(src), rows.whole(src)]
    if is_update:
        writes += [rows.blocks(each) for each in (exp_max, reduce_max) if each is not None]
        reads += [rows.firsts(in_sum), rows.firsts(in_max)]
    formula = updated if is_update else _exponentials
    evaluate(formula, writes, reads, temp_buffer, reach=Reach((0, 2, 3)), in_place=True)


@library_call(
    "SoftmaxFlash",
    f"<T, {REUSE}, {BASIC}, S>(Local<T> dst, Local<S> sum, Local<S> max, Local<T> src, Local<T> exp_max, "
    f"Local<S> in_sum, Local<S> in_max, {TEMP}|, {_TILING}, bool is_update = false, {_SHAPES})",
    support=chips(also="310P Kirin"),
    work=(2, 1),
    roles="unpadded src inSum inMax",
)
def softmax_flash(
    dst: Region,
    sum: Region,
    max: Region,
    src: Region,
    exp_max: Region,
    in_sum: Region,
    in_max: Region,
    tiling: Any = None,
    is_update: bool = False,
    temp_buffer: Region | None = None,
    **named: Any,
) -> None:
    """One block of the first FlashAttention, which divides by the running sum at once."""

    def formula(valid: Array, x: Array, old_total: Any = 0, old_top: Any = -np.inf) -> tuple[Array, ...]:
        powers, total, top = _exponentials(valid, x, old_top)
        earlier = np.exp(old_top - top) * old_total
        return powers / (earlier + total), earlier + total, top, earlier / (earlier + total)

    rows = _Rows(src, tiling, **named)
    writes = [rows.whole(dst), *map(rows.blocks, (sum, max, exp_max)[: 2 + is_update])]
    reads = [rows.valid(src), rows.whole(src), *map(rows.firsts, (in_sum, in_max) * is_update)]
    evaluate(formula, writes, reads, temp_buffer, reach=Reach((0, 2, 3)), in_place=True)


@library_call(
    "AdjustSoftMaxRes",
    f"<T, S, {_NZ}, uint8_t is_packed = 0>(Local<T> dst, Local<S> max, uint32_t bits, T value, "
    "SoftMaxShapeInfo shape_info) -> bool",
    support=chips(also="310P Kirin", exact=True),
    roles="dst max",
)
def adjust_softmax_res(
    dst: Region, max: Region, bits: int, value: float, shape_info: SoftMaxShapeInfo, is_packed: int = 0, **named: Any
) -> bool:
    """Fills each row whose maximum has these bits with a value. Gives whether there was such a row."""

    def formula(old: Array, filler: float, tops: Array) -> Array:
        found[:] = tops == sought
        return np.where(found, filler, old)

    require_tensors(max)
    rows = _Rows(dst, None, shape_info, config=SoftmaxConfig(mode=SoftmaxMode(int(bool(is_packed)))), **named)
    sought = max.dtype.decode(np.array([bits], np.uint32).view(max.dtype.storage))[0]
    found = np.zeros((rows.count, 1), bool)
    evaluate(formula, [rows.whole(dst)], [rows.whole(dst), float(value), rows.firsts(max)], chooser=2, in_place=True)
    return bool(found.any())


@library_call(
    "SoftmaxGrad",
    f"<T, {REUSE}, {_NZ}>(Local<T> dst, Local<T> grad, Local<T> src, {TEMP}|, {_TILING}, "
    f"bool is_front = false, {_SHAPES})",
    support=_MOST,
    work=(4, 1),
    roles="unpaddedGrad unpadded grad src",
)
def softmax_grad(
    dst: Region,
    grad: Region,
    src: Region,
    tiling: Any = None,
    is_front: bool = False,
    temp_buffer: Region | None = None,
    **named: Any,
) -> None:
    """The gradient of softmax: (grad - the row's sum of grad * src) * src. With `is_front`, that sum alone."""

    def formula(valid_grad: Array, valid: Array, *whole: Array) -> Array:
        total = (valid_grad * valid).sum(1, keepdims=True)
        return np.asarray((whole[0] - total) * whole[1] if whole else total)

    rows = _Rows(src, tiling, **named)
    reads = [rows.valid(grad), rows.valid(src), *[rows.whole(grad), rows.whole(src)] * (not is_front)]
    write = rows.blocks(dst) if is_front else rows.whole(dst)
    evaluate(formula, [write], reads, temp_buffer, reach=Reach((0, 1)), in_place=True)


@library_call(
    "SoftmaxGradFront",
    f"<T, {BASIC}, {_NZ}>(Local<T> dst, Local<T> grad, Local<T> src, {_ENDING})",
    support=_MOST,
    work=(4, 1),
)
def softmax_grad_front(dst: Region, grad: Region, src: Region, tiling: Any = None, **named: Any) -> None:
    """Each row's sum of grad * src."""
    softmax_grad.__wrapped__(dst, grad, src, tiling, True, **named)  # type: ignore[attr-defined]


@record
class SoftMaxParams(NamedTuple):
    src_m: U32 = 0
    src_k: U32 = 0
    ori_src_m: U32 = 0
    ori_src_k: U32 = 0
    loop_cnt: U32 = 1
    split_mean_cnt: U32 = 8
    alpha: float = 0.9375


_PARTS, _LANES = 8, 64  # of a row for its local means, and of a repeat


def _local_means(x: Array) -> Array:
    """Only in a row of 512 are they the means of its parts: the vendor adds all later repeats lane by lane."""
    head, rest = np.split(x, [_PARTS * _LANES], axis=1)
    lanes = head.reshape(len(x), _LANES, _PARTS).sum(2) + rest.reshape(len(x), -1, _LANES).sum(1)
    return np.asarray(lanes.reshape(len(x), _PARTS, -1).sum(2) / (x.shape[1] // _PARTS))


@library_call(
    "SoftmaxFlashV3",
    f"<T, S, bool is_update = false, {REUSE}, {BASIC}, bool _nz = false, {CONFIG}>(Local<T> dst, Local<S> mean, "
    "Local<S> sum, Local<S> max, Local<T> src, Local<T> exp_max, Local<S> in_mean, Local<S> in_sum, Local<S> in_max, "
    f"{TEMP}|, tiling::SoftMaxTiling _tiling, SoftMaxParams params)",
    support=chips("f16", also=""),
    work=(2, 1),
    roles="src src inMean inExpSum inMax",
)
def softmax_flash_v3(
    dst: Region,
    mean: Region,
    sum: Region,
    max: Region,
    src: Region,
    exp_max: Region,
    in_mean: Region,
    in_sum: Region,
    in_max: Region,
    params: SoftMaxParams,
    temp_buffer: Region | None = None,
    is_update: bool = False,
) -> None:
    """One block of PASA attention: SoftmaxFlashV2 of rows that are shifted by their running and local means."""

    def formula(
        _row: Array, x: Array, old_mean: Any = 0, old_total: Any = 0, old_top: Any = -np.inf
    ) -> tuple[Array, ...]:
        local, weight = _local_means(x), params.alpha / (1 - params.alpha)
        whole = local.mean(1, keepdims=True)
        x = x - np.repeat((whole - local) * weight, rows.width // _PARTS, axis=1)
        running = (whole + old_mean * (params.loop_cnt - 1)) / params.loop_cnt if is_update else whole
        x, old_top = x + (whole - running) * weight, old_top + (old_mean - running) * weight
        powers, total, top = _exponentials(x, x, old_top)
        return powers, running, np.exp(old_top - top) * old_total + total, top, np.exp(old_top - top)

    rows = _Rows(src, None, SoftMaxShapeInfo(params.src_m, params.src_k, params.src_m, params.src_k))
    require_range("split_mean_cnt", params.split_mean_cnt, _PARTS, _PARTS)
    require_range("loop_cnt", params.loop_cnt, int(is_update), 2**32 - 1)
    if rows.width < _PARTS * _LANES or rows.width % _LANES or params.alpha == 1:
        raise fault(_("a row must have a multiple of 64 elements, and at least 512. alpha must not be 1."))
    writes = [rows.whole(dst), *map(rows.blocks, [mean, sum, max, *[exp_max] * is_update])]
    reads = [rows.valid(src), rows.whole(src), *map(rows.firsts, [in_mean, in_sum, in_max] * is_update)]
    evaluate(formula, writes, reads, temp_buffer, reach=Reach((0, 2, 3, 4)), in_place=True)
