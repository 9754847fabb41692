// The types of AscendCL, and its descriptions of tensors and buffers.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef int aclError;
typedef uint16_t aclFloat16;
typedef void *aclrtStream, *aclrtContext;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_BAD_ALLOC = 200000,
                   ACL_ERROR_UNINITIALIZE = 100001, ACL_ERROR_REPEAT_INITIALIZE = 100002, ACL_ERROR_INVALID_FILE = 100003,
                   ACL_ERROR_WRITE_FILE = 100004, ACL_ERROR_INVALID_FILE_SIZE = 100005,
                   ACL_ERROR_INTERNAL_ERROR = 500000, ACL_ERROR_FAILURE = 500001;

// Each row is a name, its number and the bits of an element.
#define ASCEND_GUI_ACL_DTYPES(ROW) \
    ROW(FLOAT, 0, 32) ROW(FLOAT16, 1, 16) ROW(INT8, 2, 8) ROW(INT32, 3, 32) ROW(UINT8, 4, 8) ROW(INT16, 6, 16) \
    ROW(UINT16, 7, 16) ROW(UINT32, 8, 32) ROW(INT64, 9, 64) ROW(UINT64, 10, 64) ROW(DOUBLE, 11, 64) ROW(BOOL, 12, 8) \
    ROW(STRING, 13, 0) ROW(COMPLEX64, 16, 64) ROW(COMPLEX128, 17, 128) ROW(BF16, 27, 16) ROW(INT4, 29, 4) \
    ROW(UINT1, 30, 1) ROW(COMPLEX32, 33, 32) ROW(HIFLOAT8, 34, 8) ROW(FLOAT8_E5M2, 35, 8) ROW(FLOAT8_E4M3FN, 36, 8) \
    ROW(FLOAT8_E8M0, 37, 8) ROW(FLOAT4_E2M1, 40, 4) ROW(FLOAT4_E1M2, 41, 4)
#define ASCEND_GUI_ACL_FORMATS(ROW) \
    ROW(NCHW, 0) ROW(NHWC, 1) ROW(ND, 2) ROW(NC1HWC0, 3) ROW(FRACTAL_Z, 4) ROW(NC1HWC0_C04, 12) ROW(HWCN, 16) \
    ROW(NDHWC, 27) ROW(FRACTAL_NZ, 29) ROW(NCDHW, 30) ROW(NDC1HWC0, 32) ROW(NC, 35) ROW(NCL, 47)

#define ASCEND_GUI_ROW(name, number, bits) ACL_##name = number,
enum aclDataType { ACL_DT_UNDEFINED = -1, ASCEND_GUI_ACL_DTYPES(ASCEND_GUI_ROW) };
#undef ASCEND_GUI_ROW
#define ASCEND_GUI_ROW(name, number) ACL_FORMAT_##name = number,
enum aclFormat { ACL_FORMAT_UNDEFINED = -1, ASCEND_GUI_ACL_FORMATS(ASCEND_GUI_ROW) };
#undef ASCEND_GUI_ROW

namespace ascend_gui {

inline size_t bytes_of(aclDataType dtype, size_t elements) {
#define ASCEND_GUI_ROW(name, number, bits) dtype == number ? (elements * bits + 7) / 8:
    return ASCEND_GUI_ACL_DTYPES(ASCEND_GUI_ROW) 0;
#undef ASCEND_GUI_ROW
}

inline const char* name_of(aclDataType dtype) {
#define ASCEND_GUI_ROW(name, number, bits) dtype == number ? #name:
    return ASCEND_GUI_ACL_DTYPES(ASCEND_GUI_ROW) "DT_UNDEFINED";
#undef ASCEND_GUI_ROW
}

inline const char* name_of(aclFormat format) {
#define ASCEND_GUI_ROW(name, number) format == number ? #name:
    return ASCEND_GUI_ACL_FORMATS(ASCEND_GUI_ROW) "ND";
#undef ASCEND_GUI_ROW
}

// A copy of the caller's values. It is no std::vector, whose header would bring libc's names into kernel files.
template <typename T> struct Values {
    T* data;
    size_t size;
    Values(const T* values, size_t count) : data(new T[count]), size(values ? count : 0) {
        for (size_t i = 0; i < size; ++i) data[i] = values[i];
    }
    Values(const Values&) = delete;
    ~Values() { delete[] data; }
    const T* begin() const { return data; }
    const T* end() const { return data + size; }
};

template <typename T> aclError destroy(const T* object) {
    delete object;
    return ACL_SUCCESS;
}

template <typename T, typename Value> aclError give(T* result, Value value) {
    if (!result) return ACL_ERROR_INVALID_PARAM;
    *result = value;
    return ACL_SUCCESS;
}

}  // namespace ascend_gui

inline size_t aclDataTypeSize(aclDataType dtype) { return ascend_gui::bytes_of(dtype, 1); }
inline float aclFloat16ToFloat(aclFloat16 bits) { return __builtin_bit_cast(_Float16, bits); }
inline aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, _Float16(value)); }

struct aclDataBuffer {
    void* data;
    size_t size;
};

inline aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }
inline aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) { return ascend_gui::destroy(buffer); }
inline void* aclGetDataBufferAddr(const aclDataBuffer* buffer) { return buffer->data; }
inline size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) { return buffer->size; }

struct aclTensorDesc {
    aclDataType dtype;
    ascend_gui::Values<int64_t> dims;
    aclFormat format;
};

inline aclTensorDesc* aclCreateTensorDesc(aclDataType dtype, int rank, const int64_t* dims, aclFormat format) {
    return rank < 0 ? nullptr : new aclTensorDesc{dtype, {dims, size_t(rank)}, format};
}
inline void aclDestroyTensorDesc(const aclTensorDesc* desc) { delete desc; }
inline aclDataType aclGetTensorDescType(const aclTensorDesc* desc) { return desc->dtype; }
inline aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) { return desc->format; }
inline size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) { return desc->dims.size; }
inline aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t axis, int64_t* length) {
    return axis < desc->dims.size ? ascend_gui::give(length, desc->dims.data[axis]) : ACL_ERROR_INVALID_PARAM;
}
inline size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
    size_t count = 1;
    for (int64_t length : desc->dims) count *= length;
    return count;
}
inline size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
    return ascend_gui::bytes_of(desc->dtype, aclGetTensorDescElementCount(desc));
}
