// The Matmul tiling classes. They only list the calls made on them; Python repeats those, and picks the numbers.
#pragma once

#include <cstring>

#include "ascend_gui/host/library.h"
#include "ascend_gui/host/platform.h"

namespace matmul_tiling {

enum class DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33, DT_HIFLOAT8, DT_FLOAT8_E4M3FN,
    DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX
};
enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX };
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType { NORMAL, HF32, MXMODE };
enum class DequantType { SCALAR, TENSOR };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool caches = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool converts = false)
        : mmConfigType(type), enableL1CacheUB(caches), scheduleType(schedule), traverse(order), enVecND2NZ(converts) {}
    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

#define ASCEND_GUI_SETTER(name)                                       \
    template <typename... Numbers>                                    \
    int32_t name(Numbers... numbers) {                                \
        calls_.Append(Json::List({#name, int64_t(numbers)...}));      \
        return 0;                                                     \
    }

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() = default;
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo&) {}

    ASCEND_GUI_SETTER(SetAType) ASCEND_GUI_SETTER(SetBType) ASCEND_GUI_SETTER(SetCType) ASCEND_GUI_SETTER(SetBiasType)
    ASCEND_GUI_SETTER(SetShape) ASCEND_GUI_SETTER(SetOrgShape) ASCEND_GUI_SETTER(SetBias) ASCEND_GUI_SETTER(EnableBias)
    ASCEND_GUI_SETTER(SetFixSplit) ASCEND_GUI_SETTER(SetSplitRange) ASCEND_GUI_SETTER(SetTraverse)
    ASCEND_GUI_SETTER(SetALayout) ASCEND_GUI_SETTER(SetBLayout) ASCEND_GUI_SETTER(SetCLayout)
    ASCEND_GUI_SETTER(SetBatchNum) ASCEND_GUI_SETTER(SetBatchInfoForNormal) ASCEND_GUI_SETTER(SetBufferSpace)
    ASCEND_GUI_SETTER(SetDequantType) ASCEND_GUI_SETTER(SetDoubleBuffer) ASCEND_GUI_SETTER(SetMadType)
    ASCEND_GUI_SETTER(SetScaleAType) ASCEND_GUI_SETTER(SetScaleBType) ASCEND_GUI_SETTER(SetSparse)
    ASCEND_GUI_SETTER(SetMatmulConfigParams)
    bool EnableL1BankConflictOptimise() const { return false; }
    void SetMatmulConfigParams(const MatmulConfigParams&) {}

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) { return Fill(&tiling); }
    int64_t GetTiling(optiling::TCubeTiling& tiling) { return Fill(&tiling); }
    int32_t GetBaseM() const { return last_.baseM; }
    int32_t GetBaseN() const { return last_.baseN; }
    int32_t GetBaseK() const { return last_.baseK; }

protected:
    using Json = ascend_gui::host::Json;
    Json calls_ = Json::List({});
    AscendC::tiling::TCubeTiling last_{};

private:
    int64_t Fill(void* tiling) {
        std::string fields = ascend_gui::host::Ask("MatmulTiling", {calls_}).Bytes();
        if (fields.empty()) return -1;
        std::memcpy(tiling, fields.data(), sizeof last_);
        std::memcpy(&last_, fields.data(), sizeof last_);
        return 0;
    }
};

struct MatmulApiTiling : MatmulApiTilingBase { using MatmulApiTilingBase::MatmulApiTilingBase; };
struct BatchMatmulTiling : MatmulApiTilingBase { using MatmulApiTilingBase::MatmulApiTilingBase; };

struct MultiCoreMatmulTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
    ASCEND_GUI_SETTER(SetDim) ASCEND_GUI_SETTER(SetSingleShape) ASCEND_GUI_SETTER(SetSingleRange)
    ASCEND_GUI_SETTER(SetAlignSplit) ASCEND_GUI_SETTER(EnableMultiCoreSplitK) ASCEND_GUI_SETTER(SetSplitK)

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
        m = last_.singleCoreM, n = last_.singleCoreN, k = last_.singleCoreK;
        return m ? 0 : -1;
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across) const {
        if (!(cores = last_.usedCoreNum)) return -1;
        down = (last_.M - 1) / last_.singleCoreM + 1, across = (last_.N - 1) / last_.singleCoreN + 1;
        return 0;
    }
};

#undef ASCEND_GUI_SETTER

}  // namespace matmul_tiling
