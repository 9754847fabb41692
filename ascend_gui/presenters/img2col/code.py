"""The preview's load as Ascend C."""

import math
from collections.abc import Iterator
from dataclasses import asdict

from ascend_gui.emulator.instructions.cube.img2col import Taps
from ascend_gui.emulator.instructions.cube.load3d import LoadData3DParamsV2, needs_transpose
from ascend_gui.emulator.instructions.cube.load3d_forms import LoadData3DParamsV1
from ascend_gui.emulator.instructions.cube.padding import PadValue, format_number
from ascend_gui.emulator.instructions.cube.support import has_only_v1
from ascend_gui.emulator.machine.overloads import camel_case
from ascend_gui.i18n import _
from ascend_gui.operators.cube.strips import TILE, Strips
from ascend_gui.presenters.cpp_text import cpp_type, cpp_value
from ascend_gui.presenters.img2col.grid import ShownPlanes
from ascend_gui.presenters.img2col.load_grids import Buffer
from ascend_gui.presenters.img2col.scene import SIDES, Scene
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up


def ascend_c(scene: Scene) -> str:
    """The code holds only numbers and known names, never text from the config."""
    return "\n".join(_lines(scene)) + "\n"


def _lines(scene: Scene) -> Iterator[str]:
    field, setter, is_set_padding = scene.padding
    element, window = cpp_type(scene.dtype), _whole_window(scene)
    geometry, rows, columns = scene.window
    strips = Strips.plan(geometry, scene.dtype, scene.chip)
    is_split = strips.stops < geometry.down.stops or strips.groups * geometry.c0 < geometry.channels
    if strips.groups and (is_split or not Buffer(scene, ShownPlanes()).fits):
        channel, row, window = strips.piece(strips.row_tiles(rows[:TILE])[0], strips.column_tiles(columns)[0])
        note = _("One load cannot take it all. This first tile has the image in L1 from channel {channel}, row {row}.")
        yield "// " + note.format(channel=channel, row=row)
    transposed = scene.is_transposed or needs_transpose(scene.chip, scene.buffer)
    is_v1 = has_only_v1(scene.chip)
    params = LoadData3DParamsV1.of(window) if is_v1 else LoadData3DParamsV2.of(window, transposed=transposed)
    yield f"AscendC::{type(params).__name__}<{element}> params;"
    for name, value in asdict(params).items():
        member = f"params.{camel_case(name)}"
        if name == "pad_list":
            yield from (f"{member}[{index}] = {value[index]};  // {side}" for index, side in enumerate(SIDES))
        elif name == "pad_value":
            yield f"{member} = {_literal(field)};"
        elif value is not False and not name.startswith("left_top"):
            yield f"{member} = {cpp_value(value)};"
    if setter:
        yield f"AscendC::SetLoadDataPaddingValue({_literal(setter)});"
    yield f"static constexpr AscendC::IsResetLoad3dConfig CONFIG = {{true, {cpp_value(is_set_padding)}}};"
    side = "a" if scene.buffer == "L0A" else "b"
    call = f"AscendC::LoadData<{element}, CONFIG>({side}2Local{{}}, {side}1Local, params);"
    yield from _loop_over_rows(window, call) if is_v1 else [call.format("")]


def _loop_over_rows(window: Taps, call: str) -> Iterator[str]:
    """Load3Dv1 takes 16 rows at a time, and finds them by the corner of the first one's window."""
    geometry, rows, columns = window
    down, across = geometry.down, geometry.across
    yield f"for (int row = {rows.start}; row < {rows.stop}; row += {FRACTAL_ROWS}) {{"
    for name, sign, axis in (("H", "/", down), ("W", "%", across)):
        terms = f" * {axis.stride}" * (axis.stride > 1) + f" - {axis.before}" * (axis.before > 0)
        yield f"    params.leftTop{name} = row {sign} {across.stops}{terms};"
    offset = f"{f'(row - {rows.start})' if rows.start else 'row'} * {round_up(len(columns), geometry.c0)}"
    yield "    " + call.format(f"[{offset}]")
    yield "}"


def _whole_window(scene: Scene) -> Taps:
    """An extension that the config leaves open takes whole fractals."""
    geometry, rows, columns = scene.window
    if not scene.case.attrs.get("mExtension"):
        rows = range(rows.start, rows.start + round_up(len(rows), FRACTAL_ROWS))
    if not scene.case.attrs.get("kExtension"):
        columns = range(columns.start, round_up(columns.stop, geometry.c0))
    return Taps(geometry, rows, columns)


def _literal(value: PadValue) -> str:
    number = repr(value.number) if math.isfinite(value.number) else format_number(value.number).upper()
    return f"({cpp_type(value.dtype)}){number.replace('INF', 'INFINITY')}"
