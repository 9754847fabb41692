// LocalTensor and GlobalTensor. They are plain values; the emulator checks them when an instruction uses them.
#pragma once

#include <ascend_gui/shared_types.h>

namespace ascend_gui {

// An index that knows its line, for operators, which cannot have default arguments.
struct Index {
    template <typename Number>
    Index(Number value, Site site = Site::here()) : value(int64_t(value)), site(site) {}
    int64_t value;
    Site site;
};

}  // namespace ascend_gui

namespace AscendC {

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };
enum class CacheRwMode { READ = 1, WRITE, RW };

constexpr uint8_t K_MAX_DIM = 8;

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t original_rank, const uint32_t original_sizes[], DataFormat format)
        : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
        for (int axis = 0; axis < rank && axis < K_MAX_DIM; ++axis) shape[axis] = sizes[axis];
        for (int axis = 0; axis < original_rank && axis < K_MAX_DIM; ++axis) originalShape[axis] = original_sizes[axis];
    }
    ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
    return size;
}

using TBufHandle = uint8_t*;
using TTagType = int32_t;

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    uint8_t logicPos = 0;
};

}  // namespace AscendC

namespace ascend_gui {

template <typename T>
struct Tensor : TensorData {
    using PrimType = Element<T>;
    Tensor() { dtype = code_of<T>; }

    PrimType GetValue(int64_t index, Site site = Site::here()) const {
        PrimType value;
        get_value(*this, index, &value, sizeof value, site);
        return value;
    }
    template <typename Number>
    void SetValue(int64_t index, Number number, Site site = Site::here()) const {
        auto value = static_cast<PrimType>(number);
        set_value(*this, index, &value, sizeof value, site);
    }
    PrimType& operator()(Index index) const {
        return *static_cast<PrimType*>(element_at(*this, index.value, sizeof(PrimType), index.site));
    }
    void SetShapeInfo(const AscendC::ShapeInfo& info) { shape_info = info; }
    AscendC::ShapeInfo GetShapeInfo() const { return shape_info; }

    AscendC::ShapeInfo shape_info;  // the high-level library reads it too
};

}  // namespace ascend_gui

namespace AscendC {

template <typename T>
struct LocalTensor : ascend_gui::Tensor<T> {
    LocalTensor() { this->is_local = true; }
    LocalTensor(TPosition position, uint32_t address, uint32_t count, Site site = Site::here()) : LocalTensor() {
        this->base = ascend_gui::place_tensor(int(position), address, count * ascend_gui::bits_of<T> / 8, site);
    }
    explicit LocalTensor(uint32_t address, Site site = Site::here()) : LocalTensor(T::tPos, address, T::size(), site) {}  // of a TensorTrait
    // The tensor that the last call gives.
    static LocalTensor promised() {
        LocalTensor tensor;
        tensor.base = ascend_gui::next_handle();
        return tensor;
    }

    LocalTensor operator[](uint32_t start) const {
        LocalTensor view = *this;
        view.offset += start * ascend_gui::bits_of<T>;
        return view;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> other;
        other.base = this->base, other.offset = this->offset, other.size = this->size;
        return other;
    }
    template <typename U>
    void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t start) {
        *this = source[start].template ReinterpretCast<T>();
    }
    void SetAddr(const TBuffAddr& address, Site site = Site::here()) {
        position_ = address.logicPos;
        InitBuffer(address.bufferAddr, address.dataLen * 8 / ascend_gui::bits_of<T>, site);
    }
    void InitBuffer(uint32_t address, uint32_t count, Site site = Site::here()) {
        *this = LocalTensor(TPosition(position_), address, count, site);
    }

    // `z = x + y` and the like, of helpers.h.
    template <typename Operation, typename = decltype(&Operation::template apply<T>)>
    void operator=(const Operation& operation) const { operation.apply(*this); }

    void SetUserTag(TTagType tag, Site site = Site::here()) const { KeepUserTag(*this, tag, site); }
    TTagType GetUserTag(Site site = Site::here()) const { return UserTagOf(*this, site); }
    void Print(uint32_t count = ~0u, Site site = Site::here()) const { DumpTensor(*this, 0, count, site); }

    void SetSize(uint32_t count) { this->size = this->offset + count * ascend_gui::bits_of<T>; }
    void SetBufferLen(uint32_t bytes) { this->size = this->offset + int64_t(bytes) * 8; }
    uint32_t GetLength(Site site = Site::here()) const { return ascend_gui::extent_of(*this, site).bytes; }
    uint32_t GetSize(Site site = Site::here()) const { return GetLength(site) * int64_t(8) / ascend_gui::bits_of<T>; }
    int32_t GetPosition(Site site = Site::here()) const { return ascend_gui::extent_of(*this, site).position; }
    // Its low 20 bits are the address on a chip. All of it is a pointer that works here.
    uint64_t GetPhyAddr(uint32_t start = 0, Site site = Site::here()) const {
        return uint64_t(ascend_gui::extent_of((*this)[start], site).data);
    }

private:
    uint8_t position_ = uint8_t(TPosition::VECCALC);
};

template <typename T>
struct GlobalTensor : ascend_gui::Tensor<T> {
    using Element = ascend_gui::Element<T>;
    void SetGlobalBuffer(const Element* address) { this->base = int64_t(address), this->offset = 0, this->size = -1; }
    void SetGlobalBuffer(const Element* address, uint64_t count) {
        SetGlobalBuffer(address);
        this->size = count * ascend_gui::bits_of<T>;
    }
    GlobalTensor operator[](uint64_t start) const {
        GlobalTensor view = *this;
        view.offset += start * ascend_gui::bits_of<T>;
        return view;
    }
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> other;
        other.base = this->base, other.offset = this->offset, other.size = this->size;
        return other;
    }
    Element* GetPhyAddr(uint64_t start = 0) const { return (Element*)(this->base + (*this)[start].offset / 8); }
    uint64_t GetSize(Site site = Site::here()) const {
        return this->size < 0 ? UnsetSize(*this, site) : (this->size - this->offset) / ascend_gui::bits_of<T>;
    }
    // The L2 cache changes only the speed.
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}
};

// A TensorList in GM: the bytes before its addresses; for each tensor its rank and its shape; then the addresses.
template <typename T>
struct TensorDesc {
    void SetShapeAddr(uint64_t* room) { shape = room; }
    uint64_t GetDim() const { return rank; }
    uint64_t GetIndex() const { return index; }
    uint64_t GetShape(uint32_t axis) const { return shape[axis]; }
    T* GetDataPtr() const { return data; }
    GlobalTensor<T> GetDataObj() const {
        GlobalTensor<T> tensor;
        uint64_t count = 1;
        for (uint32_t axis = 0; axis < rank; ++axis) count *= shape[axis];
        tensor.SetGlobalBuffer(data, count);
        return tensor;
    }
    uint32_t rank = 0, index = 0;
    uint64_t* shape = nullptr;
    T* data = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc(void* list = nullptr, uint32_t = 0, uint32_t = 0) { Init(list); }
    void Init(void* list, uint32_t = 0, uint32_t = 0) { words = static_cast<uint64_t*>(list); }
    uint32_t GetSize() const { return words[1] >> 32; }
    template <typename T>
    T* GetDataPtr(uint32_t index) const { return (T*)words[words[0] / 8 + index]; }
    template <typename T>
    void GetDesc(TensorDesc<T>& description, uint32_t index) const {
        const uint64_t* entry = words + 1 + index * ((words[0] / 8 - 1) / GetSize());
        description.rank = uint32_t(entry[0]), description.index = index, description.data = GetDataPtr<T>(index);
        for (uint32_t axis = 0; description.shape && axis < description.rank; ++axis) {
            description.shape[axis] = entry[1 + axis];
        }
    }

private:
    uint64_t* words;
};

}  // namespace AscendC
