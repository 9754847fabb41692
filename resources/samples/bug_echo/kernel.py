"""z = x + 1, a tile at a time. One line is wrong."""

from ascend_gui import asc


@asc.jit
def kernel(x, z, total: int, tile: int):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    pipe, inputs, outputs = asc.TPipe(), asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(inputs, 1, tile * x.dtype.sizeof())
    pipe.init_buffer(outputs, 1, tile * x.dtype.sizeof())

    for start in range(0, total, tile):
        x_local = inputs.alloc_tensor(x.dtype)
        asc.data_copy(x_local, source, tile)
        inputs.enque(x_local)

        x_local, z_local = inputs.deque(x.dtype), outputs.alloc_tensor(z.dtype)
        asc.adds(z_local, x_local, 1, tile)
        outputs.enque(z_local)
        inputs.free_tensor(x_local)

        z_local = outputs.deque(z.dtype)
        asc.data_copy(target[start:], z_local, tile)
        outputs.free_tensor(z_local)
