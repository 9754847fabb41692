"""Short ways to write a kernel and to see what the checker finds in it."""

import numpy as np

from ascend_gui import asc
from ascend_gui.errors import UserError

F32, EVENT, AT = asc.float32, asc.HardEvent, asc.TPosition


def gm(address, size=None):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address, size)
    return tensor


def ub(address=0, size=64, dtype=F32, position=AT.VECCALC):
    return asc.LocalTensor(dtype, position, address, size)


def sync(event):
    asc.set_flag(EVENT[event], 0)
    asc.wait_flag(EVENT[event], 0)


def barrier(pipe="ALL"):
    asc.pipe_barrier(asc.PipeID[f"PIPE_{pipe}"])


def filled(value, address=0, size=64):
    """A tensor in UB that any pipe may read."""
    tensor = ub(address, size)
    barrier()
    asc.duplicate(tensor, value, size)
    barrier()
    return tensor


def hazards_of(kernel, cores=1, *, z=None, chip="A2", **options):
    """Runs `kernel(x, z)`. x holds 0, 1, 2 and so on."""
    x, z = np.arange(1024, dtype="f4"), np.zeros(1024, "f4") if z is None else z
    asc.set_platform(None, chip)
    try:
        return list(asc.jit(kernel, **options)[cores](x, z).hazards)
    except UserError as error:
        if not hasattr(error, "hazards"):
            raise
        return error.hazards
    finally:
        asc.set_platform()


def found(*arguments, **options):
    """Each kind, with a question mark for a warning."""
    return [hazard.kind.value + "?" * (not hazard.is_error) for hazard in hazards_of(*arguments, **options)]
