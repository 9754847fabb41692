// The statuses of an aclnn call, and the macros that check its arguments.
#pragma once

#include "ascend_gui/aclnn/utilities.h"
#include "ascend_gui/host/op_log.h"

constexpr aclnnStatus ACLNN_SUCCESS = 0, ACLNN_ERR_PARAM_NULLPTR = 161001, ACLNN_ERR_PARAM_INVALID = 161002,
                      ACLNN_ERR_RUNTIME_ERROR = 361001, ACLNN_ERR_INNER = 561000,
                      ACLNN_ERR_INNER_INFERSHAPE_ERROR = 561001, ACLNN_ERR_INNER_TILING_ERROR = 561002,
                      ACLNN_ERR_INNER_FIND_KERNEL_ERROR = 561003, ACLNN_ERR_INNER_CREATE_EXECUTOR = 561101,
                      ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR = 561102, ACLNN_ERR_INNER_NULLPTR = 561103,
                      ACLNN_ERR_INNER_WRONG_ATTR_INFO_SIZE = 561104, ACLNN_ERR_INNER_KEY_CONFILICT = 561105,
                      ACLNN_ERR_INNER_INVALID_IMPL_MODE = 561106, ACLNN_ERR_INNER_ATTR_NUM_OUT_OF_BOUND = 561114,
                      ACLNN_ERR_INNER_ATTR_LEN_NOT_ENOUGH = 561115, ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID = 561118,
                      ACLNN_ERR_INNER_STATIC_BLOCK_DIM_INVALID = 561119;

// Unlike those of a TilingFunc, these have no first argument that names the operator.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#define OP_LOGD(...) ASCEND_GUI_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) ASCEND_GUI_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) ASCEND_GUI_LOG(DLOG_WARN, __VA_ARGS__)

#define OP_CHECK(condition, log, action) OP_CHECK_IF(!(condition), log, action)
#define OP_CHECK_NO_RETURN(condition, log) OP_CHECK(condition, log, )
#define ASCEND_GUI_REQUIRE(condition, action, ...) OP_CHECK(condition, ASCEND_GUI_LOG(DLOG_ERROR, __VA_ARGS__), action)

#define CHECK_COND(condition, status, ...) ASCEND_GUI_REQUIRE(condition, return status, __VA_ARGS__)
#define CHECK_RET(condition, status) CHECK_COND(condition, status, "%s does not hold", #condition)
#define CHECK_RET_CODE(call, ...) do { aclnnStatus code_ = call; CHECK_COND(code_ == OK, code_, __VA_ARGS__); } while (0)
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE(is_wrong, action, ...) ASCEND_GUI_REQUIRE(!(is_wrong), action, __VA_ARGS__)
#define OP_CHECK_INFERSHAPE OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE

#define OP_CHECK_NULL(pointer, action) { ASCEND_GUI_REQUIRE((pointer) != nullptr, action, "%s is null", #pointer); }
#define OP_CHECK_NOTNULL(pointer) OP_CHECK_NULL(pointer, return ACLNN_ERR_INNER_NULLPTR)
#define OP_CHECK_COMM_INPUT(size, executor) CHECK_RET(size && executor, ACLNN_ERR_PARAM_NULLPTR)

// The log gets a name, what it stands for, how that is wrong, and what it was held against.
#define ASCEND_GUI_HOLD(condition, action, name, value, fault, wanted) \
    ASCEND_GUI_REQUIRE(condition, action, "%s is %s, which %s %s", name, op::ToString(value).GetString(), fault, op::ToString(wanted).GetString())
#define ASCEND_GUI_HOLD_DTYPE(tensor, condition, action, wanted) \
    ASCEND_GUI_HOLD(condition, action, #tensor, (tensor)->GetDataType(), "is not", wanted)
#define ASCEND_GUI_HOLD_SHAPE(tensor, condition, action, wanted) \
    ASCEND_GUI_HOLD(condition, action, #tensor, (tensor)->GetViewShape(), "does not fit", wanted)
#define ASCEND_GUI_HOLD_RANK(tensor, relation, rank, action)                                          \
    ASCEND_GUI_REQUIRE((tensor)->GetViewShape().GetDimNum() relation size_t(rank), action,            \
                       "%s is %s, but its rank must be " #relation " %d", #tensor,                    \
                       op::ToString((tensor)->GetViewShape()).GetString(), int(rank))

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, dtypes, action) \
    ASCEND_GUI_HOLD_DTYPE(tensor, op::CheckType((tensor)->GetDataType(), dtypes), action, dtypes)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, dtype, action) ASCEND_GUI_HOLD_DTYPE(tensor, (tensor)->GetDataType() == (dtype), action, dtype)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, action) OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), action)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(dtype, wanted, action) \
    ASCEND_GUI_HOLD(op::CanCast(dtype, wanted), action, "the result", dtype, "cannot be cast to", wanted)

#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, action) \
    ASCEND_GUI_HOLD_SHAPE(tensor, (tensor)->GetViewShape() == (shape), action, shape)
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, action) \
    OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), action)
#define OP_CHECK_SHAPE_AND_SCALAR_EQUAL(tensor, other, action) \
    ASCEND_GUI_HOLD_SHAPE(tensor, CheckReduceOutShape(tensor, other), action, (other)->GetViewShape())
#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, action) \
    ASCEND_GUI_HOLD_SHAPE(tensor, op::CheckBroadcastShape((tensor)->GetViewShape(), shape), action, shape)
#define OP_CHECK_BROADCAST(tensor, other, action) OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), action)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, result, action)                                           \
    ASCEND_GUI_HOLD_SHAPE(tensor, op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), result), \
                          action, (other)->GetViewShape())

#define OP_CHECK_WRONG_DIMENSION(tensor, rank, action) ASCEND_GUI_HOLD_RANK(tensor, ==, rank, action)
#define OP_CHECK_MAX_DIM(tensor, rank, action) ASCEND_GUI_HOLD_RANK(tensor, <=, rank, action)
#define OP_CHECK_MIN_DIM(tensor, rank, action) ASCEND_GUI_HOLD_RANK(tensor, >=, rank, action)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, action) \
    ASCEND_GUI_REQUIRE((list)->Size() == (other)->Size(), action, "%s and %s differ in length", #list, #other)

// Templates, so that a project's own function of the same name wins.
template <class T>
bool IsNullptr(const T* pointer, const char*) { return !pointer; }

template <int = 0>
bool CheckDims(const aclTensor* tensor)
{
    auto dims = tensor->GetViewShape().Dims();
    return std::all_of(dims.begin(), dims.end(), [](int64_t length) { return length <= INT32_MAX; });
}

template <int = 0>
bool CheckReduceOutShape(const aclTensor* first, const aclTensor* second)
{
    return first->GetViewShape() == second->GetViewShape() || (first->Numel() == 1 && second->Numel() == 1);
}

// Whether two images have the same batch and channels.
template <int = 0>
bool CheckNCDimValid(const aclTensor* first, const aclTensor* second)
{
    op::Format format = first->GetStorageFormat();
    auto agree = [&](size_t axis) { return first->GetViewShape()[axis] == second->GetViewShape()[axis]; };
    return agree(0) && (format == ge::FORMAT_NCHW ? agree(1) : format == ge::FORMAT_NHWC && agree(3));
}
