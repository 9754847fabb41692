// y[row] = the sum of that row of x. A row fits UB.
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void kernel(
    GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t width)
{
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> workBuf;
    uint32_t rowBytes = width * sizeof(float);
    pipe.InitBuffer(inQueue, 2, rowBytes);
    pipe.InitBuffer(outQueue, 2, 32);
    pipe.InitBuffer(workBuf, rowBytes);

    for (uint32_t row = 0; row < rows; row++) {
        // CopyIn
        auto xLocal = inQueue.AllocTensor<float>();
        DataCopyExtParams oneRow{1, rowBytes, 0, 0, 0};
        DataCopyPad(xLocal, xGm[row * width], oneRow, {false, 0, 0, 0});
        inQueue.EnQue(xLocal);

        // Compute
        xLocal = inQueue.DeQue<float>();
        auto yLocal = outQueue.AllocTensor<float>();
        ReduceSum(yLocal, xLocal, workBuf.Get<float>(), width);
        outQueue.EnQue(yLocal);
        inQueue.FreeTensor(xLocal);

        // CopyOut
        yLocal = outQueue.DeQue<float>();
        DataCopyExtParams oneElement{1, sizeof(float), 0, 0, 0};
        DataCopyPad(yGm[row], yLocal, oneElement);
        outQueue.FreeTensor(yLocal);
    }
}
