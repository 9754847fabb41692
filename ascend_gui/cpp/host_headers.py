"""The headers of CANN that host code includes by name, and the one of ours that stands for each."""

_NAMES = {
    "host/host.h": """register/op_def_registry.h register/op_def.h register/op_impl_registry.h
        register/tilingdata_base.h register/device_op_impl_registry.h register/register.h
        graph/types.h graph/ge_error_codes.h graph/operator.h
        graph/tensor.h graph/ascend_string.h graph/utils/type_utils.h platform/platform_info.h
        platform/platform_infos_def.h platform/platform_ascendc.h platform/soc_spec.h tiling/tiling_api.h
        tiling/platform/platform_ascendc.h runtime/continuous_vector.h runtime/tiling_context.h
        exe_graph/runtime/continuous_vector.h exe_graph/runtime/infer_datatype_context.h
        exe_graph/runtime/infer_shape_context.h exe_graph/runtime/infer_shape_range_context.h exe_graph/runtime/shape.h
        exe_graph/runtime/storage_shape.h exe_graph/runtime/tensor.h exe_graph/runtime/runtime_attrs.h
        exe_graph/runtime/tiling_context.h exe_graph/runtime/tiling_parse_context.h""",
    "host/graph_prototype.h": "graph/operator_reg.h",
    "host/op_older.h": "op_log.h runtime2_util.h error_log.h",
    "host/op_log.h": "opdev/op_log.h aclnn/opdev/op_log.h",
    "aclnn/opdev.h": """opdev/common_types.h opdev/data_type_utils.h opdev/fast_vector.h opdev/format_utils.h
        opdev/framework_op.h opdev/make_op_executor.h opdev/op_def.h opdev/op_dfx.h opdev/op_errno.h opdev/op_executor.h
        opdev/op_arg_def.h opdev/platform.h opdev/shape_utils.h opdev/small_vector.h opdev/tensor_view_utils.h
        opdev/fp16_t.h opdev/bfloat16.h opdev/aicpu/aicpu_task.h aclnn_kernels/common/op_error_check.h
        aclnn_kernels/cast.h aclnn_kernels/contiguous.h aclnn_kernels/pad.h aclnn_kernels/reshape.h
        aclnn_kernels/slice.h aclnn_kernels/transdata.h aclnn_kernels/transpose.h runtime/context.h""",
    "aclnn/link.h": "aclnn_util.h aclnnop/aclnn_util.h",
    "host/secure_c.h": "securec.h",
    "host/slog.h": "base/alog_pub.h base/err_msg.h",
    "template_arguments.h": "ascendc/host_api/tiling/template_argument.h tiling/template_argument.h",
    "graph_names.h": "graph/c_types.h",
}
# What the ops repositories have in common is included under several folders.
_OF_OPS = {
    "host/op_log.h": "log/log.h util/opbase_export.h",
    "host/op_tiling_base.h": "tiling_base_class.h",
    "host/op_reduce.h": "infershape_reduce_util.h",
    "host/op_math.h": "util/math_util.h",
    "host/op_platform.h": "util/platform_util.h",
    "host/op_shapes.h": """util/shape_util.h util/const_util.h tiling_base_util.h infershape_elewise_util.h
        infershape_broadcast_util.h""",
}

HOST_HEADERS = {
    folder + name: f"#include <ascend_gui/{ours}>\n"
    for table, folders in ((_NAMES, [""]), (_OF_OPS, ["", "op_common/", "op_host/", "op_common/op_host/"]))
    for ours, names in table.items()
    for name in names.split()
    for folder in folders
}
