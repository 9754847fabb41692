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
    bool doMultiDataLoad = false;  // for callbacks
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    // These change only the speed.
    bool doNorm{}, doBasicBlock{}, doSpecialBasicBlock{}, doIBShareNorm{}, doSpecialMDL{};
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

template <MatmulConfigMode mode, typename... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    MatmulConfig config{};
    config.doMultiDataLoad = mode == MatmulConfigMode::CONFIG_MDL;
    (config.take(params), ...);
    return config;
}

namespace ascend_gui {
// Of the arguments of the vendor's Get...Config functions, only the one at this place changes the result.
template <size_t dual_master_at, typename... Options>
constexpr MatmulConfig config_of(bool is_mdl, Options... options) {
    MatmulConfig config{};
    config.doMultiDataLoad = is_mdl;
    size_t at = 0;
    ((config.enableMixDualMaster |= at++ == dual_master_at && bool(int(options))), ...);
    return config;
}
}  // namespace ascend_gui

template <typename... Options>
constexpr MatmulConfig GetNormalConfig(Options... options) { return ascend_gui::config_of<8>(false, options...); }
template <typename... Options>
constexpr MatmulConfig GetMDLConfig(Options... options) { return ascend_gui::config_of<10>(true, options...); }
template <typename... Options>
constexpr MatmulConfig GetSpecialMDLConfig(Options...) { return {}; }
template <typename... Options>
constexpr MatmulConfig GetIBShareNormConfig(Options...) { return {}; }
template <typename... Options>
constexpr MatmulConfig GetBasicConfig(Options...) { return {}; }
template <typename... Options>
constexpr MatmulConfig GetSpecialBasicConfig(Options...) { return {}; }

inline constexpr MatmulConfig CFG_NORM{}, CFG_MDL = GetMDLConfig(), CFG_IBSHARE_NORM{}, MM_CFG_BB{};

// Tiling that is known when the kernel is built. A field that is 0 comes from the tiling data.
struct MatmulApiStaticTiling : AscendC::tiling::TCubeTiling {
    MatmulConfig cfg{};
};

namespace AscendC {

using ::BatchMode, ::IterateOrder, ::MatmulApiStaticTiling, ::MatmulConfig, ::ScheduleType;
using ::CFG_IBSHARE_NORM, ::CFG_MDL, ::CFG_NORM, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;

template <TPosition position, CubeFormat cube_format, typename Type, bool transposed = false,
          LayoutMode layout_mode = LayoutMode::NONE, bool shared = false, TPosition source = TPosition::GM>
struct MatmulType {
    using T = Type;
    static constexpr TPosition pos = position, srcPos = source;
    static constexpr CubeFormat format = cube_format;
    static constexpr LayoutMode layout = layout_mode;
    static constexpr bool isTrans = transposed, ibShare = shared;
    static constexpr bool is_sparse = false, is_scaled = false;
    static constexpr CubeFormat scaleFormat = CubeFormat::ND;
};

template <TPosition position, TPosition index_position, CubeFormat cube_format, typename Type, bool transposed = false,
          LayoutMode layout_mode = LayoutMode::NONE, bool shared = false>
struct SparseMatmulType : MatmulType<position, cube_format, Type, transposed, layout_mode, shared> {
    static constexpr TPosition indexPosition = index_position;
    static constexpr bool is_sparse = true;
};

template <TPosition position, TPosition scale_position, CubeFormat cube_format, typename Type, bool transposed = false,
          TPosition source = TPosition::GM, CubeFormat scale_format = cube_format, bool scale_transposed = transposed,
          TPosition scale_source = source>
struct MatmulTypeWithScale : MatmulType<position, cube_format, Type, transposed, LayoutMode::NONE, false, source> {
    static constexpr TPosition scalePosition = scale_position, srcScalePos = scale_source;
    static constexpr CubeFormat scaleFormat = scale_format;
    static constexpr bool is_scaled = true, isScaleTrans = scale_transposed;
};

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1;
}

namespace Impl::Detail {
#define ASCEND_GUI_POLICY(name, which)                         \
    template <const auto&, typename...>                        \
    struct name {                                              \
        using Emulated = name; /* a class derived from it is not */ \
        static constexpr TilePolicy tiles = TilePolicy::which; \
    };
ASCEND_GUI_POLICY(MatmulPolicy, ALL)
ASCEND_GUI_POLICY(NBuffer33MatmulPolicy, ALL)
ASCEND_GUI_POLICY(MatmulWithScalePolicy, ALL)
ASCEND_GUI_POLICY(TrianUpperMatmulPolicy, UPPER)
ASCEND_GUI_POLICY(TrianLowerMatmulPolicy, LOWER)
ASCEND_GUI_POLICY(SplitMMatmulPolicy, SPLIT_M)
ASCEND_GUI_POLICY(SplitNMatmulPolicy, SPLIT_N)
#undef ASCEND_GUI_POLICY
}  // namespace Impl::Detail

template <typename, typename, typename, typename>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t = 0) {
    MatmulApiStaticTiling known{};
    known.cfg = config;
    known.singleCoreM = config.singleCoreM, known.singleCoreN = config.singleCoreN;
    known.singleCoreK = config.singleCoreK;
    known.baseM = config.basicM, known.baseN = config.basicN, known.baseK = config.basicK;
    known.stepM = known.stepN = config.basicM != 0;
    known.isBias = config.singleCoreM != 0;  // with no tiling data, SetBias alone decides
    return known;
}

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& known) { return known.cfg; }

template <auto store = nullptr, auto load_a = nullptr, auto load_b = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = store;
    static constexpr auto CopyA1Ptr = load_a;
    static constexpr auto CopyB1Ptr = load_b;
    template <auto function>
    static constexpr bool is_set = !std::is_null_pointer_v<decltype(function)>;
    static constexpr int sides = is_set<load_a> | is_set<load_b> << 1 | is_set<store> << 2;
};

struct DataCopyOutParams {
    uint16_t cBurstNum = 0, burstLen = 0, srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    int curM = 0, curN = 0;
    uint8_t quantMode = 0;
    uint64_t quantScalar = 0, cbufWorkspaceAddr = 0;
};

template <typename A, typename B, typename C, typename Bias = C, const auto& CONFIG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>,
          template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy>
struct MatmulImpl : MatmulObject {
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using Result = GlobalTensor<typename C::T>;
    using Tiles = Policy<CONFIG, MatmulImpl, A, B, C, Bias>;
    static constexpr MatmulConfig config = ToMatmulConfig(CONFIG);
    static_assert(std::is_same_v<Tiles, typename Tiles::Emulated>, "A Matmul policy of your own is not emulated");
    static_assert(!config.intraBlockPartSum, "intraBlockPartSum is not emulated");

    MatmulImpl(Site site = Site::here())
        : MatmulObject({config.isEnableChannelSplit, config.isBiasBatch, config.enableRelu, config.isPartialOutput,
                        config.enableMixDualMaster, config.doMultiDataLoad, Tiles::tiles, Callbacks::sides}, site) {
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

    template <typename T>
    void SetWorkspace(const GlobalTensor<T>& room, Site site = Site::here()) {
        KeepWorkspace(workspace = room.template ReinterpretCast<typename C::T>(), site);
    }
    template <typename T>
    void SetWorkspace(const T* room, int, Site site = Site::here()) { SetWorkspace(TensorAt((uint8_t*)room), site); }
    void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}  // ours needs none
    void SetSubBlockIdx(uint8_t index) { sub_block = index; }
    uint8_t GetSubBlockIdx() const { return sub_block; }

    // These give a part of the workspace.
    using MatmulObject::GetBatchC, MatmulObject::GetBatchTensorC;
    template <bool sync = true>
    Result GetBatchTensorC(uint32_t a, uint32_t b, bool = false, Site site = Site::here()) {
        return workspace[NextBatch(a, b, site)];
    }
    template <bool sync = true>
    Result GetBatchC(uint32_t a, uint32_t b, bool = false, Site site = Site::here()) { return GetBatchTensorC(a, b, false, site); }
    template <bool sync = true>
    Result GetTensorC(uint8_t = 0, bool = false, Site site = Site::here()) {
        Result tile = workspace[FetchToWorkspace(site)];
        return serve(tile, site), tile;
    }

    // The rest adds only what callbacks need: their arguments, and a turn after each call that computes.
    void SetUserDefInfo(uint64_t pointer) { tiling_pointer = pointer; }
    void SetSelfDefineData(uint64_t pointer) { data_pointer = pointer; }
    template <typename T>
    void SetTensorA(const ascend_gui::Tensor<T>& a, bool transposed = false, Site site = Site::here()) {
        sources[0] = address_of(a), MatmulObject::SetTensorA(a, transposed, site);
    }
    template <typename T>
    void SetTensorB(const ascend_gui::Tensor<T>& b, bool transposed = false, Site site = Site::here()) {
        sources[1] = address_of(b), MatmulObject::SetTensorB(b, transposed, site);
    }
    void SetQuantScalar(uint64_t word, Site site = Site::here()) { MatmulObject::SetQuantScalar(quant_word = word, site); }
    template <bool sync = true>
    bool Iterate(bool adds = false, Site site = Site::here()) {
        return MatmulObject::Iterate<sync>(adds, site) && serve(workspace, site);
    }
    template <bool sync = true, typename T>
    bool Iterate(bool adds, const LocalTensor<T>& c, Site site = Site::here()) {
        return MatmulObject::Iterate<sync>(adds, c, site) && serve(c, site);
    }
    template <bool sync = true, typename T>
    void IterateAll(const ascend_gui::Tensor<T>& c, uint8_t atomic = 0, bool sequential = false, bool waits = false,
                    bool is_fake = false, Site site = Site::here()) {
        MatmulObject::IterateAll<sync>(c, atomic, sequential, waits, is_fake, site), serve(c, site);
    }
    template <bool sync = true, bool = false, typename T>
    void GetTensorC(const ascend_gui::Tensor<T>& c, uint8_t atomic = 0, bool sequential = false, Site site = Site::here()) {
        MatmulObject::GetTensorC<sync>(c, atomic, sequential, site), serve(c, site);
    }
    template <bool sync = true, typename T>
    void GetTensorC(const GlobalTensor<T>& c, const LocalTensor<T>& also, uint8_t atomic = 0, bool sequential = false,
                    Site site = Site::here()) {
        MatmulObject::GetTensorC<sync>(c, also, atomic, sequential, site), serve(c, site);
    }
    template <typename T>
    void AsyncGetTensorC(const LocalTensor<T>& c, Site site = Site::here()) { GetTensorC<false>(c, 0, true, site); }

private:
    Result workspace;
    void* sources[2] = {};
    uint64_t tiling_pointer = 0, data_pointer = 0, quant_word = 0;
    uint8_t sub_block = 0;

    template <typename Type>
    void describe(int side, Site site) {
        SetType(side, MatmulOperand<typename Type::T>(Type::pos, Type::format, Type::isTrans, Type::layout, Type::ibShare,
                                                      Type::is_sparse, Type::is_scaled, Type::scaleFormat), site);
    }

    static uint8_t* address_of(const ascend_gui::TensorData& tensor) { return (uint8_t*)(tensor.base + tensor.offset / 8); }

    template <typename T>
    bool serve(const ascend_gui::Tensor<T>& c, Site site) {
        for (int64_t request[7]; Callbacks::sides && (NextRequest(request, site), request[0] >= 0);) {
            int side = request[0], row = request[1], column = request[2], height = request[3], width = request[4];
            LocalTensor<int8_t> buffer = BufferOf(side, site);
            auto load = [&](auto function) {
                if constexpr (!std::is_null_pointer_v<decltype(function)>) {
                    function(buffer, sources[side], row, column, height, width, tiling_pointer, data_pointer);
                }
            };
            if (side == 0) load(Callbacks::CopyA1Ptr);
            if (side == 1) load(Callbacks::CopyB1Ptr);
            if constexpr (Callbacks::sides >> 2) {
                DataCopyOutParams params{uint16_t(DivCeil(width, BLOCK_CUBE)), uint16_t(2 * height), 0, uint32_t(request[6]),
                                         uint16_t(C::format == CubeFormat::NZ ? 0 : width), false, row, column};
                params.quantScalar = quant_word;
                void* place = address_of(c) + request[5] * sizeof(T);
                if (side == 2) Callbacks::DataCopyOutPtr(place, buffer, &params, tiling_pointer, data_pointer);
            }
        }
        return true;
    }
};

template <typename A, typename B, typename C, typename Bias = C, const auto& CONFIG = CFG_NORM,
          typename Callbacks = MatmulCallBackFunc<>,
          template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy>
using Matmul = MatmulImpl<A, B, C, Bias, CONFIG, Callbacks, Policy>;

}  // namespace AscendC

namespace matmul = AscendC;

namespace ascend_gui {

// These names also tell Ascend GUI which cores a kernel needs.
constexpr bool matmul_on_cube_only = true, matmul_for_vectors = false;

// The arguments are Matmul objects, each of which may be followed by its tiling.
template <typename Object, typename... Rest>
void register_matmul(Site site, Object& object, const void* tiling, Rest&&... rest) {
    object.Init(static_cast<const TCubeTiling*>(tiling), nullptr, site);
    if constexpr (sizeof...(rest) > 0) register_matmul(site, rest...);
}

template <typename... Objects>
std::enable_if_t<(std::is_base_of_v<AscendC::MatmulObject, Objects> && ...)> register_matmul(Site, Objects&...) {}

// With enableMixDualMaster, cores of both kinds run the kernel's code.
template <typename First, typename... Rest>
constexpr bool runs_on_all_cores(const First&, const Rest&...) { return First::config.enableMixDualMaster; }

}  // namespace ascend_gui

#ifdef ASCENDC_CUBE_ONLY
#define ASCEND_GUI_MATMUL_CORES matmul_on_cube_only
#else
#define ASCEND_GUI_MATMUL_CORES matmul_for_vectors
#endif
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                               \
    if (!ascend_gui::runs_on_all_cores(__VA_ARGS__) &&                         \
        AscendC::IsIdleForMatmul(ascend_gui::ASCEND_GUI_MATMUL_CORES)) return; \
    ascend_gui::register_matmul(ascend_gui::Site::here(), __VA_ARGS__)
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
