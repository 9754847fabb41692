"""Fill on the FT78NE and MT7004 DSPs: `<type>_fill_s` in shared memory, `<type>_fill_p` in a core's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascend_gui.emulator.chips import DSPS, Chip, takers
from ascend_gui.emulator.core import Core, Device, KernelFault
from ascend_gui.emulator.memory import Access, Memory, Region
from ascend_gui.emulator.patterns import Span
from ascend_gui.emulator.support import dtypes
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, finish
from ascend_gui.tensors.dtypes import DTYPES, Array, DType

_NAMES = ("int8", "int16", "int32", "float16", "float32", "float64", "complex64", "complex128")
PREFIXES = dict(
    zip(map(DTYPES.__getitem__, _NAMES), ("i8", "i16", "i32", "hp", "fp", "dp", "c64", "c128"), strict=True)
)
_TAKEN = {"FT78NE": dtypes("s8 s16 s32 f32 f64 c64 complex128"), "MT7004": dtypes("s16 s32 f16 f32 c64")}
MAX_ELEMENTS = 2**31 - 1


@dataclass
class FillParameter:
    """Fill reads only the last two."""

    shape_: tuple[int, ...] = ()
    ndim_: int = 0
    elem_cnt_: int = 0
    type_size_: int = 0


def fill_refusal(chip: Chip, dtype: DType, core_mask: int | None) -> str | None:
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
    """Copies the value's bytes; nothing is converted."""
    name = _name(output.dtype, shared=core_mask is not None)
    work, first = shares(param.elem_cnt_, core_mask or 1), Core(device, 0, 1)
    first.require_range(name, "elem_cnt_", param.elem_cnt_, 1, MAX_ELEMENTS)
    first.require_range(name, "type_size_", param.type_size_, output.dtype.sizeof(), output.dtype.sizeof())
    if len(work) > 1:
        device.note(_("Assumed: each core fills an equal run, and the last one the remainder. The output is the same."))
    arguments = (param,) if core_mask is None else (core_mask, param)
    for rank, (index, share) in enumerate(work.items()):
        write, read = Access(output[share.start], Span(len(share))), Access(value, Span(1))
        Core(device, index, len(work)).issue(name, (write,), (read,), *arguments)
        write.write(read.read())
        device.settle()
        yield (rank + 1) / len(work)


def _function(dtype: DType, *, shared: bool) -> Callable[..., Device]:
    def run(value: Any, output: Array, core_mask: int | None, param: FillParameter, chip: Chip | None) -> Device:
        name = _name(dtype, shared=shared)
        caller = Core(Device(DSPS[0]), 0, 1)
        caller.require_type(name, "output", output, np.ndarray)
        caller.require_record(name, "param", param, FillParameter)
        if shared:
            caller.require_whole(name, "core_mask", core_mask)
            core_mask = int(core_mask or 0)
        if chip is not None:
            caller.require_type(name, "chip", chip, Chip)
        if (given := np.ravel(value)).dtype.kind not in "biufc" or not given.size:
            raise caller.fault(name, _("it takes a number, not {value!r}.").format(value=value))
        able = [dsp for dsp in DSPS if not fill_refusal(dsp, dtype, core_mask)]
        chip = chip or (*able, *(dsp for dsp in DSPS if dtype in _TAKEN[dsp.family]))[0]
        if refusal := fill_refusal(chip, dtype, core_mask):
            raise KernelFault(join_sentences(refusal, takers(able)))
        part = np.empty(0, dtype.storage).real.dtype  # complex values may come as pairs, as in C
        if output.dtype not in (dtype.storage, part) or not output.flags.c_contiguous:
            raise KernelFault(_("The output must be a contiguous array of {dtype}.").format(dtype=dtype))
        source = given.astype(part if given.size > 1 and not np.iscomplexobj(given) else dtype.storage)
        memories = (
            Memory(name, array.reshape(-1).view(np.uint8), written=True, is_global=True)
            for name, array in (("value", source), ("output", output))
        )
        regions = [Region(memory, dtype, 0, memory.size // dtype.sizeof()) for memory in memories]
        finish(fill(device := Device(chip), regions[0], regions[1], core_mask, param))
        return device

    if shared:
        return lambda value, output, core_mask, param, chip=None: run(value, output, core_mask, param, chip)
    return lambda value, output, param, chip=None: run(value, output, None, param, chip)


FILL_FUNCTIONS = {
    _name(dtype, shared=shared): _function(dtype, shared=shared) for dtype in PREFIXES for shared in (True, False)
}
