// The Matmul API. The template only gives its types to MatmulObject, whose calls run in Python.
#pragma once

#include <kernel_operator.h>

using AscendC::CubeFormat;
using AscendC::LayoutMode;

enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_BATCH = 4, ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255,
};

struct MatmulShapeParams { uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK; };
struct MatmulQuantParams { bool isPerTensor, hasAntiQuantOffset; };
struct MatmulBiasParams { bool enableSetBias = true; };
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
};
struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput, isA2B2Shared, isEnableChannelSplit;
    bool enableKdimReorderLoad, enableL1BankConflictOptimise, enableRelu;
};

struct MatmulConfig : MatmulShapeParams {
    // These change the result.
    bool isBiasBatch = true, isEnableChannelSplit = false, enableRelu = false;
    bool isPartialOutput = false, enableMixDualMaster = false, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    // These change only the speed.
    bool doNorm{}, doBasicBlock{}, doMultiDataLoad{}, doSpecialBasicBlock{}, doIBShareNorm{}, doSpecialMDL{};
    bool intrinsicsCheck{}, isNBatch{}, enVecND2NZ{}, enUnitFlag{}, isPerTensor{}, hasAntiQuantOffset{};
    bool enableInit{}, enableEnd{}, enableGetTensorC{}, enableSetOrgShape{}, enableSetBias{}, enableSetTail{};
    bool enableQuantVector{}, enableSetDefineData{}, enableReuse{}, enableUBReuse{}, enableL1CacheUB{};
    bool enableDoubleCache{}, enableStaticPadZeros{}, isA2B2Shared{}, enableKdimReorderLoad{}, isCO1Shared{};
    bool enableL1BankConflictOptimise{};
    uint32_t doMTE2Preload{}, stepM{}, stepN{}, baseMN{}, singleCoreMN{}, sharedCO1BufferSize{};
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    BatchMode batchMode{};
    ScheduleType scheduleType{};
    BatchOutMode bmmOutMode{};

    constexpr void take(const MatmulShapeParams& given) { static_cast<MatmulShapeParams&>(*this) = given; }
    constexpr void take(const MatmulBatchParams& given) { isBiasBatch = given.isBiasBatch; }
    constexpr void take(const MatmulQuantParams&) {}
    constexpr void take(const MatmulBiasParams&) {}
    constexpr void take(const MatmulFuncParams& given) {
        isPartialOutput = given.isPartialOutput, isEnableChannelSplit = given.isEnableChannelSplit;
        enableRelu = given.enableRelu;
    }
};

template <MatmulConfigMode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    MatmulConfig config{};
    (config.take(params), ...);
    return config;
}

namespace ascend_gui {
// Of the arguments of the vendor's Get...Config functions, only the one at this place changes the result.
template <size_t dual_master_at, typename... Options>
constexpr MatmulConfig config_of(Options... options) {
    MatmulConfig config{};
    size_t at = 0;
    ((config.enableMixDualMaster |= at++ == dual_master_at && bool(int(options))), ...);
    return config;
}
}  // namespace ascend_gui

template <typename... Options>
constexpr MatmulConfig GetNormalConfig(Options... options) { return ascend_gui::config_of<8>(options...); }
template <typename... Options>
constexpr MatmulConfig GetMDLConfig(Options... options) { return ascend_gui::config_of<10>(options...); }
template <typename... Options>
constexpr MatmulConfig GetSpecialMDLConfig(Options...) { return {}; }
template <typename... Options>
constexpr MatmulConfig GetIBShareNormConfig(Options...) { return {}; }
template <typename... Options>
constexpr MatmulConfig GetBasicConfig(Options...) { return {}; }
template <typename... Options>
constexpr MatmulConfig GetSpecialBasicConfig(Options...) { return {}; }

inline constexpr MatmulConfig CFG_NORM{}, CFG_MDL{}, CFG_IBSHARE_NORM{}, MM_CFG_BB{};

// Tiling that is known when the kernel is built. A field that is 0 comes from the tiling data.
struct MatmulApiStaticTiling : AscendC::tiling::TCubeTiling {
    MatmulConfig cfg{};
};

namespace AscendC {

using ::BatchMode, ::IterateOrder, ::MatmulApiStaticTiling, ::MatmulConfig, ::ScheduleType;
using ::CFG_IBSHARE_NORM, ::CFG_MDL, ::CFG_NORM, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;

template <TPosition position, CubeFormat cube_format, typename Type, bool transposed = false,
          LayoutMode layout_mode = LayoutMode::NONE, bool shared = false, TPosition = TPosition::GM>
struct MatmulType {
    using T = Type;
    static constexpr TPosition pos = position;
    static constexpr CubeFormat format = cube_format;
    static constexpr LayoutMode layout = layout_mode;
    static constexpr bool isTrans = transposed, ibShare = shared;
};

template <typename, typename, typename, typename>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t = 0) {
    MatmulApiStaticTiling known{};
    known.cfg = config;
    known.singleCoreM = config.singleCoreM, known.singleCoreN = config.singleCoreN;
    known.singleCoreK = config.singleCoreK;
    known.baseM = config.basicM, known.baseN = config.basicN, known.baseK = config.basicK;
    known.isBias = config.singleCoreM != 0;  // with no tiling data, SetBias alone decides
    return known;
}

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& known) { return known.cfg; }

template <auto... callbacks>
struct MatmulCallBackFunc {
    static constexpr bool is_used = (!std::is_null_pointer_v<decltype(callbacks)> || ...);
};

template <typename A, typename B, typename C, typename Bias = C, const auto& CONFIG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>>
struct MatmulImpl : MatmulObject {
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    static constexpr MatmulConfig config = ToMatmulConfig(CONFIG);
    static_assert(!Callbacks::is_used, "MatmulCallBackFunc is not emulated");
    static_assert(!config.isPartialOutput, "isPartialOutput is not emulated");
    static_assert(!config.intraBlockPartSum, "intraBlockPartSum is not emulated");
    static_assert(!config.enableMixDualMaster, "enableMixDualMaster is not emulated");
    static_assert(!(A::ibShare && B::ibShare), "IBShare of both A and B is not emulated");

    MatmulImpl(Site site = Site::here())
        : MatmulObject(config.isEnableChannelSplit, !config.isBiasBatch, config.enableRelu, site) {
        describe<A>(0, site), describe<B>(1, site), describe<C>(2, site);
    }

    void Init(const TCubeTiling* given, TPipe* = nullptr, Site site = Site::here()) {
        TCubeTiling tiling = given ? *given : TCubeTiling{};
        auto fields = reinterpret_cast<int32_t*>(&tiling);
        if constexpr (std::is_same_v<std::decay_t<decltype(CONFIG)>, MatmulApiStaticTiling>) {
            auto known = reinterpret_cast<const int32_t*>(static_cast<const TCubeTiling*>(&CONFIG));
            for (size_t at = 0; at < sizeof tiling / 4; ++at) fields[at] = known[at] > 0 ? known[at] : fields[at];
        }
        if (config.iterateOrder != IterateOrder::UNDEF) tiling.iterateOrder = int(config.iterateOrder);
        Start(fields, site);
    }

    // Results wait in a memory of our own.
    template <typename... Room>
    void SetWorkspace(const Room&...) {}
    void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}
    void SetSubBlockIdx(uint8_t) {}

private:
    template <typename Type>
    void describe(int side, Site site) {
        SetType(side, MatmulOperand<typename Type::T>(Type::pos, Type::format, Type::isTrans, Type::layout), site);
    }
};

template <typename A, typename B, typename C, typename Bias = C, const auto& CONFIG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>>
using Matmul = MatmulImpl<A, B, C, Bias, CONFIG, Callbacks>;

}  // namespace AscendC

namespace matmul = AscendC;

namespace ascend_gui {

// These names also tell Ascend GUI which cores a kernel needs.
constexpr bool matmul_on_cube_only = true, matmul_for_vectors = false;

// The arguments are Matmul objects, each of which may be followed by its tiling.
template <typename Object, typename... Rest>
void register_matmul(Site site, Object& object, const TCubeTiling* tiling, Rest&&... rest) {
    object.Init(tiling, nullptr, site);
    if constexpr (sizeof...(rest) > 0) register_matmul(site, rest...);
}

template <typename... Objects>
std::enable_if_t<(std::is_base_of_v<AscendC::MatmulObject, Objects> && ...)> register_matmul(Site, Objects&...) {}

}  // namespace ascend_gui

#ifdef ASCENDC_CUBE_ONLY
#define ASCEND_GUI_MATMUL_CORES matmul_on_cube_only
#else
#define ASCEND_GUI_MATMUL_CORES matmul_for_vectors
#endif
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                               \
    if (AscendC::IsIdleForMatmul(ascend_gui::ASCEND_GUI_MATMUL_CORES)) return; \
    ascend_gui::register_matmul(ascend_gui::Site::here(), __VA_ARGS__)
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
