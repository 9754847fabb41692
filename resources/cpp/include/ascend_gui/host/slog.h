// The system log, on which some repositories build their own logging macros.
#pragma once

#include "ascend_gui/host/log.h"

enum { OP = 63 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };

inline int AlogCheckDebugLevel(int, int level) { return ascend_gui::host::IsLogged(level); }
#define AlogRecord(module, type, level, ...) ASCEND_GUI_LOG(level, __VA_ARGS__)
#define REPORT_INNER_ERR_MSG(code, ...) ASCEND_GUI_LOG(DLOG_ERROR, __VA_ARGS__)
