// The types of the high-level library that no Python call reads. The calls themselves are generated.
#pragma once

#include <ascend_gui/tilings.h>

namespace ascend_gui {
inline constexpr int usual = 0;  // the default of any config

// An array that may also be given in braces.
template <int count>
struct Words {
    template <typename... Numbers, typename = std::enable_if_t<sizeof...(Numbers) == count>>
    Words(Numbers... numbers) : at{uint32_t(numbers)...} {}
    Words(const uint32_t* numbers) { __builtin_memcpy(at, numbers, sizeof at); }
    uint32_t at[count];
};
}  // namespace ascend_gui

#define ASCEND_GUI_USING(name) \
    namespace AscendC { using tiling::name; } \
    using AscendC::name;
#define ASCEND_GUI_NOTHING(...)
ASCEND_GUI_TILINGS(ASCEND_GUI_USING, ASCEND_GUI_NOTHING, )

namespace AscendC {

// A config picks the vendor's algorithm. Ours is the correctly rounded result, whichever it picks.
#define ASCEND_GUI_ALGORITHMS(name, ...)     \
    enum class name##Algo { __VA_ARGS__ };   \
    struct name##Config { name##Algo algo{}; uint32_t iterationNum = 0; };
ASCEND_GUI_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCEND_GUI_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCEND_GUI_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
ASCEND_GUI_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
ASCEND_GUI_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
ASCEND_GUI_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH)
ASCEND_GUI_ALGORITHMS(Fmod, NORMAL, ITERATION_COMPENSATION)
struct ReuseConfig { bool isReuseSource; };
using RintConfig = ReuseConfig; using ClampConfig = ReuseConfig; using FmaConfig = ReuseConfig;
using IsNanConfig = ReuseConfig; using IsInfConfig = ReuseConfig; using SinCosConfig = ReuseConfig;
using BitwiseAndConfig = ReuseConfig; using BitwiseOrConfig = ReuseConfig; using BitwiseXorConfig = ReuseConfig;
using BitwiseNotConfig = ReuseConfig; using LogicalAndConfig = ReuseConfig; using LogicalOrConfig = ReuseConfig;
using LogicalXorConfig = ReuseConfig; using LogicalNotConfig = ReuseConfig;

struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t work)
        : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(work) {}
    constexpr AscendQuantConfig(bool has_offset = false, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : hasOffset(has_offset), kDim(axis), roundMode(mode) {}
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
    bool hasOffset = false;
    int32_t kDim = 1;
    RoundMode roundMode = RoundMode::CAST_RINT;
};
struct AscendAntiQuantConfig { bool hasOffset, isTranspose; int32_t kDim = 1; };
struct AscendDeQuantConfig { bool hasOffset; int32_t kDim = 1; };
struct QuantizeConfig { QuantizePolicy policy; bool hasOffset; RoundMode roundMode = RoundMode::CAST_RINT; int32_t kDim = 1; };
struct AntiQuantizeConfig { QuantizePolicy policy; bool hasOffset = false; int32_t kDim = 1; };
struct QuantizeParams;
struct AscendQuantParam;
using DequantizeConfig = AntiQuantizeConfig;
using AntiQuantizeParams = QuantizeParams; using DequantizeParams = QuantizeParams;
using AscendAntiQuantParam = AscendQuantParam; using AscendDeQuantParam = AscendQuantParam;
using AntiQuantizePolicy = QuantizePolicy; using DequantizePolicy = QuantizePolicy;
using AscendQuantPolicy = QuantizePolicy; using AscendAntiQuantPolicy = QuantizePolicy;
using AscendDeQuantPolicy = QuantizePolicy;

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

namespace Pattern::Reduce {
struct RA { static constexpr int axis = 0; };
struct AR { static constexpr int axis = 1; };
}  // namespace Pattern::Reduce

struct WelfordUpdateConfig { bool isInplace = false; };
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM;

struct LayerNormPara;
using NormalizePara = LayerNormPara;
struct SumParams;
struct PadParams;
struct DropOutShapeInfo;
using MeanParams = SumParams;
using TopKInfo = SumParams;
using UnPadParams = PadParams;
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

struct BroadcastTiling { uint32_t rank = 0; bool is_padded = false; };
template <typename T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool is_padded, BroadcastTiling& tiling) {
    tiling = {rank, is_padded};
}

// A kernel may make a SoftMax's tiling itself. Ours needs only the shape.
template <typename Shape, typename... Rest>
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const Shape& shape, Rest...) {
    return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}
template <typename... Rest>
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t columns, Rest...) {
    return {rows, columns, rows * columns};
}

}  // namespace AscendC
