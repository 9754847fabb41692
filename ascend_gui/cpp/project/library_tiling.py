"""Answers the host functions of the high-level library: sizes of work space, and tilings."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from ascend_gui.cpp.project.host_calls import host_call
from ascend_gui.emulator.catalog import all_instructions
from ascend_gui.emulator.library.declaring import LibraryCall
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.i18n import N_, _
from ascend_gui.tensors.dtypes import BLOCK_BYTES
from ascend_gui.tensors.shapes import round_up

_REPEAT_BYTES = 256
_NOT_CANNS = N_("The library's work sizes and tilings are valid here, but may not be CANN's numbers.")
Shape = Sequence[int]


def _factor(device: Device, name: str, given: list[Any]) -> tuple[int, int]:
    """A call's work space as a multiple of its source, and the bytes of an element."""
    device.note(NoteKind.INFO, _(_NOT_CANNS))
    size = next((each for each in given if type(each) is int and each in (1, 2, 4, 8)), 4)
    calls = (each for each in all_instructions() if isinstance(each, LibraryCall))
    factors = (each.work_factor(size) for each in calls if name.lower() in map(str.lower, each.cpp_names))
    return max(next(factors, 0), 1), size


@host_call("WorkFactor")
def work_factor(device: Device, name: str, given: list[Any]) -> tuple[int, int]:
    return _factor(device, name, given[:-2])[0], 0


@host_call("WorkSizes")
def work_sizes(device: Device, name: str, given: list[Any]) -> tuple[int, int]:
    """The most that the call can use, and the least that it needs."""
    factor, size = _factor(device, name, given)
    count = prod(next((each for each in given if isinstance(each, list)), []))
    return factor * round_up(max(count * size, 1), _REPEAT_BYTES), factor * _REPEAT_BYTES


@host_call("SortWork")
def sort_work(device: Device, name: str, given: list[int]) -> int:
    """The 310P sorts proposals of 8 fields. Later chips sort pairs of 8 bytes, and Concat does nothing."""
    count, size = given
    return 8 * count * (size if device.chip.family == "310P" else name == "Sort")


def _softmax(shape: Shape, size: int, *_rest: Any) -> Shape:
    rows, columns, block = prod(shape[:-1]), shape[-1], BLOCK_BYTES // size
    return (rows, columns, rows * columns, rows, block, rows * block) * 2 + (1, 0, 0, 0)


def _layer_norm(shape: Shape, *_rest: Any) -> Shape:
    """Of [A, R], or of [B, S, H] and the H without padding."""
    return shape if len(shape) == 2 else (*shape[:3], shape[-1], prod(shape[:3]), prod(shape[:2]))


def _group_norm(shape: Shape, _work: int, size: int, _reuse: bool, groups: int) -> Shape:
    count, channels, area = *shape[:2], prod(shape[2:])
    padded = round_up(area, BLOCK_BYTES // size)
    return count, channels, area, groups, channels // groups, padded, channels // groups * padded


_LEADING_FIELDS: dict[str, Callable[..., Shape]] = {  # of the struct that each function fills; the others stay 0
    **dict.fromkeys(
        [
            f"{name}TilingFunc"
            for name in ("SoftMax", "LogSoftMax", "SoftMaxFlash", "SoftMaxFlashV2", "SoftMaxFlashV3", "SoftMaxGrad")
        ],
        _softmax,
    ),
    **dict.fromkeys(["GetLayerNormNDTilingInfo", "GetLayerNormNDTillingInfo"], _layer_norm),
    **dict.fromkeys(["GetRmsNormTilingInfo", "GetDeepNormTilingInfo"], lambda shape, used, *_rest: (*shape, used[-1])),
    "GetBatchNormNDTilingInfo": lambda shape, used, *_rest: (used[0], prod(shape[1:])),
    "GetGroupNormNDTilingInfo": _group_norm,
    "PadTilingFunc": lambda shape, used, *_rest: (*shape, used[-1]),
    **dict.fromkeys(
        ["UnPadTilingFunc", "GetTransposeTilingInfo", "GetConfusionTransposeTilingInfo"], lambda shape, *_rest: shape
    ),
    **dict.fromkeys(
        ["GetLayerNormGradNDTilingInfo", "GetLayerNormGradBetaNDTilingInfo"], lambda shape, work, *_rest: (work, *shape)
    ),
    "TopKTilingFunc": lambda inner, rows, *_rest: (4 * inner, inner * rows, 2 * inner),
}


@host_call("LibraryTiling")
def library_tiling(device: Device, name: str, given: list[Any]) -> bytes:
    device.note(NoteKind.INFO, _(_NOT_CANNS))
    return np.array(_LEADING_FIELDS[name](*given), np.uint32).tobytes()
