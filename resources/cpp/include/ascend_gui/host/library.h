// The host functions of the high-level library. Each hands its shapes and numbers to Python, which answers.
#pragma once

#include <cstring>

#include "ascend_gui/host/tensors.h"
#include "ascend_gui/host/tiling_data.h"
#include "ascend_gui/tilings.h"

namespace optiling {
ASCEND_GUI_TILINGS(BEGIN_TILING_DATA_DEF, TILING_DATA_FIELD_DEF, END_TILING_DATA_DEF)
}

namespace ascend_gui::host {

// The last two uint32_t variables among the arguments take two sizes, and a struct that is not const takes a tiling.
struct LibraryCall {
    Json given = Json::List({});
    uint32_t* sizes[2] = {};
    void* tiling = nullptr;

    template <class Argument>
    void Take(Argument&& argument)
    {
        using Plain = std::decay_t<Argument>;
        if constexpr (std::is_same_v<Plain, ge::Shape>) given.Append(argument.GetDims());
        else if constexpr (std::is_arithmetic_v<Plain>) given.Append(argument);
        else if constexpr (std::is_class_v<Plain>) tiling = (void*)&argument;
        if constexpr (std::is_same_v<Argument, uint32_t&>) sizes[0] = sizes[1], sizes[1] = &argument;
    }
    template <class... Arguments>
    Reply Run(const char* kind, const char* name, Arguments&&... arguments)
    {
        (Take(std::forward<Arguments>(arguments)), ...);
        return Ask(kind, {name, given});
    }
    bool GiveSizes(Reply reply) { return *sizes[0] = reply.Number(), *sizes[1] = reply.Number(), true; }
    bool GiveTiling(Reply reply)
    {
        std::string fields = reply.Bytes();
        return std::memcpy(tiling, fields.data(), fields.size());
    }
};

}  // namespace ascend_gui::host

#define ASCEND_GUI_HOST_CALL(function, kind, name, result)                         \
    template <class... Arguments>                                                  \
    auto function(Arguments&&... arguments)                                        \
    {                                                                              \
        ascend_gui::host::LibraryCall call;                                        \
        auto reply = call.Run(kind, #name, std::forward<Arguments>(arguments)...); \
        return result;                                                             \
    }
#define ASCEND_GUI_WORK_SIZES(name)                                                               \
    ASCEND_GUI_HOST_CALL(Get##name##MaxMinTmpSize, "WorkSizes", name, call.GiveSizes(reply))      \
    ASCEND_GUI_HOST_CALL(Get##name##TmpBufferFactorSize, "WorkFactor", name, call.GiveSizes(reply)) \
    ASCEND_GUI_HOST_CALL(Get##name##MaxTmpSize, "WorkSizes", name, uint32_t(reply.Number()))      \
    ASCEND_GUI_HOST_CALL(Get##name##MinTmpSize, "WorkSizes", name, (reply.Number(), uint32_t(reply.Number())))
#define ASCEND_GUI_TILING_FUNCTION(name) ASCEND_GUI_HOST_CALL(name, "LibraryTiling", name, call.GiveTiling(reply))

namespace AscendC {
ASCEND_GUI_LIBRARY_CALLS(ASCEND_GUI_WORK_SIZES)
ASCEND_GUI_WORK_SIZES(SoftMaxFlash) ASCEND_GUI_WORK_SIZES(SoftMaxFlashV2) ASCEND_GUI_WORK_SIZES(SoftMaxGrad)
ASCEND_GUI_WORK_SIZES(SoftMaxFlashV3) ASCEND_GUI_TILING_FUNCTION(SoftMaxFlashV3TilingFunc)
// The kernel's plain form is right for any tiling.
template <class Tiling>
bool IsBasicBlockInSoftMax(const Tiling&, uint32_t = 2) { return false; }
ASCEND_GUI_HOST_CALL(GetSiluTmpSize, "WorkSizes", Silu, call.GiveSizes(reply))
ASCEND_GUI_HOST_CALL(GetSwishTmpSize, "WorkSizes", Swish, call.GiveSizes(reply))
ASCEND_GUI_HOST_CALL(GetSortTmpSize, "SortWork", Sort, uint32_t(reply.Number()))
ASCEND_GUI_HOST_CALL(GetConcatTmpSize, "SortWork", Concat, uint32_t(reply.Number()))
ASCEND_GUI_TILING_FUNCTION(SoftMaxTilingFunc) ASCEND_GUI_TILING_FUNCTION(LogSoftMaxTilingFunc)
ASCEND_GUI_TILING_FUNCTION(SoftMaxFlashV2TilingFunc) ASCEND_GUI_TILING_FUNCTION(SoftMaxGradTilingFunc)
ASCEND_GUI_TILING_FUNCTION(GetLayerNormNDTilingInfo) ASCEND_GUI_TILING_FUNCTION(GetLayerNormNDTillingInfo)
ASCEND_GUI_TILING_FUNCTION(GetRmsNormTilingInfo) ASCEND_GUI_TILING_FUNCTION(GetDeepNormTilingInfo)
ASCEND_GUI_TILING_FUNCTION(GetBatchNormNDTilingInfo) ASCEND_GUI_TILING_FUNCTION(GetGroupNormNDTilingInfo)
ASCEND_GUI_TILING_FUNCTION(PadTilingFunc) ASCEND_GUI_TILING_FUNCTION(UnPadTilingFunc)
ASCEND_GUI_TILING_FUNCTION(GetLayerNormGradNDTilingInfo) ASCEND_GUI_TILING_FUNCTION(GetLayerNormGradBetaNDTilingInfo)
ASCEND_GUI_TILING_FUNCTION(GetTransposeTilingInfo) ASCEND_GUI_TILING_FUNCTION(GetConfusionTransposeTilingInfo)
ASCEND_GUI_TILING_FUNCTION(SoftMaxFlashTilingFunc) ASCEND_GUI_TILING_FUNCTION(TopKTilingFunc)
}  // namespace AscendC
