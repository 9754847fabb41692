"""The atomic mode, in which a copy to GM combines its values with those that are there."""

from functools import partial

import numpy as np

from ascend_gui.emulator.machine.checks import require_support, require_type
from ascend_gui.emulator.machine.core import Core, current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT32, Array, DType

_SUMS = Support("G s8 bf16 | G s8 bf16 | G | F s16 | f32 |")
_EXTREMES = Support("G s8 bf16 | G s8 bf16 | | | |")


@instruction("SetAtomicAdd", Pipe.S, "<T dtype>()", support=_SUMS)
def set_atomic_add(dtype: DType = FLOAT32) -> None:
    """Makes later copies to GM add to what is there. Nothing clears it first."""
    _set_mode(np.add, dtype)


@instruction("SetAtomicMax", Pipe.S, "<T dtype>()", support=_EXTREMES)
def set_atomic_max(dtype: DType = FLOAT32) -> None:
    """Makes later copies to GM keep the larger value."""
    _set_mode(np.maximum, dtype)


@instruction("SetAtomicMin", Pipe.S, "<T dtype>()", support=_EXTREMES)
def set_atomic_min(dtype: DType = FLOAT32) -> None:
    """Makes later copies to GM keep the smaller value."""
    _set_mode(np.minimum, dtype)


@instruction("SetAtomicType", Pipe.S, "<T dtype>()", support=Support("G s8 bf16 | G s8 bf16 | G | F s16 | |"))
def set_atomic_type(dtype: DType = FLOAT32) -> None:
    """Sets the dtype in which atomic copies compute."""
    _set_mode(atomic_mode(current_core())[0], dtype)


@instruction("SetAtomicNone", Pipe.S, "()")
def set_atomic_none() -> None:
    """Makes later copies to GM overwrite again."""
    (core := current_core()).issue((), ())
    core.set_atomic(None)


@instruction("DisableDmaAtomic", Pipe.S, "()")
def disable_dma_atomic() -> None:
    """The newer name of SetAtomicNone."""
    (core := current_core()).issue((), ())
    core.set_atomic(None)


def _set_mode(combine: np.ufunc | None, dtype: DType) -> None:
    core = current_core()
    require_type("dtype", dtype, DType)
    require_support(dtype)
    core.issue((), (), dtype)
    set_mode(core, combine, dtype)


def set_mode(core: Core, combine: np.ufunc | None, dtype: DType | None) -> None:
    core.set_atomic(partial(_keep_old_values, combine, dtype) if combine and dtype else None)


def atomic_mode(core: Core) -> tuple[np.ufunc | None, DType | None]:
    return core.registers.atomic.args if core.registers.atomic else (None, None)


def _keep_old_values(combine: np.ufunc, dtype: DType, core: Core, write: Access) -> None:
    """Runs before a copy, so that every instruction that stores to GM is atomic with no code of its own."""
    if write.region.dtype.bits != dtype.bits:
        problem = _("it stores {stored} while the atomic mode is on for {dtype}. Turn that off first.")
        raise fault(problem.format(stored=write.region.dtype, dtype=dtype))
    if combine is np.add and not dtype.is_integral:
        core.note(
            NoteKind.APPROXIMATE, _("On a chip, atomic sums of floats depend on the order in which cores finish.")
        )
    target = Access(write.region.typed(dtype), write.pattern)
    if (was_defined := target.defined()) is not True:
        core.device.trace.uncleared.add(core.source)
    core.afterwards.append(partial(_combine, combine, target, target.read().copy(), was_defined))


def _combine(combine: np.ufunc, target: Access, old: Array, was_defined: Array | bool) -> None:
    dtype = target.region.dtype
    target.write(dtype.encode(combine(dtype.decode(old), dtype.decode(target.read()))), was_defined & target.defined())
