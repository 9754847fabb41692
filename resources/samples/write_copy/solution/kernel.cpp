// y = x. total is a multiple of 8, and fits UB.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void kernel(
    GM_ADDR x, GM_ADDR y, uint32_t total)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, total * sizeof(float));
    LocalTensor<float> local = buffer.Get<float>();

    DataCopy(local, xGm, total);

    PipeBarrier<PIPE_ALL>();  // waits for the copy

    DataCopy(yGm, local, total);
}
