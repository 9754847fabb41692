// All that an aclnn interface which is written by hand has from CANN.
#pragma once

#include <mutex>
#include <numeric>
#include <unordered_set>

#include "ascend_gui/aclnn/checks.h"
#include "ascend_gui/aclnn/executor.h"
#include "ascend_gui/aclnn/generated.h"

using namespace std;  // as CANN's headers leave it

// Of the runtime's settings an interface asks only for this one, which is off.
using rtError_t = int32_t;
constexpr rtError_t RT_ERROR_NONE = 0;
enum rtSysParamOpt { SYS_OPT_DETERMINISTIC };
inline rtError_t rtCtxGetSysParamOpt(rtSysParamOpt, int64_t* value) { return ascend_gui::give(value, 0); }

// The level-0 operators of CANN's public headers. A project declares any other itself, and Python then defines it.
// These are templates, so that they give way to such a declaration.
#define ASCEND_GUI_LEVEL0(name, parameters, ...) \
    template <int = 0> const aclTensor* name parameters { return ascend_gui::aclnn::Level0(#name, place, __VA_ARGS__); }
#define ASCEND_GUI_LAST aclOpExecutor* executor, ascend_gui::host::Place place = {}

namespace l0op {

ASCEND_GUI_LEVEL0(Contiguous, (const aclTensor* x, ASCEND_GUI_LAST), x, executor)
ASCEND_GUI_LEVEL0(ViewCopy, (const aclTensor* x, const aclTensor* y, ASCEND_GUI_LAST), x, y, executor)
ASCEND_GUI_LEVEL0(Cast, (const aclTensor* x, op::DataType dtype, ASCEND_GUI_LAST), x, dtype, executor)
ASCEND_GUI_LEVEL0(CastOnlyForConvBackward, (const aclTensor* x, op::DataType dtype, ASCEND_GUI_LAST), x, dtype, executor)
ASCEND_GUI_LEVEL0(Reshape, (const aclTensor* x, const op::Shape& shape, ASCEND_GUI_LAST), x, shape, executor)
ASCEND_GUI_LEVEL0(Reshape, (const aclTensor* x, const aclIntArray* shape, ASCEND_GUI_LAST), x, shape, executor)
ASCEND_GUI_LEVEL0(Transpose, (const aclTensor* x, const aclIntArray* order, ASCEND_GUI_LAST), x, order, executor)
ASCEND_GUI_LEVEL0(Pad, (const aclTensor* x, const aclTensor* widths, ASCEND_GUI_LAST), x, widths, executor)
ASCEND_GUI_LEVEL0(Slice, (const aclTensor* x, const aclIntArray* starts, const aclIntArray* sizes, ASCEND_GUI_LAST), x, starts, sizes, executor)
ASCEND_GUI_LEVEL0(TransData, (const aclTensor* x, op::Format format, int64_t groups, ASCEND_GUI_LAST), x, format, groups, executor)
ASCEND_GUI_LEVEL0(TransDataSpecial, (const aclTensor* x, op::Format format, int64_t groups, ASCEND_GUI_LAST), x, format, groups, executor)

// Without an executor it changes the tensor itself.
template <int = 0>
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor = nullptr)
{
    if (executor) x = executor->CreateView(x, x->GetViewShape(), x->GetViewOffset());
    x->format = x->storage_format = x->original_format = format;
    return x;
}

}  // namespace l0op

#undef ASCEND_GUI_LEVEL0
#undef ASCEND_GUI_LAST
