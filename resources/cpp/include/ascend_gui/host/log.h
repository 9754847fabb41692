// Host code's log lines go to Python with their place.
#pragma once

#include "ascend_gui/host/link.h"

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_NULL, DLOG_EVENT = 16 };

namespace ascend_gui::host {
bool IsLogged(int level);
void Log(int level, Place place, const char* format = "", ...);
}  // namespace ascend_gui::host

#define ASCEND_GUI_LOG(level, ...) \
    (::ascend_gui::host::IsLogged(level) ? ::ascend_gui::host::Log(level, {__FILE__, __LINE__}, ##__VA_ARGS__) : void())
