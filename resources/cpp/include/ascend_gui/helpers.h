// Helpers of Ascend C that only keep count, or are other names for calls.
#pragma once

namespace AscendC {

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// Gives out a memory from its start, for kernels that have no TPipe.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
public:
    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) {
        LocalTensor<T> tensor(position, next_, count, site);
        next_ += count * ascend_gui::bits_of<T> / 8;
        return tensor;
    }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) { return Alloc<POSITIONS[int(memory)], T>(count, site); }
    template <TPosition position, typename T, uint32_t count>
    LocalTensor<T> Alloc(Site site = Site::here()) { return Alloc<position, T>(count, site); }
    template <typename T, uint32_t count>
    LocalTensor<T> Alloc(Site site = Site::here()) { return Alloc<T>(count, site); }
    uint32_t GetCurAddr() const { return next_; }

private:
    static constexpr TPosition POSITIONS[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                              TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    uint32_t next_ = 0;
};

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
