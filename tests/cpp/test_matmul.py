"""The Matmul API and its tiling class from C++, in a program with its own main()."""

PROGRAM = """\
#include "acl/acl.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"
using namespace AscendC;
constexpr int M = 48, N = 80, K = 24;

__global__ __aicore__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c, TCubeTiling tiling) {
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    Matmul<Half, Half, MatmulType<TPosition::GM, CubeFormat::ND, float>> matmul;
    TPipe pipe;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), matmul, &tiling);
    int down = (M - 1) / tiling.singleCoreM + 1;
    int row = GetBlockIdx() % down * tiling.singleCoreM, column = GetBlockIdx() / down * tiling.singleCoreN;
    GlobalTensor<half> left, right;
    GlobalTensor<float> result;
    left.SetGlobalBuffer(a + row * K), right.SetGlobalBuffer(b + column), result.SetGlobalBuffer(c + row * N + column);
    matmul.SetTensorA(left), matmul.SetTensorB(right);
    matmul.SetTail(min(tiling.singleCoreM, M - row), min(tiling.singleCoreN, N - column));
    while (matmul.Iterate()) matmul.GetTensorC(result);
    matmul.End();
}

int main() {
    matmul_tiling::MultiCoreMatmulTiling planner(*platform_ascendc::PlatformAscendCManager::GetInstance());
    planner.SetDim(2), planner.SetOrgShape(M, N, K), planner.SetShape(M, N, K), planner.SetFixSplit(16, 32, -1);
    TCubeTiling tiling;
    if (planner.GetTiling(tiling) || tiling.usedCoreNum != 2) return 3;
    auto a = (half*)GmAlloc(2 * M * K), b = (half*)GmAlloc(2 * K * N);
    auto c = (float*)GmAlloc(4 * M * N);
    for (int at = 0; at < M * K; ++at) a[at] = at % 7;
    for (int at = 0; at < K * N; ++at) b[at] = at % 5 - 2;
    product<<<1, nullptr, nullptr>>>(a, b, c, tiling);
    for (int at = 0; at < M * N; ++at) {
        float sum = 0;
        for (int k = 0; k < K; ++k) sum += float(a[at / N * K + k]) * float(b[k * N + at % N]);
        if (sum != c[at]) return 1;
    }
    puts("test pass");
}
"""


def test_two_vector_cores_share_a_product(cli, tmp_path):
    (tmp_path / "product").mkdir()
    (tmp_path / "product" / "main.asc").write_text(PROGRAM)
    ran = cli("run", "product", "--json")
    (result,) = ran.json["results"]
    assert (ran.status, result["passed"], result["hazards"]) == (0, True, []), ran.err
    assert any("not those that CANN would pick" in note for note in result["notes"])
