"""Runs a library call as one formula over arrays: its checks, its work space, its lineage and its rounding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ascend_gui.emulator.instructions.overlap import shares_bytes
from ascend_gui.emulator.instructions.vector.arithmetic import result_raw
from ascend_gui.emulator.machine.checks import require_in_ub, require_range
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.memory import Access, Region, Scratch
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Grid, Pattern, Span
from ascend_gui.emulator.machine.trace import Flow, Record, length
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BLOCK_BYTES, Array, DType


def matrix(tensor: Region, rows: int, columns: int, pitch: int | None = None) -> Access:
    """Rows that start `pitch` elements apart. A pitch of 0 gives every row the same elements."""
    for name, size in ("rows", rows), ("columns", columns):
        require_range(name, size, 0, 2**31 - 1)
    return Access(tensor, Grid((int(rows), int(columns)), (int(columns if pitch is None else pitch), 1)))


def require_whole_blocks(row_length: int, dtype: DType) -> None:
    if not row_length or row_length % dtype.per_block:
        raise fault(_("a row has {count} elements, which do not fill whole blocks.").format(count=row_length))


def _shape(pattern: Pattern) -> tuple[int, ...]:
    return getattr(pattern, "shape", None) or (length(pattern),)


@dataclass(frozen=True)
class Reach:
    """Which elements make a result. The arrays broadcast, but for the `reduced` reads, whose whole `axes` count.

    Each write after the first is a statistic of the reduced reads alone, if there are any.
    """

    reduced: tuple[int, ...] = ()
    axes: tuple[int, ...] = (1,)
    is_running: bool = False  # a result takes only the elements up to its own

    def _feeds(self, read: int, write: int) -> bool:
        return not write or not self.reduced or read in self.reduced

    def __call__(self, record: Record, write: int, position: int) -> list[Array]:
        place = np.unravel_index(position, _shape(record.writes[write].pattern))
        found = []
        for number, read in enumerate(record.reads):
            shape, box = _shape(read.pattern), []
            for axis, (at, size) in enumerate(zip(place, shape, strict=True)):
                is_whole = size == 1 or (number in self.reduced and axis in self.axes)
                box.append(range(at + 1 if self.is_running and not write else size) if is_whole else range(at, at + 1))
            found.append(np.ravel_multi_index(np.ix_(*box), shape).ravel() if self._feeds(number, write) else _NONE)
        return found

    def real(self, write: int, reals: Sequence[Array | bool]) -> Array | bool:
        """Which results come from real values alone."""
        parts = []
        for number, real in enumerate(reals):
            if isinstance(real, np.ndarray) and self._feeds(number, write):
                if self.is_running and not write:
                    real = np.logical_and.accumulate(real, self.axes[0])
                elif number in self.reduced:
                    real = np.asarray(real.all(self.axes, keepdims=True))
                parts.append(real)
        return reduce(np.logical_and, parts) if parts else True


_NONE = np.arange(0)
ONE_TO_ONE = Reach()
BY_ROW = Reach((0,))


def evaluate(
    formula: Callable[..., Any],
    writes: Sequence[Access],
    operands: Sequence[Any],
    temp_buffer: Region | None = None,
    *,
    reach: Reach = ONE_TO_ONE,
    chooser: int | None = None,
    in_place: bool = False,
) -> None:
    """`formula` gets each operand, an Access or a number, in 64 bits. It gives an array, or a tuple with one a write.

    Where the operand `chooser` picks among the others, one that is not picked need not be real.
    """
    core, reads = current_core(), [each for each in operands if isinstance(each, Access)]
    work = begin(
        writes, reads, temp_buffer, [each for each in operands if not isinstance(each, Access)], reach, in_place
    )
    if not length(writes[0].pattern):
        return
    values = [_values(each) if isinstance(each, Access) else each for each in operands]
    reals = [read.defined() for read in reads]
    with np.errstate(all="ignore"):
        results = formula(*values)
        for each in work:
            each.spoil()
        for number, write in enumerate(writes):
            result = results[number] if isinstance(results, tuple) else results
            real = reach.real(number, reals)
            if chooser is not None and real is not True:
                real = _real_where_chosen(formula, operands, values, reals, chooser)
            _store(core, write, result, real)


def begin(
    writes: Sequence[Access],
    reads: Sequence[Access],
    temp_buffer: Region | None,
    arguments: Sequence[object],
    flow: Flow,
    in_place: bool = False,
) -> tuple[Scratch, ...]:
    """Checks and records the running call. Gives the work space that it spoils."""
    core = current_core()
    call, family = core.instruction, core.chip.family
    require_in_ub(*(each.region for each in (*writes, *reads)), *([] if temp_buffer is None else [temp_buffer]))
    work: tuple[Scratch, ...] = ()
    if temp_buffer is not None and family != "950":  # which keeps most of its work in registers
        dtype, given = (*reads, *writes)[0].region.dtype, temp_buffer.dtype.nbytes(temp_buffer.size)
        factor = call.work_factor(dtype.sizeof())
        if given < factor * BLOCK_BYTES:
            text = _("{instruction} needs a work buffer of {size:,} bytes, but was given {given:,}.")
            core.note(NoteKind.PITFALL, text.format(instruction=call.name, size=factor * BLOCK_BYTES, given=given))
        if used := min(given, bool(factor) * dtype.nbytes(length((*reads, *writes)[0].pattern))):
            work = (Scratch(temp_buffer, Span(used // temp_buffer.dtype.sizeof())),)
    core.issue((*writes, *work), tuple(reads), *arguments, flow=flow)
    core.registers.counter_mode, core.registers.mask = False, None
    pairs = [(each, other) for each in work for other in (*writes, *reads)]
    if any(shares_bytes(*pair) for pair in [*pairs, *((writes[0], read) for read in reads if not in_place)]):
        text = _("The operands of {instruction} overlap. The vendor does not promise the right result then.")
        core.note(NoteKind.PITFALL, text.format(instruction=call.name))
    if call.support.fidelity(family) == "approximate" and not writes[0].region.dtype.is_integral:
        text = _("{instruction} is not exact on a chip: its results may differ from these by 1 ulp or more.")
        core.note(NoteKind.APPROXIMATE, text.format(instruction=call.name))
    return work


def _values(access: Access) -> Array:
    values = access.region.dtype.decode(access.read())
    return values.astype({"f": np.float64, "i": np.int64, "u": np.uint64}.get(values.dtype.kind, values.dtype))


def _real_where_chosen(
    formula: Callable[..., Any], operands: Sequence[Any], values: list[Any], reals: list[Array | bool], chooser: int
) -> Array:
    of_reads = iter(reals)
    marks = [next(of_reads) if isinstance(each, Access) else True for each in operands]
    chosen = formula(*marks[:chooser], values[chooser], *marks[chooser + 1 :])
    return np.asarray((chosen != 0) & marks[chooser])


def _store(core: Core, write: Access, result: Any, real: Array | bool) -> None:
    shape, dtype = _shape(write.pattern), write.region.dtype
    values = np.array(np.broadcast_to(result, shape))
    raw = dtype.encode(values) if dtype.is_integral else result_raw(core, values.astype(np.float64), dtype)
    write.write(raw, real is True or np.broadcast_to(real, shape))
