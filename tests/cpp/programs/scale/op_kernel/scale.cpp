#include "kernel_operator.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    using namespace AscendC;
    GET_TILING_DATA(data, tiling);
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> tile(TPosition::VECCALC, 0, data.count);
    DataCopy(tile, from, data.count);
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, data.factor, data.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, tile, data.count);
}
