// OpDef and IMPL_OP. They only record which calls were made; ascend_gui/cpp/project/definition.py reads them.
#pragma once

#include <list>

#include "ascend_gui/host/context.h"

namespace gert {

// The functions of one operator.
struct OpImplRegisterV2 {
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using Self = OpImplRegisterV2;

    std::string op_type;
    TilingKernelFunc tiling = nullptr;
    TilingParseFunc parse = nullptr;
    void* (*new_compile_info)() = nullptr;
    InferShapeKernelFunc infer_shape = nullptr;
    InferDataTypeKernelFunc infer_dtype = nullptr;

    static Self& Of(const std::string& op_type);

    Self& Tiling(TilingKernelFunc function, size_t = 0) { return tiling = function, *this; }
    Self& InferShape(InferShapeKernelFunc function) { return infer_shape = function, *this; }
    Self& InferDataType(InferDataTypeKernelFunc function) { return infer_dtype = function, *this; }
    Self& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
    Self& InferOutDataTypeSameWithFirstInput();
    template <class CompileInfo>
    Self& TilingParse(TilingParseFunc function)
    {
        new_compile_info = []() -> void* { return new CompileInfo(); };
        return parse = function, *this;
    }
    Self& InputsDataDependency(std::initializer_list<int32_t> ports);
    Self& TilingInputsDataDependency(std::initializer_list<int32_t> ports) { return InputsDataDependency(ports); }
    Self& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    template <class... Value>
    Self& PrivateAttr(const char* name, Value... value)
    {
        ascend_gui::host::Tell("private attr", {op_type, name, value...});
        return *this;
    }
};

using OpImplRegister = OpImplRegisterV2;
using OpImplKernelRegistry = OpImplRegisterV2;

}  // namespace gert

#define IMPL_OP(op_type) static auto& ASCEND_GUI_UNIQUE = ::gert::OpImplRegisterV2::Of(#op_type)
#define IMPL_OP_OPTILING(op_type) IMPL_OP(op_type)
#define IMPL_OP_INFERSHAPE(op_type) IMPL_OP(op_type)
#define DEVICE_IMPL_OP_OPTILING(op_type) IMPL_OP(op_type)

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    ascend_gui::host::Json value;
    template <class Number>
    ScalarVar(ScalarType, Number number) : value(number) {}
};

// Calls as [name, argument...]. An enumerator goes by its name, as it stands in the source.
class Recorder {
public:
    using Json = ascend_gui::host::Json;
    Json calls = Json::List({});

protected:
    static Json Spelt(Option option);
    static Json Spelt(FollowType type);
    static Json Spelt(const std::vector<ge::DataType>& dtypes);
    static Json Spelt(const std::vector<ge::Format>& formats);
};

#define ASCEND_GUI_RECORDED(name, parameters, ...) \
    auto& name parameters { return calls.Append(Json::List({#name, __VA_ARGS__})), *this; }
// What only the vendor's packaging or graph compiler reads.
#define ASCEND_GUI_UNUSED(name) \
    template <class... Any> auto& name(const Any&...) { return *this; }

struct OpParamDef : Recorder {
    using Dtypes = const std::vector<ge::DataType>&;
    using Formats = const std::vector<ge::Format>&;

    ASCEND_GUI_RECORDED(ParamType, (Option option), Spelt(option))
    ASCEND_GUI_RECORDED(DataType, (Dtypes dtypes), Spelt(dtypes))
    ASCEND_GUI_RECORDED(DataTypeList, (Dtypes dtypes), Spelt(dtypes))
    ASCEND_GUI_RECORDED(Format, (Formats formats), Spelt(formats))
    ASCEND_GUI_RECORDED(FormatList, (Formats formats), Spelt(formats))
    ASCEND_GUI_RECORDED(Follow, (const char* input, FollowType type = FollowType::ALL), input, Spelt(type))
    ASCEND_GUI_RECORDED(ValueDepend, (Option option, DependScope = DependScope::ALL), Spelt(option))
    ASCEND_GUI_RECORDED(Scalar, ())
    ASCEND_GUI_RECORDED(ScalarList, ())
    ASCEND_GUI_RECORDED(AutoContiguous, ())
    ASCEND_GUI_RECORDED(IgnoreContiguous, ())
    ASCEND_GUI_RECORDED(OutputShapeDependOnCompute, ())
    ASCEND_GUI_RECORDED(InitValue, (uint64_t value), value)
    ASCEND_GUI_RECORDED(InitValue, (const ScalarVar& value), value.value)
    OpParamDef& InitValue(const std::vector<ScalarVar>& values)
    {
        Json numbers = Json::List({});
        for (const ScalarVar& each : values) numbers.Append(each.value);
        return calls.Append(Json::List({"InitValue", numbers})), *this;
    }
    OpParamDef& UnknownShapeFormat(Formats) { return *this; }
    OpParamDef& DataTypeForBinQuery(Dtypes) { return *this; }
    OpParamDef& FormatForBinQuery(Formats) { return *this; }
    ASCEND_GUI_UNUSED(To) ASCEND_GUI_UNUSED(Version) ASCEND_GUI_UNUSED(Comment)
};

#define ASCEND_GUI_ATTR_TYPE(name, ...) \
    ASCEND_GUI_RECORDED(name, ()) ASCEND_GUI_RECORDED(name, (__VA_ARGS__ value), value)

struct OpAttrDef : Recorder {
    ASCEND_GUI_RECORDED(AttrType, (Option option), Spelt(option))
    ASCEND_GUI_ATTR_TYPE(Bool, bool)
    ASCEND_GUI_ATTR_TYPE(Float, float)
    ASCEND_GUI_ATTR_TYPE(Int, int64_t)
    ASCEND_GUI_ATTR_TYPE(String, const char*)
    ASCEND_GUI_ATTR_TYPE(ListBool, std::vector<bool>)
    ASCEND_GUI_ATTR_TYPE(ListFloat, std::vector<float>)
    ASCEND_GUI_ATTR_TYPE(ListInt, std::vector<int64_t>)
    ASCEND_GUI_ATTR_TYPE(ListListInt, std::vector<std::vector<int64_t>>)
    ASCEND_GUI_UNUSED(Version) ASCEND_GUI_UNUSED(Comment)
};

// An operator, or what differs on one chip.
class PortOwner : public Recorder {
public:
    OpParamDef& Input(const char* name) { return Add("Input", name).port; }
    OpParamDef& Output(const char* name) { return Add("Output", name).port; }
    Json AllCalls() const;

protected:
    struct Part {
        std::string kind, name;
        OpParamDef port;
        OpAttrDef attr;
    };
    Part& Add(const char* kind, const char* name);

private:
    std::list<Part> parts_;
};

struct OpAICoreConfig : PortOwner {
    OpAICoreConfig(const char* = "") {}
    ASCEND_GUI_RECORDED(ExtendCfgInfo, (const char* key, const char* value), key, value)
    ASCEND_GUI_UNUSED(DynamicCompileStaticFlag) ASCEND_GUI_UNUSED(DynamicFormatFlag)
    ASCEND_GUI_UNUSED(DynamicRankSupportFlag) ASCEND_GUI_UNUSED(DynamicShapeSupportFlag)
    ASCEND_GUI_UNUSED(NeedCheckSupportFlag) ASCEND_GUI_UNUSED(PrecisionReduceFlag)
};

struct OpAICoreDef : Recorder {
    gert::OpImplRegisterV2* functions;

    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function)
    {
        return functions->Tiling(function), *this;
    }
    ASCEND_GUI_RECORDED(AddConfig, (const char* chip, const OpAICoreConfig& config = {}), chip, config.AllCalls())
    ASCEND_GUI_UNUSED(SetCheckSupport) ASCEND_GUI_UNUSED(SetOpSelectFormat) ASCEND_GUI_UNUSED(SetOpSupportInfo)
    ASCEND_GUI_UNUSED(SetOpSpecInfo) ASCEND_GUI_UNUSED(SetParamGeneralize)
    ASCEND_GUI_UNUSED(LaunchWithZeroEleOutputTensors)
};

class OpDef : public PortOwner {
    using Functions = gert::OpImplRegisterV2;
    OpAICoreDef core_;

public:
    explicit OpDef(const char* op_type) { core_.functions = &Functions::Of(op_type); }
    OpAttrDef& Attr(const char* name) { return Add("Attr", name).attr; }
    OpAICoreDef& AICore() { return core_; }
    OpDef& SetInferShape(Functions::InferShapeKernelFunc function)
    {
        return core_.functions->InferShape(function), *this;
    }
    OpDef& SetInferDataType(Functions::InferDataTypeKernelFunc function)
    {
        return core_.functions->InferDataType(function), *this;
    }
    ASCEND_GUI_UNUSED(SetInferShapeRange) ASCEND_GUI_UNUSED(FormatMatchMode) ASCEND_GUI_UNUSED(EnableFallBack)
    ASCEND_GUI_UNUSED(Comment)

    void Report() const;
};

// A definition may use constants of other files, so it is made only once main() has begun.
std::vector<void (*)()>& Definitions();

}  // namespace ops

#define OP_ADD(op_type, ...) ASCEND_GUI_AT_START(::ops::Definitions().push_back([] { op_type(#op_type).Report(); }))
