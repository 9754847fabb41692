"""An operator project that is right at every size, y = alpha * x, and ten kinds of shape bug to plant in it."""

from tests.configs import add_keys, write_config

TILING = """\
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint32_t, total);
TILING_DATA_FIELD_DEF(uint32_t, share);
TILING_DATA_FIELD_DEF(uint32_t, tile);
TILING_DATA_FIELD_DEF(float, alpha);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTiling)
}
"""
HOST = """\
#include "register/op_def_registry.h"
#include "scale_tiling.h"
namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    uint32_t total = shape.GetShapeSize();
    uint32_t line = 64 / (context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT ? 4 : 2);
    uint32_t share = (total + 8 * line - 1) / (8 * line) * line;
    ScaleTiling tiling;
    tiling.set_total(total);
    tiling.set_share(share);
    tiling.set_tile(2048);
    tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
    context->SetBlockDim((total + share - 1) / share);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
}
namespace ops {
class Scale : public OpDef {
public:
    explicit Scale(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        this->Attr("alpha").AttrType(OPTIONAL).Float(0.5);
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Scale);
}
"""
KERNEL = """\
#include "kernel_operator.h"
using namespace AscendC;
using T = DTYPE_X;
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    uint32_t first = GetBlockIdx() * plan.share;
    uint32_t length = plan.total - first < plan.share ? plan.total - first : plan.share;
    GlobalTensor<T> source, target;
    source.SetGlobalBuffer((__gm__ T*)x + first);
    target.SetGlobalBuffer((__gm__ T*)y + first);
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, 2, plan.tile * sizeof(T));
    pipe.InitBuffer(out, 2, plan.tile * sizeof(T));
    for (uint32_t start = 0; start < length; start += plan.tile) {
        uint32_t count = length - start < plan.tile ? length - start : plan.tile;
        DataCopyExtParams piece{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        LocalTensor<T> a = in.AllocTensor<T>();
        DataCopyPad(a, source[start], piece, DataCopyPadExtParams<T>{false, 0, 0, 0});
        in.EnQue(a);
        a = in.DeQue<T>();
        LocalTensor<T> b = out.AllocTensor<T>();
        Muls(b, a, static_cast<T>(plan.alpha), count);
        in.FreeTensor(a);
        out.EnQue(b);
        b = out.DeQue<T>();
        DataCopyPad(target[start], b, piece);
        out.FreeTensor(b);
    }
}
"""
_MULS = "Muls(b, a, static_cast<T>(plan.alpha), count);"
BUGS = {  # each has the text to replace, and what takes its place
    "a copy drops the ragged tail": [("DataCopyPad(target[start], b, piece)", "DataCopy(target[start], b, count)")],
    "the last core is not launched": [("(total + share - 1) / share", "total / share ? total / share : 1")],
    "the last core takes a whole share": [("plan.total - first < plan.share ? plan.total - first : ", "")],
    "a short tile after a whole one is skipped": [("start < length;", "!start || start + plan.tile <= length;")],
    "a core's whole share goes into UB": [("set_tile(2048)", "set_tile(share)")],
    "the repeat count wraps at 256": [
        ("set_tile(2048)", "set_tile(line * 1024)"),
        ("InitBuffer(in, 2,", "InitBuffer(in, 1,"),
        ("InitBuffer(out, 2,", "InitBuffer(out, 1,"),
        (
            _MULS,
            "constexpr uint64_t lanes = 256 / sizeof(T); uint8_t repeats = (count + lanes - 1) / lanes; "
            "Muls(b, a, static_cast<T>(plan.alpha), lanes, repeats, {1, 1, 8, 8});",
        ),
    ],
    "the total is kept in 16 bits": [("(uint32_t, total)", "(uint16_t, total)")],
    "every dtype is taken to have 2 bytes": [("count * sizeof(T)", "count * 2")],
    "the size is taken from the first two axes, with at most 8 rows": [
        ("shape.GetShapeSize()", "(shape.GetDim(0) < 8 ? shape.GetDim(0) : 8) * shape.GetDim(1)")
    ],
    "each tile is read from the core's start": [("source[start]", "source[0]")],
}


def write_sources(folder, files, replacements):
    for old, new in replacements:
        (name,) = (name for name, text in files.items() if old in text)
        files[name] = files[name].replace(old, new)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_scale(folder, replacements=()):
    """Gives a config in the project."""
    files = {"op_host/scale_tiling.h": TILING, "op_host/scale.cpp": HOST, "op_kernel/scale.cpp": KERNEL}
    write_sources(folder, files, replacements)
    tensor = {"dtype": "float16", "shape": [8, 2048], "data_file": ""}
    return add_keys(write_config(folder, "Scale", {"x": tensor}, {"y": tensor}, {"alpha": 0.5}), reference="alpha * x")
