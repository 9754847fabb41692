"""The high-level library and its host functions from C++, in a program with its own main()."""

PROGRAM = """\
#include <cmath>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"
using namespace AscendC;
constexpr uint32_t ROWS = 2, WIDTH = 16, USED = 11;

// Each row's largest sine of a softmax, spread over a block.
__global__ __aicore__ void chain(__gm__ float* x, __gm__ float* y, SoftMaxTiling tiling, uint32_t work_bytes) {
    TPipe pipe;
    TBuf<> data, spare, work;
    pipe.InitBuffer(data, 4 * ROWS * WIDTH), pipe.InitBuffer(spare, 4 * ROWS * WIDTH);
    pipe.InitBuffer(work, work_bytes);
    GlobalTensor<float> input, output;
    input.SetGlobalBuffer(x), output.SetGlobalBuffer(y);
    LocalTensor<float> first = data.Get<float>(), second = spare.Get<float>();
    DataCopy(first, input, ROWS * WIDTH);
    PipeBarrier<PIPE_ALL>();
    uint32_t stored[] = {ROWS, WIDTH}, used[] = {ROWS, USED}, column[] = {ROWS, 1}, blocks[] = {ROWS, 8};
    first.SetShapeInfo(ShapeInfo(2, stored, 2, used, DataFormat::ND));
    SoftMax<float>(first, first, work.Get<uint8_t>(), tiling);
    Sin(second, first, work.Get<uint8_t>(), ROWS * WIDTH);
    ReduceMax<float, Pattern::Reduce::AR>(first, second, work.Get<uint8_t>(), used, true);
    BroadCast<float, 2, 1>(second, first, blocks, column);
    PipeBarrier<PIPE_ALL>();
    DataCopy(output, second, ROWS * 8);
}

int main() {
    ge::Shape shape({ROWS, WIDTH});
    uint32_t most = 0, least = 0;
    GetSinMaxMinTmpSize(shape, 4, false, most, least);
    if (least != 3 * 256 || most < least) return 2;
    SoftMaxTiling tiling;
    SoftMaxTilingFunc(shape, 4, most, tiling);
    if (tiling.srcM != ROWS || tiling.srcK != WIDTH) return 3;
    auto x = (float*)GmAlloc(4 * ROWS * WIDTH), y = (float*)GmAlloc(4 * ROWS * 8);
    for (int at = 0; at < ROWS * WIDTH; ++at) x[at] = at * at / 100.0;
    chain<<<1, nullptr, nullptr>>>(x, y, tiling, most);
    for (int row = 0; row < ROWS; ++row) {
        double sum = 0;
        for (int at = 0; at < USED; ++at) sum += std::exp(x[row * WIDTH + at]);
        if (std::abs(y[row * 8 + 7] - std::sin(std::exp(x[row * WIDTH + USED - 1]) / sum)) > 1e-6) return 1;
    }
    puts("test pass");
}
"""


def test_a_chain_of_library_calls_with_sizes_from_the_host(cli, tmp_path):
    (tmp_path / "chain").mkdir()
    (tmp_path / "chain" / "main.asc").write_text(PROGRAM)
    ran = cli("run", "chain", "--json")
    (result,) = ran.json["results"]
    assert (ran.status, result["passed"], result["hazards"]) == (0, True, []), ran.err
    assert any("may not be CANN's" in note for note in result["notes"])
