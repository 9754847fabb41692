// Helpers of Ascend C that only keep count, or are other names for calls.
#pragma once

namespace AscendC {

using LoadData2dParams = LoadData2DParams;
using FixpipeParamsM300 = FixpipeParamsV220;
using Nz2DnParams = Nz2NdParams;
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

using BinaryDefaultType = void;
using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <typename T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;

struct AscendCUtils {
    template <typename T>
    static void SetMaskCount(Site site = Site::here()) { AscendC::SetMaskCount(site); }
    template <typename T>
    static void SetMaskNorm(Site site = Site::here()) { AscendC::SetMaskNorm(site); }
    template <typename T, bool is_set = true>
    static void SetMask(int32_t length, Site site = Site::here()) {
        if (is_set) SetVectorMask<T>(length, site);
    }
    template <typename T, bool is_set = true>
    static void SetMask(uint64_t high, uint64_t low, Site site = Site::here()) {
        if (is_set) SetVectorMask<T>(high, low, site);
    }
    static void ResetMask(Site site = Site::here()) { AscendC::ResetMask(site); }
    static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    static constexpr int32_t GetC0Count(int32_t element_bytes) { return DEFAULT_C0_SIZE / element_bytes; }
};

// The right side of an operator on whole tensors, which also takes the line.
template <typename T>
struct RightOperand {
    RightOperand(const LocalTensor<T>& tensor, Site site = Site::here()) : tensor(tensor), site(site) {}
    LocalTensor<T> tensor;
    Site site;
};

// `z = x + y` is Add over all of z. A comparison goes over all of x.
#define ASCEND_GUI_OPERATOR(symbol, Name, call, ...)                                                          \
    template <typename T>                                                                                     \
    struct Name##Of {                                                                                         \
        LocalTensor<T> x;                                                                                     \
        RightOperand<T> y;                                                                                    \
        template <typename U>                                                                                 \
        void apply(const LocalTensor<U>& z) const { call(z, x, y.tensor, __VA_ARGS__.GetSize(y.site), y.site); } \
    };                                                                                                        \
    template <typename T>                                                                                     \
    Name##Of<T> operator symbol(const LocalTensor<T>& x, ascend_gui::Element<RightOperand<T>> y) { return {x, y}; }
ASCEND_GUI_OPERATOR(+, Sum, Add, z)
ASCEND_GUI_OPERATOR(-, Difference, Sub, z)
ASCEND_GUI_OPERATOR(*, Product, Mul, z)
ASCEND_GUI_OPERATOR(/, Quotient, Div, z)
ASCEND_GUI_OPERATOR(&, Conjunction, And, z)
ASCEND_GUI_OPERATOR(|, Disjunction, Or, z)
ASCEND_GUI_OPERATOR(<, Less, Compare, CMPMODE::LT, x)
ASCEND_GUI_OPERATOR(>, Greater, Compare, CMPMODE::GT, x)
ASCEND_GUI_OPERATOR(<=, AtMost, Compare, CMPMODE::LE, x)
ASCEND_GUI_OPERATOR(>=, AtLeast, Compare, CMPMODE::GE, x)
ASCEND_GUI_OPERATOR(==, Equality, Compare, CMPMODE::EQ, x)
ASCEND_GUI_OPERATOR(!=, Inequality, Compare, CMPMODE::NE, x)

template <typename T>
void TransDataTo5HDImpl(T* to[], T* from[], const TransDataTo5HDParams& params, Site site = Site::here()) {
    TransDataTo5HD<T>(reinterpret_cast<uint64_t*>(to), reinterpret_cast<uint64_t*>(from), params, site);
}

constexpr uint8_t PAD_SIZE = 4;

template <TPosition source, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<source, TPosition::TSCM, depth, mask>;

// What Mmad accumulates in.
template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

// A queue's last template argument. The emulator reads none of it.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

using MutexID = uint8_t;
struct Mutex {
    template <pipe_t pipe>
    static void Lock(MutexID id, Site site = Site::here()) { LockMutex<pipe>(id, site); }
    template <pipe_t pipe>
    static void Unlock(MutexID id, Site site = Site::here()) { UnlockMutex<pipe>(id, site); }
};

// These take a pointer. The emulator takes it as a tensor, which has an element type.
template <typename T>
GlobalTensor<T> TensorAt(T* address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
}
template <typename T>
T ReadGmByPassDCache(T* address, Site site = Site::here()) { return ReadGmByPassDCache(TensorAt(address), site); }
template <typename T>
T AtomicCas(T* address, ascend_gui::Element<T> expected, ascend_gui::Element<T> value, Site site = Site::here()) {
    return AtomicCas(TensorAt(address), expected, value, site);
}
#define ASCEND_GUI_AT_POINTER(name) \
    template <typename T>           \
    auto name(T* address, ascend_gui::Element<T> value, Site site = Site::here()) { return name(TensorAt(address), value, site); }
ASCEND_GUI_AT_POINTER(WriteGmByPassDCache)
ASCEND_GUI_AT_POINTER(AtomicAdd)
ASCEND_GUI_AT_POINTER(AtomicMax)
ASCEND_GUI_AT_POINTER(AtomicMin)
ASCEND_GUI_AT_POINTER(AtomicExch)
#undef ASCEND_GUI_AT_POINTER

// The bits of a number, as the padding value of a copy takes them.
template <typename T, typename Bits = uint64_t>
Bits GetScalarBitcodeValue(T value) {
    Bits bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
    return bits;
}

// These change only the speed: prefetching, pauses, overlap with the next kernel, and marks for the profiler.
template <typename Offset>
void DataCachePreload(const GlobalTensor<uint64_t>&, Offset) {}
inline void ICachePreLoad(int64_t) {}
inline int64_t GetICachePreloadStatus() { return 0; }  // idle
template <int count = 1>
void Nop() {}
template <auto...>
void SetNextTaskStart() {}
template <auto...>
void WaitPreTaskEnd() {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

#if __NPU_ARCH__ == 3510
constexpr uint32_t GetUBSizeInBytes() { return 248 << 10; }
constexpr uint32_t GetVecLen() { return 256; }
#endif

}  // namespace AscendC
