"""Operators that fill, rearrange or copy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ascend_gui import asc
from ascend_gui.config.problem import Problem
from ascend_gui.emulator.instructions.copies import data_copy_pad
from ascend_gui.emulator.instructions.vector.transposes import transpose
from ascend_gui.emulator.machine.core import Device, current_core
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.i18n import N_, _
from ascend_gui.jobs import Job
from ascend_gui.operators.declaration import Attr, Case, Operator, Slot
from ascend_gui.operators.vector import attrs
from ascend_gui.operators.vector.attrs import FORM, extent, holding, vector_operator
from ascend_gui.operators.vector.elementwise import SCALAR
from ascend_gui.operators.vector.tiling import Plan, dry_run, note_storage_order, run_plan
from ascend_gui.tensors.dtypes import UINT32
from ascend_gui.tensors.shapes import Shape

_DST_STRIDES = attrs.strides("dst")
_BRCB_REPEATS = 252  # the most that keeps the next call's source on a block
_PERMUTATIONS = {("NCHW", "NHWC"): (0, 2, 3, 1), ("NHWC", "NCHW"): (0, 3, 1, 2)}


def _one_dtype(case: Case) -> Iterator[Problem]:
    return attrs.dtype_problems(case.inputs[0].dtype, *case.outputs)


def _filling(name: str, summary: str, value: Attr) -> Operator:
    def step(case: Case, dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        if name == "Duplicate":
            asc.duplicate(dst, case.attrs[value.name], *extent(case, count, _DST_STRIDES))
        else:
            asc.create_vec_index(dst, case.attrs[value.name] + start, *extent(case, count, _DST_STRIDES))

    return vector_operator(
        name,
        summary,
        [Slot("z", "float16" if name == "Duplicate" else "int32")],
        (value, *FORM, *_DST_STRIDES),
        lambda case: Plan(partial(step, case), case.outputs[0].size, [1]),
        lambda case: attrs.scalar_problems(case, value.name, case.outputs[0].dtype),
        lambda case: case.outputs[0].shape,
        exact=True,
    )


def _brcb_plan(case: Case) -> Plan:
    (source,), repeats = case.inputs, case.attrs["repeatTimes"]
    params, block = asc.BrcbRepeatParams(*attrs.values_of(case, _DST_STRIDES)), source.dtype.per_block

    def step(dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        for done in range(0, count, 8 * _BRCB_REPEATS):
            asc.brcb(
                dst[done * block], sources[0][done], min(-(-(count - done) // 8), _BRCB_REPEATS), asc.BrcbRepeatParams()
            )

    if repeats is None:
        return Plan(step, source.size, [1, block])
    return Plan(lambda dst, sources, start, count: asc.brcb(dst, sources[0], repeats, params))


def _brcb_constraints(case: Case) -> Iterator[Problem]:
    yield from _one_dtype(case)
    if case.attrs["repeatTimes"] is None and attrs.values_of(case, _DST_STRIDES) != [1, 8]:
        yield case.attr_problem("repeatTimes", _("These strides belong to one instruction. Give repeatTimes too."))


def _brcb_shape(case: Case) -> Shape:
    source, output = case.inputs[0], case.outputs[0]
    return holding(case, source.size * source.dtype.per_block if case.attrs["repeatTimes"] is None else output.size)


def _gather_plan(case: Case) -> Plan:
    def step(dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        asc.gather(dst, sources[0], sources[1], case.attrs["srcBaseAddr"], *extent(case, count, _DST_STRIDES[1:]))

    return Plan(step, case.inputs[1].size, [None, 1, 1])


def _permutation(case: Case) -> tuple[int, ...] | None:
    source, output = case.inputs[0], case.outputs[0]
    return _PERMUTATIONS.get((source.format.upper(), output.format.upper())) if len(source.shape) == 4 else None


def _transpose_plan(case: Case) -> Plan:
    source = case.inputs[0]

    def squares(dst: Region, sources: Sequence[Region], start: int, count: int) -> None:
        # Where the chip has it, one call takes all matrices but the first as 16 channels of 4 x 4.
        singly = count if count <= 4096 or current_core().chip.family in ("310B", "910") else 256
        for at in range(0, singly, 256):
            asc.transpose(dst[at], sources[0][at])
        if singly < count:
            rest = asc.TransposeParamsExt(count // 256 - 1, 16, 4, 4, asc.TransposeType.TRANSPOSE_NCHW2NHWC)
            transpose(dst[256], sources[0][256], None, rest)

    if not _permutation(case):
        return Plan(squares, source.size, [1, 1])
    sizes = dict(zip(source.format.upper(), source.shape, strict=True))
    kind = asc.TransposeType[f"TRANSPOSE_{source.format}2{case.outputs[0].format}".upper()]
    params = asc.TransposeParamsExt(sizes["N"], sizes["C"], sizes["H"], sizes["W"], kind)
    return Plan(lambda dst, sources, start, count: transpose(dst, sources[0], None, params))


def _transpose_constraints(case: Case) -> Iterator[Problem]:
    yield from _one_dtype(case)
    source = case.inputs[0]
    if not _permutation(case) and source.shape[-2:] != (16, 16) and source.shape[-1:] != (256,):
        message = _("Transpose takes 16 x 16 matrices, or turns the format NCHW into NHWC or back.")
        yield Problem(message, (*source.path, "shape"))


def _transpose_shape(case: Case) -> Shape:
    shape = case.inputs[0].shape
    return tuple(shape[axis] for axis in _permutation(case) or range(len(shape)))


def _of_size(region: Region, size: int) -> Region:
    """Memory comes in whole blocks. What this view reaches past `size` elements is an overrun."""
    view = region[0]
    view.declared = size
    return view


def _copying(name: str, summary: str, own_attrs: Sequence[Attr]) -> Operator:
    """Declare a copy operator. Its output is what the destination holds after the copy."""

    def instruction(case: Case, dst: Region, src: Region) -> None:
        count, length, *gaps = (case.attrs[key] for key in ("blockCount", "blockLen", "srcStride", "dstStride"))
        dst, src = (
            _of_size(region, operand.size) if name == "DataCopy" or region.memory.is_global else region  # Pad pads UB
            for region, operand in ((dst, case.outputs[0]), (src, case.inputs[0]))
        )
        if name == "DataCopy":
            asc.data_copy(
                dst, src, case.attrs["calCount"] if length is None else asc.DataCopyParams(count, length, *gaps)
            )
            return
        params = asc.DataCopyExtParams(
            count, src.dtype.nbytes(case.inputs[0].size) if length is None else length, *gaps
        )
        keys = "isPad", "leftPadding", "rightPadding", "paddingValue"
        pad = asc.DataCopyPadExtParams(src.dtype, *(case.attrs[key] for key in keys))
        data_copy_pad(dst, src, params, None if dst.memory.is_global else pad)

    def is_whole(case: Case) -> bool:
        return name == "DataCopy" and case.attrs["blockLen"] is None and case.attrs["calCount"] is None

    def run(case: Case, device: Device, inputs: Sequence[Region], outputs: Sequence[Region]) -> Job[None]:
        (src,), (dst,) = inputs, outputs
        if is_whole(case):
            plan = Plan(lambda dst, sources, start, count: None, case.inputs[0].size, [1, 1], old_dst=0)
            return run_plan(plan, case, device, inputs, dst)
        note_storage_order(case, device)
        inward = case.attrs["direction"] == "GM2UB"

        def kernel() -> None:
            far, queue = dst if inward else src, asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT)
            asc.TPipe().init_buffer(queue, 1, max(far.dtype.nbytes(far.size), 1), label=far.memory.name)
            near = queue.alloc_tensor(far.dtype)
            instruction(case, near, src) if inward else asc.data_copy(near, src, src.size)
            queue.enque(near)
            near = queue.deque(far.dtype)
            asc.data_copy(dst, near, dst.size) if inward else instruction(case, dst, near)
            queue.free_tensor(near)

        return device.launch(1, kernel)

    def constraints(case: Case) -> Iterator[Problem]:
        yield from _one_dtype(case)
        if "paddingValue" in case.attrs:
            yield from attrs.scalar_problems(case, "paddingValue", case.inputs[0].dtype)
        if case.attrs["blockLen"] is None and case.attrs["blockCount"] != 1:
            yield case.attr_problem("blockCount", _("blockCount needs a blockLen."))

    def shapes(case: Case) -> list[Shape]:
        return [holding(case, case.inputs[0].size) if is_whole(case) else case.outputs[0].shape]

    chip_error = partial(dry_run, run)
    shared = (
        Attr("direction", "string", "GM2UB", N_("Which way the one instruction copies."), choices=("GM2UB", "UB2GM")),
        Attr("blockCount", "int", 1, N_("How many pieces."), (0, 4095)),
    )
    return Operator(
        name,
        summary,
        (Slot("x"),),
        (Slot("z"),),
        (*shared, *own_attrs),
        constraints,
        shapes,
        chip_error,
        run,
        exact=True,
    )


_PAD_GAP = N_("The gap between pieces: bytes in global memory, blocks in UB.")
OPERATORS = [
    _filling("Duplicate", N_("Writes one scalar to every element."), SCALAR),
    _filling(
        "CreateVecIndex", N_("Counts up by one."), Attr("firstValue", "float", 0, N_("The value of the first element."))
    ),
    vector_operator(
        "Brcb",
        N_("Fills a 32-byte block with each element."),
        (Slot("x", shape=(1024,)), Slot("z", shape=(1024, 16))),
        (replace(attrs.REPEATS, default=None, help=N_("Repeats of 8 elements. Absent: all of x.")), *_DST_STRIDES),
        _brcb_plan,
        _brcb_constraints,
        _brcb_shape,
        exact=True,
    ),
    vector_operator(
        "Gather",
        N_("Picks elements by their offsets in bytes."),
        (Slot("x"), Slot("srcOffset", "uint32"), Slot("z")),
        (Attr("srcBaseAddr", "int", 0, N_("Bytes added to every offset."), (0, 2**32 - 1)), *FORM, _DST_STRIDES[1]),
        _gather_plan,
        lambda case: [*_one_dtype(case), *attrs.dtype_problems(UINT32, case.inputs[1])],
        lambda case: holding(case, case.inputs[1].size),
        exact=True,
    ),
    vector_operator(
        "Transpose",
        N_("Transposes 16 x 16 matrices, or turns the format NCHW into NHWC or back."),
        (Slot("x", shape=(16, 16)), Slot("z", shape=(16, 16))),
        (),
        _transpose_plan,
        _transpose_constraints,
        _transpose_shape,
        exact=True,
    ),
    _copying(
        "DataCopy",
        N_("Copies whole 32-byte blocks between global memory and UB."),
        (
            replace(attrs.COUNT, help=N_("Elements to copy in one call, which drops a ragged tail. Absent: all.")),
            Attr("blockLen", "int", None, N_("Blocks in each piece. Absent: the count form."), (0, 65535)),
            *(Attr(f"{side}Stride", "int", 0, N_("Blocks between pieces."), (0, 65535)) for side in ("src", "dst")),
        ),
    ),
    _copying(
        "DataCopyPad",
        N_("Copies any number of bytes between global memory and UB, with padding on the way in."),
        (
            Attr("blockLen", "int", None, N_("Bytes in each piece. Absent: all of x."), (0, 2**21 - 1)),
            Attr("srcStride", "int", 0, _PAD_GAP, (1 - 2**21, 2**32 - 1)),
            Attr("dstStride", "int", 0, _PAD_GAP, (0, 2**32 - 1)),
            Attr("isPad", "bool", False, N_("Pad with paddingValue, not with leftovers.")),
            Attr("leftPadding", "int", 0, N_("Elements before each piece."), (0, 32)),
            Attr("rightPadding", "int", 0, N_("Elements after each piece."), (0, 32)),
            Attr("paddingValue", "float", 0, N_("The value to pad with.")),
        ),
    ),
]
