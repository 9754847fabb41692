// The logging and checking macros of the ops repositories. Their first argument names the operator, which we know.
#pragma once

#include "ascend_gui/host/host.h"
#include "ascend_gui/host/log.h"

#define OP_LOGD(op, ...) ASCEND_GUI_LOG(DLOG_DEBUG, ##__VA_ARGS__)
#define OP_LOGI(op, ...) ASCEND_GUI_LOG(DLOG_INFO, ##__VA_ARGS__)
#define OP_LOGW(op, ...) ASCEND_GUI_LOG(DLOG_WARN, ##__VA_ARGS__)
#define OP_LOGE(op, ...) ASCEND_GUI_LOG(DLOG_ERROR, ##__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

// Errors about a parameter: its name, what it is, and what it should be.
#define ASCEND_GUI_INVALID(op, ...) \
    OP_LOGE(op, "invalid: %s", ::ascend_gui::host::Json::List({__VA_ARGS__}).text.c_str())
#define OP_LOGE_FOR_INVALID_DTYPE ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_FORMAT ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_LISTSIZE ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_SHAPEDIM ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON ASCEND_GUI_INVALID
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON ASCEND_GUI_INVALID

#define likely(condition) (condition)
#define unlikely(condition) (condition)

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

namespace Ops::Base {

inline std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }
std::string ToString(const gert::Shape& shape);

}  // namespace Ops::Base
