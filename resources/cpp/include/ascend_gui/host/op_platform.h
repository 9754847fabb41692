// The ops repositories' short ways to ask about the chip.
#pragma once

#include "ascend_gui/host/op_log.h"

namespace Ops::Base {

inline platform_ascendc::PlatformAscendC Platform() { return platform_ascendc::PlatformAscendC(nullptr); }

template <class Context>
uint32_t GetAivCoreNum(Context*) { return Platform().GetCoreNumAiv(); }
template <class Context>
uint32_t GetAicCoreNum(Context*) { return Platform().GetCoreNumAic(); }
template <class Context>
uint32_t GetWorkspaceSize(Context*) { return Platform().GetLibApiWorkSpaceSize(); }
template <class Context>
uint32_t GetUbBlockSize(Context*) { return 32; }
template <class Context>
uint32_t GetVRegSize(Context*) { return 256; }
template <class Context>
uint32_t GetUbSize(Context*)
{
    uint64_t size;
    Platform().GetCoreMemSize(platform_ascendc::CoreMemType::UB, size);
    return size;
}

}  // namespace Ops::Base
