// y = 2x, a tile at a time. total is a multiple of TILE.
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
    pipe.InitBuffer(inQueue, 1, TILE * sizeof(float));
    pipe.InitBuffer(outQueue, 1, TILE * sizeof(float));

    for (uint32_t at = 0; at < total; at += TILE) {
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
