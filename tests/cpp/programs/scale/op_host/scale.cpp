#include "register/op_def_registry.h"
#include "scale_tiling.h"

static ge::graphStatus Tile(gert::TilingContext* context) {
    optiling::ScaleTiling tiling;
    tiling.set_count(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
    tiling.set_factor(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->GetWorkspaceSizes(1)[0] = 64;
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
struct Scale : OpDef {
    explicit Scale(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).AutoContiguous();
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("factor").Float();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Scale);
}  // namespace ops
