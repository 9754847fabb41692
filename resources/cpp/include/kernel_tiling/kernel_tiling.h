// The library's tiling structs. A header that both halves of an operator share may include it.
#pragma once

#ifdef ASCEND_GUI_HOST
#include <ascend_gui/tilings.h>
#else
#include <kernel_operator.h>
#endif
