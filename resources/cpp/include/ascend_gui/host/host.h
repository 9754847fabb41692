// All that an operator's host code has without asking. Projects lean on the standard headers that CANN's include.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <unordered_map>

#include "ascend_gui/host/definition.h"
#include "ascend_gui/host/graph.h"
#include "ascend_gui/host/matmul_tiling.h"
#include "ascend_gui/host/secure_c.h"
#include "ascend_gui/host/tiling_data.h"

// As CANN's headers leave them.
using std::make_shared, std::map, std::pair, std::string, std::to_string, std::unique_ptr, std::vector;

namespace optiling {}
namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
