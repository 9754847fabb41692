"""Conv2D, as a kernel: Load3D unfolds the image, and Mmad multiplies that by the weights."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.cube.img2col import Taps
from ascend_gui.emulator.instructions.cube.load3d import window_errors
from ascend_gui.emulator.instructions.cube.support import window_error
from ascend_gui.emulator.machine.chips import Chip
from ascend_gui.emulator.machine.core import Device
from ascend_gui.emulator.machine.memory import Region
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
    IMAGE_FORMATS,
    cores_for,
    format_problems,
    image_problems,
    layout_for,
    logical_layout,
    reformat,
    staged,
    workspace,
    written_shape,
)
from ascend_gui.operators.cube.strips import ImageLoader, Strips
from ascend_gui.operators.cube.tiles import Product, accumulator, bias_problems, product_error
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.vector.tiling import own_share
from ascend_gui.tensors.dtypes import Array
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import Shape, round_up

_WEIGHT_FORMATS = ("NCHW", "NHWC", "HWCN", "FRACTAL_Z", "ND")


def window_of(case: Case) -> Taps:
    """The Load3D window that covers the whole img2col matrix of one image."""
    geometry = geometry_of(case, *logical_layout(case.inputs[1]).shape[2:])
    return Taps(geometry, range(geometry.rows), range(geometry.columns))


def _constraints(case: Case) -> Iterator[Problem]:
    image, weights = case.inputs[:2]
    if problems := [
        *image_problems(image),
        *image_problems(weights, _WEIGHT_FORMATS),
        *format_problems(case.outputs[0], IMAGE_FORMATS),
        *shared_problems(case),
    ]:
        yield from problems
        return
    given, kernels, shape_path = logical_layout(image), logical_layout(weights), (*weights.path, "shape")
    channels = kernels.shape[1]  # NC1HWC0 in storage form counts its filler too
    if given.shape[1] not in (channels, round_up(channels, image.dtype.per_block) if image.layout else channels):
        message = _("{image} has {count} channels, but {weights} is for {other}.")
        yield Problem(
            message.format(image=image.name, count=given.shape[1], weights=weights.name, other=channels),
            shape_path,
        )
    for name, size in zip(("filterH", "filterW"), kernels.shape[2:], strict=True):
        if case.attrs[name] not in (None, size):
            message = _("{name} must be {size}, as in the shape of {weights}.")
            yield case.attr_problem(name, message.format(name=name, size=size, weights=weights.name))
        elif size > FILTER_LIMITS[1]:
            message = _("{name} must be from {low} to {high}.")
            yield Problem(message.format(name=name, low=FILTER_LIMITS[0], high=FILTER_LIMITS[1]), shape_path)
    for _name, error in window_errors(window_of(case), image.dtype):
        yield Problem(error, shape_path)
    yield from bias_problems(case, kernels.shape[0])


def logical_shape(case: Case) -> Shape:
    geometry = window_of(case).geometry
    images, kernels = (logical_layout(operand).shape[0] for operand in case.inputs[:2])
    return images, kernels, geometry.down.stops, geometry.across.stops


def _chip_error(case: Case, chip: Chip) -> str | None:
    dtype = case.inputs[0].dtype
    return (
        setter_error(case, chip)
        or window_error(chip, dtype, "L0A", dtype.per_block)
        or product_error(case, chip)
        or Strips.plan(window_of(case).geometry, dtype, chip).chip_error(chip)
    )


def _run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    geometry, all_rows, all_columns = window_of(case)
    given, kernels = (logical_layout(operand) for operand in case.inputs[:2])
    in_l1, dtype = Layout.of("NC1HWC0", given.shape, geometry.c0), inputs[0].dtype
    images = staged(device, inputs[0], given, in_l1)
    weights = staged(device, inputs[1], kernels, Layout.of("FRACTAL_Z", kernels.shape, geometry.c0))
    count, n, *_plane = shape = logical_shape(case)
    written, by_pixel = layout_for(case.outputs[0], shape), Layout.permuted("NHWC", shape)
    result, strips = workspace(outputs[0], written, by_pixel), Strips.plan(geometry, dtype, device.chip)
    bias = inputs[2] if inputs[2:] else None
    product = Product(weights, bias, n, strips.column_tiles(all_columns), accumulator(case, device.chip))
    bands = [(image, rows) for image in range(count) for rows in strips.row_tiles(all_rows)]

    def kernel() -> Iterator[None]:
        loader = ImageLoader(strips, images, in_l1.size // count, padding_of(case))
        for image, rows in own_share(bands):
            out = result[(image * geometry.rows + rows.start) * n :]
            yield from product.compute(out, len(rows), dtype, partial(loader.load, image, rows))

    yield from device.launch(cores_for(device, bands), kernel)
    reformat(device, outputs[0], written, result, by_pixel)


def _padded_outputs(case: Case) -> Array:
    geometry, layout = window_of(case).geometry, layout_for(case.outputs[0], logical_shape(case))
    ho, wo = np.ogrid[: geometry.down.stops, : geometry.across.stops]
    touched = geometry.down.touches_padding(ho) | geometry.across.touches_padding(wo)
    return layout.to_storage(np.broadcast_to(touched, layout.shape))


OPERATORS = [
    Operator(
        name="Conv2D",
        summary=N_("Convolves images with (Cout, Cin, Kh, Kw) weights, by img2col and a matrix product."),
        inputs=(
            Slot("fmap", shape=(1, 16, 6, 6), format="NCHW"),
            Slot("weights", shape=(16, 16, 3, 3), format="NCHW"),
            Slot("bias", "float32", (16,), optional=True),
        ),
        outputs=(Slot("y", "float32", (1, 16, 4, 4), "NCHW"),),
        attrs=(
            Attr("filterH", "int", None, N_("Rows of the filter. Absent: as in the weights."), FILTER_LIMITS),
            Attr("filterW", "int", None, N_("Columns of the filter. Absent: as in the weights."), FILTER_LIMITS),
            *GEOMETRY_ATTRS,
            *PADDING_ATTRS,
        ),
        constraints=_constraints,
        output_shapes=lambda case: [written_shape(case.outputs[0], logical_shape(case))],
        chip_error=_chip_error,
        run=_run,
        padded_outputs=_padded_outputs,
    )
]
