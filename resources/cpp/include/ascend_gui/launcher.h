// What a generated aclrtlaunch_<kernel>.h is made of. The caller's file does not know the kernel's parameters, so it
// passes plain values, and the kernel's file turns them into what the kernel takes.
#pragma once
#include <type_traits>
#include <utility>

#include "acl/acl_rt.h"

namespace ascend_gui {

struct LaunchArgument {
    void* pointer = nullptr;
    int64_t integer = 0;
    double real = 0;

    template <typename T> LaunchArgument(T value) {
        if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
            pointer = const_cast<void*>(static_cast<const void*>(value));
        } else {
            integer = static_cast<int64_t>(value), real = static_cast<double>(value);
        }
    }

    // A struct, such as the tiling data, is given by a pointer to the host's copy.
    template <typename T> T as() const {
        if constexpr (std::is_pointer_v<T>) return static_cast<T>(pointer);
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return static_cast<T>(integer);
        else if constexpr (std::is_convertible_v<double, T>) return static_cast<T>(real);
        else return *static_cast<T*>(pointer);
    }
};

template <typename... Parameters, size_t... at>
void launch_with(Launch launch, void (*kernel)(Parameters...), const LaunchArgument* given, std::index_sequence<at...>) {
    launch << [&] { kernel(given[at].template as<std::decay_t<Parameters>>()...); };
}

template <typename... Parameters>
uint32_t launch_by_name(Launch launch, void (*kernel)(Parameters...), const LaunchArgument* given, size_t count, Site site) {
    if (count != sizeof...(Parameters)) tell("wrong_launch", site, count, sizeof...(Parameters));
    launch_with(launch, kernel, given, std::index_sequence_for<Parameters...>());
    return ACL_SUCCESS;
}

// The number of blocks, which also takes the line of the call.
struct Blocks {
    Blocks(uint32_t count, Site site = Site::here()) : count(count), site(site) {}
    uint32_t count;
    Site site;
};

}  // namespace ascend_gui

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

#define ASCEND_GUI_LAUNCHER(kernel) \
    uint32_t ascend_gui_launch_##kernel(ascend_gui::Blocks blocks, const ascend_gui::LaunchArgument* given, size_t count)

#define ASCEND_GUI_DECLARE_LAUNCHER(kernel) \
    ASCEND_GUI_LAUNCHER(kernel); \
    template <typename... Values> \
    uint32_t aclrtlaunch_##kernel(ascend_gui::Blocks blocks, aclrtStream, Values... values) { \
        const ascend_gui::LaunchArgument given[] = {values..., nullptr}; \
        return ascend_gui_launch_##kernel(blocks, given, sizeof...(values)); \
    }

#define ASCEND_GUI_DEFINE_LAUNCHER(kernel) \
    ASCEND_GUI_LAUNCHER(kernel) { \
        return ascend_gui::launch_by_name({#kernel, blocks.count}, kernel, given, count, blocks.site); \
    }
