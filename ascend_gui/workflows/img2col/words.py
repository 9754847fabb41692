"""What the preview says: formulas with their numbers, where a cell comes from, and the matching Ascend C."""

import math
from collections.abc import Iterator
from dataclasses import asdict

from ascend_gui.emulator.cube.geometry import PAD, Sweep, Taps
from ascend_gui.emulator.cube.load3d import LoadData3DParamsV2, needs_transpose
from ascend_gui.emulator.cube.padding import PadValue, format_number, format_register, pad_doubts
from ascend_gui.emulator.cube.strided import L0_BYTES, round_up
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.operators.cube_strips import TILE, Strips
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.workflows.img2col.grid import Choice, Focus, short_number
from ascend_gui.workflows.img2col.scene import Scene
from ascend_gui.workflows.img2col.sheets import Buffer

_CPP_TYPES = {
    "float16": "half",
    "float32": "float",
    "int4": "AscendC::int4b_t",
    "float8_e4m3fn": "fp8_e4m3fn_t",
    "float8_e5m2": "fp8_e5m2_t",
}
_MOST_LISTED = 6


def cpp_type(dtype: DType) -> str:
    return _CPP_TYPES.get(dtype.name, f"{dtype.name}_t")


def formulas(scene: Scene) -> list[str]:
    geometry, rows, columns = scene.window
    down, across, (groups, spare) = geometry.down, geometry.across, divmod(geometry.channels, geometry.c0)
    factors = (geometry.channels, down.taps, across.taps) if spare else (groups, down.taps, across.taps, geometry.c0)
    size = _window_bytes(scene)
    window = _("Load window: m = {rows}, k = {columns}; {size:,} of the {limit:,} bytes of {buffer}")
    if size > L0_BYTES:
        window = _("Load window: m = {rows}, k = {columns}; {size:,} bytes, so {buffer} takes it in tiles")
    return [
        f"Ho = {_stops(down)}",
        f"Wo = {_stops(across)}",
        f"M = {down.stops}·{across.stops} = {geometry.rows}",
        f"K = {'·'.join(map(str, factors))} = {geometry.columns}",
        window.format(rows=_span(rows), columns=_span(columns), size=size, limit=L0_BYTES, buffer=scene.buffer),
    ]


def _window_bytes(scene: Scene) -> int:
    return scene.dtype.nbytes(Buffer(scene, Choice()).layout.size)


def _stops(sweep: Sweep) -> str:
    reach = sweep.taps if sweep.dilation == 1 else f"{sweep.dilation}·({sweep.taps} − 1) − 1"
    return f"({sweep.size} + {sweep.before} + {sweep.after} − {reach}) / {sweep.stride} + 1 = {sweep.stops}"


def _span(part: range) -> str:
    return f"{short_number(part.start)}…{short_number(part[-1])}"


def register_words(scene: Scene) -> tuple[str, str]:
    """What the register holds, and what that pads with."""
    held = format_register(scene.padding.bits)
    register = _("→ register {bits} →") if scene.padding.winner else _("is never called → register {bits} →")
    return register.format(bits=held), _("pads with {value}").format(value=short_number(scene.pad))


def remarks(scene: Scene) -> list[str]:
    winner = scene.padding.winner
    if winner:
        return pad_doubts(winner, scene.dtype, scene.chip)
    return [
        _("Nothing sets the padding register. A TPipe clears it on the 950, A2, A3 and 310B; elsewhere it is unknown.")
    ]


def explanation(scene: Scene, choice: Choice, focus: Focus) -> str:
    if focus.pixel:
        return _of_pixel(scene, choice, *focus.pixel)
    if focus.m is None:
        return _("Hover over a pixel, a cell or a row's label to see what it is linked to.")
    return _of_row(scene, choice, focus.m) if focus.k is None else _of_cell(scene, choice, focus.m, focus.k)


def _of_cell(scene: Scene, choice: Choice, m: int, k: int) -> str:
    geometry = scene.geometry
    (ho, wo), (channel, kh, kw) = divmod(m, geometry.across.stops), map(int, geometry.tap(k))
    h, w = geometry.down.at(ho, kh), geometry.across.at(wo, kw)
    value, kind = scene.cells(choice.image, m, k)
    if kind == PAD:
        origin = _("outside the image, so the pad value, {value}")
    elif channel >= scene.sources[0].shape[1]:
        origin = _("a filler channel, so {value}")
    else:
        origin = "{name}[{position}] = {value}"
    origin = origin.format(
        name=scene.case.inputs[0].name,
        position=f"{choice.image}, {channel}, {h}, {w}",
        value=short_number(value.item(), 7),
    )
    sums = f"c = {channel}, h = {_pixel_sum(geometry.down, ho, kh)}, w = {_pixel_sum(geometry.across, wo, kw)}"
    places = [] if kind == PAD else [_byte("L1", int(geometry.offset(m, k)) * scene.dtype.bits // 8)]
    if (address := Buffer(scene, choice).address(m, k)) is None:
        places.append(_("outside the load window"))
    elif _window_bytes(scene) <= L0_BYTES:
        places.append(_byte(scene.buffer, address))
    return f"matrix[{m}, {k}] ← {sums}: {origin}" + (f" ({' → '.join(places)})" if places else "")


def _byte(memory: str, address: int) -> str:
    return _("{memory} byte {address:,}").format(memory=memory, address=address)


def _pixel_sum(sweep: Sweep, stop: int, tap: int) -> str:
    step = tap if sweep.dilation == 1 else f"{tap}·{sweep.dilation}"
    return f"{stop}·{sweep.stride} + {step} − {sweep.before} = {short_number(sweep.at(stop, tap))}"


def _of_row(scene: Scene, choice: Choice, m: int) -> str:
    down, across = scene.geometry.down, scene.geometry.across
    ho, wo = divmod(m, across.stops)
    h, w = (range(sweep.at(stop, 0), sweep.at(stop, 0) + sweep.reach) for sweep, stop in ((down, ho), (across, wo)))
    words = _("Row m = {ho}·{width} + {wo} = {m} is the window over h = {h}, w = {w}.")
    words = words.format(ho=ho, width=across.stops, wo=wo, m=m, h=_span(h), w=_span(w))
    if not scene.is_convolution:
        return words
    total, bias = scene.outputs(choice.image, choice.kernel, m).item(), scene.bias(choice.kernel)
    result = _("Its {count} products and the bias {bias} give {total}.")
    result = result if scene.sources[2:] else _("Its {count} products add up to {total}.")
    numbers = {"bias": short_number(bias, 7), "total": short_number(total, 7)}
    return join_sentences(words, result.format(count=scene.geometry.columns, **numbers))


def _of_pixel(scene: Scene, choice: Choice, h: int, w: int) -> str:
    value, kind = scene.pixels(choice.image, choice.channel, h, w)
    subject = _("The padding at h = {h}, w = {w}") if kind == PAD else "{name}[{image}, {channel}, {h}, {w}] = {value}"
    subject = subject.format(
        name=scene.case.inputs[0].name,
        **choice._asdict(),
        h=short_number(h),
        w=short_number(w),
        value=short_number(value.item(), 7),
    )
    if not (copies := sorted(scene.geometry.copies(choice.channel, h, w))):
        return _("{pixel} lies under no filter tap, so nothing copies it.").format(pixel=subject)
    cells = " ".join(f"[{m}, {k}]" for m, k in copies[:_MOST_LISTED]) + (" …" if copies[_MOST_LISTED:] else "")
    words = ngettext("{pixel} goes to {count} cell: {cells}", "{pixel} goes to {count} cells: {cells}", len(copies))
    return words.format(pixel=subject, count=len(copies), cells=cells)


def ascend_c(scene: Scene) -> str:
    """The load as C++. No text of the config's goes into it."""
    return "\n".join(_code_lines(scene)) + "\n"


def _code_lines(scene: Scene) -> Iterator[str]:
    (field, setter, is_set_padding), element = scene.padding, cpp_type(scene.dtype)
    geometry, rows, columns = scene.window
    attrs = scene.case.attrs
    window = Taps(
        geometry,
        rows if attrs.get("mExtension") else range(rows.start, rows.start + round_up(len(rows), FRACTAL_ROWS)),
        columns if attrs.get("kExtension") else range(columns.start, round_up(columns.stop, geometry.c0)),
    )
    strips = Strips.plan(geometry, scene.dtype, scene.chip)
    is_split = strips.stops < geometry.down.stops or strips.groups * geometry.c0 < geometry.channels
    if strips.groups and (_window_bytes(scene) > L0_BYTES or is_split):
        first_rows = strips.row_tiles(rows[:TILE])[0]
        channel, line, window = strips.piece(first_rows, strips.column_tiles(columns)[0])
        yield "// " + _(
            "One load cannot take it all. This first tile has the image in L1 from channel {channel}, row {row}."
        ).format(channel=channel, row=line)
    transposed = scene.is_transposed or needs_transpose(scene.chip, scene.buffer)
    yield f"AscendC::LoadData3DParamsV2<{element}> params;"
    for name, value in asdict(LoadData3DParamsV2.of(window, transposed=transposed)).items():
        first, *rest = name.split("_")
        member = f"params.{first}{''.join(map(str.capitalize, rest))}"
        if name == "pad_list":
            sides = "left", "right", "top", "bottom"
            yield from (f"{member}[{index}] = {value[index]};  // {side}" for index, side in enumerate(sides))
        elif name == "pad_value":
            yield f"{member} = {_literal(field)};"
        elif value is not False:
            yield f"{member} = {str(value).lower()};"
    if setter:
        yield f"AscendC::SetLoadDataPaddingValue({_literal(setter)});"
    yield f"static constexpr AscendC::IsResetLoad3dConfig CONFIG = {{true, {str(is_set_padding).lower()}}};"
    side = "a" if scene.buffer == "L0A" else "b"
    yield f"AscendC::LoadData<{element}, CONFIG>({side}2Local, {side}1Local, params);"


def _literal(value: PadValue) -> str:
    number = repr(value.number) if math.isfinite(value.number) else format_number(value.number).upper()
    return f"({cpp_type(value.dtype)}){number.replace('INF', 'INFINITY')}"
