// printf, assertions, and the macros of the vendor's CPU debugger.
#pragma once

#include <stdio.h>

namespace ascend_gui {

// printf knows no half or bfloat16_t.
template <typename T>
auto printable(T value) {
    if constexpr (std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>) {
        return double(float(value));
    } else {
        return value;
    }
}

inline void check(Site site, bool holds, const char* condition) {
    if (!holds) fail("assert", condition, site);
}
template <typename... Values>
void check(Site site, bool holds, const char* condition, const char* format, Values... values) {
    if (holds) return;
    char text[1024];
    int used = snprintf(text, sizeof text, "%.500s: ", condition);
    snprintf(text + used, sizeof text - used, format, printable(values)...);
    fail("assert", text, site);
}

}  // namespace ascend_gui

namespace AscendC {

template <typename... Values>
void printf(const char* format, Values... values) {
    ascend_gui::catch_up();  // so that nothing is printed after a fault
    ::printf(format, ascend_gui::printable(values)...);
}
template <typename... Values>
void PRINTF(const char* format, Values... values) { AscendC::printf(format, values...); }


inline void* GmAlloc(size_t bytes) { return ascend_gui::allocate_for_host(bytes); }
inline void GmFree(void* address) { ascend_gui::release(address); }

}  // namespace AscendC

#define ascendc_assert(condition, ...) ascend_gui::check(ascend_gui::Site::here(), bool(condition), #condition, ##__VA_ARGS__)
#define ASSERT_MSG ascendc_assert
#ifndef assert
#define assert ascendc_assert
#endif
// A build for the chip drops these, and real kernels have ones that do not compile.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

// The kernel's own type decides which cores run it.
enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };
namespace AscendC {
using ::KernelMode;
inline void SetKernelMode(KernelMode) {}
}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...) (ascend_gui::Launch(#kernel, blocks) << [&] { kernel(__VA_ARGS__); })
#define ICPU_SET_TILING_KEY(key) (ascend_gui::tiling_key = (key))
