// y = x - (the largest of its row), as the first step of a softmax.
#include "kernel_operator.h"
#include "row_max_tiling_data.h"
#include "row_max_tiling_key.h"

using namespace AscendC;

template <bool IS_RAGGED>
__global__ __aicore__ void row_max(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(RowMaxTilingData);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);

    TPipe pipe;
    TQue<TPosition::VECIN, 1> inQueue;
    TQue<TPosition::VECOUT, 1> outQueue;
    TBuf<TPosition::VECCALC> largestBuffer, workBuffer;
    pipe.InitBuffer(inQueue, 1, plan.paddedColumns * sizeof(float));
    pipe.InitBuffer(outQueue, 1, plan.paddedColumns * sizeof(float));
    pipe.InitBuffer(workBuffer, plan.paddedColumns * sizeof(float));
    pipe.InitBuffer(largestBuffer, 32);
    LocalTensor<float> largest = largestBuffer.Get<float>();

    DataCopyExtParams oneRow{1, uint32_t(plan.columns * sizeof(float)), 0, 0, 0};
    DataCopyPadExtParams<float> zeros{true, 0, uint8_t(plan.paddedColumns - plan.columns), 0};
    uint32_t first = GetBlockIdx() * plan.rowsPerCore;
    for (uint32_t row = first; row < first + plan.rowsPerCore && row < plan.rows; row++) {
        LocalTensor<float> in = inQueue.AllocTensor<float>();
        if constexpr (IS_RAGGED) {
            DataCopyPad(in, xGm[row * plan.columns], oneRow, zeros);
        } else {
            DataCopy(in, xGm[row * plan.columns], plan.columns);
        }
        inQueue.EnQue(in);

        in = inQueue.DeQue<float>();
        ReduceMax(largest, in, workBuffer.Get<float>(), plan.columns);
        SetFlag<HardEvent::V_S>(EVENT_ID0);
        WaitFlag<HardEvent::V_S>(EVENT_ID0);
        float shift = -largest.GetValue(0);
        SetFlag<HardEvent::S_V>(EVENT_ID0);
        WaitFlag<HardEvent::S_V>(EVENT_ID0);
        LocalTensor<float> out = outQueue.AllocTensor<float>();
        Adds(out, in, shift, plan.columns);
        outQueue.EnQue(out);
        inQueue.FreeTensor(in);

        out = outQueue.DeQue<float>();
        DataCopyPad(yGm[row * plan.columns], out, oneRow);
        outQueue.FreeTensor(out);
    }
}
