"""Add, as a kernel: copy a tile in, add, copy it out."""

import math
from collections.abc import Iterator, Sequence

from ascend_gui import asc
from ascend_gui.config.problems import Problem
from ascend_gui.emulator.chips import Chip
from ascend_gui.emulator.core import Device, current_core
from ascend_gui.emulator.memory import Region
from ascend_gui.emulator.vector import ADD_DTYPES
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.tensors.dtypes import BLOCK_BYTES

_OPERANDS = ("dst", "src0", "src1")
_STRIDES = (
    *(
        Attr(f"{name}BlkStride", "int", 1, N_("Blocks from the start of one block to the next."), (0, 255))
        for name in _OPERANDS
    ),
    *(
        Attr(f"{name}RepStride", "int", 8, N_("Blocks from the start of one repeat to the next."), (0, 255))
        for name in _OPERANDS
    ),
)


def _is_masked(case: Case) -> bool:
    return any(case.attrs["mask"] or ())


def _constraints(case: Case) -> Iterator[Problem]:
    first = case.inputs[0]
    for operand in (*case.inputs, *case.outputs):
        if operand.dtype is not first.dtype:
            message = _("{name} must have the dtype of {first}, {dtype}.")
            yield Problem(
                message.format(name=operand.name, first=first.name, dtype=first.dtype),
                (*operand.path, "dtype"),
            )
    if case.inputs[1].shape != first.shape:
        yield Problem(_("The inputs must have one shape."), (*case.inputs[1].path, "shape"))
    if len(case.attrs["mask"] or ()) > 2:
        yield case.attr_problem("mask", _("mask is one count of lanes or two 64-bit words."))
    if (case.attrs["calCount"] or 0) > (size := math.prod(first.shape)):
        yield case.attr_problem(
            "calCount", _("calCount is more than the {size:,} elements there are.").format(size=size)
        )


def _refusal(case: Case, chip: Chip) -> str | None:
    dtype = case.inputs[0].dtype
    if dtype.name not in ADD_DTYPES[chip.family]:
        return _("Add on {chip} does not take {dtype}.").format(chip=chip.name, dtype=dtype)
    if _is_masked(case) and dtype.nbytes(math.prod(case.inputs[0].shape)) > _tile_bytes(chip):
        message = _("The mask form is one instruction, and its operands do not fit the {size:,} bytes of UB on {chip}.")
        return message.format(size=chip.ub_bytes, chip=chip.name)
    return None


def _tile_bytes(chip: Chip) -> int:
    return chip.ub_bytes // len(_OPERANDS) // BLOCK_BYTES * BLOCK_BYTES


def _run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
    (x, y), (z,) = inputs, outputs
    mask, dtype = case.attrs["mask"], z.dtype
    count = math.prod(case.outputs[0].shape) if case.attrs["calCount"] is None else case.attrs["calCount"]
    tile_bytes = _tile_bytes(device.chip)
    tile = tile_bytes // dtype.sizeof()
    tiles = -(-z.size // tile)
    if mask is not None and not _is_masked(case):
        device.note(_("Assumed: an empty or all-zero mask selects the count form. On the chip it selects no lane."))

    def kernel() -> Iterator[None]:
        index, cores = asc.get_block_idx(), asc.get_block_num()
        for start in range(tiles * index // cores * tile, tiles * (index + 1) // cores * tile, tile):
            length = min(tile, z.size - start)
            x_local, y_local, z_local = (
                Region(current_core().memory("UB"), dtype, i * tile_bytes, length) for i in range(3)
            )
            z_local.forget()
            asc.data_copy(x_local, x[start:], length)
            asc.data_copy(y_local, y[start:], length)
            if _is_masked(case):
                strides = asc.BinaryRepeatParams(*(case.attrs[stride.name] for stride in _STRIDES))
                asc.add(
                    z_local,
                    x_local,
                    y_local,
                    mask[0] if len(mask) == 1 else mask,
                    case.attrs["repeatTimes"],
                    strides,
                )
            else:
                asc.add(z_local, x_local, y_local, max(0, min(length, count - start)))
            asc.data_copy(z[start:], z_local, length)
            yield

    return device.launch(min(tiles, device.chip.vector_cores), kernel)


OPERATORS = [
    Operator(
        name="Add",
        summary=N_("Adds two tensors element by element."),
        inputs=(Slot("x"), Slot("y")),
        outputs=(Slot("z"),),
        attrs=(
            Attr("calCount", "int", None, N_("How many elements to compute. Absent: all."), (0, 2**31 - 1)),
            Attr(
                "mask",
                "list_int",
                None,
                N_("Lanes to compute: [count] or [low bits, high bits]."),
                (0, 2**64 - 1),
            ),
            Attr("repeatTimes", "int", 1, N_("Repeats of 256 bytes, in the mask form."), (0, 255)),
            *_STRIDES,
        ),
        constraints=_constraints,
        output_shapes=lambda case: [case.inputs[0].shape],
        refusal=_refusal,
        run=_run,
    )
]
