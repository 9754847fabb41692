// Helpers of Ascend C that only keep count, or are other names for calls.
#pragma once

namespace AscendC {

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

#if __NPU_ARCH__ == 3510
constexpr uint32_t GetUBSizeInBytes() { return 248 << 10; }
constexpr uint32_t GetVecLen() { return 256; }
#endif

}  // namespace AscendC
