// z = alpha * x + y, a tile at a time on each core.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class KernelAxpy {
public:
    __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t tileLength)
    {
        xGm.SetGlobalBuffer((__gm__ T*)x);
        yGm.SetGlobalBuffer((__gm__ T*)y);
        zGm.SetGlobalBuffer((__gm__ T*)z);
        pipe.InitBuffer(xQueue, 2, tileLength * sizeof(T));
        pipe.InitBuffer(yQueue, 2, tileLength * sizeof(T));
        pipe.InitBuffer(zQueue, 2, tileLength * sizeof(T));
    }

    __aicore__ inline void CopyIn(uint32_t start, uint32_t count)
    {
        DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};
        DataCopyPadExtParams<T> noPadding{false, 0, 0, 0};
        LocalTensor<T> x = xQueue.AllocTensor<T>();
        LocalTensor<T> y = yQueue.AllocTensor<T>();
        DataCopyPad(x, xGm[start], bytes, noPadding);
        DataCopyPad(y, yGm[start], bytes, noPadding);
        xQueue.EnQue(x);
        yQueue.EnQue(y);
    }

    __aicore__ inline void Compute(T alpha, uint32_t count)
    {
        LocalTensor<T> x = xQueue.DeQue<T>();
        LocalTensor<T> y = yQueue.DeQue<T>();
        LocalTensor<T> z = zQueue.AllocTensor<T>();
        Muls(z, x, alpha, count);
        PipeBarrier<PIPE_V>();
        Add(z, z, y, count);
        zQueue.EnQue(z);
        xQueue.FreeTensor(x);
        yQueue.FreeTensor(y);
    }

    __aicore__ inline void CopyOut(uint32_t start, uint32_t count)
    {
        DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};
        LocalTensor<T> z = zQueue.DeQue<T>();
        DataCopyPad(zGm[start], z, bytes);
        zQueue.FreeTensor(z);
    }

private:
    TPipe pipe;
    TQue<TPosition::VECIN, 2> xQueue, yQueue;
    TQue<TPosition::VECOUT, 2> zQueue;
    GlobalTensor<T> xGm, yGm, zGm;
};

__aicore__ inline uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

extern "C" __global__ __aicore__ void axpy_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(plan, tiling);
    KernelAxpy<DTYPE_X> op;
    op.Init(x, y, z, plan.tileLength);
    uint32_t first = GetBlockIdx() * plan.coreLength;
    uint32_t end = Smaller(first + plan.coreLength, plan.totalLength);
    for (uint32_t start = first; start < end; start += plan.tileLength) {
        uint32_t count = Smaller(plan.tileLength, end - start);
        op.CopyIn(start, count);
        op.Compute(static_cast<DTYPE_X>(plan.alpha), count);
        op.CopyOut(start, count);
    }
}
