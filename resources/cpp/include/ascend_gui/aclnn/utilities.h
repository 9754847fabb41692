// Namespace op: what an interface asks about dtypes, shapes, formats and the chip.
#pragma once

#include "ascend_gui/aclnn/tensors.h"

namespace op {

inline bool CheckType(DataType dtype, const std::initializer_list<DataType>& valid)
{
    return std::count(valid.begin(), valid.end(), dtype);
}

inline bool IsComplexType(DataType dtype) { return CheckType(dtype, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128}); }
bool IsFloatingType(DataType dtype);
bool IsIntegralType(DataType dtype, bool counts_bool = false);
bool CanCast(DataType from, DataType to);
DataType PromoteType(DataType first, DataType second);
inline size_t TypeSize(DataType dtype) { return ge::GetSizeByDataType(dtype); }
constexpr DataType ToOpDataType(aclDataType dtype) { return dtype == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : DataType(dtype); }
constexpr aclDataType ToAclDataType(DataType dtype) { return dtype == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : aclDataType(dtype); }

bool IsPrivateFormat(Format format);
inline Format GetPrimaryFormat(Format format) { return Format(ge::GetPrimaryFormat(format)); }
inline Format ToOpFormat(aclFormat format) { return Format(format); }
inline aclFormat ToAclFormat(Format format) { return aclFormat(format); }
Format ToFormat(const std::string& name);

void ToShape(const int64_t* dims, uint64_t rank, Shape& shape);
inline void ToShape(const std::vector<int64_t>& dims, Shape& shape) { ToShape(dims.data(), dims.size(), shape); }
ShapeVector ToShapeVector(const Shape& shape);
bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result);
bool CheckBroadcastShape(const Shape& first, const Shape& second);
bool IsContiguous(const aclTensor* tensor);
bool Validate(const aclTensor* tensor);  // whether the view lies within its storage

enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND910_93, ASCEND910_95, ASCEND950 = ASCEND910_95, ASCEND910E, ASCEND310, ASCEND310P,
    ASCEND310B, ASCEND310C, ASCEND610LITE, KIRINX90, KIRIN9030, RESERVED_VERSION = 99999
};
enum class OpExecMode : uint32_t { OP_EXEC_MODE_DEFAULT, OP_EXEC_MODE_HF32 };
enum class OpImplMode : uint32_t { IMPL_MODE_DEFAULT = 1, IMPL_MODE_HIGH_PERFORMANCE = 2, IMPL_MODE_HIGH_PRECISION = 4 };
enum CoreType { AI_CORE, AI_CPU, DVPP, NO_CALC };

struct PlatformInfo {
    SocVersion GetSocVersion() const;
    const std::string& GetSocLongVersion() const;
    NpuArch GetCurNpuArch() const { return Chip().GetCurNpuArch(); }
    uint32_t GetCubeCoreNum() const { return Chip().GetCoreNumAic(); }
    uint32_t GetVectorCoreNum() const { return Chip().GetCoreNumAiv(); }
    int64_t GetBlockSize() const { return 32; }
    int32_t GetDeviceId() const { return 0; }

private:
    static platform_ascendc::PlatformAscendC Chip() { return platform_ascendc::PlatformAscendC(nullptr); }
};
const PlatformInfo& GetCurrentPlatformInfo();

inline ge::AscendString ToString(DataType dtype) { return ge::TypeUtils::DataTypeToAscendString(dtype); }
inline ge::AscendString ToString(Format format) { return ge::GetFormatName(format); }
inline ge::AscendString ToString(const Strides& strides) { return ascend_gui::host::Json(strides).text.c_str(); }
inline ge::AscendString ToString(const Shape& shape) { return ToString(ToShapeVector(shape)); }
ge::AscendString ToString(const std::initializer_list<DataType>& dtypes);
ge::AscendString ToString(SocVersion version);

}  // namespace op
