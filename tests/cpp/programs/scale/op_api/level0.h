#pragma once
#include "opdev/op_executor.h"

namespace l0op {
const aclTensor* Add(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);
const aclTensor* OnesLike(const aclTensor* x, aclOpExecutor* executor);
const std::tuple<aclTensor*, aclTensor*> Cummax(const aclTensor* x, int64_t axis = 0, aclOpExecutor* executor = nullptr);
}  // namespace l0op
