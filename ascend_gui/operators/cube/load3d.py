"""Load3D as an operator: a window of one image's img2col matrix, as a matrix or as the buffer's bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.cube.img2col import Taps
from ascend_gui.emulator.instructions.cube.load3d import (
    LIMITS,
    buffer_format,
    buffer_layout,
    load_warnings,
    needs_transpose,
    placement,
    window_errors,
)
from ascend_gui.emulator.instructions.cube.support import window_error
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Strided
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.cube.attrs import (
    FILTER_LIMITS,
    GEOMETRY_ATTRS,
    PADDING_ATTRS,
    geometry_of,
    padding_of,
    setter_error,
    shared_problems,
)
from ascend_gui.operators.cube.staging import (
    cores_for,
    format_problems,
    image_problems,
    layout_for,
    local,
    logical_layout,
    staged,
    written_shape,
)
from ascend_gui.operators.cube.strips import ImageLoader, Strips
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.framework import dump_tensor
from ascend_gui.operators.vector.tiling import own_share
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import FRACTAL_ROWS, Layout, find_format
from ascend_gui.tensors.shapes import Shape, round_up

_OUTPUT_FORMATS = ("ND", "FRACTAL_ZZ", "FRACTAL_NZ", "FRACTAL_ZN")


def window_of(case: Case) -> Taps:
    attrs = case.attrs
    geometry = geometry_of(case, attrs["filterH"], attrs["filterW"], attrs["channelSize"])
    rows, columns = (
        range(start, start + length if length else whole)
        for start, length, whole in (
            (attrs["mStartPt"], attrs["mExtension"], geometry.rows),
            (attrs["kStartPt"], attrs["kExtension"], geometry.columns),
        )
    )
    return Taps(geometry, rows, columns)


def buffer_of(case: Case) -> str:
    return "L0B" if _format(case) == "FRACTAL_ZN" else "L0A"


def is_transposed(case: Case) -> bool:
    return case.attrs["enTranspose"] and buffer_of(case) == "L0A"


def _format(case: Case) -> str:
    return find_format(case.outputs[0].format) or ""


def _constraints(case: Case) -> Iterator[Problem]:
    (image,), (matrix,) = case.inputs, case.outputs
    if problems := [*image_problems(image), *format_problems(matrix, _OUTPUT_FORMATS), *shared_problems(case)]:
        yield from problems
        return
    if matrix.dtype is not image.dtype:
        message = _("{name} must have the dtype of {first}, {dtype}.")
        yield Problem(message.format(name=matrix.name, first=image.name, dtype=image.dtype), (*matrix.path, "dtype"))
    elif matrix.layout and matrix.layout.storage[-1] != image.dtype.per_block:
        message = _("In L0A and L0B a fractal of {dtype} is 16 × {c0}.")
        yield Problem(message.format(dtype=image.dtype, c0=image.dtype.per_block), (*matrix.path, "shape"))
    images, channels, *_plane = logical_layout(image).shape
    if images != 1:
        yield Problem(_("Load3D takes one image, so N must be 1."), (*image.path, "shape"))
    geometry, rows, columns = window = window_of(case)
    if geometry.channels > (most := round_up(channels, geometry.c0)):
        message = _("channelSize is more than the {count} channels that {name} has in L1.")
        yield case.attr_problem("channelSize", message.format(count=most, name=image.name))
    if broken := [case.attr_problem(*error) for error in window_errors(window, image.dtype)]:
        yield from broken
        return
    for axis, part, whole, unit in (
        ("m", rows, geometry.rows, FRACTAL_ROWS),
        ("k", columns, geometry.columns, geometry.c0),
    ):
        if part.start >= whole or part.stop > round_up(whole, unit):
            name = f"{axis}StartPt" if part.start >= whole else f"{axis}Extension"
            message = _("{name} takes the load window past the matrix, which is {rows} × {columns}.")
            yield case.attr_problem(name, message.format(name=name, rows=geometry.rows, columns=geometry.columns))


def logical_shape(case: Case) -> Shape:
    geometry, rows, columns = window_of(case)
    if _format(case) == "ND":
        return (len(columns), len(rows)) if is_transposed(case) else (len(rows), len(columns))
    return buffer_layout(_format(case), len(rows), len(columns), geometry.c0, transposed=is_transposed(case)).shape


def _within_matrix(window: Taps) -> tuple[range, range]:
    geometry, rows, columns = window
    return range(rows.start, min(rows.stop, geometry.rows)), range(columns.start, min(columns.stop, geometry.columns))


def _defined_part(case: Case) -> Layout | None:
    rows, columns = map(len, _within_matrix(window_of(case)))
    written = layout_for(case.outputs[0], logical_shape(case))
    shape = (columns, rows) if is_transposed(case) else (rows, columns)
    return None if shape == written.shape else replace(written, shape=shape)


def _chip_error(case: Case, chip: Chip) -> str | None:
    dtype, geometry, name = case.inputs[0].dtype, window_of(case).geometry, _format(case)
    if chip_error := setter_error(case, chip) or window_error(
        chip, dtype, buffer_of(case), geometry.channels, transposed=is_transposed(case)
    ):
        return chip_error
    if name in ("FRACTAL_ZZ", "FRACTAL_NZ") and name != buffer_format(chip):
        return _("L0A on {chip} holds {held}, not {format}.").format(
            chip=chip.name, held=buffer_format(chip), format=name
        )
    return Strips.plan(geometry, dtype, chip).chip_error(chip)


def _run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    chip, dtype, buffer, transposed = device.chip, case.inputs[0].dtype, buffer_of(case), is_transposed(case)
    geometry, all_rows, all_columns = window = window_of(case)
    given, written = logical_layout(case.inputs[0]), layout_for(case.outputs[0], logical_shape(case))
    in_l1 = Layout.of("NC1HWC0", given.shape, geometry.c0)
    image, strips = staged(device, inputs[0], given, in_l1), Strips.plan(geometry, dtype, chip)
    real_rows, real_columns = _within_matrix(window)
    bands = strips.row_tiles(real_rows)
    for note in _notes(case, chip, window, is_cut=(real_rows, real_columns) != (all_rows, all_columns)):
        device.note(NoteKind.ASSUMED, note)

    def kernel() -> Iterator[None]:
        loader, l0 = ImageLoader(strips, image, in_l1.size, padding_of(case)), local(buffer, dtype)
        for rows in own_share(bands):
            for columns in strips.column_tiles(real_columns):
                loader.load(0, rows, l0, columns, transposed=transposed or needs_transpose(chip, buffer))
                box = [_shifted(rows, -all_rows.start), _shifted(columns, -all_columns.start)]
                target = Strided.of(written, box[::-1]).transposed if transposed else Strided.of(written, box)
                loaded = round_up(len(rows), FRACTAL_ROWS), round_up(len(columns), geometry.c0)
                down, across = placement(chip, buffer, *loaded, geometry.c0, transposed=transposed).axes
                source = Strided((down._replace(length=len(rows)), across._replace(length=len(columns))))
                asc.pipe_barrier(asc.PipeID.PIPE_MTE1)
                dump_tensor(Access(outputs[0], target), Access(l0, source))
                yield

    yield from device.launch(cores_for(device, bands), kernel)


def _shifted(part: range, by: int) -> range:
    return range(part.start + by, part.stop + by)


def _notes(case: Case, chip: Chip, window: Taps, *, is_cut: bool) -> Iterator[str]:
    """Warnings about the config's own window. The kernel cannot give them, since it rounds tiles up to fractals."""
    rows = window.rows if case.attrs["mExtension"] else range(window.rows.start, window.rows.start + FRACTAL_ROWS)
    columns = window.columns if case.attrs["kExtension"] else range(window.geometry.c0)
    yield from load_warnings(Taps(window.geometry, rows, columns), case.inputs[0].dtype, chip)
    if is_cut:
        yield _("No page defines the rows past M or the columns past K, so they are neither written nor compared.")
    if case.attrs["enTranspose"] and buffer_of(case) == "L0B":
        yield _("A load to L0B ignores enTranspose: it always writes ZN.")


def _padded_outputs(case: Case) -> Array:
    (geometry, rows, columns), layout = window_of(case), layout_for(case.outputs[0], logical_shape(case))
    touched = geometry.gather(np.zeros(geometry.channels * geometry.pixels, bool), rows, columns, True)
    touched = touched.T if is_transposed(case) else touched
    return layout.to_storage(np.pad(touched, ((0, 0), (0, layout.shape[1] - touched.shape[1]))))


OPERATORS = [
    Operator(
        name="Load3D",
        summary=N_("Unfolds an image into its img2col matrix, padding as it goes."),
        inputs=(Slot("fmap", shape=(1, 16, 4, 4), format="NCHW"),),
        outputs=(Slot("matrix", shape=(16, 16)),),
        attrs=(
            Attr("filterH", "int", 1, N_("Rows of the filter."), FILTER_LIMITS),
            Attr("filterW", "int", 1, N_("Columns of the filter."), FILTER_LIMITS),
            *GEOMETRY_ATTRS,
            Attr("channelSize", "int", None, N_("Channels to load. Absent: all, rounded up to C0."), (1, 65535)),
            Attr("mStartPt", "int", 0, N_("The first row of the load window."), LIMITS["m_start_pt"]),
            Attr("kStartPt", "int", 0, N_("The first column of the load window."), LIMITS["k_start_pt"]),
            Attr("mExtension", "int", None, N_("Rows of the load window. Absent: all the rest."), (1, 65535)),
            Attr("kExtension", "int", None, N_("Columns of the load window. Absent: all the rest."), (1, 65535)),
            Attr("enTranspose", "bool", False, N_("Transposes the load window on its way to L0A.")),
            *PADDING_ATTRS,
        ),
        constraints=_constraints,
        output_shapes=lambda case: [written_shape(case.outputs[0], logical_shape(case))],
        chip_error=_chip_error,
        run=_run,
        padded_outputs=_padded_outputs,
        exact=True,
        defined_part=_defined_part,
    )
]
