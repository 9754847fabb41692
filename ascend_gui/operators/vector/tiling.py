"""The kernel that all built-in vector operators share: copy a tile in, do one step, copy it out."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from ascend_gui import asc
from ascend_gui.emulator.instructions.copies import PLAIN_DTYPES
from ascend_gui.emulator.kernel.pipes import TPipe
from ascend_gui.emulator.machine.chips import KIB, Chip
from ascend_gui.emulator.machine.core import Device, KernelFault, current_core
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, T, run_job
from ascend_gui.operators.declaration import Case, Operand
from ascend_gui.operators.framework import broadcast_to
from ascend_gui.tensors.dtypes import BLOCK_BYTES, UINT8, DType
from ascend_gui.tensors.shapes import Shape, round_up

_GRANULE = 2048  # units of work; with a multiple of it, every operand of every tile starts on a block
_BORROWED_BYTES = 8 * KIB  # some instructions use the top of UB
_DRY_RUN_BYTES = 256 << 20
_INWARD, _OUTWARD = (asc.TPosition.GM, asc.TPosition.VECIN), (asc.TPosition.VECOUT, asc.TPosition.GM)

Run: TypeAlias = Callable[[Case, Device, Sequence[Region], Sequence[Region]], Job[None]]
Step: TypeAlias = Callable[[Region, Sequence[Region], int, int], None]  # dst, sources, the first unit, how many
Rate: TypeAlias = Fraction | int | None  # elements per unit of work; None where the whole tensor stays in UB


@dataclass(frozen=True)
class Plan:
    step: Step
    units: int = 1
    rates: Sequence[Rate] = ()  # of the inputs, then the output. With none, it is one instruction on whole tensors
    broadcast: Sequence[Shape] = ()  # the shape that each input is first brought to
    old_dst: int | None = None  # the input that gives dst its first values
    note: str = ""
    setup: Callable[[], object] = lambda: None  # runs first on each core


class _DryRun(Device):
    """Runs a first tile on zeros, to see whether the chip takes the case."""


def run_plan(plan: Plan, case: Case, device: Device, inputs: Sequence[Region], output: Region) -> Job[None]:
    operands = [*case.inputs, *case.outputs]
    rates = plan.rates or [None] * len(operands)
    tile = _tile_units(device.chip, operands, rates) if plan.rates else 1
    covered = plan.units if plan.old_dst is None or not plan.rates else case.outputs[0].size  # old values go out too
    tiles = -(-covered // tile)
    lengths = [
        _in_blocks(operand.dtype, operand.size if rate is None else math.ceil(min(tile, _padded(covered)) * rate))
        for operand, rate in zip(operands, rates, strict=True)
    ]
    sources = list(inputs)
    if plan.note:
        device.note(NoteKind.INFO, plan.note)
    note_storage_order(case, device)

    def kernel() -> Iterator[None]:
        plan.setup()
        pipe, own = TPipe(), own_share(range(tiles))
        result_at = len(sources) if plan.old_dst is None else plan.old_dst
        loaded = [*sources, output if output.memory.is_input else None]  # in place: what the step skips keeps its value
        stages = [
            _Stage(pipe, operand, length, far, rate, is_result=at == result_at)
            for at, (operand, length, far, rate) in enumerate(zip(operands, lengths, loaded, rates, strict=True))
            if at < len(sources) or at == result_at
        ]
        result = stages[result_at]
        for number in own:
            start, is_first, is_last = number * tile, number == own[0], number == own[-1]
            for stage in stages:
                if stage.rate is not None or is_first:
                    stage.copy_in(start)
            if plan.units - start < tile and not is_first and rates[-1] and not result.source:
                result.tensor.forget()
            near = [stage.tensor for stage in stages if stage is not result]
            plan.step(result.tensor, near, start, max(min(tile, plan.units - start), 0))
            if rates[-1] is not None or is_last:
                result.copy_out(output[int(start * (rates[-1] or 0))])
            for stage in stages:
                if stage.rate is not None or is_last:
                    stage.queue.free_tensor(stage.tensor)
            yield

    def broadcast() -> None:
        sources[:] = map(_broadcast, case.inputs, inputs, plan.broadcast)

    if plan.broadcast:
        run_job(device.launch(1, broadcast))
    cores = 1 if None in rates else max(min(tiles, device.cores or device.chip.vector_cores), 1)
    return device.launch(cores, kernel)


class _Stage:
    """The queue that takes the tiles of one operand through UB."""

    def __init__(
        self, pipe: TPipe, operand: Operand, length: int, source: Region | None, rate: Rate, *, is_result: bool
    ) -> None:
        self.dtype, self.source, self.rate = operand.dtype, source, rate
        # A tile that is copied both in and out names its positions in each call, since it passes three pipes.
        self._inward: Sequence[asc.TPosition] = _INWARD if source and is_result else ()
        self._outward: Sequence[asc.TPosition] = _OUTWARD if self._inward else ()
        position = asc.TPosition.VECIN if source else asc.TPosition.VECOUT
        self.queue = asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT) if self._inward else asc.TQue(position)
        pipe.init_buffer(self.queue, 1, max(self.dtype.nbytes(length), 1), label=operand.name)

    def copy_in(self, start: int) -> None:
        self.tensor = self.queue.alloc_tensor(self.dtype)
        if self.source:
            _copy(self.tensor, self.source[int(start * (self.rate or 0))])
            self.queue.enque(self.tensor, *self._inward)
            self.tensor = self.queue.deque(self.dtype, *self._inward)

    def copy_out(self, target: Region) -> None:
        self.queue.enque(self.tensor, *self._outward)
        _copy(target, self.queue.deque(self.dtype, *self._outward))


def note_storage_order(case: Case, device: Device) -> None:
    """Note operands that are stored in different orders, since vector operators convert no format."""
    operands = [*(operand for operand in case.inputs if operand.size != 1), *case.outputs]
    if len({operand.storage_order for operand in operands}) > 1:
        note = _("This operator does not convert formats: it takes {names} in storage order, filler included.")
        device.note(
            NoteKind.PITFALL,
            note.format(names=", ".join(f"{each.name} ({each.format})" for each in operands if each.layout)),
        )


def own_share(tasks: Sequence[T]) -> Sequence[T]:
    """The work items of the running core."""
    index, cores = asc.get_block_idx(), asc.get_block_num()
    return tasks[len(tasks) * index // cores : len(tasks) * (index + 1) // cores]


def dry_run(run: Run, case: Case, chip: Chip) -> str | None:
    """Why a chip cannot run a case: the fault, if any, of its first tile on zeros. Limits are thus written once."""
    inputs, outputs = ([_zeros(operand) for operand in group] for group in (case.inputs, case.outputs))
    try:
        with closing(run(case, _DryRun(chip, stops_at_overrun=True), inputs, outputs)) as job:
            next(job, None)
    except KernelFault as fault:
        if fault.instruction == "AllocTensor":
            message = _("This case needs whole tensors in UB, and they do not fit the {size:,} bytes of {chip}.")
            return message.format(size=chip.ub_bytes, chip=chip.name)
        return f"{fault.instruction}: {fault.problem}"
    return None


def _zeros(operand: Operand) -> Region:
    size = min(operand.dtype.nbytes(_in_blocks(operand.dtype, operand.size)), _DRY_RUN_BYTES)
    memory = Memory(operand.name, np.zeros(size, np.uint8), written=True, is_global=True)
    return Region(memory, operand.dtype, 0, size * 8 // operand.dtype.bits)


def _padded(units: int) -> int:
    return round_up(units, _GRANULE)


def _in_blocks(dtype: DType, count: int) -> int:
    """Round a number of elements up to fill whole blocks. 6-bit elements do not end on a block boundary."""
    return round_up(dtype.nbytes(count), BLOCK_BYTES) * 8 // dtype.bits


def _tile_units(chip: Chip, operands: Sequence[Operand], rates: Sequence[Rate]) -> int:
    pairs = list(zip(operands, rates, strict=True))
    resident = sum(operand.dtype.nbytes(operand.size) + BLOCK_BYTES for operand, rate in pairs if rate is None)
    granule_bits = sum(_GRANULE * rate * operand.dtype.bits for operand, rate in pairs if rate)
    return max(int((chip.ub_bytes - _BORROWED_BYTES - resident) * 8 // granule_bits), 1) * _GRANULE


def _copy(dst: Region, src: Region) -> None:
    """Copy as much as both tensors hold. A dtype that some chips' DataCopy lacks is copied as bytes."""
    if dst.dtype not in PLAIN_DTYPES or dst.dtype.bits < 8:
        dst, src = dst.typed(UINT8), src.typed(UINT8)
    asc.data_copy(dst, src, max(min(dst.size, src.size), 0))


def _broadcast(operand: Operand, region: Region, shape: Shape) -> Region:
    """Broadcast an input in global memory, as the framework does for a kernel that cannot."""
    dtype, size, own = region.dtype, math.prod(shape), operand.stored_shape
    if operand.size == size:
        return region
    if isinstance(current_core().device, _DryRun):  # it needs no values
        return _zeros(operand._replace(shape=shape, layout=None))
    steps = [0 if length == 1 else math.prod(own[axis + 1 :]) for axis, length in enumerate(own)]
    read = Access(region, Grid(shape, (*[0] * (len(shape) - len(own)), *steps)))
    data = np.zeros(dtype.nbytes(_in_blocks(dtype, size)), np.uint8)
    wide = Region(Memory(f"{operand.name}*", data, written=True, is_global=True), dtype, 0, _in_blocks(dtype, size))
    write = Access(wide, Grid(shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))))
    broadcast_to(write, read, shape)
    return wide
