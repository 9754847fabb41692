"""An operator project that works on rows, y = x - max(x) + bias, and ten more kinds of shape bug to plant in it."""

from tests.configs import add_keys, write_config
from tests.sweep_project import write_sources

TILING = """\
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(CenterTiling)
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(uint32_t, share);
TILING_DATA_FIELD_DEF(uint32_t, extra);
TILING_DATA_FIELD_DEF(uint32_t, tile);
TILING_DATA_FIELD_DEF(uint32_t, tiles);
TILING_DATA_FIELD_DEF(uint32_t, tail);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Center, CenterTiling)
}
"""
HOST = """\
#include "register/op_def_registry.h"
#include "center_tiling.h"
namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    uint32_t columns = shape.GetDim(shape.GetDimNum() - 1);
    uint32_t rows = shape.GetShapeSize() / columns;
    uint32_t cores = rows < 8 ? rows : 8;
    uint32_t tile = 11520 / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    uint32_t tiles = (columns + tile - 1) / tile;
    CenterTiling tiling;
    tiling.set_columns(columns);
    tiling.set_share(rows / cores);
    tiling.set_extra(rows % cores);
    tiling.set_tile(tile);
    tiling.set_tiles(tiles);
    tiling.set_tail(columns - (tiles - 1) * tile);
    context->SetBlockDim(cores);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
}
namespace ops {
class Center : public OpDef {
public:
    explicit Center(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Input("bias").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Center);
}
"""
KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;
using T = DTYPE_X;
constexpr uint32_t BLOCK = 32 / sizeof(T);
__aicore__ inline void Load(LocalTensor<T> to, GlobalTensor<T> from, uint32_t count) {
    DataCopyExtParams piece{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(to, from, piece, DataCopyPadExtParams<T>{true, 0, uint8_t((BLOCK - count % BLOCK) % BLOCK), 0});
    PipeBarrier<PIPE_ALL>();
}
extern "C" __global__ __aicore__ void center(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    uint32_t core = GetBlockIdx();
    uint32_t rows = plan.share + (core < plan.extra);
    uint32_t first = core * plan.share + (core < plan.extra ? core : plan.extra);
    GlobalTensor<T> source, biases, target;
    source.SetGlobalBuffer((__gm__ T*)x);
    biases.SetGlobalBuffer((__gm__ T*)bias);
    target.SetGlobalBuffer((__gm__ T*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffers[4];
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, plan.tile * sizeof(T));
    LocalTensor<T> a = buffers[0].Get<T>(), b = buffers[1].Get<T>();
    LocalTensor<T> top = buffers[2].Get<T>(), work = buffers[3].Get<T>();
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t start = (first + row) * plan.columns;
        float largest = -1e30f;
        for (uint32_t i = 0; i < plan.tiles; i++) {
            uint32_t count = i + 1 < plan.tiles ? plan.tile : plan.tail;
            Load(a, source[start + i * plan.tile], count);
            ReduceMax(top, a, work, count);
            PipeBarrier<PIPE_ALL>();
            float found = top.GetValue(0);
            largest = found > largest ? found : largest;
        }
        for (uint32_t k = 0; k < plan.tiles; k++) {
            uint32_t count = k + 1 < plan.tiles ? plan.tile : plan.tail;
            Load(a, source[start + k * plan.tile], count);
            Load(b, biases[k * plan.tile], count);
            Adds(a, a, static_cast<T>(-largest), count);
            PipeBarrier<PIPE_V>();
            Add(a, a, b, count);
            PipeBarrier<PIPE_ALL>();
            DataCopyPad(target[start + k * plan.tile], a, {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0});
            PipeBarrier<PIPE_ALL>();
        }
    }
}
"""
_REDUCE = "ReduceMax(top, a, work, count);"
BUGS = {  # each has the text to replace, and what takes its place
    "a core's first row ignores the longer cores before it": [
        ("core * plan.share + (core < plan.extra ? core : plan.extra)", "core * rows")
    ],
    "the tail is empty where the tile divides the row": [("columns - (tiles - 1) * tile", "columns % tile")],
    "the padding takes part in the maximum": [
        (_REDUCE, "ReduceMax(top, a, work, (count + BLOCK - 1) / BLOCK * BLOCK);")
    ],
    "the input is taken to have two axes": [("shape.GetShapeSize() / columns", "shape.GetDim(0)")],
    "each tile starts the maximum afresh": [("found > largest ? found : largest", "found")],
    "rows are taken to start on a block": [
        ("row) * plan.columns", "row) * ((plan.columns + BLOCK - 1) / BLOCK * BLOCK)")
    ],
    "a core's rows are counted in 8 bits": [("uint32_t rows = plan.share", "uint8_t rows = plan.share")],
    "the path for short rows reads one repeat, which is too little in float32": [
        (_REDUCE, "ReduceMax(top, a, work, count <= 128 && count > 256 / sizeof(T) ? 256 / sizeof(T) : count);")
    ],
    "tiles go in pairs, and an odd one after a pair is lost": [
        ("k < plan.tiles;", "k < (plan.tiles > 1 ? plan.tiles / 2 * 2 : 1);")
    ],
    "a core with no rows does one": [("rows < 8 ? rows : 8", "8"), ("row < rows;", "!row || row < rows;")],
}


def write_center(folder, replacements=()):
    """Gives a config in the project."""
    files = {"op_host/center_tiling.h": TILING, "op_host/center.cpp": HOST, "op_kernel/center.cpp": KERNEL}
    write_sources(folder, files, replacements)
    rows, row = ({"dtype": "float16", "shape": shape, "data_file": ""} for shape in ([16, 1024], [1024]))
    config = write_config(folder, "Center", {"x": rows, "bias": row}, {"y": rows}, {})
    return add_keys(config, reference="x - x.max(-1, keepdims=True) + bias")
