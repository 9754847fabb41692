// The older checking macros, which code that came from CANN's own operators still uses.
#pragma once

#include "ascend_gui/host/op_log.h"

#define OP_TILING_CHECK OP_CHECK_IF
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT
#define VECTOR_INNER_ERR_REPORT_TILIING OP_LOGE
#define VECTOR_INFER_SHAPE_INNER_ERR_REPORT OP_LOGE

namespace optiling {
template <class T>
T* GetCompileInfoPtr(gert::TilingParseContext* context) { return context->GetCompiledInfo<T>(); }
}  // namespace optiling
