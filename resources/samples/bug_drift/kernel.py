"""z = x, by way of UB. One line is wrong."""

from ascend_gui import asc


@asc.jit
def kernel(x, z, rows: int, width: int):
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, rows * (width + 8) * x.dtype.sizeof())
    local = buffer.get(x.dtype)

    row_by_row = asc.DataCopyExtParams(rows, width * x.dtype.sizeof(), 0, 0)
    zeros = asc.DataCopyPadExtParams(x.dtype, True, 0, -width % 8, 0)
    asc.data_copy_pad(local, source, row_by_row, zeros)
    asc.set_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.wait_flag(asc.HardEvent.MTE2_MTE3, 0)
    asc.data_copy(target, local, rows * width)
