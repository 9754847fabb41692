// The arguments of an aclnn call.
#pragma once
#include "acl/acl_base.h"

typedef int32_t aclnnStatus;
constexpr aclnnStatus OK = 0;

inline aclnnStatus aclnnInit(const char*) { return OK; }
inline aclnnStatus aclnnFinalize() { return OK; }

struct aclOpExecutor;

struct aclTensor {
    ascend_gui::Values<int64_t> shape, strides, storage_shape;
    aclDataType dtype;
    int64_t offset;
    aclFormat format;
    void* data;
};

struct aclScalar {
    ascend_gui::Values<uint8_t> bytes;
    aclDataType dtype;
};

struct aclIntArray : ascend_gui::Values<int64_t> { using Values::Values; };
struct aclFloatArray : ascend_gui::Values<float> { using Values::Values; };
struct aclBoolArray : ascend_gui::Values<bool> { using Values::Values; };
// Destroying a list leaves its members, so that a program which also destroys them does not crash.
struct aclTensorList : ascend_gui::Values<const aclTensor*> { using Values::Values; };
struct aclScalarList : ascend_gui::Values<const aclScalar*> { using Values::Values; };

inline aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType dtype, const int64_t* strides,
                                  int64_t offset, aclFormat format, const int64_t* storage_shape,
                                  uint64_t storage_rank, void* data) {
    return new aclTensor{{shape, rank}, {strides, rank}, {storage_shape, storage_rank}, dtype, offset, format, data};
}
inline aclScalar* aclCreateScalar(const void* value, aclDataType dtype) {
    return new aclScalar{{static_cast<const uint8_t*>(value), aclDataTypeSize(dtype)}, dtype};
}

#define ASCEND_GUI_ACL_LIST(Name, Member) \
    inline acl##Name* aclCreate##Name(Member const* members, uint64_t size) { return new acl##Name(members, size); } \
    inline aclnnStatus aclGet##Name##Size(const acl##Name* list, uint64_t* size) { \
        return ascend_gui::give(size, list->size); \
    } \
    inline aclnnStatus aclDestroy##Name(const acl##Name* list) { return ascend_gui::destroy(list); }
ASCEND_GUI_ACL_LIST(IntArray, int64_t)
ASCEND_GUI_ACL_LIST(FloatArray, float)
ASCEND_GUI_ACL_LIST(BoolArray, bool)
ASCEND_GUI_ACL_LIST(TensorList, const aclTensor*)
ASCEND_GUI_ACL_LIST(ScalarList, const aclScalar*)

inline aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return ascend_gui::destroy(tensor); }
inline aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return ascend_gui::destroy(scalar); }
inline aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype) { return ascend_gui::give(dtype, tensor->dtype); }
inline aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) { return ascend_gui::give(format, tensor->format); }
inline aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank) {
    *shape = new int64_t[*rank = tensor->shape.size];  // the caller deletes it
    __builtin_memcpy(*shape, tensor->shape.data, *rank * sizeof(int64_t));
    return OK;
}
