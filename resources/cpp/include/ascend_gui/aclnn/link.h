// How the arguments of an aclnn call reach Python. What is done with them is in ascend_gui/cpp/programs/aclnn.
#pragma once

#include "aclnn/acl_meta.h"
#include "ascend_gui/host/link.h"

namespace ascend_gui::aclnn {

using host::Json, host::Place, host::Reply;

Json Described(const aclTensor* tensor);
Json Described(const aclScalar* scalar);
Json Described(const aclOpExecutor* executor);
Json Described(decltype(nullptr));
inline Json Described(const char* text) { return text ? Json(text) : Described(nullptr); }
inline Json Described(const std::string& text) { return text; }

#define ASCEND_GUI_LIST(Name, Member) Json Described(const acl##Name* list);
ASCEND_GUI_ACL_LISTS(ASCEND_GUI_LIST)
#undef ASCEND_GUI_LIST

template <class T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
Json Described(T number)
{
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return number;
    else return double(number);
}

// AclnnCalls answers it.
Reply Ask(const char* name, Place place, std::initializer_list<Json> arguments);

aclnnStatus Run(void* workspace, uint64_t size, const aclOpExecutor* executor, Place place);

}  // namespace ascend_gui::aclnn
