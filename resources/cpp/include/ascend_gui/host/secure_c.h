// The checked memory functions of securec.h.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>

#define EOK 0
using errno_t = int;

namespace ascend_gui::host {

inline errno_t CheckedSet(void* to, size_t room, int value, size_t count)
{
    if (!to || count > room) return to ? ERANGE : EINVAL;
    return std::memset(to, value, count), EOK;
}

inline errno_t CheckedCopy(void* to, size_t room, const void* from, size_t count)
{
    if (!to || !from || count > room) return to && from ? ERANGE : EINVAL;
    return std::memmove(to, from, count), EOK;
}

}  // namespace ascend_gui::host

// Macros, since the C libraries of Windows and macOS have some of these names.
#define memset_s ::ascend_gui::host::CheckedSet
#define memcpy_s ::ascend_gui::host::CheckedCopy
#define memmove_s ::ascend_gui::host::CheckedCopy
#define sprintf_s ::snprintf
#define snprintf_s(to, room, count, ...) ::snprintf(to, (count) < (room) ? (count) + 1 : (room), __VA_ARGS__)
