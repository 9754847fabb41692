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
    static void SetOverflow(uint64_t keeps_infinity, Site site = Site::here()) { AscendC::SetOverflow(keeps_infinity, site); }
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

// Makes a class a TBufPool that hands out its buffers itself.
#define EXTERN_IMPL_BUFPOOL(name, position, most_buffers)                                                 \
public:                                                                                                   \
    static constexpr AscendC::TPosition poolPos = position;                                               \
    operator const AscendC::calls::TBufPool&() const { return own_pool; }                                 \
    void Init() { own_buffers = 0; }                                                                      \
    void Reset(AscendC::Site site = AscendC::Site::here()) { own_pool.Reset(site), Init(); }              \
    AscendC::TBufHandle GetBufHandle(uint8_t offset) { return own_pool.GetBufHandle(offset); }            \
    uint32_t GetCurAddr() { return own_pool.GetCurAddr(); }                                               \
    void SetCurAddr(uint32_t address) { own_pool.SetCurAddr(address); }                                   \
    uint8_t GetCurBufSize() const { return own_buffers; }                                                 \
    void SetCurBufSize(uint8_t count) { own_buffers = count; }                                            \
                                                                                                          \
private:                                                                                                  \
    AscendC::TBufPool<position, most_buffers> own_pool;                                                   \
    uint8_t own_buffers = 0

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
inline void PrintTimeStamp(uint32_t) {}
template <auto...>
void MarkStamp(uint16_t = 0) {}
#define TRACE_START(id)
#define TRACE_STOP(id)

template <typename T>
void DumpAccChkPoint(const LocalTensor<T>& tensor, uint32_t label, uint32_t start, uint32_t count, Site site = Site::here()) {
    DumpTensor(tensor[start], label, count, site);
}
template <typename T>
void DumpAccChkPoint(const GlobalTensor<T>& tensor, uint32_t label, uint32_t start, uint32_t count, Site site = Site::here()) {
    DumpTensor(tensor[start], label, count, site);
}

#if __NPU_ARCH__ == 3510
constexpr uint32_t GetUBSizeInBytes() { return 248 << 10; }
constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
#endif

// Each limit is a scalar, or fills a tensor. The 16-bit floats go by their bits.
#define ASCEND_GUI_LIMIT(name, standard, half_bits, bfloat_bits)                                    \
    static constexpr T name() {                                                                     \
        if constexpr (std::is_same_v<T, half>) return __builtin_bit_cast(T, uint16_t(half_bits));   \
        else if constexpr (std::is_same_v<T, bfloat16_t>) return __builtin_bit_cast(T, uint16_t(bfloat_bits)); \
        else return standard;                                                                       \
    }                                                                                               \
    static void name(const LocalTensor<T>& dst, uint32_t count, Site site = Site::here()) { Duplicate(dst, name(), count, site); }
template <typename T>
struct NumericLimits {
    using Standard = std::numeric_limits<T>;
    ASCEND_GUI_LIMIT(Max, Standard::max(), 0x7BFF, 0x7F7F)
    ASCEND_GUI_LIMIT(Lowest, Standard::lowest(), 0xFBFF, 0xFF7F)
    ASCEND_GUI_LIMIT(Min, Standard::min(), 0x0400, 0x0080)
    ASCEND_GUI_LIMIT(DeNormMin, Standard::denorm_min(), 1, 1)
    ASCEND_GUI_LIMIT(Infinity, Standard::infinity(), 0x7C00, 0x7F80)
    ASCEND_GUI_LIMIT(NegativeInfinity, -Standard::infinity(), 0xFC00, 0xFF80)
    ASCEND_GUI_LIMIT(QuietNaN, Standard::quiet_NaN(), 0x7E00, 0x7FC0)
    ASCEND_GUI_LIMIT(SignalingNaN, Standard::signaling_NaN(), 0x7D00, 0x7FA0)
};
#undef ASCEND_GUI_LIMIT

}  // namespace AscendC

// The C forms of DumpTensor. A pointer into L1 or L0C is only an address there.
#define ASCEND_GUI_DUMP(name, tensor)                                                                   \
    template <typename T>                                                                               \
    void name(T* address, uint32_t label, uint32_t count, AscendC::Site site = AscendC::Site::here()) { \
        using namespace AscendC;                                                                        \
        DumpTensor(tensor, label, count, site);                                                         \
    }
ASCEND_GUI_DUMP(asc_dump, TensorAt(address))
ASCEND_GUI_DUMP(asc_dump_gm, TensorAt(address))
ASCEND_GUI_DUMP(asc_dump_ubuf, TensorAt(address))
ASCEND_GUI_DUMP(asc_dump_l1buf, LocalTensor<T>(TPosition::A1, uint64_t(address), count, site))
ASCEND_GUI_DUMP(asc_dump_cbuf, LocalTensor<T>(TPosition::CO1, uint64_t(address), count, site))
#undef ASCEND_GUI_DUMP
inline void asc_time_stamp(uint32_t) {}
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
