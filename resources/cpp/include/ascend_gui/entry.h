// The main() of a kernel that has none: it launches the kernel with the arguments that Python gives.
#pragma once

namespace ascend_gui {

template <typename T>
T converted(const EntryArgument& argument) {
    if constexpr (std::is_pointer_v<T> || std::is_integral_v<T> || std::is_enum_v<T>) {
        return (T)argument.whole;
    } else if constexpr (code_of<T> >= 0) {
        return T(argument.real);
    } else {  // a struct, such as tiling data, from the bytes of a tensor
        T value{};
        size_t size = size_t(argument.bytes) < sizeof value ? size_t(argument.bytes) : sizeof value;
        __builtin_memcpy(&value, (const void*)argument.whole, size);
        return value;
    }
}

template <typename... Parameters, size_t... at>
int launch_entry(const char* name, void (*kernel)(Parameters...), std::index_sequence<at...>) {
    int64_t blocks;
    const EntryArgument* arguments = entry_arguments(blocks);
    Launch(name, blocks) << [&] { kernel(converted<std::decay_t<Parameters>>(arguments[at])...); };
    return 0;
}

template <typename... Parameters>
int launch_entry(const char* name, void (*kernel)(Parameters...)) {
    return launch_entry(name, kernel, std::index_sequence_for<Parameters...>());
}

}  // namespace ascend_gui
