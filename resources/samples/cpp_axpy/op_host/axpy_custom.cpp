// z = alpha * x + y: the definition, the shapes, and how the work is shared out.
#include "axpy_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t TILE_BYTES = 2048;

static uint32_t CeilDiv(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

static ge::graphStatus TilingFunc(gert::TilingContext* context)
{
    uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (total == 0 || total != context->GetInputShape(1)->GetStorageShape().GetShapeSize()) {
        return ge::GRAPH_FAILED;
    }
    uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    uint32_t tile = TILE_BYTES / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    uint32_t perCore = CeilDiv(CeilDiv(total, tile), cores) * tile;

    AxpyTilingData tiling;
    tiling.set_totalLength(total);
    tiling.set_coreLength(perCore);
    tiling.set_tileLength(tile);
    tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(CeilDiv(total, perCore));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class AxpyCustom : public OpDef {
public:
    explicit AxpyCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        this->Input("y").ParamType(REQUIRED).Follow("x");
        this->Output("z").ParamType(REQUIRED).Follow("x", FollowType::DTYPE).FormatList({ge::FORMAT_ND});
        this->Attr("alpha").AttrType(OPTIONAL).Float(1.0);
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(AxpyCustom);

}  // namespace ops
