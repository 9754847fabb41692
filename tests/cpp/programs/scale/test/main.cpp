#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "aclnn_scale.h"

bool has(const char* fault) { return getenv("FAULT") && strstr(getenv("FAULT"), fault); }

int main() {
    float values[16];
    for (int i = 0; i < 16; ++i) values[has("columns") ? i / 8 + i % 8 * 2 : i] = i;
    void *x, *y, *workspace = nullptr;
    aclrtMalloc(&x, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&y, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    int64_t shape[] = {2, 8}, columns[] = {1, 2};
    aclTensor* input = aclCreateTensor(shape, 2, ACL_FLOAT, has("columns") ? columns : nullptr, 0, ACL_FORMAT_ND, shape, 2, x);
    aclTensor* output = aclCreateTensor(shape, 2, ACL_FLOAT, has("strides") ? columns : nullptr, 0, ACL_FORMAT_ND, shape, 2, y);

    uint64_t size;
    aclOpExecutor* executor;
    aclnnScaleGetWorkspaceSize(input, has("factor") ? 3 : 2, output, &size, &executor);
    if (!has("workspace")) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclnnScale(workspace, size, executor, nullptr);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(values, sizeof values, y, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    fwrite(values, 1, sizeof values, fopen("y.bin", "wb"));
}
