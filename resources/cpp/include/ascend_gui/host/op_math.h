// Rounding helpers of the ops repositories. A divisor of 0 is no fault in them.
#pragma once

#include "ascend_gui/host/host.h"

namespace Ops::Base {

template <class T>
T FloorDiv(T x, T y) { return y == 0 ? x : x / y; }
template <class T>
T CeilDiv(T x, T y) { return y == 0 ? x : x / y + (x % y != 0 && (x < 0) == (y < 0)); }
template <class T>
T FloorAlign(T x, T unit) { return unit == 0 ? 0 : x / unit * unit; }
template <class T>
T CeilAlign(T x, T unit) { return CeilDiv(x, unit) * unit; }

}  // namespace Ops::Base
