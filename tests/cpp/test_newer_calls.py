"""Calls that have C++ of their own: Matmul's callbacks, a kernel's own pool, layouts, and configs in angle brackets."""
# ruff: noqa: E501

PROGRAM = """\
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"
using namespace AscendC;
constexpr int M = 40, N = 24, K = 40;

// A has a gap of 8 after each row, which only its callback knows. C's callback doubles the distance between rows.
__aicore__ void load_a(const LocalTensor<int8_t>& to, const __gm__ void* a, int row, int column, int m, int k, uint64_t, uint64_t pitch) {
    GlobalTensor<half> from;
    from.SetGlobalBuffer((__gm__ half*)a + 16 * (row * pitch + column));
    DataCopy(to.ReinterpretCast<half>(), from, Nd2NzParams(1, m, k, 0, pitch, AlignUp(m, 16), 1, 0));
}
__aicore__ void load_b(const LocalTensor<int8_t>& to, const __gm__ void* b, int row, int column, int k, int n, uint64_t, uint64_t) {
    GlobalTensor<half> from;
    from.SetGlobalBuffer((__gm__ half*)b + 16 * (row * N + column));
    DataCopy(to.ReinterpretCast<half>(), from, Nd2NzParams(1, k, n, 0, N, AlignUp(k, 16), 1, 0));
}
__aicore__ void store(const __gm__ void* place, const LocalTensor<int8_t>& sums, const void* given, uint64_t, uint64_t) {
    auto& tile = *static_cast<const DataCopyOutParams*>(given);
    GlobalTensor<float> to;
    to.SetGlobalBuffer((__gm__ float*)place + 16 * tile.curM * N);
    int rows = tile.burstLen / 2;
    Fixpipe(to, sums.ReinterpretCast<float>(), FixpipeParamsV220(tile.oriNSize, rows, AlignUp(rows, 16), 2 * tile.dstStride, false));
}

__global__ __aicore__ void product(__gm__ half* a, __gm__ half* b, __gm__ float* c, TCubeTiling tiling) {
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    using Float = MatmulType<TPosition::GM, CubeFormat::ND, float>;
    Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<store, load_a, load_b>> matmul;
    TPipe pipe;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), matmul, &tiling);
    if (GetSubBlockIdx()) return;
    matmul.SetSelfDefineData(K + 8);
    matmul.SetTensorA(TensorAt(a)), matmul.SetTensorB(TensorAt(b));
    matmul.IterateAll(TensorAt(c));
}

// It hands out its buffers from the end of its first 1,024 bytes.
struct Backwards {
    template <typename Queue>
    void InitBuffer(Queue& queue, uint32_t bytes) {
        TBufHandle handle = GetBufHandle(GetCurBufSize());
        SetCurBufSize(GetCurBufSize() + 1);
        queue.InitStartBufHandle(handle, 1, bytes);
        queue.InitBufHandle(this, 0, handle, GetCurAddr() + 1024 - GetCurBufSize() * bytes, bytes);
    }
    EXTERN_IMPL_BUFPOOL(Backwards, TPosition::VECCALC, 4);
};

constexpr QuantizeConfig BY_TENSOR{QuantizePolicy::PER_TENSOR, true, RoundMode::CAST_CEIL};
constexpr AscendAntiQuantConfig NO_OFFSET{false, false};
constexpr auto BY_ROW = AscendAntiQuantPolicy::PER_TOKEN;
constexpr SortConfig DOWN{SortType::RADIX_SORT, true};
constexpr auto NESTED = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)), MakeStride(MakeStride(3, 6), MakeStride(1, 24)));
static_assert(NESTED(MakeCoord(5, 7)) == 1 * 3 + 2 * 6 + 1 * 1 + 2 * 24 && NESTED.GetShape<1, 1>() == 5);
constexpr uint8_t BYTES[] = {1, 2};
static_assert(convert_from_bytes<uint16_t>(BYTES) == 513);

__global__ __vector__ void others(__gm__ uint8_t* counts, __gm__ float* z) {
    TPipe pipe;
    GroupBarrier<PipeMode::MTE3_MODE> barrier(counts, 1, 1);
    if (GetBlockIdx() == 0) {  // it runs first, so it must wait
        barrier.Wait(0);
        z[32] = TensorAt(z).GetValue(1);
        return;
    }
    Backwards pool;
    TQue<TPosition::VECOUT, 1> queue;
    TBuf<> first, second;
    pipe.InitBuffer(first, 256), pipe.InitBufPool(pool, 1024);
    pool.InitBuffer(queue, 256), pool.InitBuffer(second, 256);
    LocalTensor<float> x = first.Get<float>(), y = queue.AllocTensor<float>(), scale = x[32];
    ascendc_assert(y.GetPhyAddr() - x.GetPhyAddr() == 1024);
    PhiloxRandom<10>(x, {0, 0}, {0, 0, 0, 0}, 32);
    Sort<float, false, DOWN>(y, x, 4);
    Duplicate(scale, 0.5f, 8);
    Quantize<BY_TENSOR>(second.Get<int8_t>(), y, 100.0f, 1.0f, {1, 4});
    AscendAntiQuant<float, int8_t, float, NO_OFFSET, BY_ROW>(y, second.Get<int8_t>(), scale, scale, {1, 4, 4});
    NumericLimits<float>::Lowest(y[8], 8);
    y.SetUserTag(16), queue.EnQue(y), y = queue.DeQue<float>();
    DataCopy(TensorAt(z), y, y.GetUserTag());
    barrier.Arrive(0);
    queue.FreeTensor(y), pool.Reset();
}

__global__ __vector__ void image(__gm__ uint8_t* pixels, __gm__ half* z) {
    AippParams<half> config;
    config.swapParams.isSwapRB = true, config.dtcParams.dtcVarCh0 = 0.5, config.cPaddingParams = {1, 7};
    SetAippFunctions(TensorAt(pixels), AippInputFormat::RGB888_U8, config);
    LocalTensor<half> local(TPosition::VECIN, 0, 16);
    LoadImageToLocal(local, {2, 2, 0, 0, 2, 0, 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
    DataCopy(TensorAt(z), local, 16);
}

__global__ __vector__ void traits(__gm__ float* z) {
    using Row = TensorTrait<float, TPosition::VECIN, Layout<Shape<Std::Int<2>, Std::Int<32>>, Stride<>>>;
    GlobalTensor<Row> result;
    result.SetGlobalBuffer(z);
    LocalMemAllocator<> allocator;
    LocalTensor<Row> row = allocator.Alloc<Row>(), same(0);
    LocalTensor<float> plain = row.ReinterpretCast<float>(), one = allocator.Alloc<float, 8>();
    LocalTensor<uint8_t> bits = allocator.Alloc<uint8_t, 32>();
    Duplicate(row, 3, row.GetSize()), Muls(row, same, 2, 32);
    DuplicateImpl((float*)one.GetPhyAddr(), 4, 8);
    constexpr static BinaryConfig FIRST{0};
    Compares<BinaryDefaultType, BinaryDefaultType, true, FIRST>(bits, one, plain, CMPMODE::LT, 64);  // 4 < x
    TPipe pipe;
    pipe.InitSpmBuffer(TensorAt(z), 256);
    pipe.WriteSpmBuffer(plain, 16, 8), pipe.ReadSpmBuffer(one, 8, 16);
    result.SetValue(48, bits.GetValue(3) - bits.GetValue(4) + one.GetValue(7) + same.GetValue(63));
}

int main() {
    matmul_tiling::MatmulApiTiling planner;
    planner.SetOrgShape(M, N, K), planner.SetFixSplit(16, 16, 16);
    TCubeTiling tiling;
    planner.GetTiling(tiling);
    auto a = (half*)GmAlloc(2 * M * (K + 8)), b = (half*)GmAlloc(2 * K * N);
    auto c = (float*)GmAlloc(8 * M * N), z = (float*)GmAlloc(256);
    for (int at = 0; at < M * (K + 8); ++at) a[at] = at % 7;
    for (int at = 0; at < K * N; ++at) b[at] = at % 5 - 2;
    product<<<1, nullptr, nullptr>>>(a, b, c, tiling);
    for (int at = 0; at < M * N; ++at) {
        float sum = 0;
        for (int k = 0; k < K; ++k) sum += float(a[at / N * (K + 8) + k]) * float(b[k * N + at % N]);
        if (sum != c[at / N * 2 * N + at % N]) return 1;
    }
    auto bytes = (uint8_t*)GmAlloc(512);
    for (int at = 0; at < 512; ++at) bytes[at] = 0;
    others<<<2, nullptr, nullptr>>>(bytes, z);
    // The low 23 bits of Philox's first four words give 0.3118, 0.8263, 0.6849 and 0.0067.
    if (z[0] != 42 || z[1] != 35 || z[2] != 16.5 || z[3] != 1 || z[8] > -3e38 || z[32] != 35) return 2;
    for (int at = 0; at < 12; ++at) bytes[at] = at;
    image<<<1, nullptr, nullptr>>>(bytes, a);
    if (a[4] != half(2.5) || a[5] != half(4) || a[6] != half(3) || a[7] != half(7)) return 3;
    traits<<<1, nullptr, nullptr>>>(z);
    if (z[48] != 255 + 6 + 3) return 4;
    puts("test pass");
}
"""


def test_they_all_give_what_the_host_expects(cli, tmp_path):
    (tmp_path / "calls").mkdir()
    (tmp_path / "calls" / "main.asc").write_text(PROGRAM)
    ran = cli("run", "calls", "--json", "--chip-version", "950")
    (result,) = ran.json["results"]
    assert (result["error"], ran.status, result["passed"], result["hazards"]) == (None, 0, True, []), ran.err
