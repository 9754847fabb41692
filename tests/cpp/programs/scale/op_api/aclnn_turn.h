#pragma once
#include "aclnn/aclnn_base.h"
#include "aclnn_util.h"

extern "C" {
// out = (x + 1) transposed, times factor
ACLNN_API aclnnStatus aclnnTurnGetWorkspaceSize(const aclTensor* x, const aclScalar* factor, aclTensor* out,
                                                uint64_t* size, aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnTurn(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream);
}
