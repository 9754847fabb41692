"""z = 3x, in one instruction. One line is wrong."""

from ascend_gui import asc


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
    asc.muls(local, local, 3, mask, repeats, asc.UnaryRepeatParams(1, 1, 8, 8))
    asc.data_copy(target, local, total)
