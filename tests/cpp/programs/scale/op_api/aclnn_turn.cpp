#include "aclnn_turn.h"

#include "aclnn_kernels/common/op_error_check.h"
#include "level0.h"

using namespace op;

static bool has(const char* fault) { return getenv("FAULT") && strstr(getenv("FAULT"), fault); }

static const aclTensor* Scaled(const aclTensor* x, float factor, aclOpExecutor* executor) {
    L0_DFX(Scaled, x);
    if (has("skip")) return l0op::Add(x, x, executor);
    if (has("absent")) return std::get<0>(l0op::Cummax(x));
    aclTensor* y = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
    if (has("cpu")) ADD_TO_LAUNCHER_LIST_AICPU(Scale, OP_ATTR_NAMES(), OP_INPUT(x), OP_OUTPUT(y));
    if (has("double")) ADD_TO_LAUNCHER_LIST_AICORE(Scale, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(double(factor)));
    else ADD_TO_LAUNCHER_LIST_AICORE(Scale, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(factor));
    if (has("unused")) return l0op::Add(x, x, executor);
    if (has("blank")) return l0op::Add(y, executor->AllocTensor({1}, DataType::DT_FLOAT), executor);
    return y;
}

extern "C" aclnnStatus aclnnInnerScaleGetWorkspaceSize(const aclTensor* x, double factor, const aclTensor* y,
                                                       uint64_t* size, aclOpExecutor** executor);

aclnnStatus aclnnTurnGetWorkspaceSize(const aclTensor* x, const aclScalar* factor, aclTensor* out, uint64_t* size,
                                      aclOpExecutor** executor) {
    if (has("inner")) return aclnnInnerScaleGetWorkspaceSize(x, factor->ToBf16(), out, size, executor);
    auto own = CREATE_EXECUTOR();
    OP_CHECK_WRONG_DIMENSION(x, has("rank") ? 3 : 2, return ACLNN_ERR_PARAM_INVALID);
    CHECK_RET(GetCurrentPlatformInfo().GetSocVersion() == SocVersion::ASCEND910B, ACLNN_ERR_INNER);
    x = l0op::Cast(l0op::Contiguous(x, own.get()), PromoteType(x->GetDataType(), DataType::DT_FLOAT), own.get());
    FVector<int64_t> order{1, 0};
    x = l0op::Transpose(l0op::Add(x, l0op::OnesLike(x, own.get()), own.get()), own->AllocIntArray(order.data(), 2), own.get());
    x = l0op::Cast(Scaled(x, factor->ToFloat(), own.get()), out->GetDataType(), own.get());
    l0op::ViewCopy(x, out, own.get());
    *size = own->GetWorkspaceSize();
    own.ReleaseTo(executor);
    if (has("late")) l0op::Contiguous(x, own.get());
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnTurn(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
    return CommonOpExecutorRun(workspace, size, executor, stream);
}
