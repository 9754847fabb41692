"""A kernel as a user writes one, with its config."""

import numpy as np

from tests.configs import write_config

SCALED_SUM = """\
from ascend_gui import asc


@asc.jit
def compute(z, x, y, scale, tile):
    asc.add(z, x, y, count=tile)
    asc.muls(z, z, scale, tile)


@asc.jit(kernel_type=asc.KernelType.AIV_ONLY)
def scaled_sum(x: asc.GlobalAddress, y, scale, z, total: int, tile: asc.ConstExpr[int] = 64):
    share = total // asc.get_block_num()
    tensors = [asc.GlobalTensor() for _ in range(3)]
    for tensor, address in zip(tensors, (x, y, z)):
        tensor.set_global_buffer(address + asc.get_block_idx() * share, share)
    pipe = asc.TPipe()
    queues = [asc.TQue(position, 2) for position in (asc.TPosition.VECIN, asc.TPosition.VECIN, asc.TPosition.VECOUT)]
    for queue in queues:
        pipe.init_buffer(que=queue, num=2, len=tile * x.dtype.sizeof())
    for start in asc.range(0, share, tile):
        for queue, tensor in zip(queues[:2], tensors):
            local = queue.alloc_tensor(x.dtype)
            asc.data_copy(local, tensor[start:], count=tile)
            queue.enque(local)
        held = [queues[0].deque(x.dtype), queues[1].deque(x.dtype), queues[2].alloc_tensor(z.dtype)]
        compute(held[2], held[0], held[1], scale, tile)
        queues[2].enque(held[2])
        asc.data_copy(tensors[2][start:], queues[2].deque(z.dtype), tile)
        for queue, local in zip(queues, held):
            queue.free_tensor(local)
    print("core", asc.get_block_idx())
"""


def write_kernel_case(folder):
    """Its op_type is a built-in operator's, which takes other inputs."""
    (folder / "mine.py").write_text(SCALED_SUM, encoding="utf-8")
    x = np.arange(512, dtype="f4")
    scale = {"dtype": "float32", "shape": None, "data_value": 0.5}
    return write_config(folder, "AddCustom", {"x": x, "y": 3 * x, "scale": scale}, {"z": 2 * x}, {"total": 512})
