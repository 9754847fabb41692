#include "register/op_def_registry.h"

namespace ops {

class RowMax : public OpDef {
public:
    explicit RowMax(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).Follow("x");
        this->AICore().AddConfig("ascend910b");
    }
};

OP_ADD(RowMax);

}  // namespace ops
