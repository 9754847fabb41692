// Helpers of Ascend C that only keep count, or are other names for calls.
#pragma once

namespace AscendC {

using LoadData2dParams = LoadData2DParams;
using FixpipeParamsM300 = FixpipeParamsV220;
using Nz2DnParams = Nz2NdParams;
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

struct AscendCUtils {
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

using MutexID = uint8_t;
struct Mutex {
    template <pipe_t pipe>
    static void Lock(MutexID id, Site site = Site::here()) { LockMutex<pipe>(id, site); }
    template <pipe_t pipe>
    static void Unlock(MutexID id, Site site = Site::here()) { UnlockMutex<pipe>(id, site); }
};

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
