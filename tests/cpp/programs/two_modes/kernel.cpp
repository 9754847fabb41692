#include "kernel_operator.h"

struct Range {
    int32_t first, step;
};

extern "C" __global__ __aicore__ void count_up(GM_ADDR y, uint32_t count, Range range) {
    using namespace AscendC;
    GlobalTensor<int32_t> to;
    to.SetGlobalBuffer((__gm__ int32_t*)y);
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, count);
    for (uint32_t i = 0; i < count; ++i) tile.SetValue(i, range.first + i * range.step);
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, tile, count);
}
