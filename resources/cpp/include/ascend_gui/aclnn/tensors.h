// Tensors, scalars and arrays from the inside, as an aclnn interface that is written by hand sees them.
#pragma once

#include <complex>

#include "ascend_gui/aclnn/link.h"
#include "ascend_gui/host/host.h"

namespace op {

using ge::DataType, ge::Format, gert::Shape, gert::StorageShape;
constexpr uint64_t MAX_DIM_NUM = Shape::kMaxDimNum;

// One byte to an element, and data(), also for bool.
struct BoolVector : std::vector<uint8_t> {
    using std::vector<uint8_t>::vector;
    const bool* data() const { return reinterpret_cast<const bool*>(std::vector<uint8_t>::data()); }
};
template <class T> struct VectorOf { using Type = std::vector<T>; };
template <> struct VectorOf<bool> { using Type = BoolVector; };

template <class T, size_t = 8>
struct FVector : VectorOf<T>::Type {
    using Base = typename VectorOf<T>::Type;
    using Base::Base;
};
using Strides = FVector<int64_t, MAX_DIM_NUM>;
using ShapeVector = Strides;
using fp16_t = _Float16;

struct bfloat16 {
    uint16_t value;
    bfloat16(float number = 0);
    operator float() const { return __builtin_bit_cast(float, uint32_t(value) << 16); }
};

// The dtype of a C++ number.
template <class T>
constexpr DataType DtypeOf()
{
    constexpr DataType kFloats[] = {ge::DT_UNDEFINED, ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_DOUBLE};
    constexpr DataType kSigned[] = {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64};
    constexpr DataType kUnsigned[] = {ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64};
    if (std::is_same_v<T, bool>) return ge::DT_BOOL;
    if (std::is_same_v<T, bfloat16>) return ge::DT_BF16;
    return (!std::is_integral_v<T> ? kFloats : std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
}

void ToContiguousStrides(const Shape& shape, Strides& strides);

template <class T>
struct Array {
    FVector<T> members;
    Array(const T* values, uint64_t size) : members(values, values + (values ? size : 0)) {}
    uint64_t Size() const { return members.size(); }
    const T* GetData() const { return members.data(); }
    const T& operator[](uint64_t index) const { return GetData()[index]; }
    T& operator[](uint64_t index) { return const_cast<T&>(GetData()[index]); }
    ge::AscendString ToString() const
    {
        auto list = ascend_gui::host::Json::List({});
        for (uint64_t i = 0; i < Size(); ++i) list.Append(ascend_gui::aclnn::Described((*this)[i]));
        return list.text.c_str();
    }
};

}  // namespace op

#define ASCEND_GUI_LIST(Name, Member) struct acl##Name : op::Array<Member> { using Array::Array; };
ASCEND_GUI_ACL_LISTS(ASCEND_GUI_LIST)
#undef ASCEND_GUI_LIST

#define ASCEND_GUI_PROPERTY(Name, Type, member)            \
    Type const& Get##Name() const { return member; }       \
    void Set##Name(Type const& value) const { member = value; }

struct aclTensor {
    mutable op::Shape shape, storage_shape, original_shape;
    mutable op::Strides strides;
    mutable op::DataType dtype;
    mutable op::Format format, storage_format, original_format;
    mutable int64_t offset = 0;
    mutable void* storage = nullptr;  // a pointer; or, below zero, the number of a tensor in the workspace

    ASCEND_GUI_PROPERTY(StorageShape, op::Shape, storage_shape)
    ASCEND_GUI_PROPERTY(OriginalShape, op::Shape, original_shape)
    ASCEND_GUI_PROPERTY(ViewStrides, op::Strides, strides)
    ASCEND_GUI_PROPERTY(ViewOffset, int64_t, offset)
    ASCEND_GUI_PROPERTY(DataType, op::DataType, dtype)
    ASCEND_GUI_PROPERTY(ViewFormat, op::Format, format)
    ASCEND_GUI_PROPERTY(StorageFormat, op::Format, storage_format)
    ASCEND_GUI_PROPERTY(OriginalFormat, op::Format, original_format)
    ASCEND_GUI_PROPERTY(StorageAddr, void*, storage)
    const op::Shape& GetViewShape() const { return shape; }
    void SetViewShape(const op::Shape& value) { op::ToContiguousStrides(shape = value, strides); }
    void* GetData() const { return static_cast<char*>(storage) + ge::GetSizeInBytes(offset, dtype); }
    int64_t Size() const { return storage_shape.GetShapeSize(); }
    int64_t Numel() const { return shape.GetShapeSize(); }
    bool IsEmpty() const { return !Numel(); }
    bool IsFromWorkspace() const { return reinterpret_cast<intptr_t>(storage) < 0; }
    void SetFromWorkspace(bool) const {}  // SetStorageAddr goes with it, and says as much
    ge::AscendString ToString() const { return ascend_gui::aclnn::Described(this).text.c_str(); }
};

#undef ASCEND_GUI_PROPERTY

struct aclScalar {
    op::DataType dtype;
    std::string bytes;

    op::DataType GetDataType() const { return dtype; }
    const void* GetData() const { return bytes.data(); }
    uint64_t Size() const { return bytes.size(); }
    ge::AscendString ToString() const { return std::to_string(ToDouble()).c_str(); }
    std::string BytesAs(op::DataType wanted) const;

#define ASCEND_GUI_TO(Name, T) T To##Name() const { return *reinterpret_cast<const T*>(BytesAs(op::DtypeOf<T>()).data()); }
    ASCEND_GUI_TO(Bool, bool) ASCEND_GUI_TO(Fp16, op::fp16_t) ASCEND_GUI_TO(Float, float) ASCEND_GUI_TO(Double, double)
    ASCEND_GUI_TO(Int8, int8_t) ASCEND_GUI_TO(Int16, int16_t) ASCEND_GUI_TO(Int32, int32_t) ASCEND_GUI_TO(Int64, int64_t)
    ASCEND_GUI_TO(Uint8, uint8_t) ASCEND_GUI_TO(Uint16, uint16_t) ASCEND_GUI_TO(Uint32, uint32_t)
    ASCEND_GUI_TO(Uint64, uint64_t) ASCEND_GUI_TO(Bf16, op::bfloat16)
#undef ASCEND_GUI_TO

    template <class T>
    bool CheckOverflows() const { return Overflows(Wanted<T>::kDtype); }

private:
    template <class T> struct Wanted { static constexpr op::DataType kDtype = op::DtypeOf<T>(); };
    template <class T> struct Wanted<std::complex<T>> : Wanted<T> {};
    bool Overflows(op::DataType wanted) const;
};
