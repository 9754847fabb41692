"""Two operator projects whose kernels write down what they were given."""

# As msopgen lays it out. y[i] = scale * x[i] + bias[0], by way of the workspace. `mode` picks a fault.
PROBE = {
    "op_host/probe_tiling.h": """\
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Inner)
    TILING_DATA_FIELD_DEF(uint8_t, flag);
    TILING_DATA_FIELD_DEF(uint64_t, ub);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
BEGIN_TILING_DATA_DEF(ProbeTiling)
    TILING_DATA_FIELD_DEF(uint16_t, count);
    TILING_DATA_FIELD_DEF_STRUCT(Inner, chip);
    TILING_DATA_FIELD_DEF(float, scale);
    TILING_DATA_FIELD_DEF_ARR(int32_t, 3, seen);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Probe, ProbeTiling)
}
""",
    "op_host/probe.cpp": """\
#include "probe_tiling.h"
#include "register/op_def_registry.h"
#include "log/log.h"
namespace optiling {
static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    std::string mode = context->GetAttrs()->GetStr(1);
    uint32_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (mode == "refuse") {
        OP_LOGE(context, "%u is too many", count);
        return ge::GRAPH_FAILED;  // refuse
    }
    if (mode == "divide") count = 7 / (count - count);
    if (mode == "null") count = context->GetOptionalInputShape(1)->GetStorageShape().GetDimNum();
    if (mode == "throw") count = std::vector<int>().at(context->GetInputShape(0)->GetOriginShape().GetDim(0));
    if (mode == "crash") *(int*)(context->GetInputShape(0)->GetOriginShape().GetDim(0)) = 1;
    if (mode == "exit") exit(3);
    while (mode == "loop") {}
    if (mode == "print") std::cout << "count is " << count << std::endl;
    if (mode == "garbage") printf("%c5\\n%c[[], 1]\\n%c%c[\\n", 30, 30, 255, 30);
    while (mode == "flood") printf("%1000000d", 1);
    while (mode == "hoard") new char[1 << 30];
    if (mode == "peek") count = *context->GetInputTensor(0)->GetData<float>();
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ub;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    auto* axes = context->GetAttrs()->GetListInt(2);
    int32_t seen[] = {int32_t(platform.GetCoreNumAiv()), int32_t(axes->GetData()[axes->GetSize() - 1]), SEEN};
    ProbeTiling tiling;
    if (mode == "bound") tiling.SetDataPtr(context->GetRawTilingData()->GetData());
    tiling.set_count(count);
    tiling.chip.set_flag(platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND910B);
    tiling.chip.set_ub(ub);
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.set_seen(seen);
    if (mode != "bound")
        tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(mode == "key" ? 9 : context->GetOptionalInputDesc(1) ? 2 : 1);
    if (mode != "blocks") context->SetBlockDim(1);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + count * sizeof(float);
    return ge::GRAPH_SUCCESS;
}
}
namespace ops {
static const std::vector<ge::DataType> kTypes = {ge::DT_FLOAT, ge::DT_INT32};
class Probe : public OpDef {
public:
    explicit Probe(const char* name) : OpDef(name) {
        // this->Input("old").ParamType(REQUIRED);
        this->Input("x").ParamType(REQUIRED).DataType(kTypes).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Input("bias").ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT, ge::DT_FLOAT16});
        this->Output("y").Follow("x", FollowType::DTYPE);
        this->Attr("scale").Float();
        this->Attr("mode").AttrType(OPTIONAL).String("a;b)");
        this->Attr("axes").AttrType(OPTIONAL).ListInt({0, -1});
        this->SetInferShape([](gert::InferShapeContext* context) {
            context->GetOutputShape(0)->AppendDim(context->GetInputShape(0)->GetShapeSize());
            return ge::GRAPH_SUCCESS;
        });
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend310p");
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Probe);
}
""",
    "CMakeLists.txt": "target_compile_definitions(optiling PRIVATE SEEN=5)\n",
    "op_kernel/probe.cpp": """\
#include "kernel_operator.h"
constexpr int WITH_BIAS = 2;
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(plan, tiling);
    AscendC::GlobalTensor<DTYPE_X> in, out;
    AscendC::GlobalTensor<DTYPE_BIAS> added;
    AscendC::GlobalTensor<float> spare, same;
    in.SetGlobalBuffer((__gm__ DTYPE_X*)x), out.SetGlobalBuffer((__gm__ DTYPE_Y*)y);
    spare.SetGlobalBuffer((__gm__ float*)workspace);
    same.SetGlobalBuffer((__gm__ float*)AscendC::GetUserWorkspace(workspace));
    for (int at = 0; at < plan.count; at++) {
        spare.SetValue(at, plan.scale * in.GetValue(at));
        if (TILING_KEY_IS(1)) {
            out.SetValue(at, bias ? -1 : same.GetValue(at));
        } else if (TILING_KEY_IS(WITH_BIAS)) {
            added.SetGlobalBuffer((__gm__ DTYPE_BIAS*)bias);
            out.SetValue(at, same.GetValue(at) + float(added.GetValue(0)));
        }
    }
#if ORIG_DTYPE_X == DT_INT32
    out.SetValue(0, plan.chip.ub + plan.seen[2]);
#endif
}
#ifndef ASCENDC_CPU_DEBUG
void probe_do(void* stream) { if (stream) { renamed_long_ago<<<1, nullptr, stream>>>(stream); } }
#endif
""",
}

# As the ops repositories lay it out. Each member of x is doubled in place, and its first `take` are added to total.
LISTS = {
    "../../common/inc/shared/limits.h": "constexpr int MOST = 2 * 2;\n",
    "op_host/totals_def.cpp": """\
#include "register/op_def_registry.h"
namespace ops {
struct Totals : public OpDef {
    explicit Totals(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Input("take").ValueDepend(REQUIRED).DataType({ge::DT_INT64, ge::DT_INT64});
        Output("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
        Output("total").DataType({ge::DT_FLOAT, ge::DT_INT32})
            .InitValue({{ScalarType::FLOAT32, 0.5}, {ScalarType::INT32, 100}});
        OpAICoreConfig config;
        config.DynamicShapeSupportFlag(true).ExtendCfgInfo("opFile.value", "totals_apt");
        AICore().AddConfig("ascend910b", config);
    }
};
OP_ADD(Totals);
}
""",
    "op_host/totals_tiling.cpp": """\
#include "graph/operator_reg.h"
#include "register/op_impl_registry.h"
#include "tiling_base_class.h"
#include "../op_kernel/totals_key.h"
struct Chip { uint32_t cores; };
static ge::graphStatus Parse(gert::TilingParseContext* context) {
    context->GetCompiledInfo<Chip>()->cores = context->GetPlatformInfo()->GetCoreNum();
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Plan(gert::TilingContext* context) {
    auto* plan = context->GetTilingData<ns::Plan>();
    for (; context->GetDynamicInputShape(0, plan->members); plan->members++)
        plan->sizes[plan->members] = context->GetDynamicInputShape(0, plan->members)->GetStorageShape().GetShapeSize();
    plan->cores = context->GetCompileInfo<Chip>()->cores;
    int64_t take = *context->GetRequiredInputTensor(1)->GetData<int64_t>();
    ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), take);
    context->SetBlockDim(1);
    return context->SetNeedAtomic(true);
}
using ge::GRAPH_FAILED;
#define PASSES(stage) ge::graphStatus stage() override { return ge::GRAPH_SUCCESS; }
template <bool CAPABLE>
struct Template : Ops::Base::TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    PASSES(GetShapeAttrsInfo) PASSES(GetPlatformInfo) PASSES(DoLibApiTiling) PASSES(GetWorkspaceSize) PASSES(PostTiling)
    bool IsCapable() override { return CAPABLE; }
    ge::graphStatus DoOpTiling() override { return CAPABLE ? Plan(context_) : GRAPH_FAILED; }
    uint64_t GetTilingKey() const override { return context_->GetTilingKey(); }
};
static ge::graphStatus Tile(gert::TilingContext* context) {
    ge::graphStatus status = Template<false>(context).DoTiling();
    return status == ge::GRAPH_PARAM_INVALID ? Template<true>(context).DoTiling() : status;
}
namespace ge {
REG_OP(Totals).DYNAMIC_INPUT(x, TensorType({DT_FLOAT})).OUTPUT(total, TensorType({DT_FLOAT})).OP_END_FACTORY_REG(Totals)
}
IMPL_OP_OPTILING(Totals).Tiling(Tile).TilingParse<Chip>(Parse);
""",
    "op_host/arch35/totals_tiling.cpp": "#error only for another chip\n",
    "op_host/aclnn_totals.cpp": '#include "opdev/op_executor.h"\n',
    "op_kernel/totals_key.h": """\
#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_tiling/kernel_tiling.h"
#include "shared/limits.h"
namespace ns { struct Plan { uint8_t members = 0; int64_t sizes[MOST]; uint32_t cores{0}; }; }
ASCENDC_TPL_ARGS_DECL(Totals,
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32),
    ASCENDC_TPL_UINT_DECL(TAKE, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 1, 3, 7));
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                         ASCENDC_TPL_UINT_SEL(TAKE, ASCENDC_TPL_UI_RANGE, 1, 1, 3)), );
""",
    "op_kernel/totals.cpp": "#error opFile names another\n",
    "op_kernel/totals_apt.cpp": """\
#include "kernel_operator.h"
#include "totals_key.h"
template <typename T, int TAKE>
__global__ __aicore__ void totals(GM_ADDR x, GM_ADDR take, GM_ADDR x_ref, GM_ADDR total, GM_ADDR ws, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(int);
    REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR >= 256", ns::Plan);
    GET_TILING_DATA(plan, tiling);
    GET_TILING_DATA_MEMBER(ns::Plan, sizes, sizes, tiling);
    AscendC::ListTensorDesc inputs((__gm__ void*)x), outputs((__gm__ void*)x_ref);
    for (int member = 0; member < plan.members; member++) {
        for (int at = 0; at < sizes[member]; at++) {
            T value = inputs.GetDataPtr<T>(member)[at];
            if (at < TAKE) *(__gm__ T*)total += value;
            outputs.GetDataPtr<DTYPE_X_REF>(member)[at] = 2 * value;
        }
    }
}
""",
}


def write_project(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def line_of(text, name="op_host/probe.cpp"):
    """As `probe.cpp:12`."""
    lines = (PROBE | LISTS)[name].splitlines()
    return f"{name.rpartition('/')[2]}:{next(number for number, line in enumerate(lines, 1) if text in line)}"
