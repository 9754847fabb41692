// y = 2x on 8 cores. total is a multiple of 8 tiles.
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t TILE = 64;  // elements

extern "C" __global__ __aicore__ void kernel(
    GM_ADDR x, GM_ADDR y, uint32_t total)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    pipe.InitBuffer(inQueue, 2, TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 2, TILE * sizeof(float));

    uint32_t share = total / GetBlockNum();
    uint32_t first = GetBlockIdx() * share;
    uint32_t end = first + share;

    for (uint32_t at = first; at < end; at += TILE) {
        // CopyIn
        auto xLocal = inQueue.AllocTensor<float>();
        DataCopy(xLocal, xGm[at], TILE);
        inQueue.EnQue(xLocal);

        // Compute
        xLocal = inQueue.DeQue<float>();
        auto yLocal = outQueue.AllocTensor<float>();
        Muls(yLocal, xLocal, 2.0f, TILE);
        outQueue.EnQue(yLocal);
        inQueue.FreeTensor(xLocal);

        // CopyOut
        yLocal = outQueue.DeQue<float>();
        DataCopy(yGm[at], yLocal, TILE);
        outQueue.FreeTensor(yLocal);
    }
}
