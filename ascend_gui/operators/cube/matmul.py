"""Matmul, as a kernel: tiles of A go through L1 as NZ, and meet tiles of B in Mmad."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.cube.load3d import buffer_format
from ascend_gui.emulator.machine.core import Device, current_core
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.cube.staging import (
    cores_for,
    filling_l1,
    format_problems,
    layout_for,
    local,
    logical_layout,
    reformat,
    staged,
    tiles,
    workspace,
    written_shape,
)
from ascend_gui.operators.cube.strips import K_BLOCKS, LEFT_ADDRESS, TILE
from ascend_gui.operators.cube.tiles import (
    LONGEST_STRIDE,
    Product,
    accumulator,
    bias_problems,
    load_fractals,
    product_error,
)
from ascend_gui.operators.declaration import Case, Operator, Slot
from ascend_gui.operators.vector.tiling import own_share
from ascend_gui.tensors.layouts import FORMATS, FRACTAL_ROWS, Layout
from ascend_gui.tensors.shapes import Shape, format_shape, round_up

_MATRIX_FORMATS = ("ND", "DN", "FRACTAL_ZZ", "FRACTAL_ZN", *(name for name in FORMATS if "NZ" in name))


def _constraints(case: Case) -> Iterator[Problem]:
    a, b = case.inputs[:2]
    for operand in (a, b, *case.outputs):
        yield from format_problems(operand, _MATRIX_FORMATS)
    left, right = logical_layout(a).shape, logical_layout(b).shape
    if len(left) < 2 or len(right) != 2 or left[-1] != right[0] or not all(left + right):
        message = _("Matmul takes [..., M, K] and [K, N] with no empty axis, not {left} and {right}.")
        yield Problem(message.format(left=format_shape(left), right=format_shape(right)), (*b.path, "shape"))
        return
    if a.dtype.bits == 4 and left[-1] % 2:
        yield Problem(_("K must be even for int4, so that each row starts a byte."), (*a.path, "shape"))
    yield from bias_problems(case, right[1])


def _logical_shape(case: Case) -> Shape:
    left, right = (logical_layout(operand).shape for operand in case.inputs[:2])
    return (*left[:-1], right[1])


def _load_a(a: Region, width: int, rows: range, l0a: Region, depth: range) -> None:
    l1, c0, height = local("L1", a.dtype, LEFT_ADDRESS), a.dtype.per_block, round_up(len(rows), FRACTAL_ROWS)
    length, pitch = (count // (2 if a.dtype.bits == 4 else 1) for count in (len(depth), width))  # int4 counts bytes
    with filling_l1():
        for some in tiles(range(len(rows)), TILE if pitch <= LONGEST_STRIDE else 1):
            params = asc.Nd2NzParams(1, len(some), length, 0, min(pitch, LONGEST_STRIDE), height, 1, 0)
            asc.data_copy(l1[some.start * c0 :], a[(rows.start + some.start) * width + depth.start :], params)
    down, across = height // FRACTAL_ROWS, -(-len(depth) // c0)  # in fractals
    if buffer_format(current_core().chip) == "FRACTAL_NZ":
        load_fractals(l0a, l1, asc.LoadData2DParams(0, down * across, 1))
        return
    for band in range(down):
        load_fractals(l0a[band * across * FRACTAL_ROWS * c0 :], l1, asc.LoadData2DParams(band, across, down))


def _run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    left, right = (logical_layout(operand) for operand in case.inputs[:2])
    a = staged(device, inputs[0], left, Layout.plain(left.shape))
    b = staged(device, inputs[1], right, Layout.of("FRACTAL_ZN", right.shape, inputs[1].dtype.per_block))
    k, n = right.shape
    written, row_major = layout_for(case.outputs[0], _logical_shape(case)), Layout.plain(_logical_shape(case))
    c, bands = workspace(outputs[0], written, row_major), tiles(range(math.prod(left.shape[:-1])), TILE)
    depths = tiles(range(k), K_BLOCKS * a.dtype.per_block)
    product = Product(b, inputs[2] if inputs[2:] else None, n, depths, accumulator(case, device.chip))

    def kernel() -> Iterator[None]:
        for rows in own_share(bands):
            yield from product.compute(c[rows.start * n :], len(rows), a.dtype, partial(_load_a, a, k, rows))

    yield from device.launch(cores_for(device, bands), kernel)
    reformat(device, outputs[0], written, c, row_major)


OPERATORS = [
    Operator(
        name="Matmul",
        summary=N_("Multiplies two matrices on the cube, and adds a bias to each row."),
        inputs=(Slot("a", shape=(32, 64)), Slot("b", shape=(64, 48)), Slot("bias", "float32", (48,), optional=True)),
        outputs=(Slot("c", "float32", (32, 48)),),
        attrs=(),
        constraints=_constraints,
        output_shapes=lambda case: [written_shape(case.outputs[0], _logical_shape(case))],
        chip_error=product_error,
        run=_run,
    )
]
