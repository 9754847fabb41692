"""Fill on the FT78NE and MT7004 DSPs: `<type>_fill_s` in shared memory, `<type>_fill_p` in a core's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_gui.emulator.machine.checks import require_range, require_record, type_problem
from ascend_gui.emulator.machine.chips import DSPS, Chip, supported_chips_hint
from ascend_gui.emulator.machine.core import Device, KernelFault, current_core
from ascend_gui.emulator.machine.declaring import public, register
from ascend_gui.emulator.machine.instruction import Instruction, Trait
from ascend_gui.emulator.machine.memory import Access, Memory, Region
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from ascend_gui.emulator.machine.support import dtypes
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, run_job
from ascend_gui.tensors.dtypes import DTYPES, Array, DType

_NAMES = ("int8", "int16", "int32", "float16", "float32", "float64", "complex64", "complex128")
PREFIXES = dict(
    zip(map(DTYPES.__getitem__, _NAMES), ("i8", "i16", "i32", "hp", "fp", "dp", "c64", "c128"), strict=True)
)
_TAKEN = {"FT78NE": dtypes("s8 s16 s32 f32 f64 c64 complex128"), "MT7004": dtypes("s16 s32 f16 f32 c64")}
MAX_ELEMENTS = 2**31 - 1


@public
@dataclass
class FillParameter:
    """Fill reads only the last two fields."""

    shape_: tuple[int, ...] = ()
    ndim_: int = 0
    elem_cnt_: int = 0
    type_size_: int = 0


def fill_error(chip: Chip, dtype: DType, core_mask: int | None) -> str | None:
    if dtype not in _TAKEN.get(chip.family, ()):
        return _("Fill on {chip} does not take {dtype}.").format(chip=chip.name, dtype=dtype)
    if core_mask is not None and not 0 < core_mask < 1 << chip.vector_cores:
        message = _("core_mask is {mask:#x}, but must name some of the {cores} cores of {chip}.")
        return message.format(mask=core_mask, cores=chip.vector_cores, chip=chip.name)
    return None


def shares(count: int, core_mask: int) -> dict[int, range]:
    """The elements of each core: equal runs, with the remainder on the last."""
    cores = [core for core in range(core_mask.bit_length()) if core_mask >> core & 1]
    starts = [rank * (count // len(cores)) for rank in range(len(cores))]
    return dict(zip(cores, map(range, starts, [*starts[1:], count]), strict=True))


def _name(dtype: DType, *, shared: bool) -> str:
    return f"{PREFIXES[dtype]}_fill_{'s' if shared else 'p'}"


def fill(device: Device, value: Region, output: Region, core_mask: int | None, param: FillParameter) -> Job[None]:
    """Runs the function of the output's dtype on each core that has a share."""
    step = _STEPS[_name(output.dtype, shared=core_mask is not None)]
    if (core_mask or 1).bit_count() > 1:
        text = _("Assumed: each core fills an equal run, and the last one the remainder. The output is the same.")
        device.note(NoteKind.ASSUMED, text)
    return device.launch((core_mask or 1).bit_length(), lambda: step(value, output, core_mask, param))


def _fill_share(value: Region, output: Region, core_mask: int | None, param: FillParameter) -> None:
    """Copies the value's bytes; nothing is converted."""
    require_record("param", param, FillParameter)
    require_range("elem_cnt_", param.elem_cnt_, 1, MAX_ELEMENTS)
    require_range("type_size_", param.type_size_, output.dtype.sizeof(), output.dtype.sizeof())
    core, mask = current_core(), [] if core_mask is None else [f"{core_mask:#x}"]
    if (share := shares(param.elem_cnt_, core_mask or 1).get(core.index)) is not None:
        write, read = Access(output[share.start], Span(len(share))), Access(value, Span(1))
        core.issue((write,), (read,), value.memory.name, output.memory.name, *mask, "&param")
        write.write(read.read())


def _fill_array(dtype: DType, value: Any, output: Array, core_mask: Any, param: FillParameter, chip: Any) -> Device:
    if not isinstance(output, np.ndarray):
        raise KernelFault(type_problem("output", output, np.ndarray))
    if not isinstance(core_mask, int | np.integer | None):
        raise KernelFault(type_problem("core_mask", core_mask, int))
    if not isinstance(chip, Chip | None):
        raise KernelFault(type_problem("chip", chip, Chip))
    core_mask = None if core_mask is None else int(core_mask)
    if (numbers := np.ravel(value)).dtype.kind not in "biufc" or not numbers.size:
        raise KernelFault(_("it takes a number, not {value!r}.").format(value=value))
    able = [dsp for dsp in DSPS if not fill_error(dsp, dtype, core_mask)]
    chip = chip or (*able, *(dsp for dsp in DSPS if dtype in _TAKEN[dsp.family]))[0]
    if chip_error := fill_error(chip, dtype, core_mask):
        raise KernelFault(join_sentences(chip_error, supported_chips_hint(able)))
    part = np.empty(0, dtype.storage).real.dtype  # complex values may come as pairs, as in C
    if output.dtype not in (dtype.storage, part) or not output.flags.c_contiguous:
        raise KernelFault(_("The output must be a contiguous array of {dtype}.").format(dtype=dtype))
    source = numbers.astype(part if numbers.size > 1 and not np.iscomplexobj(numbers) else dtype.storage)
    memories = (
        Memory(name, array.reshape(-1).view(np.uint8), written=True, is_global=True)
        for name, array in (("value", source), ("output", output))
    )
    regions = [Region(memory, dtype, 0, memory.size // dtype.sizeof()) for memory in memories]
    run_job(fill(device := Device(chip), regions[0], regions[1], core_mask, param))
    return device


def _declare(dtype: DType, *, shared: bool) -> tuple[str, Callable[..., None]]:
    def in_shared(value: Any, output: Array, core_mask: int, param: FillParameter, chip: Chip | None = None) -> Device:
        return _fill_array(dtype, value, output, 0 if core_mask is None else core_mask, param, chip)

    def in_private(value: Any, output: Array, param: FillParameter, chip: Chip | None = None) -> Device:
        return _fill_array(dtype, value, output, None, param, chip)

    name, function = _name(dtype, shared=shared), in_shared if shared else in_private
    function.__name__ = function.__qualname__ = name
    public(function)
    return name, register(Instruction(name, None, (), Trait.WHOLE_CALL), lambda *arguments: _fill_share(*arguments))


_STEPS = dict(_declare(dtype, shared=shared) for dtype in PREFIXES for shared in (True, False))
