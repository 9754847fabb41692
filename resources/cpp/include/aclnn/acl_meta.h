// The arguments of an aclnn call, as a program sees them. host/aclnn.cpp has the functions.
#pragma once
#include "acl/acl_base.h"

typedef int32_t aclnnStatus;
constexpr aclnnStatus OK = 0;

#define ACLNN_API
#define ACL_FUNC_VISIBILITY

struct aclOpExecutor;
struct aclTensor;
struct aclScalar;

inline aclnnStatus aclnnInit(const char*) { return OK; }
inline aclnnStatus aclnnFinalize() { return OK; }
// Here every executor can run again, and lasts as long as the program.
inline aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor*) { return OK; }
inline aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor*) { return OK; }

extern "C++" {  // a project may include this within extern "C"

aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storage_shape, uint64_t storage_rank,
                           void* data);
aclScalar* aclCreateScalar(const void* value, aclDataType dtype);
aclnnStatus aclDestroyTensor(const aclTensor* tensor);
aclnnStatus aclDestroyScalar(const aclScalar* scalar);
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype);
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset);
// The caller deletes the arrays that these give.
aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank);
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** shape, uint64_t* rank);
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank);

#define ASCEND_GUI_ACL_LISTS(LIST)                                            \
    LIST(IntArray, int64_t) LIST(FloatArray, float) LIST(BoolArray, bool)     \
    LIST(TensorList, const aclTensor*) LIST(ScalarList, const aclScalar*)

// Destroying a list leaves its members, so that a program which also destroys them does not crash.
#define ASCEND_GUI_LIST(Name, Member)                                         \
    struct acl##Name;                                                         \
    acl##Name* aclCreate##Name(Member const* members, uint64_t size);         \
    aclnnStatus aclGet##Name##Size(const acl##Name* list, uint64_t* size);    \
    aclnnStatus aclDestroy##Name(const acl##Name* list);
ASCEND_GUI_ACL_LISTS(ASCEND_GUI_LIST)
#undef ASCEND_GUI_LIST

}
