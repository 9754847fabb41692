// The runtime of AscendCL, for one device. All work is done when it is given, so a stream holds nothing.
// A call that is not here does not compile, and the message names it.
#pragma once
#include <ascend_gui/runtime.h>
#include <stdio.h>
#include <time.h>

#include <initializer_list>

#include "acl/acl_base.h"

#define ASCEND_GUI_SITE ascend_gui::Site site = ascend_gui::Site::here()

enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT
};
enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY, ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P, ACL_MEM_MALLOC_NORMAL_ONLY_P2P
};
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
typedef timespec* aclrtEvent;

namespace ascend_gui {

// Sends numbers and the caller's line to Python, which answers with nothing if all is well.
template <typename... Numbers>
aclError tell(const char* name, Site site, Numbers... numbers) {
    char text[4096];
    int used = 0;
    for (uint64_t number : {uint64_t(numbers)..., uint64_t(site.line)}) {
        used += snprintf(text + used, sizeof text - used, "%llu ", static_cast<unsigned long long>(number));
    }
    snprintf(text + used, sizeof text - used, "\n%s", site.file);
    return *request(name, text) ? ACL_ERROR_INVALID_PARAM : ACL_SUCCESS;
}

inline aclError copy(void* to, size_t room, const void* from, size_t bytes, bool is_in_stream, Site site) {
    aclError error = tell("copy", site, to, room, from, bytes, is_in_stream);
    if (!error) __builtin_memmove(to, from, bytes);
    return error;
}

inline char the_context, the_stream;

}  // namespace ascend_gui

inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t device, ASCEND_GUI_SITE) { return ascend_gui::tell("set_device", site, device); }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t* device) { return ascend_gui::give(device, 0); }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return ascend_gui::give(count, 1); }
inline aclError aclrtGetRunMode(aclrtRunMode* mode) { return ascend_gui::give(mode, ACL_HOST); }
inline const char* aclrtGetSocName() {
    static char name[64];
    snprintf(name, sizeof name, "%s", ascend_gui::request("chip_name", "?"));
    return name;
}

// A fault ends the run at once, so no error is ever left to ask for.
inline const char* aclGetRecentErrMsg() { return ""; }
inline aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }

inline aclError aclrtGetCurrentContext(aclrtContext* context) { return ascend_gui::give(context, &ascend_gui::the_context); }
inline aclError aclrtCreateContext(aclrtContext* context, int32_t) { return aclrtGetCurrentContext(context); }
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }

inline aclError aclrtSynchronizeDevice(ASCEND_GUI_SITE) { return ascend_gui::tell("synchronize", site); }
inline aclError aclrtCreateStream(aclrtStream* stream) { return ascend_gui::give(stream, &ascend_gui::the_stream); }
inline aclError aclrtSynchronizeStream(aclrtStream) { return aclrtSynchronizeDevice(); }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) { return aclrtSynchronizeDevice(); }
inline aclError aclrtDestroyStream(aclrtStream) { return aclrtSynchronizeDevice(); }

inline aclError aclrtCreateEvent(aclrtEvent* event) { return ascend_gui::give(event, new timespec()); }
inline aclError aclrtDestroyEvent(aclrtEvent event) { return ascend_gui::destroy(event); }
inline aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) { return !timespec_get(event, TIME_UTC); }
inline aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeEvent(aclrtEvent) { return aclrtSynchronizeDevice(); }
inline aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end, ASCEND_GUI_SITE) {
    *milliseconds = (end->tv_sec - start->tv_sec) * 1e3 + (end->tv_nsec - start->tv_nsec) / 1e6;
    return ascend_gui::tell("elapsed_time", site);
}

inline aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy) {
    return bytes ? ascend_gui::give(address, ascend_gui::allocate(bytes)) : ACL_ERROR_INVALID_PARAM;
}
inline aclError aclrtMallocAlign32(void** address, size_t bytes, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(address, bytes, policy);
}
inline aclError aclrtFree(void* address, ASCEND_GUI_SITE) {
    aclError error = ascend_gui::tell("may_free", site, address);
    if (!error) ascend_gui::release(address);
    return error;
}
// Chosen only where its address is taken, as for the deleter of a unique_ptr.
template <typename Error> Error aclrtFree(void* address) { return aclrtFree(address, ascend_gui::Site::here()); }
inline aclError aclrtMallocHost(void** address, size_t bytes) {
    if (!bytes || !address) return ACL_ERROR_INVALID_PARAM;
    return (*address = __builtin_calloc(bytes + 4096, 1)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;  // it comes in pages
}
inline aclError aclrtFreeHost(void* address) {
    __builtin_free(address);
    return ACL_SUCCESS;
}

// The addresses decide the direction, as they do on a device.
inline aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind, ASCEND_GUI_SITE) {
    return ascend_gui::copy(to, room, from, bytes, false, site);
}
inline aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind, aclrtStream,
                                 ASCEND_GUI_SITE) {
    return ascend_gui::copy(to, room, from, bytes, true, site);
}
inline aclError aclrtMemset(void* to, size_t room, int32_t value, size_t bytes, ASCEND_GUI_SITE) {
    aclError error = ascend_gui::tell("fill", site, to, room, bytes);
    if (!error) __builtin_memset(to, value, bytes);
    return error;
}
inline aclError aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t bytes, aclrtStream, ASCEND_GUI_SITE) {
    return aclrtMemset(to, room, value, bytes, site);
}
