// The ops repositories' shapes of reductions.
#pragma once

#include "ascend_gui/host/op_shapes.h"

namespace Ops::Base {

// No axes at all mean every axis.
template <class T>
ge::graphStatus ReduceDims(const gert::Shape* input, const T* axes, int32_t count, bool keeps, gert::Shape* output)
{
    const int64_t rank = input->GetDimNum(), bound = std::max<int64_t>(rank, 1);
    std::set<int64_t> reduced;
    for (int32_t index = 0; index < count; ++index) {
        if (axes[index] < -bound || axes[index] >= bound) return ge::FAILED;
        reduced.insert((axes[index] + bound) % bound);
    }
    gert::Shape result;
    for (int64_t axis = 0; axis < rank; ++axis) {
        if (count && !reduced.count(axis)) result.AppendDim((*input)[axis]);
        else if (keeps) result.AppendDim(1);
    }
    *output = result;
    return ge::GRAPH_SUCCESS;
}

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output)
{
    return ReduceDims(input, axes, count, true, output);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output)
{
    return ReduceDims(input, axes, count, false, output);
}

// For an operator whose second input holds the axes, and whose first attr is keep_dims.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keeps = context->GetAttrs()->GetBool(0);
    if (!axes || !keeps) return ge::FAILED;
    auto reduce = [&](auto* data) {
        return ReduceDims(context->GetInputShape(0), data, axes->GetShapeSize(), *keeps, context->GetOutputShape(0));
    };
    return axes->GetDataType() == ge::DT_INT32 ? reduce(axes->GetData<int32_t>()) : reduce(axes->GetData<int64_t>());
}

}  // namespace Ops::Base
