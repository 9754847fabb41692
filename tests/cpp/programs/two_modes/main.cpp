#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct Range {
    int32_t first, step;
};

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void count_up(GM_ADDR y, uint32_t count, Range range);
#else
#include "acl/acl.h"
#include "aclrtlaunch_count_up.h"
#endif

int main() {
    int32_t y[8];
    Range range{5, 3};
#ifdef ASCENDC_CPU_DEBUG
    const char* mode = "cpu";
    uint8_t* device = (uint8_t*)AscendC::GmAlloc(sizeof y);
    ICPU_RUN_KF(count_up, 1, device, 8, range);
    memcpy(y, device, sizeof y);
    AscendC::GmFree(device);
#else
    const char* mode = "npu";
    void* device;
    aclrtMalloc(&device, sizeof y, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(count_up)(1, nullptr, device, 8, &range);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(y, sizeof y, device, sizeof y, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(device);
#endif
    printf("%s test %s\n", mode, y[0] == 5 && y[7] == 26 ? "pass" : "failed");
}
