"""What the preview says: formulas with their numbers, and where a cell comes from."""

import numpy as np

from ascend_gui.emulator.instructions.cube.fractals import L0_BYTES
from ascend_gui.emulator.instructions.cube.img2col import PAD, Sweep
from ascend_gui.emulator.instructions.cube.padding import format_register, pad_warnings
from ascend_gui.i18n import _, join_sentences, ngettext
from ascend_gui.presenters.img2col.grid import Focus, ShownPlanes
from ascend_gui.presenters.img2col.load_grids import Buffer
from ascend_gui.presenters.img2col.scene import Scene
from ascend_gui.tensors.text import short_number

_MOST_LISTED = 6


def formulas(scene: Scene) -> list[str]:
    geometry, rows, columns = scene.window
    down, across = geometry.down, geometry.across
    groups, spare = divmod(geometry.channels, geometry.c0)
    factors = (geometry.channels, down.taps, across.taps) if spare else (groups, down.taps, across.taps, geometry.c0)
    buffer = Buffer(scene, ShownPlanes())
    window = _("Load window: m = {rows}, k = {columns}; {size:,} of the {limit:,} bytes of {buffer}")
    if not buffer.fits:
        window = _("Load window: m = {rows}, k = {columns}; {size:,} bytes, so {buffer} takes it in tiles")
    return [
        f"Ho = {_stops(down)}",
        f"Wo = {_stops(across)}",
        f"M = {down.stops}·{across.stops} = {geometry.rows}",
        f"K = {'·'.join(map(str, factors))} = {geometry.columns}",
        window.format(rows=_span(rows), columns=_span(columns), size=buffer.bytes, limit=L0_BYTES, buffer=scene.buffer),
    ]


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
        return pad_warnings(winner, scene.dtype, scene.chip)
    return [
        _("Nothing sets the padding register. A TPipe clears it on the 950, A2, A3 and 310B; elsewhere it is unknown.")
    ]


def explanation(scene: Scene, choice: ShownPlanes, focus: Focus) -> str:
    if focus.pixel:
        return _of_pixel(scene, choice, *focus.pixel)
    if focus.m is None:
        return _("Hover over a pixel, a cell or a row's label to see what it is linked to.")
    return _of_row(scene, choice, focus.m) if focus.k is None else _of_cell(scene, choice, focus.m, focus.k)


def _of_cell(scene: Scene, choice: ShownPlanes, m: int, k: int) -> str:
    geometry = scene.geometry
    ho, wo = divmod(m, geometry.across.stops)
    channel, kh, kw = map(int, geometry.tap(k))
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
    buffer = Buffer(scene, choice)
    if (address := buffer.address(m, k)) is None:
        places.append(_("outside the load window"))
    elif buffer.fits:
        places.append(_byte(scene.buffer, address))
    return f"matrix[{m}, {k}] ← {sums}: {origin}" + (f" ({' → '.join(places)})" if places else "")


def _byte(memory: str, address: int) -> str:
    return _("{memory} byte {address:,}").format(memory=memory, address=address)


def _pixel_sum(sweep: Sweep, stop: int, tap: int) -> str:
    step = tap if sweep.dilation == 1 else f"{tap}·{sweep.dilation}"
    return f"{stop}·{sweep.stride} + {step} − {sweep.before} = {short_number(sweep.at(stop, tap))}"


def _of_row(scene: Scene, choice: ShownPlanes, m: int) -> str:
    down, across = scene.geometry.down, scene.geometry.across
    ho, wo = divmod(m, across.stops)
    h, w = (range(sweep.at(stop, 0), sweep.at(stop, 0) + sweep.reach) for sweep, stop in ((down, ho), (across, wo)))
    words = _("Row m = {ho}·{width} + {wo} = {m} is the window over h = {h}, w = {w}.")
    words = words.format(ho=ho, width=across.stops, wo=wo, m=m, h=_span(h), w=_span(w))
    if not scene.is_convolution:
        return words
    total = scene.outputs(choice.image, choice.kernel, np.array([ho]), np.array([wo])).item()
    result = _("Its {count} products and the bias {bias} give {total}.")
    result = result if scene.has_bias else _("Its {count} products add up to {total}.")
    numbers = {"bias": short_number(scene.bias(choice.kernel), 7), "total": short_number(total, 7)}
    return join_sentences(words, result.format(count=scene.geometry.columns, **numbers))


def _of_pixel(scene: Scene, choice: ShownPlanes, channel: int, h: int, w: int) -> str:
    value, kind = scene.pixels(choice.image, channel, h, w)
    subject = _("The padding at h = {h}, w = {w}") if kind == PAD else "{name}[{image}, {channel}, {h}, {w}] = {value}"
    subject = subject.format(
        name=scene.case.inputs[0].name,
        image=choice.image,
        channel=channel,
        h=short_number(h),
        w=short_number(w),
        value=short_number(value.item(), 7),
    )
    if not (copies := sorted(scene.geometry.copies(channel, h, w))):
        return _("{pixel} lies under no filter tap, so nothing copies it.").format(pixel=subject)
    cells = " ".join(f"[{m}, {k}]" for m, k in copies[:_MOST_LISTED]) + (" …" if copies[_MOST_LISTED:] else "")
    words = ngettext("{pixel} goes to {count} cell: {cells}", "{pixel} goes to {count} cells: {cells}", len(copies))
    return words.format(pixel=subject, count=len(copies), cells=cells)
