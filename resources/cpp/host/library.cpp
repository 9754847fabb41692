// The functions that the host headers declare.

#include <cstdarg>

#include "ascend_gui/host/op_log.h"

namespace ascend_gui::host {

Place last_place{"", 0}, last_failure{"", 0};
bool is_noting_fields = false;

Json::Json(const char* string) : text("\"")
{
    for (; *string; ++string) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\u%04x", *string & 0xFF);
        bool is_special = (*string & 0xFF) < ' ' || *string == '"' || *string == '\\';
        text += is_special ? std::string(escape) : std::string(1, *string);
    }
    text += '"';
}

Json Json::List(std::initializer_list<Json> items) { return std::vector<Json>(items); }

void Json::Append(const Json& item) { text.insert(text.size() - 1, text.size() > 2 ? "," + item.text : item.text); }

Json Json::Bytes(const void* data, size_t size)
{
    std::string digits;
    for (auto byte = static_cast<const uint8_t*>(data); size--; ++byte)
        for (int digit : {*byte >> 4, *byte & 15}) digits += "0123456789abcdef"[digit];
    return digits;
}

std::string Json::Real(double number, bool is_float)
{
    if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.*e", is_float ? 8 : 16, number);
    return digits;
}

int64_t Reply::Number()
{
    char* end;
    auto number = std::strtoull(&line_[position_], &end, 10);
    position_ = end - line_.data();
    return static_cast<int64_t>(number);
}

std::string Reply::Bytes()
{
    std::string bytes(Number(), 0);
    ++position_;
    auto digit = [&] { char c = line_[position_++]; return c <= '9' ? c - '0' : c - 'a' + 10; };
    for (char& byte : bytes) {
        int high = digit();
        byte = static_cast<char>(high << 4 | digit());
    }
    return bytes;
}

void Stop(const char* reason, Place place)
{
    Tell("stopped", {reason, place});
    std::_Exit(1);
}

bool IsLogged(int level)
{
    static const int lowest = Ask("log level").Number();
    return level >= lowest && level <= DLOG_ERROR;
}

void Log(int level, Place place, const char* format, ...)
{
    last_place = place;
    char text[4096];
    va_list values;
    va_start(values, format);
    std::vsnprintf(text, sizeof text, format, values);
    va_end(values);
    Tell("log", {level, place, text});
}

static struct {
    const void* fields;
    size_t size;
    void* buffer;
} bound;

void BindStruct(const void* fields, size_t size, void* buffer) { bound = {fields, size, buffer}; }

void SaveBoundStruct(const void* ending)
{
    if (!bound.fields || (ending && ending != bound.fields)) return;
    std::memcpy(bound.buffer, bound.fields, bound.size);
    bound = {};
}

void RegisterTilingStruct(const char* op_type, const char* name, void (*construct)())
{
    is_noting_fields = true;
    construct();
    is_noting_fields = false;
    Tell("tiling struct", {op_type, name});
}

}  // namespace ascend_gui::host

using namespace ascend_gui::host;

namespace ge {
namespace {

#define DTYPE_ROW(name, number, bits) {name, {#name, bits}},
#define FORMAT_ROW(name, number) {name, #name},

// Functions, since the user's own globals may need them before main().
std::pair<const char*, int> NameAndBits(DataType dtype)
{
    static const std::map<DataType, std::pair<const char*, int>> rows{ASCEND_GUI_DTYPES(DTYPE_ROW)};
    return rows.at(rows.count(dtype) ? dtype : DT_UNDEFINED);
}

const char* FullName(Format format)
{
    static const std::map<Format, const char*> rows{ASCEND_GUI_FORMATS(FORMAT_ROW)};
    return rows.at(rows.count(format) ? format : FORMAT_RESERVED);
}

}  // namespace

int GetSizeByDataType(DataType dtype)
{
    int bits = NameAndBits(dtype).second;
    return bits == 0 ? -1 : bits % 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType dtype) { return (count * NameAndBits(dtype).second + 7) / 8; }
const char* GetFormatName(Format format) { return FullName(format) + std::strlen("FORMAT_"); }
std::string TypeUtils::DataTypeToSerialString(DataType dtype) { return NameAndBits(dtype).first; }

bool TypeUtils::GetDataTypeLength(DataType dtype, uint32_t& length)
{
    int size = GetSizeByDataType(dtype);
    if (size > 0) length = size;
    return size > 0;
}

graphStatus Shape::SetDim(size_t axis, int64_t size)
{
    if (axis >= dims_.size()) return FAILED;
    dims_[axis] = size;
    return SUCCESS;
}

int64_t Shape::GetShapeSize() const
{
    int64_t size = !dims_.empty();
    for (int64_t dim : dims_) size *= dim;
    return size;
}

}  // namespace ge

uint32_t fe::PlatFormInfos::GetCoreNumByType(const std::string& type) const
{
    return Ask(type == "VectorCore" ? "GetCoreNumAiv" : "GetCoreNumAic").Number();
}

void fe::PlatFormInfos::GetLocalMemSize(LocalMemType memory, uint64_t& size, Place place) const
{
    size = Ask("GetLocalMemSize", {memory, place}).Number();
}

bool fe::PlatFormInfos::GetPlatformRes(const std::string&, const std::string& key, std::string& value) const
{
    value = Ask("GetPlatformRes", {key}).Bytes();
    return !value.empty();
}

namespace gert {

Shape& Shape::AppendDim(int64_t size)
{
    if (rank_ < kMaxDimNum) dims_[rank_++] = size;
    return *this;
}

int64_t Shape::GetShapeSize() const
{
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) size *= dims_[axis];
    return size;
}

bool Shape::operator==(const Shape& other) const
{
    return std::equal(dims_, dims_ + rank_, other.dims_, other.dims_ + other.rank_);
}

const void* Tensor::GetAddr(Place place) const
{
    last_place = place;
    if (data.empty()) {
        std::string bytes = Ask("input data", {number, place}).Bytes();
        data.assign(bytes.begin(), bytes.end());
    }
    return data.empty() ? nullptr : data.data();
}

OpImplRegisterV2& OpImplRegisterV2::Of(const std::string& op_type)
{
    static std::map<std::string, OpImplRegisterV2> operators;
    operators[op_type].op_type = op_type;
    return operators[op_type];
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput()
{
    return InferDataType([](InferDataTypeContext* context) {
        for (Tensor& output : context->outputs.tensors) output.dtype = context->inputs.tensors.at(0).dtype;
        return ge::GRAPH_SUCCESS;
    });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> ports)
{
    Tell("data dependency", {op_type, std::vector<int32_t>(ports)});
    return *this;
}

}  // namespace gert

std::string Ops::Base::ToString(const gert::Shape& shape) { return Json(shape.Dims()).text; }

namespace ops {

Json Recorder::Spelt(Option option)
{
    return std::array{"IGNORE", "OPTIONAL", "REQUIRED", "DYNAMIC", "VIRTUAL"}[option];
}

Json Recorder::Spelt(FollowType type) { return std::array{"ALL", "DTYPE", "FORMAT", "SHAPE"}[int(type)]; }

Json Recorder::Spelt(const std::vector<ge::DataType>& dtypes)
{
    Json names = Json::List({});
    for (ge::DataType dtype : dtypes) names.Append(ge::NameAndBits(dtype).first);
    return names;
}

Json Recorder::Spelt(const std::vector<ge::Format>& formats)
{
    Json names = Json::List({});
    for (ge::Format format : formats) names.Append(ge::FullName(format));
    return names;
}

PortOwner::Part& PortOwner::Add(const char* kind, const char* name) { return parts_.emplace_back(Part{kind, name}); }

Json PortOwner::AllCalls() const
{
    Json all = calls;
    for (const Part& part : parts_)
        all.Append(Json::List({part.kind, part.name, part.kind == "Attr" ? part.attr.calls : part.port.calls}));
    return all;
}

void OpDef::Report() const { Tell("definition", {core_.functions->op_type, AllCalls(), core_.calls}); }

std::vector<void (*)()>& Definitions()
{
    static std::vector<void (*)()> reports;
    return reports;
}

}  // namespace ops
