"""z = x + 1, a tile at a time. One line is wrong."""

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
        asc.data_copy(local, source, tile)
        asc.adds(local, local, 1, tile)
        asc.data_copy(target[start:], local, tile)
