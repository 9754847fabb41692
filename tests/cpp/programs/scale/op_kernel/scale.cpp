#include "kernel_operator.h"

static const __gm__ float kOnes[16] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    using namespace AscendC;
    GET_TILING_DATA(data, tiling);
    GlobalTensor<float> from, to, table;
    table.SetGlobalBuffer((__gm__ float*)kOnes);
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> tile(TPosition::VECCALC, 0, data.count);
    DataCopy(tile, from, data.count);
    LocalTensor<float> ones(TPosition::VECCALC, 1024, 16);
    DataCopy(ones, table, 16);
    PipeBarrier<PIPE_ALL>();
    Mul(tile, tile, ones, 16);
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, data.factor, data.count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, tile, data.count);
}
