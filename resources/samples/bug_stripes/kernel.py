"""z = 3x, in one instruction. One line is wrong."""

from ascend_gui import asc


def wait(event):
    """With the event A_B, pipe B waits until pipe A has finished."""
    asc.set_flag(event, 0)
    asc.wait_flag(event, 0)


@asc.jit
def kernel(x, z, total: int):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, total * x.dtype.sizeof())
    local = buffer.get(x.dtype)

    repeats = total * x.dtype.sizeof() // 256
    mask = 64
    asc.data_copy(local, source, total)
    wait(asc.HardEvent.MTE2_V)
    asc.muls(local, local, 3, mask, repeats, asc.UnaryRepeatParams(1, 1, 8, 8))
    wait(asc.HardEvent.V_MTE3)
    asc.data_copy(target, local, total)
