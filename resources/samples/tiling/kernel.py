"""z = 2x. Each core takes one share, a tile at a time."""

from ascend_gui import asc


@asc.jit
def kernel(x, z, share: int, tile: int):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, tile * x.dtype.sizeof())
    local = buffer.get(x.dtype)

    first = asc.get_block_idx() * share
    for start in range(first, first + share, tile):
        asc.data_copy(local, source[start:], tile)
        asc.muls(local, local, 2, tile)
        asc.data_copy(target[start:], local, tile)
