"""A right Python kernel of z = 2x for any size, into which a test plants a bug by replacing some text."""

import math

from tests.configs import add_keys, write_config

KERNEL = """\
from ascend_gui import asc

TILE = 1024


def kernel(x, z, total):
    size = x.dtype.sizeof()
    line = 64 // size
    share = -(-total // (asc.get_block_num() * line)) * line
    first = asc.get_block_idx() * share
    last = min(first + share, total)
    source, target = asc.GlobalTensor(), asc.GlobalTensor()
    source.set_global_buffer(x)
    target.set_global_buffer(z)
    pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(buffer, TILE * size)
    local = buffer.get(x.dtype)
    for start in range(first, last, TILE):
        count = min(TILE, last - start)
        piece = asc.DataCopyExtParams(1, count * size, 0, 0)
        asc.data_copy_pad(local, source[start:], piece, asc.DataCopyPadExtParams(x.dtype))
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.muls(local, local, 2, count)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy_pad(target[start:], local, piece)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
"""
LOST_TAIL = "last = min(first + share, total)", "last = min(first + share, total - total % (32 // size))"


def write_doubling(folder, bug=("", ""), shape=(4, 1024), **keys):
    assert bug[0] in KERNEL
    (folder / "kernel.py").write_text(KERNEL.replace(*bug, 1))
    tensor = {"dtype": "float16", "shape": list(shape), "data_file": ""}
    config = write_config(folder, "Double", {"x": tensor}, {"z": tensor}, {"total": math.prod(shape)})
    own = {"kernel_info": {"kernel_source": "kernel.py", "kernel_name": "kernel"}, "reference": "2 * x"}
    return add_keys(config, **own | keys)
