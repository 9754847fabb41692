"""z = -x, through one buffer in UB."""

from ascend_gui import asc


@asc.jit
def kernel(x, z, total: int, tile: int):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, tile * x.dtype.sizeof())
    local = buffer.get(x.dtype)

    for start in range(0, total, tile):
        count = min(tile, total - start)
        asc.data_copy(local, source[start:], count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.muls(local, local, -1, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(target[start:], local, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
