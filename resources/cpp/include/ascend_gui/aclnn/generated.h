// What a generated aclnn_<operator>.h is made of. Python holds the arguments against the operator's definition.
#pragma once
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl_rt.h"
#include "ascend_gui/aclnn/link.h"

namespace ascend_gui::aclnn {

// The first argument, which also takes the line of the call.
struct FirstArgument {
    Json value;
    Place place;
    template <typename T>
    FirstArgument(const T& value, Place place = {}) : value(Described(value)), place(place) {}
};

aclnnStatus Prepare(const char* call, Place place, Json arguments, uint64_t* workspace_size, aclOpExecutor** executor);

template <typename Size>
aclnnStatus Gather(const char* call, Place place, Json arguments, Size* workspace_size, aclOpExecutor** executor)
{
    static_assert(sizeof(Size) == sizeof(uint64_t), "the workspace size must be a uint64_t");
    return Prepare(call, place, arguments, reinterpret_cast<uint64_t*>(workspace_size), executor);
}

template <typename Next, typename Second, typename Third, typename... Rest>
aclnnStatus Gather(const char* call, Place place, Json arguments, Next next, Second second, Third third, Rest... rest)
{
    arguments.Append(Described(next));
    return Gather(call, place, arguments, second, third, rest...);
}

}  // namespace ascend_gui::aclnn

#define ASCEND_GUI_ACLNN(name)                                                                                      \
    template <typename... Rest>                                                                                     \
    aclnnStatus name##GetWorkspaceSize(ascend_gui::aclnn::FirstArgument first, Rest... rest)                        \
    {                                                                                                               \
        return ascend_gui::aclnn::Gather(#name, first.place, ascend_gui::host::Json::List({first.value}), rest...); \
    }                                                                                                               \
    inline aclnnStatus name(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream,                   \
                            ascend_gui::host::Place place = {})                                                     \
    {                                                                                                               \
        return ascend_gui::aclnn::Run(workspace, size, executor, place);                                            \
    }
