#pragma once
#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(SinhCustomTiling)
    TILING_DATA_FIELD_DEF(uint32_t, total);  // elements in x
    TILING_DATA_FIELD_DEF(uint32_t, share);  // elements for a core
    TILING_DATA_FIELD_DEF(uint32_t, tile);   // elements in UB at once
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(SinhCustom, SinhCustomTiling)

}  // namespace optiling
