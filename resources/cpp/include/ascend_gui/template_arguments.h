// ASCENDC_TPL: lists that both halves of an operator include. The host half reports them, and the kernel skips them.
#pragma once

#include "ascend_gui/graph_names.h"

enum { ASCENDC_TPL_1_BW = 1, ASCENDC_TPL_2_BW = 2, ASCENDC_TPL_4_BW = 4, ASCENDC_TPL_8_BW = 8 };
enum { ASCENDC_TPL_UI_RANGE, ASCENDC_TPL_UI_LIST, ASCENDC_TPL_UI_MIX };
enum {
    ASCENDC_TPL_AIV_ONLY, ASCENDC_TPL_AIC_ONLY, ASCENDC_TPL_MIX_AIV_1_0 = 4, ASCENDC_TPL_MIX_AIC_1_0,
    ASCENDC_TPL_MIX_AIC_1_1, ASCENDC_TPL_MIX_AIC_1_2, ASCENDC_TPL_AICORE, ASCENDC_TPL_VECTORCORE,
    ASCENDC_TPL_MIX_AICORE, ASCENDC_TPL_MIX_VECTOR_CORE
};

#ifndef ASCEND_GUI_HOST

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#else

#include "ascend_gui/host/host.h"

#define ASCEND_GUI_LIST(...) ::ascend_gui::host::Json::List({__VA_ARGS__})
#define ASCEND_GUI_PARAMETER(kind, name, ...) ASCEND_GUI_LIST(kind, #name, ASCEND_GUI_LIST(__VA_ARGS__))

// The dtype or format of a tensor, in place of a list of them.
#define ASCENDC_TPL_INPUT(port) ASCEND_GUI_LIST("input", port)
#define ASCENDC_TPL_OUTPUT(port) ASCEND_GUI_LIST("output", port)

#define ASCENDC_TPL_UINT_DECL(...) ASCEND_GUI_PARAMETER("uint", __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(...) ASCEND_GUI_PARAMETER("bool", __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(...) ASCEND_GUI_PARAMETER("dtype", __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(...) ASCEND_GUI_PARAMETER("format", __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(...) ASCEND_GUI_PARAMETER("byte", __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(...) ASCEND_GUI_PARAMETER("byte", __VA_ARGS__)

#define ASCENDC_TPL_UINT_SEL ASCENDC_TPL_UINT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) ASCEND_GUI_PARAMETER("setting", kernel_type, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) ASCEND_GUI_PARAMETER("setting", deterministic, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) ASCEND_GUI_PARAMETER("setting", tiling_struct, #__VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL ASCEND_GUI_LIST

#define ASCENDC_TPL_ARGS_DECL(op_type, ...)                   \
    static const char* const ascend_gui_template = #op_type;  \
    ASCEND_GUI_AT_START(::ascend_gui::host::Tell("template", {#op_type, ASCEND_GUI_LIST(__VA_ARGS__)}))
#define ASCENDC_TPL_SEL(...) \
    ASCEND_GUI_AT_START(::ascend_gui::host::Tell("selections", {ascend_gui_template, ASCEND_GUI_LIST(__VA_ARGS__)}))

#define GET_TPL_TILING_KEY(...)                                                                 \
    static_cast<uint64_t>(::ascend_gui::host::Ask("template key",                               \
        {ascend_gui_template, ASCEND_GUI_LIST(__VA_ARGS__), ::ascend_gui::host::Place()}).Number())
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
