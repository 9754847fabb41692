"""C++ kernels as users write them, with their configs."""

import numpy as np

from tests.configs import write_config

ADD = """\
#include "kernel_operator.h"
using namespace AscendC;

class Adder {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total, uint32_t tileLength) {
        share = total / GetBlockNum(), tile = tileLength;
        xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x + share * GetBlockIdx(), share);
        yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y + share * GetBlockIdx(), share);
        zGm.SetGlobalBuffer((__gm__ DTYPE_X*)z + share * GetBlockIdx(), share);
        pipe.InitBuffer(xQueue, 2, tile * sizeof(DTYPE_X));
        pipe.InitBuffer(yQueue, 2, tile * sizeof(DTYPE_X));
        pipe.InitBuffer(zQueue, 2, tile * sizeof(DTYPE_X));
    }
    __aicore__ inline void Process() {
        for (uint32_t start = 0; start < share; start += tile) {
            LocalTensor<DTYPE_X> x = xQueue.AllocTensor<DTYPE_X>(), y = yQueue.AllocTensor<DTYPE_X>();
            DataCopy(x, xGm[start], tile);
            DataCopy(y, yGm[start], tile);
            xQueue.EnQue(x);
            yQueue.EnQue(y);
            x = xQueue.DeQue<DTYPE_X>();
            y = yQueue.DeQue<DTYPE_X>();
            auto z = zQueue.AllocTensor<DTYPE_X>();
            Add(z, x, y, tile);
            zQueue.EnQue(z);
            xQueue.FreeTensor(x);
            yQueue.FreeTensor(y);
            z = zQueue.DeQue<DTYPE_X>();
            DataCopy(zGm[start], z, tile);
            zQueue.FreeTensor(z);
        }
    }

private:
    TPipe pipe;
    TQue<QuePosition::VECIN, 2> xQueue, yQueue;
    TQue<QuePosition::VECOUT, 2> zQueue;
    GlobalTensor<DTYPE_X> xGm, yGm, zGm;
    uint32_t share, tile;
};

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total, uint32_t tileLength) {
    Adder adder;
    adder.Init(x, y, z, total, tileLength);
    adder.Process();
}
"""
PYTHON_ADD = """\
from ascend_gui import asc


@asc.jit
def add_custom(x, y, z, total: int, tile_length: int):
    share, tile, dtype, at = total // asc.get_block_num(), tile_length, x.dtype, asc.TPosition
    x_gm, y_gm, z_gm = tensors = [asc.GlobalTensor() for _ in range(3)]
    x_queue, y_queue, z_queue = queues = [asc.TQue(position, 2) for position in (at.VECIN, at.VECIN, at.VECOUT)]
    pipe = asc.TPipe()
    for tensor, address, queue in zip(tensors, (x, y, z), queues):
        tensor.set_global_buffer(address + share * asc.get_block_idx(), share)
        pipe.init_buffer(queue, 2, tile * dtype.sizeof())
    for start in range(0, share, tile):
        x, y = x_queue.alloc_tensor(dtype), y_queue.alloc_tensor(dtype)
        asc.data_copy(x, x_gm[start:], tile)
        asc.data_copy(y, y_gm[start:], tile)
        x_queue.enque(x)
        y_queue.enque(y)
        x = x_queue.deque(dtype)
        y = y_queue.deque(dtype)
        z = z_queue.alloc_tensor(dtype)
        asc.add(z, x, y, tile)
        z_queue.enque(z)
        x_queue.free_tensor(x)
        y_queue.free_tensor(y)
        z = z_queue.deque(dtype)
        asc.data_copy(z_gm[start:], z, tile)
        z_queue.free_tensor(z)
    pipe.destroy()
"""
FIRST_LINE = 8  # of the body in `write_body`


def write_add(folder, size=512, tile=64, dtype="f4"):
    (folder / "add.cpp").write_text(ADD)
    (folder / "add.py").write_text(PYTHON_ADD)
    x = (np.arange(size) % 500).astype(dtype)
    return write_config(folder, "Mine", {"x": x, "y": 2 * x}, {"z": 3 * x}, {"total": size, "tile_length": tile})


def write_body(folder, body, x, golden, attrs=None):
    """A kernel with `x` and `z` in GM, as tensors and as the pointers `xp` and `zp`, and 1 KiB of UB as `ub`."""
    parameters = "".join(f", int32_t {name}" for name in attrs or ())
    (folder / "kernel.cpp").write_text(f"""\
#include "kernel_operator.h"
using namespace AscendC;
__global__ __aicore__ void kernel(__gm__ DTYPE_X* xp, __gm__ DTYPE_Z* zp{parameters}) {{
    GlobalTensor<DTYPE_X> x; x.SetGlobalBuffer(xp);
    GlobalTensor<DTYPE_Z> z; z.SetGlobalBuffer(zp);
    TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 1024);
    LocalTensor<DTYPE_X> ub = buffer.Get<DTYPE_X>();
{body}
}}
""")
    return write_config(folder, "Mine", {"x": x}, {"z": golden}, attrs)
