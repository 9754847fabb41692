// What a generated aclnn_<operator>.h is made of. The arguments go to Python as JSON, which holds them against the
// operator's definition.
#pragma once
#include <stdio.h>
#include <stdlib.h>

#include <string>
#include <type_traits>

#include "acl/acl_rt.h"
#include "aclnn/acl_meta.h"

namespace ascend_gui::aclnn {

inline std::string json(decltype(nullptr)) { return "null"; }

inline std::string json(const char* text) {
    if (!text) return "null";
    std::string quoted = "\"";
    for (char escape[8]; *text; quoted += escape, ++text) {
        snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(*text));
    }
    return quoted + '"';
}

template <typename T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0> std::string json(T number) {
    if constexpr (std::is_same_v<T, bool>) {
        return number ? "true" : "false";
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return std::to_string(static_cast<int64_t>(number));
    } else {
        double value = number;
        char digits[32];
        snprintf(digits, sizeof digits, "%.17e", value);
        return value != value ? "NaN" : !__builtin_isinf(value) ? digits : value < 0 ? "-Infinity" : "Infinity";
    }
}

inline std::string json(const aclTensor* tensor);
inline std::string json(const aclScalar* scalar);

template <typename T> std::string json(const Values<T>* values) {
    if (!values) return "null";
    std::string members;
    for (const T& value : *values) members += (members.empty() ? "" : ",") + json(value);
    return "[" + members + "]";
}

inline std::string json(const aclTensor* tensor) {
    if (!tensor) return "null";
    return R"({"dtype":)" + json(name_of(tensor->dtype)) + R"(,"format":)" + json(name_of(tensor->format)) +
           R"(,"shape":)" + json(&tensor->shape) + R"(,"strides":)" + json(&tensor->strides) + R"(,"offset":)" +
           json(tensor->offset) + R"(,"pointer":)" + json(reinterpret_cast<uintptr_t>(tensor->data)) + "}";
}

inline std::string json(const aclScalar* scalar) {
    if (!scalar) return "null";
    return R"({"dtype":)" + json(name_of(scalar->dtype)) + R"(,"bytes":)" + json(&scalar->bytes) + "}";
}

// The first argument, which also takes the line of the call.
struct FirstArgument {
    std::string text;
    template <typename T>
    FirstArgument(const T& value, const char* file = __builtin_FILE(), int line = __builtin_LINE())
        : text(json(file) + "," + json(line) + "," + json(value)) {
    }
};

// The last two arguments get the size of the workspace and the number of the call.
template <typename Size> aclnnStatus prepare(const std::string& call, Size* workspace_size, aclOpExecutor** executor) {
    static_assert(sizeof(Size) == sizeof(uint64_t), "the workspace size must be a uint64_t");
    char* rest = nullptr;
    *workspace_size = strtoull(request("aclnn_prepare", ("[" + call + "]").c_str()), &rest, 10);
    *executor = reinterpret_cast<aclOpExecutor*>(uintptr_t(strtoull(rest, nullptr, 10)));
    return OK;
}

template <typename Next, typename Second, typename Third, typename... Rest>
aclnnStatus prepare(const std::string& call, const Next& next, Second second, Third third, Rest... rest) {
    return prepare(call + "," + json(next), second, third, rest...);
}

}  // namespace ascend_gui::aclnn

#define ASCEND_GUI_ACLNN(name) \
    template <typename... Rest> aclnnStatus name##GetWorkspaceSize(ascend_gui::aclnn::FirstArgument first, Rest... rest) { \
        return ascend_gui::aclnn::prepare("\"" #name "\"," + first.text, rest...); \
    } \
    inline aclnnStatus name(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream, ASCEND_GUI_SITE) { \
        return ascend_gui::tell("aclnn_run", site, workspace, size, executor); \
    }
