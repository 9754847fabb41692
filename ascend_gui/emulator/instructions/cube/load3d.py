"""Load3Dv2: copies one window of an image's img2col matrix from L1 to L0A or L0B."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import require_load_operands
from ascend_gui.emulator.instructions.cube.img2col import Img2col, Sweep, Taps
from ascend_gui.emulator.instructions.cube.padding import FmatrixMode, PadValue, pad_element, padding_for_load
from ascend_gui.emulator.instructions.cube.settings import LoadDataRepeatParam
from ascend_gui.emulator.instructions.cube.support import (
    LOAD3D,
    PADDING,
    absence,
    load3d_error,
)
from ascend_gui.emulator.machine.checks import refuse, require_limits, require_range, require_type
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import CPP_RECORDS, PUBLIC, U8, U16, CppRecord, Element, instruction, public
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Listed, Span, Strided, offsets
from ascend_gui.emulator.machine.registers import Fmatrix
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import UINT8, Array, DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout
from ascend_gui.tensors.shapes import round_up

LIMITS = {
    **dict.fromkeys(("l1_h", "l1_w", "m_start_pt"), (0, 32767)),
    **dict.fromkeys(("channel_size", "k_extension", "m_extension", "k_start_pt"), (0, 65535)),
    **dict.fromkeys(("stride_w", "stride_h"), (1, 63)),
    **dict.fromkeys(("filter_w", "filter_h"), (0, 255)),
    **dict.fromkeys(("dilation_filter_w", "dilation_filter_h"), (1, 255)),
    **dict.fromkeys(("filter_size_w", "filter_size_h", "f_matrix_ctrl"), (0, 1)),
}
_ONCE = LoadDataRepeatParam()
_SPARE_CHANNELS = {32: (0, 4), 16: (0, 4, 8), 8: (0, 4, 8, 16), 4: (0, 8, 16, 32)}  # by the element's bits


@public
class IsResetLoad3dConfig(NamedTuple):
    """Whether a load first writes its own fields to the registers."""

    is_set_fmatrix: bool = True
    is_set_padding: bool = True


DEFAULT_CONFIG = PUBLIC["IS_RESER_LOAD3D_DEFAULT_CONFIG"] = IsResetLoad3dConfig()  # the vendor's spelling


@public
@dataclass
class LoadData3DParamsV2:
    pad_list: Annotated[Sequence[int], "uint8_t[4]"] = (0, 0, 0, 0)  # left, right, top, bottom
    l1_h: U16 = 1
    l1_w: U16 = 1
    channel_size: U16 = 1
    k_extension: U16 = 1
    m_extension: U16 = 1
    k_start_pt: U16 = 0
    m_start_pt: U16 = 0
    stride_w: U8 = 1
    stride_h: U8 = 1
    filter_w: U8 = 1
    filter_h: U8 = 1
    dilation_filter_w: U8 = 1
    dilation_filter_h: U8 = 1
    en_transpose: bool = False
    pad_value: Element = 0
    filter_size_w: bool = False  # adds 256 to filter_w
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False

    @classmethod
    def of(cls, window: Taps, pad_value: float = 0, *, transposed: bool = False) -> "LoadData3DParamsV2":
        geometry, rows, columns = window
        down, across = geometry.down, geometry.across
        return cls(
            pad_list=(across.before, across.after, down.before, down.after),
            l1_h=down.size,
            l1_w=across.size,
            channel_size=geometry.channels,
            k_extension=len(columns),
            m_extension=len(rows),
            k_start_pt=columns.start,
            m_start_pt=rows.start,
            stride_w=across.stride,
            stride_h=down.stride,
            filter_w=across.taps % 256,
            filter_h=down.taps % 256,
            dilation_filter_w=across.dilation,
            dilation_filter_h=down.dilation,
            en_transpose=transposed,
            pad_value=pad_value,
            filter_size_w=across.taps > 255,
            filter_size_h=down.taps > 255,
        )


_GEOMETRY = (
    "pad_list l1_h l1_w channel_size k_extension m_extension k_start_pt m_start_pt stride_w stride_h filter_w filter_h "
    "dilation_filter_w dilation_filter_h en_transpose _1 pad_value"
)
CPP_RECORDS[IsResetLoad3dConfig] = CppRecord(names={"is_set_fmatrix": "isSetFMatrix"})
CPP_RECORDS[LoadData3DParamsV2] = CppRecord(
    [_GEOMETRY, f"{_GEOMETRY} filter_size_w filter_size_h f_matrix_ctrl"],
    defaults=dict.fromkeys(("l1_h", "l1_w", "channel_size", "k_extension", "m_extension"), 0),
    members="bool enSmallK = false;",
)


@instruction(
    "SetFmatrix", Pipe.S, "(uint16_t l1_h, uint16_t l1_w, uint8_t[4] pad_list, FmatrixMode mode)", support=PADDING
)
def set_fmatrix(l1_h: int, l1_w: int, pad_list: Sequence[int], mode: FmatrixMode = FmatrixMode.FMATRIX_LEFT) -> None:
    """Sets the image size and the padding that Load3D uses."""
    core = current_core()
    if not PADDING.takes(core.chip.family):
        refuse(absence("SetFmatrix", core.chip))
    require_range("mode", mode, 0, len(FmatrixMode) - 1)
    if mode and core.chip.family == "310P":
        refuse(absence("FMATRIX_RIGHT", core.chip))
    require_range("l1_h", l1_h, 1, 32767)
    require_range("l1_w", l1_w, 1, 32767)
    _write_fmatrix(core, l1_h, l1_w, pad_list, mode)
    core.issue((), (), l1_h, l1_w, tuple(pad_list), mode)


def _write_fmatrix(core: Core, height: int, width: int, pad_list: Sequence[int], mode: int) -> None:
    pads = tuple(pad_list) if isinstance(pad_list, Iterable) else ()
    if len(pads) != 4 or not all(isinstance(pad, int | np.integer) and 0 <= pad <= 255 for pad in pads):
        refuse(_("padList is four numbers from 0 to 255: left, right, top, bottom."))
    core.registers.fmatrix[mode] = Fmatrix(int(height), int(width), tuple(map(int, pads)))


def window_errors(window: Taps, dtype: DType) -> Iterator[tuple[str, str]]:
    """The documented rules that a load breaks: the C++ name of the wrong field, and a message."""
    geometry, rows, columns = window
    for name, sweep in (("filterH", geometry.down), ("filterW", geometry.across)):
        if sweep.stops < 1:
            message = _("With its dilation, {name} spans {reach} pixels, but the padded image has only {size}.")
            yield name, message.format(name=name, reach=sweep.reach, size=sweep.padded)
            return
    if geometry.channels % geometry.c0 not in (spare := _SPARE_CHANNELS.get(dtype.bits, (0,))):
        message = _("channelSize of {dtype} must leave {allowed} when divided by {c0}.")
        yield "channelSize", message.format(dtype=dtype, allowed=" / ".join(map(str, spare)), c0=geometry.c0)
    if columns.start % geometry.c0:
        yield "kStartPt", _("kStartPt must be a multiple of {c0}.").format(c0=geometry.c0)
    for name, part, whole, unit in (
        ("mExtension", rows, geometry.rows, FRACTAL_ROWS),
        ("kExtension", columns, geometry.columns, geometry.c0),
    ):
        is_free = name == "mExtension" and dtype.bits == 32
        if (part.stop - part.start) % unit and not is_free and part.stop <= round_up(whole, unit) - unit:
            message = _("{name} must be a multiple of {unit}, unless the window reaches the matrix's last fractal.")
            yield name, message.format(name=name, unit=unit)


def load_warnings(window: Taps, dtype: DType, chip: Chip) -> Iterator[str]:
    """Warnings about a load that the docs allow, or leave open, and that a device may still refuse."""
    geometry, rows, columns = window
    everything = chip.family == "950"
    checks_rows = everything or dtype.name in ("float16", "int8", "uint8", "int4")
    for name, value, unit, is_checked in (
        ("mStartPt", rows.start, FRACTAL_ROWS, checks_rows and chip.family in ("950", "A2", "310P")),
        ("mExtension", len(rows), FRACTAL_ROWS, checks_rows),
        ("kExtension", len(columns), geometry.c0, everything or dtype.name != "bfloat16"),
    ):
        if is_checked and value % unit:
            message = _("The docs allow this {name}, but a debug build demands a multiple of {unit}.")
            yield message.format(name=name, unit=unit)
    if geometry.channels > geometry.c0 and (spare := geometry.channels % geometry.c0):
        message = _("Assumed: the last {count} channels lie packed in L1, after the whole groups. No page says so.")
        yield message.format(count=spare)


def buffer_format(chip: Chip, buffer: str = "L0A") -> str:
    return "FRACTAL_ZN" if buffer == "L0B" else "FRACTAL_NZ" if chip.family == "950" else "FRACTAL_ZZ"


def needs_transpose(chip: Chip, buffer: str) -> bool:
    """The 950 spaces the fractals of L0B rightly only with enTranspose."""
    return buffer == "L0B" and chip.family == "950"


def buffer_layout(name: str, rows: int, columns: int, c0: int, *, transposed: bool) -> Layout:
    """How a window lies in a buffer of that format. A transposed one has the logical shape (columns, rows)."""
    if not transposed:
        return Layout.of(name, (rows, columns), c0)
    in_squares = name == "FRACTAL_ZZ" and round_up(rows, c0) < round_up(rows, FRACTAL_ROWS)
    return Layout.of(name, (columns, round_up(rows, FRACTAL_ROWS) if in_squares else rows), c0)


@lru_cache(maxsize=128)
def placement(chip: Chip, buffer: str, rows: int, columns: int, c0: int, *, transposed: bool) -> Strided:
    """Where each cell of a window lands. L0B is always ZN, whatever enTranspose says."""
    transposed = transposed and buffer == "L0A"
    layout = buffer_layout(buffer_format(chip, buffer), rows, columns, c0, transposed=transposed)
    if transposed:
        return Strided.of(layout, (range(columns), range(rows))).transposed
    return Strided.of(layout)


@instruction(
    "Load3D",
    Pipe.MTE1,
    "<T, IsResetLoad3dConfig config = IS_RESER_LOAD3D_DEFAULT_CONFIG>"
    "(Local<T> dst, Local<T> src, LoadData3DParamsV2<T> params)",
    traits=Trait.MOVES | Trait.FILLS,
    support=LOAD3D["L0A"],
    called_as="LoadData",
)
def load_3d(dst: Region, src: Region, params: LoadData3DParamsV2, config: IsResetLoad3dConfig) -> None:
    """Copies a window of an image's img2col matrix from L1 to L0A or L0B."""
    require_load_operands(dst, src, params, LoadData3DParamsV2)
    load_windows(dst, src, params, config, (params, config))


def read_registers(
    dst: Region, src: Region, params: LoadData3DParamsV2, config: IsResetLoad3dConfig
) -> tuple[Taps, Any]:
    """The window of a load and its raw pad value, after the load has set the registers that `config` names."""
    require_type("config", config, IsResetLoad3dConfig)
    core, dtype = current_core(), src.dtype
    if src.memory.name != "L1" or dst.memory.name not in ("L0A", "L0B"):
        refuse(_("it copies from L1 (A1 or B1) to L0A (A2) or L0B (B2)."))
    require_limits(params, LIMITS)
    if config.is_set_fmatrix:
        _write_fmatrix(core, params.l1_h, params.l1_w, params.pad_list, FmatrixMode.FMATRIX_LEFT)
    field = PadValue.field(params.pad_value, dtype) if config.is_set_padding else None
    refuse(field.value_error() if field else None)
    pad = pad_element(padding_for_load(core, dtype, field, params.f_matrix_ctrl), dtype)
    return _window(core, params, dtype.per_block), pad


def load_windows(
    dst: Region,
    src: Region,
    params: LoadData3DParamsV2,
    config: IsResetLoad3dConfig,
    arguments: tuple[object, ...],
    dst_stride: int | None = None,
) -> None:
    """Loads a window, or as many as SetLoadDataRepeat asked for, which join to one matrix."""
    core, dtype, buffer = current_core(), src.dtype, dst.memory.name
    if buffer in LOAD3D:
        refuse(load3d_error(core.chip, dtype, buffer, params.channel_size, transposed=params.en_transpose))
    window, pad = read_registers(dst, src, params, config)
    (geometry, rows, columns), repeat = window, core.registers.cube.get("repeat", _ONCE)
    if not (rows and columns and geometry.pixels and geometry.columns and repeat.repeat_time):
        core.note(NoteKind.PITFALL, _("A Load3D did nothing, because one of its sizes is 0."))
        core.issue((), (), *arguments)
        return
    for _field, error in window_errors(window, dtype):
        refuse(error)
    for warning in load_warnings(window, dtype, core.chip):
        core.note(NoteKind.ASSUMED, warning)
    axis, sizes, spans = repeat.repeat_mode, [len(rows), len(columns)], [rows, columns]
    unit = (FRACTAL_ROWS, geometry.c0)[axis]
    step, share = (
        repeat.repeat_stride * unit * (2 if axis and core.chip.family == "310B" else 1),
        round_up(sizes[axis], unit),
    )
    sizes[axis] += share * (repeat.repeat_time - 1)
    axes = list(_destination(core, buffer, params, sizes[0], sizes[1], geometry.c0, dst_stride).axes)
    for turn in range(repeat.repeat_time):
        axes[axis] = axes[axis]._replace(start=turn * share, length=len(spans[axis]))
        copy_window(Access(dst, Strided(tuple(axes))), src, Taps(geometry, *spans), pad, arguments, boundary_unit=1)
        spans[axis] = range(spans[axis].start + step, spans[axis].stop + step)


def copy_window(
    target: Access, src: Region, window: Taps, pad: Any, arguments: tuple[object, ...], *, boundary_unit: int
) -> None:
    core, (geometry, rows, columns) = current_core(), window
    read, image = Access(src, window), Access(src, Span(window.extent()))
    if 0 < (ring := core.registers.cube.get("boundary", 0) * boundary_unit) < image.end():
        require_range("boundary", ring, max(src.address + 1, 1024), src.memory.size)
        core.note(NoteKind.ASSUMED, _("Assumed: past the boundary, Load3D reads at the address modulo the boundary."))
        l1, first = Region(src.memory, UINT8, 0, ring).typed(src.dtype), src.address * 8 // src.dtype.bits
        read, image = (Access(l1, Listed((first + offsets(each.pattern)) % l1.size)) for each in (read, image))
    core.issue((target,), (read,), *arguments, flow=_UnlessPadding(window))
    defined = image.defined()
    if defined is not True or rows.stop > geometry.rows or columns.stop > geometry.columns:
        defined = geometry.gather(np.broadcast_to(defined, window.extent()), rows, columns, True)
    target.write(geometry.gather(image.read(), rows, columns, pad), defined)


@dataclass(frozen=True)
class _UnlessPadding:
    """The flow of a load: a cell comes from one pixel, or from none."""

    window: Taps

    def __call__(self, record: Record, write: int, position: int) -> list[Array]:
        copies = self.window.cell_offsets() >= 0
        return [np.arange(int(copies[position])) + np.count_nonzero(copies[:position])]


def _window(core: Core, params: LoadData3DParamsV2, c0: int) -> Taps:
    register = FmatrixMode(bool(params.f_matrix_ctrl))
    if not (fmatrix := core.registers.fmatrix.get(register)):
        raise fault(_("nothing has set {register}. Call set_fmatrix first.").format(register=register.name))
    left, right, top, bottom = fmatrix.pads
    more = 0 if core.chip.family == "310P" else 256
    taps_h, taps_w = params.filter_h + more * params.filter_size_h, params.filter_w + more * params.filter_size_w
    down = Sweep(fmatrix.height, top, bottom, taps_h, params.stride_h, params.dilation_filter_h)
    across = Sweep(fmatrix.width, left, right, taps_w, params.stride_w, params.dilation_filter_w)
    return Taps(
        Img2col(down, across, params.channel_size, c0),
        range(params.m_start_pt, params.m_start_pt + params.m_extension),
        range(params.k_start_pt, params.k_start_pt + params.k_extension),
    )


def _destination(
    core: Core, buffer: str, params: LoadData3DParamsV2, rows: int, columns: int, c0: int, dst_stride: int | None
) -> Strided:
    pattern = placement(core.chip, buffer, rows, columns, c0, transposed=params.en_transpose)
    if core.chip.family != "950":
        return pattern
    axes, spaced = list(pattern.axes), int(buffer == "L0A" and not params.en_transpose)
    if dst_stride is None:  # a plain load works it out
        dst_stride = -(-(params.k_extension if params.en_transpose else params.m_extension) // FRACTAL_ROWS)
        if not params.en_transpose and buffer == "L0B" and dst_stride * FRACTAL_ROWS * c0 != axes[spaced].jump:
            text = _("On the 950 a Load3D to L0B needs enTranspose, or its fractals are spaced by mExtension.")
            core.note(NoteKind.PITFALL, text)
    axes[spaced] = axes[spaced]._replace(jump=dst_stride * FRACTAL_ROWS * c0)
    return Strided(tuple(axes))
