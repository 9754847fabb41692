// The keywords that the vendor's compiler adds to C++. Every kernel source starts with this header.
#pragma once

#include <ascend_gui/runtime.h>

// Ascend GUI reads these marks after preprocessing, and then removes them.
#define __global__ ASCEND_GUI_GLOBAL
#define __vector__ ASCEND_GUI_TYPE(vector)
#define __cube__ ASCEND_GUI_TYPE(cube)
#define __mix__(cubes, vectors) ASCEND_GUI_TYPE(cubes, vectors)
#define KERNEL_TASK_TYPE_DEFAULT(type) ASCEND_GUI_TYPE(type)

// All memory is one address space here, and all code runs on the host.
#define __aicore__
#define __host__
#define __host_aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __kfc_workspace__
#define __schedmode__(mode)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__
#define __forceinline__ inline
#define __BLOCK_LOCAL__ thread_local  // each core is a thread
#define __block_local__ thread_local

#define GM_ADDR __gm__ uint8_t*
