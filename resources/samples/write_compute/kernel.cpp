// z = 2x + y. total is a multiple of 8, and fits UB.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void kernel(
    GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total)
{
    GlobalTensor<float> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    zGm.SetGlobalBuffer((__gm__ float*)z);
    TPipe pipe;
    TBuf<TPosition::VECCALC> xBuf, yBuf, zBuf;
    pipe.InitBuffer(xBuf, total * sizeof(float));
    pipe.InitBuffer(yBuf, total * sizeof(float));
    pipe.InitBuffer(zBuf, total * sizeof(float));
    LocalTensor<float> xLocal = xBuf.Get<float>();
    LocalTensor<float> yLocal = yBuf.Get<float>();
    LocalTensor<float> zLocal = zBuf.Get<float>();

    DataCopy(xLocal, xGm, total);
    DataCopy(yLocal, yGm, total);
    PipeBarrier<PIPE_ALL>();

    // TODO: compute zLocal from xLocal and yLocal.

    PipeBarrier<PIPE_ALL>();
    DataCopy(zGm, zLocal, total);
}
