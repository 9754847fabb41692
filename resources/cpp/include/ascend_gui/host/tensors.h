// Namespace gert: the shapes, tensors and attrs that host functions read.
#pragma once

#include "ascend_gui/host/types.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(std::initializer_list<int64_t> dims) { for (int64_t dim : dims) AppendDim(dim); }

    size_t GetDimNum() const { return rank_; }
    void SetDimNum(size_t rank) { rank_ = rank; }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { rank_ = 0; }
    int64_t GetDim(ascend_gui::host::Index axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
    void SetDim(ascend_gui::host::Index axis, int64_t size) { if (axis < kMaxDimNum) dims_[axis] = size; }
    const int64_t& operator[](size_t axis) const { return dims_[axis]; }
    int64_t& operator[](size_t axis) { return dims_[axis]; }
    std::vector<int64_t> Dims() const { return {dims_, dims_ + (rank_ < kMaxDimNum ? rank_ : kMaxDimNum)}; }
    Shape& AppendDim(int64_t size);
    int64_t GetShapeSize() const;
    bool operator==(const Shape& other) const;
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage)
        : origin_(origin), storage_(storage) {}
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    const Shape& GetShape() const { return origin_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    Shape& MutableShape() { return origin_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

struct StorageFormat {
    ge::Format origin = ge::FORMAT_ND, storage = ge::FORMAT_ND;
    ge::Format GetOriginFormat() const { return origin; }
    ge::Format GetStorageFormat() const { return storage; }
};

struct CompileTimeTensorDesc {
    ge::DataType dtype = ge::DT_UNDEFINED;
    StorageFormat format;
    ge::DataType GetDataType() const { return dtype; }
    const StorageFormat& GetFormat() const { return format; }
    ge::Format GetOriginFormat() const { return format.origin; }
    ge::Format GetStorageFormat() const { return format.storage; }
};

struct Tensor : CompileTimeTensorDesc {
    StorageShape shape;
    size_t number = 0;  // among the inputs that are present

    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype); }
    const void* GetAddr(ascend_gui::host::Place place = {}) const;
    template <class T>
    const T* GetData(ascend_gui::host::Place place = {}) const { return static_cast<const T*>(GetAddr(place)); }

    mutable std::vector<char> data;  // fetched at first use
};

// The items follow their count in memory. Python lays attrs out so.
class ContinuousVector {
public:
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return &size_ + 1; }

private:
    uint64_t size_;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

// Its items are the offsets of its lists.
struct ContinuousVectorVector : TypedContinuousVector<uint64_t> {
    const ContinuousVector* Get(size_t index) const
    {
        return reinterpret_cast<const ContinuousVector*>(reinterpret_cast<const char*>(this) + GetData()[index]);
    }
};

struct RuntimeAttrs {
    using Index = ascend_gui::host::Index;
    std::vector<std::vector<char>> values;

    size_t GetAttrNum() const { return values.size(); }
    template <class T>
    const T* GetAttrPointer(Index index) const
    {
        return index < values.size() ? reinterpret_cast<const T*>(values[index].data()) : nullptr;
    }
    auto GetInt(Index index) const { return GetAttrPointer<int64_t>(index); }
    auto GetFloat(Index index) const { return GetAttrPointer<float>(index); }
    auto GetBool(Index index) const { return GetAttrPointer<bool>(index); }
    auto GetStr(Index index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(Index index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(Index index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
    auto GetListListInt(Index index) const { return GetAttrPointer<ContinuousVectorVector>(index); }
};

}  // namespace gert

namespace ge {

// The shape that the high-level library's tiling functions take.
class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    graphStatus SetDim(size_t axis, int64_t size);
    std::vector<int64_t> GetDims() const { return dims_; }
    int64_t GetShapeSize() const;

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge
