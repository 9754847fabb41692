// What the kernel of an operator project has besides kernel_operator.h. Python writes the rest for each build.
#pragma once

#include <kernel_operator.h>

namespace ascend_gui {

template <class T>
T tiling_copy(const void* bytes)
{
    T copy;
    __builtin_memcpy((void*)&copy, bytes, sizeof copy);
    return copy;
}

}  // namespace ascend_gui

// AscendGuiTiling is the struct that the host half registered, until the kernel names its own.
#define REGISTER_TILING_DEFAULT(...) using AscendGuiTiling = ASCEND_GUI_TILING_OR(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...)
#define REGISTER_NONE_TILING

#define __tiling_data_ptr__
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(AscendGuiTiling, name, tiling)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) Struct name = ::ascend_gui::tiling_copy<Struct>(tiling);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) Struct* name = (Struct*)(tiling);
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)  \
    GET_TILING_DATA_WITH_STRUCT(Struct, name##_whole, tiling) \
    auto& name = name##_whole.member;
#define COPY_TILING_WITH_STRUCT(Struct, source, name)        \
    GET_TILING_DATA_WITH_STRUCT(Struct, name##_copy, source) \
    const Struct* name = &name##_copy;
#define COPY_TILING_WITH_ARRAY(Item, count, source, name)      \
    Item name##_copy[count];                                   \
    __builtin_memcpy(name##_copy, source, sizeof name##_copy); \
    const Item(*name)[count] = &name##_copy;

#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
