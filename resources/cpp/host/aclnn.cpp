// The functions that the aclnn headers declare.

#include "ascend_gui/aclnn/opdev.h"

using namespace ascend_gui::aclnn;

namespace {

Json Raw(const std::string& text)
{
    Json json("");
    json.text = text;
    return json;
}

Json Object(std::initializer_list<std::pair<const char*, Json>> members)
{
    std::string text;
    for (auto& [name, value] : members) text += (text.empty() ? "{" : ",") + Json(name).text + ":" + value.text;
    return Raw(text + "}");
}

Json Described(std::initializer_list<Part> parts)
{
    auto of = [&](std::string kind) {
        auto found = std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.kind == kind; });
        return found == parts.end() ? Json::List({}) : found->values;
    };
    return Json::List({of("inputs"), of("outputs"), of("attrs")});
}

op::Shape ShapeOf(Reply& reply)
{
    op::Shape shape;
    for (auto rank = reply.Number(); rank--;) shape.AppendDim(reply.Number());
    return shape;
}

op::DataType DtypeOf(Reply& reply)
{
    std::string name = reply.Bytes();
#define ROW(dtype, ...) name == #dtype ? ge::dtype:
    return ASCEND_GUI_DTYPES(ROW) ge::DT_UNDEFINED;
#undef ROW
}

bool IsNamed(op::DataType dtype, const char* start) { return !std::string(op::ToString(dtype).GetString()).rfind(start, 0); }

aclnnStatus GiveCopy(const std::vector<int64_t>& values, int64_t** copy, uint64_t* size)
{
    std::copy(values.begin(), values.end(), *copy = new int64_t[*size = values.size()]);
    return OK;
}

}  // namespace

namespace ascend_gui::aclnn {

Json Described(decltype(nullptr)) { return Raw("null"); }

Json Described(const aclOpExecutor* executor) { return executor ? Object({{"executor", executor->number}}) : Raw("null"); }

Json Described(const aclScalar* scalar)
{
    if (!scalar) return Raw("null");
    return Object({{"dtype", Described(scalar->dtype)}, {"bytes", Json::Bytes(scalar->GetData(), scalar->Size())}});
}

Json Described(const aclTensor* tensor)
{
    if (!tensor) return Raw("null");
    return Object({{"dtype", Described(tensor->dtype)}, {"shape", Described(tensor->shape)},
                   {"strides", tensor->strides}, {"offset", tensor->offset},
                   {"storage", reinterpret_cast<intptr_t>(tensor->storage)},
                   {"storage_shape", Described(tensor->storage_shape)},
                   {"original_shape", Described(tensor->original_shape)}, {"format", Described(tensor->format)},
                   {"storage_format", Described(tensor->storage_format)},
                   {"original_format", Described(tensor->original_format)}});
}

aclTensor* TensorOf(Reply& reply)
{
    auto tensor = new aclTensor;
    tensor->dtype = ::DtypeOf(reply);
    for (op::Shape* shape : {&tensor->shape, &tensor->storage_shape, &tensor->original_shape}) *shape = ShapeOf(reply);
    tensor->strides = op::ToShapeVector(ShapeOf(reply));
    for (auto format : {&tensor->format, &tensor->storage_format, &tensor->original_format}) *format = op::ToFormat(reply.Bytes());
    tensor->offset = reply.Number();
    tensor->storage = reinterpret_cast<void*>(reply.Number());
    return tensor;
}

Reply Ask(const char* name, Place place, std::initializer_list<Json> arguments)
{
    return Reply(request("aclnn", Json::List({name, place, Json::List(arguments)}).text.c_str()));
}

aclnnStatus Prepare(const char* call, Place place, Json arguments, uint64_t* workspace_size, aclOpExecutor** executor)
{
    *executor = new aclOpExecutor(place);
    Ask("generated", place, {Described(*executor), call, arguments});
    *workspace_size = (*executor)->GetWorkspaceSize();
    return OK;
}

aclnnStatus Run(void* workspace, uint64_t size, const aclOpExecutor* executor, Place place)
{
    Ask("run", place, {Described(executor), reinterpret_cast<uintptr_t>(workspace), size});
    return OK;
}

aclnnStatus AddLaunch(const char* op_type, const aclOpExecutor* executor, std::initializer_list<Part> parts, Place place)
{
    Ask("launch", place, {Described(executor), op_type, ::Described(parts)});
    return OK;
}

aclnnStatus InferShapes(const char* op_type, std::initializer_list<Part> parts, Place place)
{
    Reply reply = Ask("infer shapes", place, {op_type, ::Described(parts)});
    for (const Part& part : parts) {
        if (part.kind != std::string("outputs")) continue;
        for (const aclTensor* tensor : part.tensors) {
            const_cast<aclTensor*>(tensor)->SetViewShape(tensor->original_shape = ShapeOf(reply));
            tensor->storage_shape = ShapeOf(reply);
        }
    }
    return OK;
}

}  // namespace ascend_gui::aclnn

#define LIST(Name, Member)                                                                                             \
    acl##Name* aclCreate##Name(Member const* members, uint64_t size) { return new acl##Name(members, size); }          \
    aclnnStatus aclGet##Name##Size(const acl##Name* list, uint64_t* size) { return ascend_gui::give(size, list->Size()); } \
    aclnnStatus aclDestroy##Name(const acl##Name* list) { return ascend_gui::destroy(list); }                          \
    Json ascend_gui::aclnn::Described(const acl##Name* list) { return Raw(list ? list->ToString().GetString() : "null"); }
ASCEND_GUI_ACL_LISTS(LIST)

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_shape, uint64_t storage_rank,
                           void* data)
{
    auto tensor = new aclTensor;
    op::ToShape(shape, rank, tensor->shape);
    op::ToShape(storage_shape, storage_rank, tensor->storage_shape);
    op::ToContiguousStrides(tensor->shape, tensor->strides);
    if (strides) tensor->strides.assign(strides, strides + tensor->strides.size());
    tensor->original_shape = tensor->storage_shape;
    tensor->dtype = op::ToOpDataType(dtype), tensor->offset = offset, tensor->storage = data;
    tensor->format = tensor->storage_format = tensor->original_format = op::Format(format);
    return tensor;
}

aclScalar* aclCreateScalar(const void* value, aclDataType dtype)
{
    return new aclScalar{op::ToOpDataType(dtype), {static_cast<const char*>(value), aclDataTypeSize(dtype)}};
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return ascend_gui::destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return ascend_gui::destroy(scalar); }
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype) { return ascend_gui::give(dtype, op::ToAclDataType(tensor->dtype)); }
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) { return ascend_gui::give(format, aclFormat(tensor->format)); }
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) { return ascend_gui::give(offset, tensor->offset); }
aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank) { return GiveCopy(tensor->shape.Dims(), shape, rank); }
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank) { return GiveCopy(tensor->storage_shape.Dims(), shape, rank); }
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank) { return GiveCopy(tensor->strides, strides, rank); }

std::string aclScalar::BytesAs(op::DataType wanted) const { return Ask("convert", {}, {Described(this), Described(wanted)}).Bytes(); }

bool aclScalar::Overflows(op::DataType wanted) const { return Ask("overflows", {}, {Described(this), Described(wanted)}).Number(); }

aclOpExecutor::aclOpExecutor(Place place) : number(Ask("executor", place, {}).Number()) {}

uint64_t aclOpExecutor::GetWorkspaceSize() const { return Ask("workspace", {}, {Described(this)}).Number(); }

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& storage_shape, const op::Shape& shape, op::DataType dtype,
                                      op::Format storage_format, op::Format format)
{
    auto tensor = new aclTensor{shape, storage_shape, shape, {}, dtype, format, storage_format, format};
    tensor->SetViewShape(shape);
    tensor->storage = reinterpret_cast<void*>(Ask("storage", {}, {Described(this)}).Number());
    return tensor;
}

aclTensor* aclOpExecutor::AllocHostTensor(const op::Shape& shape, op::DataType dtype, op::Format format)
{
    aclTensor* tensor = AllocTensor(shape, dtype, format);
    size_t size = ge::GetSizeInBytes(tensor->Size(), dtype);
    ascend_gui::host_wrote(tensor->storage = ascend_gui::allocate(size), size);
    Ask("on host", {}, {Described(this), Described(tensor)});
    return tensor;
}

aclTensor* aclOpExecutor::HostTensor(const op::Shape& shape, const void* values, op::DataType given, op::DataType wanted)
{
    aclTensor* tensor = AllocHostTensor(shape, wanted);
    aclScalar numbers{given, std::string(static_cast<const char*>(values), ge::GetSizeInBytes(tensor->Size(), given))};
    std::string bytes = numbers.BytesAs(wanted);
    bytes.copy(static_cast<char*>(tensor->storage), bytes.size());
    return tensor;
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset)
{
    op::Strides strides;
    op::ToContiguousStrides(shape, strides);
    return CreateView(tensor, shape, shape, strides, offset);
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storage_shape,
                                     const op::Strides& strides, int64_t offset)
{
    auto view = new aclTensor(*tensor);
    view->shape = view->original_shape = shape, view->storage_shape = storage_shape;
    view->strides = strides, view->offset = offset;
    return view;
}

namespace op {

bfloat16::bfloat16(float number) : value(aclScalar{ge::DT_FLOAT, {reinterpret_cast<char*>(&number), 4}}.ToBf16().value) {}

bool IsFloatingType(DataType dtype)
{
    return IsNamed(dtype, "DT_FLOAT") || CheckType(dtype, {ge::DT_DOUBLE, ge::DT_BF16, ge::DT_HIFLOAT8});
}

bool IsIntegralType(DataType dtype, bool counts_bool)
{
    bool is_whole_bytes = TypeSize(dtype) <= sizeof(int64_t);
    return dtype == ge::DT_BOOL ? counts_bool : is_whole_bytes && (IsNamed(dtype, "DT_INT") || IsNamed(dtype, "DT_UINT"));
}

// A cast may not go down the order of bool, integers, floats and complex numbers.
bool CanCast(DataType from, DataType to)
{
    auto rank = [](DataType dtype) { return IsComplexType(dtype) ? 3 : IsFloatingType(dtype) ? 2 : dtype != ge::DT_BOOL; };
    return rank(from) <= rank(to);
}

DataType PromoteType(DataType first, DataType second)
{
    if (first == second) return first;
    Reply reply = Ask("promote", {}, {ascend_gui::aclnn::Described(first), ascend_gui::aclnn::Described(second)});
    return ::DtypeOf(reply);
}

bool IsPrivateFormat(Format format) { return Ask("is private", {}, {ge::GetFormatName(format)}).Number(); }

Format ToFormat(const std::string& name)
{
#define ROW(format, number) "FORMAT_" + name == #format ? ge::format:
    return ASCEND_GUI_FORMATS(ROW) ge::FORMAT_RESERVED;
#undef ROW
}

void ToShape(const int64_t* dims, uint64_t rank, Shape& shape)
{
    shape.SetScalar();
    for (uint64_t axis = 0; dims && axis < rank; ++axis) shape.AppendDim(dims[axis]);
}

ShapeVector ToShapeVector(const Shape& shape) { return ShapeVector(&shape[0], &shape[0] + shape.GetDimNum()); }

void ToContiguousStrides(const Shape& shape, Strides& strides)
{
    strides.assign(shape.GetDimNum(), 1);
    for (size_t axis = strides.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
}

bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result)
{
    Reply reply = Ask("broadcast", {}, {first.Dims(), second.Dims()});
    return reply.Number() && (result = ShapeOf(reply), true);
}

bool CheckBroadcastShape(const Shape& first, const Shape& second)
{
    Shape result;
    return BroadcastInferShape(first, second, result);
}

bool IsContiguous(const aclTensor* tensor)
{
    return !tensor || Ask("is contiguous", {}, {ascend_gui::aclnn::Described(tensor)}).Number();
}

bool Validate(const aclTensor* tensor) { return Ask("is in storage", {}, {ascend_gui::aclnn::Described(tensor)}).Number(); }

static const std::map<std::string, SocVersion> kSocVersions = {
    {"Ascend910", SocVersion::ASCEND910}, {"Ascend910B", SocVersion::ASCEND910B}, {"Ascend950", SocVersion::ASCEND950},
    {"Ascend310P", SocVersion::ASCEND310P}, {"Ascend310B", SocVersion::ASCEND310B}, {"KirinX90", SocVersion::KIRINX90},
    {"Kirin9030", SocVersion::KIRIN9030}};

static std::string Setting(const char* key) { return ascend_gui::host::Ask("GetPlatformRes", {key}).Bytes(); }

SocVersion PlatformInfo::GetSocVersion() const { return kSocVersions.at(Setting("Short_SoC_version")); }

const std::string& PlatformInfo::GetSocLongVersion() const
{
    static const std::string name = Setting("SoC_version");
    return name;
}

const PlatformInfo& GetCurrentPlatformInfo()
{
    static const PlatformInfo platform;
    return platform;
}

ge::AscendString ToString(SocVersion version)
{
    for (auto& [name, each] : kSocVersions) if (each == version) return name.c_str();
    return std::to_string(int(version)).c_str();
}

ge::AscendString ToString(const std::initializer_list<DataType>& dtypes)
{
    std::string names;
    for (DataType dtype : dtypes) names += (names.empty() ? "" : " or ") + ge::TypeUtils::DataTypeToSerialString(dtype);
    return names.c_str();
}

}  // namespace op
