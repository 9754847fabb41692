// Each core takes whole rows. A row that is no whole number of blocks gets a kernel of its own.
#include "../op_kernel/row_max_tiling_data.h"
#include "../op_kernel/row_max_tiling_key.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

constexpr uint32_t FLOATS_PER_BLOCK = 8;
constexpr uint32_t ROW_BUFFERS = 3;
constexpr uint32_t FEWEST_ROWS_PER_CORE = 4;

static ge::graphStatus TileRowMax(gert::TilingContext* context)
{
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    OP_CHECK_IF(shape.IsScalar() || shape.GetShapeSize() == 0, OP_LOGE(context, "x has no rows"),
                return ge::GRAPH_FAILED);
    auto* tiling = context->GetTilingData<RowMaxTilingData>();
    tiling->columns = shape.GetDim(shape.GetDimNum() - 1);
    tiling->rows = shape.GetShapeSize() / tiling->columns;
    tiling->paddedColumns = Ops::Base::CeilAlign(tiling->columns, FLOATS_PER_BLOCK);

    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    OP_CHECK_IF(ROW_BUFFERS * tiling->paddedColumns * sizeof(float) + 32 > ubBytes,
                OP_LOGE(context, "a row of %u elements does not fit in UB", tiling->columns),
                return ge::GRAPH_FAILED);

    tiling->rowsPerCore = std::max(Ops::Base::CeilDiv(tiling->rows, platform.GetCoreNumAiv()), FEWEST_ROWS_PER_CORE);
    context->SetBlockDim(tiling->rows / tiling->rowsPerCore);
    context->SetTilingKey(GET_TPL_TILING_KEY(tiling->columns != tiling->paddedColumns));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(RowMax).Tiling(TileRowMax);

}  // namespace optiling
