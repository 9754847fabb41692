"""AIPP: a copy that crops an 8-bit image, converts its colours and its dtype, and pads it."""

from copy import deepcopy
from dataclasses import astuple, dataclass, field, fields, make_dataclass
from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from ascend_gui.emulator.instructions.cube.settings import setting
from ascend_gui.emulator.machine.checks import (
    checked_route,
    require_limits,
    require_range,
    require_record,
    require_support,
    require_tensors,
    require_type,
)
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, U8, U16, U32, CppRecord, Element, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Listed, Span
from ascend_gui.emulator.machine.support import Support
from ascend_gui.emulator.machine.trace import Record, length
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT16, INT8, UINT8, Array, DType

Half = Annotated[float, "half"]
I16 = Annotated[int, "int16_t"]
_SUPPORT = Support("b8 f16 | s8 f16 | b8 f16 | b8 f16 | |")
_COLOURS = 3
_PADDINGS: list[Any] = ["edge", "edge", "wrap", "symmetric"]  # NumPy's names, by mode. Mode 0 then stores constants


@public
class AippInputFormat(IntEnum):
    YUV420SP_U8 = 0
    XRGB8888_U8 = 1
    RGB888_U8 = 4
    YUV400_U8 = 9


def _record(name: str, *groups: tuple[str, Any, Any]) -> Any:
    """Each group has names, their type and their default. Most come once for each channel."""
    members = [(each, kind, field(default=default)) for names, kind, default in groups for each in names.split()]
    kind = make_dataclass(name, members)
    kind.__module__, CPP_RECORDS[kind] = __name__, CppRecord(is_aggregate=True)
    return public(kind)


def _each(prefix: str, count: int = _COLOURS) -> str:
    return " ".join(f"{prefix}{number}" for number in range(count))


AippPaddingParams = _record("AippPaddingParams", ("padding_mode", U32, 0), (_each("padding_value_ch", 4), Element, 0))
AippSwapParams = _record("AippSwapParams", ("is_swap_rb is_swap_uv is_swap_ax", bool, False))
AippSingleLineParams = _record("AippSingleLineParams", ("is_single_line_copy", bool, False))
AippDataTypeConvParams = _record(
    "AippDataTypeConvParams",
    (_each("dtc_mean_ch"), U8, 0),
    (_each("dtc_min_ch"), Half, 0),
    (_each("dtc_var_ch"), Half, 1),
    ("dtc_round_mode", U32, 0),
)
AippChannelPaddingParams = _record(
    "AippChannelPaddingParams", ("c_padding_mode", U32, 0), ("c_padding_value", Element, 0)
)
AippColorSpaceConvParams = _record(
    "AippColorSpaceConvParams",
    ("is_enable_csc", bool, False),
    (" ".join(_each(f"csc_matrix_r{row}_c") for row in range(_COLOURS)), I16, 0),
    (f"{_each('csc_bias_in_')} {_each('csc_bias_out_')}", U8, 0),
)
CPP_RECORDS[AippSwapParams] = CppRecord(
    names={each.name: f"isSwap{each.name[-2:].upper()}" for each in fields(AippSwapParams)}, is_aggregate=True
)


@public
@dataclass
class AippParams:
    dtype: DType  # of the result
    padding_params: Annotated[Any, "AippPaddingParams<T>"] = field(default_factory=AippPaddingParams)
    swap_params: Annotated[Any, "AippSwapParams"] = field(default_factory=AippSwapParams)
    single_line_params: Annotated[Any, "AippSingleLineParams"] = field(default_factory=AippSingleLineParams)
    dtc_params: Annotated[Any, "AippDataTypeConvParams"] = field(default_factory=AippDataTypeConvParams)
    c_padding_params: Annotated[Any, "AippChannelPaddingParams<T>"] = field(default_factory=AippChannelPaddingParams)
    csc_params: Annotated[Any, "AippColorSpaceConvParams"] = field(default_factory=AippColorSpaceConvParams)


@public
@dataclass
class LoadImageToLocalParams:
    """In pixels: the part to load, the width of the whole image, and the padding."""

    horiz_size: U16 = 2
    vert_size: U16 = 2
    horiz_start_pos: U16 = 0
    vert_start_pos: U16 = 0
    src_horiz_size: U16 = 2
    top_pad_size: U8 = 0
    bot_pad_size: U8 = 0
    left_pad_size: U16 = 0
    right_pad_size: U16 = 0
    sid: U8 = 0


_NAMES = [each.name for each in fields(LoadImageToLocalParams)]
_LIMITS = dict.fromkeys(_NAMES[:5], (0, 4095)) | dict.fromkeys(_NAMES[5:9], (0, 32)) | {"horiz_size": (2, 4095)}
CPP_RECORDS[AippParams] = CppRecord(is_aggregate=True)
CPP_RECORDS[LoadImageToLocalParams] = CppRecord([" ".join(_NAMES[:-1])], defaults=dict.fromkeys(_NAMES, 0))


@instruction(
    "SetAippFunctions",
    Pipe.S,
    *(
        f"<T, U>(Global<T> src0, {planes}AippInputFormat input_format, AippParams<U> config)"
        for planes in ("", "Global<T> src1, ")
    ),
    support=_SUPPORT,
)
def set_aipp_functions(src0: Region, *rest: Any, **named: Any) -> None:
    """Sets the image that LoadImageToLocal reads, and what is done to its pixels."""
    has_two = "src1" in named or (rest and isinstance(rest[0], Region))
    given: tuple[Any, ...] = rest if has_two else (None, *rest)
    _set_image(src0, *given, **named)


def _set_image(src0: Region, src1: Region | None, input_format: AippInputFormat, config: AippParams) -> None:
    require_tensors(*(planes := [each for each in (src0, src1) if each is not None]))
    require_type("input_format", input_format, AippInputFormat)
    require_record("config", config, AippParams)
    require_support(config.dtype)
    if input_format is AippInputFormat.YUV420SP_U8 and src1 is None:
        raise fault(_("YUV420SP needs a second tensor, for U and V."))
    require_range("padding_mode", config.padding_params.padding_mode, 0, len(_PADDINGS) - 1)
    (core := current_core()).issue((), (), *planes, input_format)
    kept = deepcopy(config, {id(config.dtype): config.dtype})  # dtypes are compared by identity
    core.registers.cube["image"] = [plane.typed(UINT8) for plane in planes], input_format, kept


@instruction(
    "LoadImageToLocal", Pipe.MTE2, "<T>(Local<T> dst, LoadImageToLocalParams load_data_params)", support=_SUPPORT
)
def load_image_to_local(dst: Region, load_data_params: LoadImageToLocalParams) -> None:
    """Loads a part of that image, as rows of pixels whose channels are padded to 4, or to a block."""
    core, p = current_core(), load_data_params
    planes, format, config = setting(core, "image", "SetAippFunctions")
    require_record("load_data_params", p, LoadImageToLocalParams)
    require_limits(p, _LIMITS)
    checked_route(dst, planes[0].typed(config.dtype), {("GM", "L1"), *[("GM", "UB")] * (core.chip.family == "950")})
    height, mode = (
        1 if config.single_line_params.is_single_line_copy else p.vert_size,
        config.padding_params.padding_mode,
    )
    require_range("vert_size", height, 1, 4095)
    if not mode:
        require_limits(p, dict.fromkeys(("top_pad_size", "bot_pad_size"), (0, 0)))
    elif mode > 1:
        text = _("Assumed: AIPP's padding mode {mode} pads as NumPy's “{name}” does.")
        core.note(NoteKind.ASSUMED, text.format(mode=mode, name=_PADDINGS[mode]))
    rows = np.pad(np.arange(height), (p.top_pad_size, p.bot_pad_size), _PADDINGS[mode])[:, None] + p.vert_start_pos
    columns = np.pad(np.arange(p.horiz_size), (p.left_pad_size, p.right_pad_size), _PADDINGS[mode]) + p.horiz_start_pos
    reads = _channels(planes, format, config.swap_params, rows, columns, p.src_horiz_size)
    width = 4 if config.c_padding_params.c_padding_mode else dst.dtype.per_block
    core.issue((write := Access(dst, Span(rows.size * columns.size * width)),), tuple(reads), p, flow=_same_pixel)
    pixels = np.full((rows.size, columns.size, width), config.c_padding_params.c_padding_value, np.float64)
    colours = _converted(np.stack([read.read() for read in reads], -1).astype(np.int64), config)
    pixels[..., : colours.shape[-1]] = colours
    real = np.ones(pixels.shape, bool)
    for read in reads:
        real[..., : colours.shape[-1]] &= np.asarray(read.defined())[..., None]
    if not mode:
        border = np.r_[: p.left_pad_size, p.left_pad_size + p.horiz_size : columns.size]
        pixels[:, border, :4], real[:, border] = astuple(config.padding_params)[1:], True
    write.write(dst.dtype.encode(pixels.ravel()), real.ravel())


def _channels(
    planes: list[Region], format: AippInputFormat, swaps: Any, rows: Array, columns: Array, pitch: int
) -> list[Access]:
    """A read for each channel of the pixels, after the swaps."""
    pixel = rows * pitch + columns
    if format is AippInputFormat.YUV400_U8:
        return [Access(planes[0], Listed(pixel))]
    if format is AippInputFormat.YUV420SP_U8:
        pair = rows // 2 * pitch + columns // 2 * 2  # four pixels share a U and a V
        chroma = [Access(planes[1], Listed(pair + at)) for at in ((1, 0) if swaps.is_swap_uv else (0, 1))]
        return [Access(planes[0], Listed(pixel)), *chroma]
    size, first = (4, int(swaps.is_swap_ax)) if format is AippInputFormat.XRGB8888_U8 else (_COLOURS, 0)
    order = range(_COLOURS)[:: -1 if swaps.is_swap_rb else 1]
    return [Access(planes[0], Listed(pixel * size + first + at)) for at in order]


def _converted(pixels: Array, config: AippParams) -> Array:
    is_enabled, *numbers = astuple(config.csc_params)
    if is_enabled:
        text = _("Assumed: AIPP converts colours as (matrix × (pixel - biasIn) >> 8) + biasOut, within 0 to 255.")
        current_core().note(NoteKind.ASSUMED, text)
        *matrix, before, after = np.reshape(numbers, (-1, _COLOURS))
        pixels = np.pad(pixels, [(0, 0), (0, 0), (0, _COLOURS - pixels.shape[-1])])
        pixels = (((pixels - before) @ np.transpose(matrix) >> 8) + after).clip(0, 255)
    mean, least, factor = np.reshape(astuple(config.dtc_params)[:-1], (-1, _COLOURS))[:, : pixels.shape[-1]]
    if config.dtype is FLOAT16:
        return np.asarray((pixels - mean - np.float16(least)).astype(np.float16) * np.float16(factor))
    return np.asarray((pixels - mean).clip(-128, 127)) if config.dtype is INT8 else pixels


def _same_pixel(record: Record, write: int, position: int) -> list[Array]:
    pixel, channel = divmod(position, length(record.writes[0].pattern) // length(record.reads[0].pattern))
    return [np.arange(pixel, pixel + (channel < _COLOURS))] * len(record.reads)
