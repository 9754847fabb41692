#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <memory>

#include "acl/acl.h"
#include "aclnnop/aclnn_turn.h"

// x is every second element from the third on. The output is stored by rows, or by columns.
int main(int, char** arguments) {
    bool by_columns = strstr(getenv("FAULT"), "columns");
    int16_t values[34];
    for (int i = 0; i < 34; ++i) values[i] = i;
    float stored[16], rows[16];
    void *x, *y, *workspace;
    aclrtMalloc(&x, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&y, sizeof stored, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    int64_t shape[] = {2, 8}, strides[] = {16, 2}, whole = 34, turned[] = {8, 2}, columns[] = {1, 8};
    aclTensor* input = aclCreateTensor(shape, 2, ACL_INT16, strides, atoi(getenv("FIRST")), ACL_FORMAT_ND, &whole, 1, x);
    aclTensor* output = aclCreateTensor(turned, 2, ACL_FLOAT, by_columns ? columns : nullptr, 0, ACL_FORMAT_ND, turned, 2, y);

    uint64_t size;
    aclOpExecutor* executor;
    int factor = atoi(arguments[1]);
    if (aclnnTurnGetWorkspaceSize(input, aclCreateScalar(&factor, ACL_INT32), output, &size, &executor)) return 1;
    aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    std::unique_ptr<void, aclError (*)(void*)> owner(workspace, aclrtFree);
    aclnnTurn(workspace, size, executor, nullptr);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(stored, sizeof stored, y, sizeof stored, ACL_MEMCPY_DEVICE_TO_HOST);
    for (int i = 0; i < 16; ++i) rows[i] = stored[by_columns ? i / 2 + i % 2 * 8 : i];
    fwrite(rows, 1, sizeof rows, fopen("y.bin", "wb"));
}
