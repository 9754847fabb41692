// The macros of an operator's prototype for graph mode. The OpDef says the same, so they record nothing.
#pragma once

#include "ascend_gui/host/host.h"

namespace ascend_gui::host {
struct Prototype {
    Prototype Part() const { return {}; }
};
}  // namespace ascend_gui::host

#define REG_OP(op_type) static const auto ASCEND_GUI_UNIQUE = ::ascend_gui::host::Prototype()
#define INPUT(...) Part()
#define OPTIONAL_INPUT(...) Part()
#define DYNAMIC_INPUT(...) Part()
#define OUTPUT(...) Part()
#define DYNAMIC_OUTPUT(...) Part()
#define ATTR(...) Part()
#define REQUIRED_ATTR(...) Part()
#define DATATYPE(...) Part()
#define OP_END_FACTORY_REG(op_type) Part();

#define IMPLEMT_COMMON_INFERFUNC(name) static ::ge::graphStatus name(::ge::Operator& op)
#define IMPLEMT_INFERFUNC(op_type, name) IMPLEMT_COMMON_INFERFUNC(name)
#define IMPLEMT_VERIFIER(op_type, name) IMPLEMT_COMMON_INFERFUNC(name)
#define COMMON_INFER_FUNC_REG(op_type, name)
#define INFER_FUNC_REG(op_type, name)
#define VERIFY_FUNC_REG(op_type, name)
