// The classes of graph mode. No graph runs here, so functions that take them are built and never called.
#pragma once

#include <cstdlib>

#include "ascend_gui/host/tensors.h"

#define ASCEND_GUI_NEVER_CALLED(Result, name) \
    template <class... Any> Result name(const Any&...) const { std::abort(); }

namespace ge {

struct TensorDesc {
    TensorDesc(Shape = Shape(), Format = FORMAT_ND, DataType = DT_FLOAT) {}
    ASCEND_GUI_NEVER_CALLED(Shape, GetShape) ASCEND_GUI_NEVER_CALLED(void, SetShape)
    ASCEND_GUI_NEVER_CALLED(Shape, GetOriginShape) ASCEND_GUI_NEVER_CALLED(void, SetOriginShape)
    ASCEND_GUI_NEVER_CALLED(Format, GetFormat) ASCEND_GUI_NEVER_CALLED(void, SetFormat)
    ASCEND_GUI_NEVER_CALLED(Format, GetOriginFormat) ASCEND_GUI_NEVER_CALLED(void, SetOriginFormat)
    ASCEND_GUI_NEVER_CALLED(DataType, GetDataType) ASCEND_GUI_NEVER_CALLED(void, SetDataType)
    ASCEND_GUI_NEVER_CALLED(graphStatus, GetShapeRange) ASCEND_GUI_NEVER_CALLED(graphStatus, SetShapeRange)
};

struct Tensor {
    ASCEND_GUI_NEVER_CALLED(uint8_t*, GetData) ASCEND_GUI_NEVER_CALLED(size_t, GetSize)
    ASCEND_GUI_NEVER_CALLED(TensorDesc, GetTensorDesc)
};

struct Operator {
    ASCEND_GUI_NEVER_CALLED(graphStatus, GetName) ASCEND_GUI_NEVER_CALLED(graphStatus, GetOpType)
    ASCEND_GUI_NEVER_CALLED(graphStatus, GetAttr) ASCEND_GUI_NEVER_CALLED(Operator&, SetAttr)
    ASCEND_GUI_NEVER_CALLED(size_t, GetInputsSize) ASCEND_GUI_NEVER_CALLED(size_t, GetOutputsSize)
    ASCEND_GUI_NEVER_CALLED(TensorDesc, GetInputDesc) ASCEND_GUI_NEVER_CALLED(TensorDesc, GetInputDescByName)
    ASCEND_GUI_NEVER_CALLED(TensorDesc, GetOutputDesc) ASCEND_GUI_NEVER_CALLED(TensorDesc, GetOutputDescByName)
    ASCEND_GUI_NEVER_CALLED(TensorDesc, GetDynamicInputDesc) ASCEND_GUI_NEVER_CALLED(graphStatus, GetInputConstData)
    ASCEND_GUI_NEVER_CALLED(graphStatus, UpdateInputDesc) ASCEND_GUI_NEVER_CALLED(graphStatus, UpdateOutputDesc)
};

}  // namespace ge

#undef ASCEND_GUI_NEVER_CALLED
