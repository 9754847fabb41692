// The executor of an aclnn call. Python keeps its list of steps, and works out the tensors that they give.
#pragma once

#include <tuple>
#include <utility>

#include "acl/acl_rt.h"
#include "ascend_gui/aclnn/utilities.h"

namespace ascend_gui::aclnn {

inline Json Described(op::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline Json Described(op::Format format) { return ge::GetFormatName(format); }
inline Json Described(const op::Shape& shape) { return shape.Dims(); }

// An argument of a level-0 operator. One that we do not emulate may have arguments of any type.
template <class T>
auto Argument(const T& value, int) -> decltype(Described(value)) { return Described(value); }
template <class T>
Json Argument(const T&, ...) { return Described(nullptr); }

template <class... Any>
Json Arguments(const Any&... values) { return Json::List({Argument(values, 0)...}); }

// TilingFunc gets the bytes of each attr as they were given, so its C++ type goes along.
template <class T>
Json Attr(const T& value)
{
    if constexpr (std::is_enum_v<T>) return Attr(int64_t(value));
    const char* dtype = std::is_same_v<T, bool> ? "bool" : std::is_integral_v<T> ? "int"
        : std::is_same_v<T, float> ? "float" : std::is_same_v<T, double> ? "double"
        : std::is_convertible_v<T, const aclIntArray*> ? "list_int"
        : std::is_convertible_v<T, const aclFloatArray*> ? "list_float"
        : std::is_convertible_v<T, const aclBoolArray*> ? "list_bool" : "string";
    return Json::List({dtype, Described(value)});
}

template <class... Any>
Json Attrs(const Any&... values) { return Json::List({Attr(values)...}); }

// The next tensor of an answer. Like all that an executor makes, it lasts as long as the program.
aclTensor* TensorOf(Reply& reply);

template <class T, class = void> constexpr bool kIsTuple = false;
template <class T> constexpr bool kIsTuple<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

// Calls one of CANN's level-0 operators. Python ends the run at a name that it does not know.
template <class Result = const aclTensor*, class... Any>
Result Level0(const char* name, Place place, const Any&... values)
{
    Reply reply = Ask("level 0", place, {name, Arguments(values...)});
    if constexpr (std::is_convertible_v<aclTensor*, Result>) {
        return TensorOf(reply);
    } else if constexpr (kIsTuple<Result>) {
        std::remove_const_t<Result> results;
        std::apply([&](auto&... each) { ([&](auto& one) {
            if constexpr (std::is_assignable_v<decltype(one), aclTensor*>) one = TensorOf(reply);
        }(each), ...); }, results);
        return results;
    } else {
        std::abort();
    }
}

// What OP_INPUT, OP_OUTPUT and their like give.
struct Part {
    const char* kind;
    Json values;
    std::vector<const aclTensor*> tensors = {};

    Part(const char* kind, Json values) : kind(kind), values(values) {}
    Part(op::CoreType) : Part("", "") {}
    Part(const op::FVector<std::string>&) : Part("", "") {}  // the names of the attrs
    template <class... Any>
    static Part Of(const char* kind, const Any&... given)
    {
        Part part(kind, Arguments(given...));
        (part.Note(given), ...);
        return part;
    }

private:
    void Note(decltype(nullptr)) {}
    void Note(const aclTensor* tensor) { if (tensor) tensors.push_back(tensor); }
    void Note(const aclTensorList* list) { if (list) tensors.insert(tensors.end(), list->members.begin(), list->members.end()); }
};

aclnnStatus AddLaunch(const char* op_type, const aclOpExecutor* executor, std::initializer_list<Part> parts, Place place = {});
aclnnStatus InferShapes(const char* op_type, std::initializer_list<Part> parts, Place place = {});

}  // namespace ascend_gui::aclnn

struct aclOpExecutor {
    using Place = ascend_gui::host::Place;
    int64_t number;

    explicit aclOpExecutor(Place place);
    uint64_t GetWorkspaceSize() const;
    void AbandonCache(bool = false) {}

    aclTensor* AllocTensor(const op::Shape& storage_shape, const op::Shape& shape, op::DataType dtype,
                           op::Format storage_format, op::Format format);
    aclTensor* AllocTensor(const op::Shape& shape, op::DataType dtype, op::Format format = ge::FORMAT_ND)
    {
        return AllocTensor(shape, shape, dtype, format, format);
    }
    aclTensor* AllocTensor(op::DataType dtype, op::Format storage_format, op::Format format)
    {
        return AllocTensor({}, {}, dtype, storage_format, format);
    }
    aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType dtype, op::Format format = ge::FORMAT_ND);
    template <class T>
    aclTensor* AllocHostTensor(const T* values, uint64_t size, op::DataType dtype)
    {
        return HostTensor({int64_t(size)}, values, op::DtypeOf<T>(), dtype);
    }
    template <class T>
    const aclTensor* ConvertToTensor(const T* values, uint64_t size, op::DataType dtype) { return AllocHostTensor(values, size, dtype); }
    template <class T>
    const aclTensor* ConvertToTensor(const op::Array<T>* array, op::DataType dtype)
    {
        return AllocHostTensor(array->GetData(), array->Size(), dtype);
    }
    const aclTensor* ConvertToTensor(const aclScalar* scalar, op::DataType dtype)
    {
        return HostTensor({}, scalar->GetData(), scalar->dtype, dtype);
    }
    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storage_shape,
                          const op::Strides& strides, int64_t offset);

    aclScalar* AllocScalar(const void* value, op::DataType dtype) { return aclCreateScalar(value, aclDataType(dtype)); }
    template <class T>
    aclScalar* AllocScalar(T value) { return AllocScalar(&value, op::DtypeOf<T>()); }
#define ASCEND_GUI_LIST(Name, Member) \
    acl##Name* Alloc##Name(Member const* members, uint64_t size) { return aclCreate##Name(members, size); }
    ASCEND_GUI_ACL_LISTS(ASCEND_GUI_LIST)
#undef ASCEND_GUI_LIST

private:
    aclTensor* HostTensor(const op::Shape& shape, const void* values, op::DataType given, op::DataType wanted);
};

class UniqueExecutor {
public:
    explicit UniqueExecutor(const char*, ascend_gui::host::Place place = {}) : executor_(new aclOpExecutor(place)) {}
    aclOpExecutor* get() const { return executor_; }
    aclOpExecutor* operator->() const { return executor_; }
    void ReleaseTo(aclOpExecutor** executor) { ascend_gui::give(executor, std::exchange(executor_, nullptr)); }

private:
    aclOpExecutor* executor_;
};

inline aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream,
                                       ascend_gui::host::Place place = {})
{
    return ascend_gui::aclnn::Run(workspace, size, executor, place);
}

#define CREATE_EXECUTOR() UniqueExecutor(__func__)
#define OP_INPUT(...) ::ascend_gui::aclnn::Part::Of("inputs", ##__VA_ARGS__)
#define OP_OUTPUT(...) ::ascend_gui::aclnn::Part::Of("outputs", ##__VA_ARGS__)
#define OP_ATTR(...) ::ascend_gui::aclnn::Part("attrs", ::ascend_gui::aclnn::Attrs(__VA_ARGS__))
#define OP_ATTR_NAMES ::op::FVector<std::string>
#define OP_MODE(...) op::AI_CORE
#define OP_OPTION(...) op::AI_CORE
#define OP_EMPTY_ARG nullptr
#define INFER_SHAPE(op_type, ...) ::ascend_gui::aclnn::InferShapes(#op_type, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICORE(op_type, ...) ::ascend_gui::aclnn::AddLaunch(#op_type, executor, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICPU(op_type, ...) (::ascend_gui::aclnn::Ask("AI CPU", {}, {#op_type}), OK)

// For the vendor's profiler and caches. Some code leaves out the semicolon after them.
#define OP_TYPE_REGISTER(op_type)
#define L0_DFX(...)
#define L2_DFX_PHASE_1(...)
#define L2_DFX_PHASE_1_WITHOUT_CACHE(...)
#define L2_DFX_PHASE_2(...)

namespace ge {
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };
}

namespace op {
namespace internal {
struct AicpuTaskSpace {
    AicpuTaskSpace(const std::string&, ge::UnknowShapeOpType = ge::DEPEND_IN_SHAPE, bool = false) {}
    void SetRef(size_t, bool = true) {}
};
}  // namespace internal

// Here a host tensor lies in device memory from the start.
inline const aclTensor* CopyToNpu(const aclTensor* tensor, aclOpExecutor*) { return tensor; }
inline const aclTensor* CopyToNpuSync(const aclTensor* tensor, aclOpExecutor*) { return tensor; }
}  // namespace op
