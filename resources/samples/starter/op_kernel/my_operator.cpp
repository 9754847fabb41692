// y = 2x, for you to change.
#include "kernel_operator.h"
using namespace AscendC;
using T = DTYPE_X;

extern "C" __global__ __aicore__ void my_operator(
    GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<T> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ T*)x);
    yGm.SetGlobalBuffer((__gm__ T*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, plan.tile * sizeof(T));
    pipe.InitBuffer(outQueue, 2, plan.tile * sizeof(T));

    uint32_t first = GetBlockIdx() * plan.share;
    uint32_t end = first + plan.share < plan.total ? first + plan.share : plan.total;
    for (uint32_t at = first; at < end; at += plan.tile) {
        uint32_t count = end - at < plan.tile ? end - at : plan.tile;
        DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};

        // CopyIn
        auto xLocal = inQueue.AllocTensor<T>();
        DataCopyPad(xLocal, xGm[at], bytes, {false, 0, 0, 0});
        inQueue.EnQue(xLocal);

        // Compute
        xLocal = inQueue.DeQue<T>();
        auto yLocal = outQueue.AllocTensor<T>();
        Muls(yLocal, xLocal, T(2), count);
        outQueue.EnQue(yLocal);
        inQueue.FreeTensor(xLocal);

        // CopyOut
        yLocal = outQueue.DeQue<T>();
        DataCopyPad(yGm[at], yLocal, bytes);
        outQueue.FreeTensor(yLocal);
    }
}
