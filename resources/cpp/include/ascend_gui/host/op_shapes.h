// The ops repositories' helpers for shapes.
#pragma once

#include "ascend_gui/host/op_log.h"

namespace Ops::Base {

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape)
{
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM);
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    shape.SetDimNum(rank);
    std::fill_n(&shape[0], rank, ge::UNKNOWN_DIM);
}

// The values of an input of whole numbers. False if it is absent, or of another dtype.
template <class Context>
bool GetConstIntToShape(Context* context, size_t index, gert::Shape& values)
{
    const gert::Tensor* tensor = context->GetInputTensor(index);
    if (!tensor || (tensor->dtype != ge::DT_INT32 && tensor->dtype != ge::DT_INT64)) return false;
    const bool is_narrow = tensor->dtype == ge::DT_INT32;
    values = {};
    for (int64_t at = 0; at < tensor->GetShapeSize(); ++at)
        values.AppendDim(is_narrow ? tensor->GetData<int32_t>()[at] : tensor->GetData<int64_t>()[at]);
    return true;
}

template <class Context, class T>
bool GetConstInt(Context* context, size_t index, T& value)
{
    gert::Shape values;
    if (!GetConstIntToShape(context, index, values) || values.IsScalar()) return false;
    value = static_cast<T>(values[0]);
    return true;
}

inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result)
{
    if (first->GetDimNum() < second->GetDimNum()) std::swap(first, second);
    gert::Shape common = *first;
    for (size_t axis = 0; axis < second->GetDimNum(); ++axis) {
        int64_t size = (*second)[axis], &known = common[first->GetDimNum() - second->GetDimNum() + axis];
        if (known == 1) known = size;
        if (size != known && size != 1) return false;
    }
    *result = common;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    gert::Shape common;
    for (const gert::Shape* shape : shapes)
        if (!BroadcastShape(&common, shape, &common)) return false;
    *result = common;
    return true;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs = 2)
{
    std::vector<const gert::Shape*> shapes;
    for (size_t index = 0; index < inputs; ++index) shapes.push_back(context->GetInputShape(index));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::FAILED;
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    for (size_t index = 0; index < context->GetOutputsNum(); ++index)
        *context->GetOutputShape(index) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
